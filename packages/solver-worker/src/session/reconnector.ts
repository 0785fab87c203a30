import { PROTOCOL_VERSION, withTimeout, type Clock, type JoinRequest } from '@kinroom/core';
import type { Link } from './link.ts';
import type { ConnectOptions } from './options.ts';
import { randomKey } from './random-key.ts';
import { RoomError, isTransient } from './room-error.ts';
import { Routes } from './routes.ts';
import type { JoinOrResume } from './transport.ts';

const JOIN_TIMEOUT_MS = 10_000;
/** For a resume, and for a join when there are other addresses to try. */
const SHORT_TIMEOUT_MS = 4000;
const FIRST_WAIT_MS = 250;
/** The longest wait between tries: in the first minute, and after it. */
const LONGEST_WAIT_MS = { early: 3000, late: 15_000 };
const EARLY_MS = 60_000;
/** The back-off starts over only after a link that lasted this long. */
const STEADY_MS = 5000;
/** A reservation that is granted but cannot be claimed this many times is on a process that has died. */
const MAX_FAILED_CLAIMS = 2;

/** Milliseconds before a try, jittered so that a room does not come back all at once. */
export function backOff(tries: number, awayMs: number, random = Math.random()): number {
  const longest = awayMs < EARLY_MS ? LONGEST_WAIT_MS.early : LONGEST_WAIT_MS.late;
  return Math.min(FIRST_WAIT_MS * 2 ** tries, longest) * (0.5 + random / 2);
}

type JoinFields = Pick<JoinRequest, 'appearance' | 'blocks'>;

/** The place that the room keeps for a client who has dropped. With no token, it is gone. */
interface KeptPlace {
  token: string | undefined;
  failedClaims: number;
}

/** Opens a client's links: the first, and after each drop a new one, with back-off. */
export class Reconnector {
  private readonly options: ConnectOptions;
  private readonly clock: Clock;
  private readonly createLink: (url: string) => Link;
  private readonly joinFields: () => JoinFields;
  private readonly keys: Pick<JoinRequest, 'guestKey' | 'seatKey' | 'rejoinPass'>;
  private opening: Link | undefined;
  private isStopped = false;
  private endWait = (): void => {};
  private tries = 0;
  private openedAt = 0;

  constructor(
    options: ConnectOptions,
    clock: Clock,
    createLink: (url: string) => Link,
    joinFields: () => JoinFields,
  ) {
    this.options = options;
    this.clock = clock;
    this.createLink = createLink;
    this.joinFields = joinFields;
    this.keys = { guestKey: options.guestKey ?? randomKey(), seatKey: randomKey() };
  }

  async join(url = this.options.url, timeoutMs = JOIN_TIMEOUT_MS, fields = this.joinFields()): Promise<Link> {
    const { room, name = '', observer, spectator, sendOnly, pinAll } = this.options;
    const request = {
      protocol: PROTOCOL_VERSION,
      room,
      name,
      // An earlier server then takes a spectator for an observer, and never for a member.
      observer: observer || spectator,
      spectator: spectator || (observer && !sendOnly),
      pinAll,
      topics: true,
      ...this.keys,
      ...fields,
    };
    const link = await this.open(this.createLink(url), { request, token: await this.token() }, timeoutMs);
    if (!spectator || link.welcome.spectator) return link;
    await link.leave();
    throw new RoomError('protocol', 'this server is too old for spectators');
  }

  /** Resumes while the room keeps the place, then joins afresh, until it has a link, is stopped or is refused for good. */
  async rejoin({ welcome, transport, rejoin }: Link, cause: RoomError): Promise<Link> {
    const { clock } = this;
    const droppedAt = clock.now();
    const graceMs = 1000 * welcome.limits.graceSeconds;
    // A server that is shutting down keeps no places.
    const isKept = graceMs > 0 && cause.reason !== 'unavailable';
    const place: KeptPlace = { token: isKept ? transport.resumeToken : undefined, failedClaims: 0 };
    if (droppedAt - this.openedAt > STEADY_MS) this.tries = 0;
    this.keys.rejoinPass = rejoin.pass ?? this.keys.rejoinPass;
    const known = transport.clusterAddresses;
    // A client on a server's local port is given no addresses when it joins, and is to use none.
    const addresses = known.length > 0 ? (rejoin.addresses ?? known) : known;
    const routes = new Routes(this.options.url, addresses);
    const timeoutMs = addresses.length > 1 ? SHORT_TIMEOUT_MS : JOIN_TIMEOUT_MS;
    for (;;) {
      await this.wait(backOff(this.tries++, clock.now() - droppedAt));
      for (const address of routes.inOrder) {
        if (!place.token) break;
        const link = this.createLink(address);
        if (await this.resume(link, place)) return link;
        // A URL may be another name for the process that went silent.
        if (!link.transport.attempt.wasRefused) routes.putLast(address);
      }
      if (place.token && clock.now() - droppedAt < graceMs) continue;
      for (const address of routes.inOrder) {
        try {
          return await this.joinAgain(address, timeoutMs);
        } catch (error) {
          const { reason } = error as RoomError;
          if (reason === 'full' || reason === 'rate') break;
          if (this.isStopped || !isTransient(reason)) throw error;
        }
      }
    }
  }

  /** Ends the wait before the next try, and starts the back-off over. */
  retryNow(): void {
    this.tries = 0;
    this.endWait();
  }

  stop(): void {
    this.isStopped = true;
    this.endWait();
    void this.opening?.leave();
  }

  private async resume(link: Link, place: KeptPlace): Promise<boolean> {
    try {
      await this.open(link, { resumeToken: place.token! }, SHORT_TIMEOUT_MS);
      return true;
    } catch (error) {
      const { reason } = error as RoomError;
      if (this.isStopped || reason === 'kicked' || reason === 'banned' || reason === 'replaced') throw error;
      const { attempt, resumeToken = place.token } = link.transport;
      const isRefused = !isTransient(reason) && reason !== 'rate';
      const isGone =
        attempt.isExpired || isRefused || (attempt.wasReserved && ++place.failedClaims >= MAX_FAILED_CLAIMS);
      place.token = isGone ? undefined : resumeToken;
      return false;
    }
  }

  /** A server that has restarted with another wardrobe may refuse the old outfit, and an upload may have gone. */
  private joinAgain(url: string, timeoutMs: number, fields = this.joinFields()): Promise<Link> {
    return this.join(url, timeoutMs, fields).catch((error: RoomError) => {
      const worn = fields.appearance;
      if (error.reason !== 'request' || !worn) throw error;
      const appearance = worn.upload ? { ...worn, upload: null } : undefined;
      return this.joinAgain(url, timeoutMs, { ...fields, appearance });
    });
  }

  private async open(link: Link, how: JoinOrResume, timeoutMs: number): Promise<Link> {
    if (this.isStopped) throw new RoomError('unreachable', 'the room has been left');
    this.opening = link;
    await link.open(how, timeoutMs).finally(() => (this.opening = undefined));
    this.openedAt = this.clock.now();
    return link;
  }

  /** A token function that fails is most likely cut off from its own back end, so it will be asked again. */
  private async token(): Promise<string | undefined> {
    const { token } = this.options;
    if (typeof token !== 'function' || this.isStopped) return typeof token === 'string' ? token : undefined;
    try {
      return await withTimeout(token(), JOIN_TIMEOUT_MS, 'it gave no answer', this.clock);
    } catch (error) {
      throw new RoomError('unreachable', `the token function failed: ${(error as Error)?.message}`);
    }
  }

  private wait(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.clock.after(this.isStopped ? 0 : ms, resolve);
      this.endWait = () => (cancel(), resolve());
    });
  }
}
