import { MAX_BLOCKS, type AppearanceWish } from '@kinroom/core';

/** Who a client is, and what it does when its connection drops. */
export interface AccessOptions {
  /**
   * A join token, or a function that gives one. A function is called before each fresh join, so it can renew
   * the token.
   */
  token?: string | (() => string | Promise<string>);
  /** A secret that keeps a guest's identity from visit to visit, on a server that asks for no token. */
  guestKey?: string;
  /** Up to 100 identities to block from the start. */
  blocks?: readonly string[];
  /** Whether to come back after a drop, or for how many seconds to try. @default true */
  reconnect?: boolean | number;
  /** Whether poses and voice go as UDP datagrams where those get through. @default true */
  datagrams?: boolean;
}

export interface ConnectOptions extends AccessOptions {
  /** Like `http://127.0.0.1:2567`. */
  url: string;
  room: string;
  name?: string;
  /** Receive the room's poses without appearing in it. */
  observer?: boolean;
  /** An observer that is a page. It needs a server that knows of spectators. */
  spectator?: boolean;
  /** Get everyone at the near tier, as many as may be pinned, until `pin` says otherwise. */
  pinAll?: boolean;
  /** Keep no list of members and decode none of their frames, which is far cheaper. */
  sendOnly?: boolean;
  /** Keep the list of members, but decode none of their frames. */
  skipsPoses?: boolean;
  /** What to wear. The room chooses whatever this leaves out. */
  appearance?: AppearanceWish;
}

/** Throws an error that names what is wrong with them. */
export function checkOptions({ url, blocks = [], reconnect = true, datagrams = true }: ConnectOptions): void {
  if (!/^(http|ws)s?:\/\/[^/]/i.test(url) || !URL.canParse(url))
    throw new TypeError('the URL must look like http://127.0.0.1:2567');
  if (!Array.isArray(blocks) || blocks.length > MAX_BLOCKS || blocks.some((one) => typeof one !== 'string'))
    throw new TypeError(`blocks must be a list of at most ${MAX_BLOCKS} identities`);
  if (typeof reconnect !== 'boolean' && !(reconnect >= 0))
    throw new TypeError('reconnect must be true, false or a number of seconds');
  if (typeof datagrams !== 'boolean') throw new TypeError('datagrams must be true or false');
}
