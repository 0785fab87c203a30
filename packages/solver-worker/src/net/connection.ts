import { Client, type Room } from '@colyseus/sdk';
import {
  BundleReader,
  Codebook,
  MAX_PINS,
  Message,
  PROTOCOL_VERSION,
  ROOM_TYPE,
  type Appearance,
  type AppearanceWish,
  type ClockReply,
  type JoinRequest,
  type RoomWardrobe,
  type RosterEntry,
  type WearReply,
  type Welcome,
} from '@kinroom/core';
import { withDeadline } from './deadline.ts';
import { RoomClock, sharedNow } from './room-clock.ts';
import { Wearing, type ListedMember } from './wearing.ts';

const JOIN_TIMEOUT_MS = 10_000;
const LEAVE_TIMEOUT_MS = 1000;
const CLOCK_INTERVAL_MS = 2000;
/** This many clock requests with no answer mean that the server is gone, though the socket may not know. */
const MAX_UNANSWERED = 5;
const FIRST_CLOCK_SAMPLES = 3;
const BUNDLES_PER_ACK = 6;

export interface ConnectOptions {
  /** Like `http://127.0.0.1:2567`. */
  url: string;
  room: string;
  name?: string;
  token?: string;
  /** Hear the room without appearing in it. */
  observer?: boolean;
  /** Get everyone at the near tier, up to 100 of them, until `pin` says otherwise. */
  pinAll?: boolean;
  /** What to wear. The room chooses whatever this leaves out. */
  appearance?: AppearanceWish;
}

export interface ConnectionEvents {
  /** Everyone else in the room, after each change. Their frames never come before they are listed. */
  roster?(members: readonly RosterEntry[]): void;
  bundle?(bundle: BundleReader): void;
  /** The room refused a pose message, and takes no more until a snapshot. */
  restart(cause: string): void;
  /** The connection ended by itself. */
  lost(cause: string): void;
}

interface RoomState {
  members?: ReadonlyMap<string, ListedMember>;
}

/** The Colyseus side of a client: joining, the roster, the clock, and raw pose bytes both ways. */
export class Connection {
  readonly clock = new RoomClock();
  /** Known once `open` resolves. */
  id = 0;
  /** Near, mid and far. */
  books: readonly Codebook[] = [];
  /** An overloaded room has senders send one frame in this many. */
  pace = 1;
  /** Milliseconds that the room spends on a tick, and between two. */
  tickCost = 0;
  tickInterval = 0;
  /** Pose bytes only. */
  bytesUp = 0;
  bytesDown = 0;
  private readonly events: ConnectionEvents;
  private readonly wearing = new Wearing();
  private room: Room<unknown, RoomState> | undefined;
  private clockTimer: ReturnType<typeof setInterval> | undefined;
  private ended = false;
  private bundles = 0;
  private acknowledged = 0;
  private unanswered = 0;
  private readonly waiting: { since: number; resolve: () => void }[] = [];

  constructor(events: ConnectionEvents) {
    this.events = events;
  }

  /** Resolves with the roster known and the clock set, or rejects within ten seconds. */
  async open(options: ConnectOptions): Promise<void> {
    try {
      await withDeadline(this.join(options), JOIN_TIMEOUT_MS, `no answer in ${JOIN_TIMEOUT_MS / 1000} s`);
    } catch (error) {
      await this.close();
      throw new Error(`could not join ${JSON.stringify(options.room)} at ${options.url}: ${causeOf(error)}`, {
        cause: error,
      });
    }
  }

  /** Whether the server has not answered for a few seconds. */
  get isStalled(): boolean {
    return this.unanswered > 1;
  }

  /** Known once `open` resolves. Its `url` is absolute. */
  get wardrobe(): RoomWardrobe {
    return this.wearing.wardrobe;
  }

  /** The client's own, as the room last confirmed it. */
  get appearance(): Appearance {
    return this.wearing.appearance;
  }

  /** Resolves to the whole new appearance. A refusal names its cause and changes nothing. */
  wear(wish: AppearanceWish): Promise<Appearance> {
    const { room, ended } = this;
    if (!room || ended) return Promise.reject(new Error('there is no connection to a room'));
    return this.wearing.ask(wish, (plain) => room.send(Message.wear, plain));
  }

  /** The count of bundles heard, for a message that will tell the room. */
  takeHeard(): number {
    return (this.acknowledged = this.bundles) & 255;
  }

  /** Gets these members at the near tier, in place of any pinned before. */
  pin(ids: readonly number[]): void {
    if (ids.length > MAX_PINS) throw new RangeError(`at most ${MAX_PINS} members can be pinned`);
    if (!this.ended) this.room?.send(Message.pin, ids);
  }

  setSpeaking(speaking: boolean): void {
    if (!this.ended) this.room?.send(Message.speaking, speaking);
  }

  sendPose(message: Uint8Array): void {
    if (this.ended) return;
    this.bytesUp += message.length;
    this.room?.sendBytes(Message.pose, message);
  }

  /** Resolves once the server has had everything sent so far, or the connection has ended. */
  flush(): Promise<void> {
    if (this.ended) return Promise.resolve();
    const since = sharedNow();
    this.room?.send(Message.clock, since);
    return new Promise((resolve) => this.waiting.push({ since, resolve }));
  }

  async close(): Promise<void> {
    const { room, ended } = this;
    this.end();
    if (!room || ended) return;
    await withDeadline(room.leave(), LEAVE_TIMEOUT_MS, '').catch(() => room.connection.close());
  }

  private async join({
    url,
    room: name,
    name: memberName = '',
    token,
    observer,
    pinAll,
    appearance,
  }: ConnectOptions): Promise<void> {
    if (!/^(http|ws)s?:\/\/[^/]/i.test(url)) throw new Error('the URL must look like http://127.0.0.1:2567');
    const client = new Client(url);
    if (token) client.http.authToken = token;
    const request: JoinRequest = {
      protocol: PROTOCOL_VERSION,
      room: name,
      name: memberName,
      observer,
      pinAll,
      appearance,
    };
    const room = await client.joinOrCreate<RoomState>(ROOM_TYPE, request);
    room.reconnection.enabled = false;
    if (this.ended) return void room.leave();
    this.room = room;
    room.onMessage<Welcome>(Message.welcome, (welcome) => this.wearing.begin(welcome, url));
    room.onMessage<WearReply>(Message.wear, (reply) => this.wearing.hear(reply));
    await new Promise<void>((resolve, reject) => this.listen(room, resolve, reject));
    this.clockTimer = setInterval(() => {
      if (this.unanswered++ < MAX_UNANSWERED) return room.send(Message.clock, sharedNow());
      this.lose('the server stopped answering');
      room.connection.close();
    }, CLOCK_INTERVAL_MS);
    room.send(Message.heard, 0);
  }

  private listen(room: Room<unknown, RoomState>, ready: () => void, fail: (error: unknown) => void): void {
    let clockSamples = 0;
    const reportRoster = (): void => {
      if (!this.wearing.hasBegun) return;
      const others = [...(room.state.members ?? [])].filter(([session]) => session !== room.sessionId);
      if (!this.ended) this.events.roster?.(others.map(([, member]) => this.wearing.entryOf(member)));
    };
    if (this.events.roster) room.onStateChange(reportRoster);
    // The first roster can come before the welcome.
    if (this.events.roster) room.onMessage(Message.welcome, reportRoster);
    room.onMessage<Welcome>(Message.welcome, ({ id, tables }) => {
      this.id = id;
      try {
        this.books = tables.map((tier) => new Codebook(tier));
      } catch (error) {
        return fail(error);
      }
      room.send(Message.clock, sharedNow());
    });
    room.onMessage<ClockReply>(Message.clock, ([sent, roomTime, tickCost, tickInterval]) => {
      this.tickCost = tickCost;
      this.tickInterval = tickInterval;
      this.clock.add(sent, roomTime, sharedNow());
      this.unanswered = 0;
      while (this.waiting[0]?.since <= sent) this.waiting.shift()!.resolve();
      if (++clockSamples < FIRST_CLOCK_SAMPLES) room.send(Message.clock, sharedNow());
      else ready();
    });
    room.onMessage<Uint8Array>(Message.bundle, (bytes) => {
      if (this.ended) return;
      this.bytesDown += bytes.length;
      if (++this.bundles - this.acknowledged >= BUNDLES_PER_ACK) room.send(Message.heard, this.takeHeard());
      this.events.bundle?.(new BundleReader(bytes));
    });
    room.onMessage<number>(Message.pace, (pace) => (this.pace = pace));
    room.onMessage<string>(Message.restart, (cause) => this.events.restart(cause));
    room.onLeave((code, reason) => {
      const why = reason || `code ${code}`;
      if (this.clockTimer === undefined) fail(new Error(`the server closed the connection (${why})`));
      else this.lose(why);
    });
  }

  private lose(why: string): void {
    if (this.ended) return;
    this.end();
    this.events.lost(`the connection to the room was lost (${why})`);
  }

  private end(): void {
    this.ended = true;
    this.wearing.end();
    clearInterval(this.clockTimer);
    for (const { resolve } of this.waiting.splice(0)) resolve();
  }
}

function causeOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return /fetch|network|load failed/i.test(message) || !message ? 'the server cannot be reached' : message;
}
