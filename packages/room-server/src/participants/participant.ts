import { ClientState, type Client } from '@colyseus/core';
import { MAX_BLOCKS, Message, TokenBucket, type DatagramPath, type JoinRequest } from '@kinroom/core';
import { bytesMessageHeader, hasUnsentBytes, sendFramed } from '../colyseus/connection.ts';
import type { Limits } from '../config/limits.ts';
import type { Credentials } from '../config/room-settings.ts';
import type { Relay, RelayPort } from '../relay/relay.ts';
import type { MemberSchema } from './roster.ts';

/** The burst of requests: enough to clear a full list of blocks and set another. */
const REQUEST_BURST = 2 * MAX_BLOCKS + 50;
/** What datagrams may have over the limit on messages: for voice, moving objects and repairs, which it does not count. */
const MORE_PACKETS_A_SECOND = 200;
const BUNDLE_AT = bytesMessageHeader(Message.bundle).length;

/** A member, an observer or a bridge, from joining to leaving. It outlasts a dropped connection. */
export class Participant {
  readonly id: number;
  readonly credentials: Readonly<Required<Credentials>>;
  /** Identifies this client when it joins again, so that the new participant replaces this one. */
  readonly clientKey: string | undefined;
  readonly port: RelayPort;
  /** False for a client of the first release. */
  readonly followsTopics: boolean;
  /** Whether they said that they came to watch. Any other observer may yet turn out to be a bridge. */
  readonly cameToWatch: boolean;
  /** Whether they have been paired as a bridge, after which they get no poses. */
  isBridge = false;
  /** Whether their page or XR session is hidden. The roster shows that as `away`, though they are still connected. */
  isPageHidden = false;
  /** Their entry in the roster. An observer has none. */
  member: MemberSchema | undefined;
  /** The latest connection. */
  client: Client;
  /** Set once that connection has had a datagram channel. */
  path: DatagramPath | undefined;
  /** Set while their connection has dropped. It ends the grace period in which they may reconnect. */
  cancelGrace: (() => void) | undefined;
  /** The identities that they have blocked. */
  readonly blocks: Set<string>;

  // Rate limits, on the clock of `performance.now()`. They last through a reconnection, so reconnecting evades none.
  readonly messages: TokenBucket;
  /** Datagrams, and packets on the WebSocket. */
  readonly packets: TokenBucket;
  /** Datagrams that were dropped for being over that limit. */
  readonly excessDatagrams = new TokenBucket(1000, 100);
  /** Messages that need an answer. They cost the room the most, and a stall holds few back, so the burst is small. */
  readonly requests: TokenBucket;
  /** Milliseconds spent on unpacking, beyond what the payloads' sizes explain. */
  readonly unpacking = new TokenBucket(100, 20);
  /** Reconnections, blocks and moderation each make the room log, or write to others. */
  readonly reconnections = new TokenBucket(10, 0.2);
  readonly blockChanges = new TokenBucket(2 * MAX_BLOCKS, 2);
  readonly moderations = new TokenBucket(50, 5);
  /** Requests that the app's handlers failed, each of which Colyseus logs. */
  readonly failedRequests = new TokenBucket(20, 0.2);
  /** Requests for a datagram channel: more than a client makes that reconnects as often as it may. */
  readonly datagramRequests = new TokenBucket(20, 1);
  /** Pairing codes tried. */
  readonly codeGuesses = new TokenBucket(3, 0.1);

  /** The size of the message being handled. */
  messageBytes = 0;
  /** When they were last told to restart their stream. */
  lastRestartNoticeAt = -Infinity;
  /** When their connection was last seen with nothing backed up. */
  drainedAt = performance.now();

  constructor(
    id: number,
    client: Client,
    credentials: Required<Credentials>,
    request: JoinRequest,
    relay: Relay,
    limits: Limits,
    hasFlooded: boolean,
  ) {
    this.id = id;
    this.client = client;
    const { identity, name, role } = credentials;
    this.credentials = Object.freeze({ identity, name, role });
    this.clientKey = clientKeyOf(identity, request);
    this.blocks = new Set(request.blocks);
    this.followsTopics = request.topics === true;
    this.cameToWatch = cameToWatch(request);
    const { messagesPerSecond, burstSeconds } = limits;
    // Someone just expelled for flooding starts with one second's worth, or joining again would give a new burst.
    const share = hasFlooded ? 1 / burstSeconds : 1;
    const now = performance.now();
    this.messages = new TokenBucket(messagesPerSecond * burstSeconds, messagesPerSecond).drainTo(share, now);
    const packetRate = messagesPerSecond + MORE_PACKETS_A_SECOND;
    this.packets = new TokenBucket(packetRate * burstSeconds, packetRate).drainTo(share, now);
    this.requests = new TokenBucket(REQUEST_BURST, messagesPerSecond / 2).drainTo(Math.max(share, 0.1), now);
    this.port = relay.join(request.observer ? undefined : id, (bundle) => {
      if (!this.path?.send(bundle.subarray(BUNDLE_AT))) sendFramed(this.client, bundle);
    });
  }

  get identity(): string {
    return this.credentials.identity;
  }

  /** Whether their connection has dropped, and their place is kept. */
  get isDropped(): boolean {
    return this.cancelGrace !== undefined;
  }

  /** Whether what they are sent goes unread, judged by their acknowledgements and by their socket's buffer. */
  get isBackedUp(): boolean {
    const { client, port } = this;
    return (
      client.state !== ClientState.JOINED || port.downlink.congestion.isStalled || hasUnsentBytes(client)
    );
  }

  /** Call when their connection ends. */
  closePath(): void {
    this.path?.close();
    this.path = undefined;
  }
}

/** `kinroom record` of the first release does not say so, but it pins everyone, which no bridge does. */
export function cameToWatch({ observer, spectator, pinAll }: JoinRequest): boolean {
  return Boolean(observer && (spectator || pinAll));
}

/** A request's `seatKey` joined to the identity, so that only the same person can present it. */
export function clientKeyOf(identity: string, { seatKey }: JoinRequest): string | undefined {
  return seatKey && JSON.stringify([identity, seatKey]);
}
