import {
  BUNDLES_PER_ACK,
  Codebook,
  Message,
  withTimeout,
  type Clock,
  type ClockReply,
  type DatagramPath,
  type RejoinNotice,
  type Welcome,
} from '@kinroom/core';
import { Heartbeat } from './heartbeat.ts';
import { PoseBatch } from './pose-batch.ts';
import { RoomClock } from './room-clock.ts';
import { RoomError } from './room-error.ts';
import type {
  JoinOrResume,
  Environment,
  MessageType,
  StateBytes,
  Transport,
  TransportListener,
} from './transport.ts';

const LEAVE_TIMEOUT_MS = 1000;
const FIRST_CLOCK_SAMPLES = 3;

/** What a link has once it has been given a datagram channel. */
export interface LinkDatagrams {
  readonly path: DatagramPath;
  /** A congested path has its sender send one frame in this many. */
  readonly pace: number;
  /** Returns false for what the transport is to carry. */
  send(type: MessageType, payload: unknown): boolean;
  handleRoster(): void;
}

/**
 * kinroom's protocol on one transport: the welcome, the room's clock, acknowledgements, replies and the heartbeat.
 * All else goes on to the listener: messages and state from the first byte, the roster and the end after `start`.
 */
export class Link implements TransportListener {
  readonly url: string;
  readonly transport: Transport;
  readonly roomClock: RoomClock;
  /** Known once `open` resolves. */
  welcome!: Welcome;
  /** Near, mid and far. */
  books: readonly Codebook[] = [];
  /** An overloaded room has senders send one frame in this many. */
  pace = 1;
  /** Milliseconds that the room spends on a tick. */
  tickCost = 0;
  tickInterval = 0;
  /** The time between ticks while the room asks for poses in batches, and otherwise 0. */
  batchInterval = 0;
  /** Of all binary messages. */
  bytesSent = 0;
  bytesReceived = 0;
  /** The ids of the members that a block, on either side, keeps from this client. */
  hidden: ReadonlySet<number> = new Set();
  /** @internal */
  rejoin: RejoinNotice = {};
  datagrams: LinkDatagrams | undefined;
  readonly clock: Clock;
  readonly listener: TransportListener;
  readonly ended = new AbortController();
  /** Who waits for a reply: by message type, in the order of asking. */
  private readonly awaited = new Map<number, ((reply: unknown) => void)[]>();
  private readonly flushes: { since: number; resolve: () => void }[] = [];
  /** Runs from `start` to the end. */
  private heartbeat: Heartbeat | undefined;
  private readonly batch = new PoseBatch(this);
  private bundles = 0;
  private acknowledged = 0;

  constructor(url: string, environment: Environment, listener: TransportListener) {
    this.url = url;
    this.clock = environment.clock;
    this.roomClock = new RoomClock(this.clock);
    this.transport = environment.createTransport(url);
    this.listener = listener;
  }

  /** Whether the server has not answered for a few seconds, by datagrams either, or the link is not in use. */
  get isStalled(): boolean {
    return !this.heartbeat || (this.heartbeat.isStalled && !this.datagrams?.path.isInUse);
  }

  /** The share of recent datagrams lost, in the worse direction. Undefined while the WebSocket carries poses. */
  get loss(): number | undefined {
    const path = this.datagrams?.path;
    return path?.isInUse ? Math.max(path.sendLoss, path.receiveLoss) : undefined;
  }

  /** Resolves with the welcome and the roster known and the clock set. Rejects with a `RoomError`. */
  async open(how: JoinOrResume, timeoutMs: number): Promise<void> {
    const { signal } = this.ended;
    const ended = new Promise((resolve) => signal.addEventListener('abort', resolve));
    const joined = Promise.race([this.join(how), ended]);
    await withTimeout(joined, timeoutMs, undefined, this.clock).catch((error: Error) =>
      this.handleClose(error instanceof RoomError ? error : new RoomError('unreachable', error.message)),
    );
    signal.throwIfAborted();
  }

  /** Asks for bundles, and starts the heartbeat. */
  start(): void {
    if (this.ended.signal.aborted) return;
    this.heartbeat = new Heartbeat(this.clock, {
      beat: () => this.send(Message.clock, this.clock.now()),
      clockSlipped: () => this.roomClock.forget(),
      dead: () => this.handleClose(new RoomError('unreachable', 'the server stopped answering')),
    });
    this.send(Message.ack, 0);
  }

  /** Tests now whether the link is alive. */
  probe(): void {
    this.heartbeat?.probe();
  }

  /** The count of bundles received, modulo 256, for a message that will tell the room. */
  takeAck(): number {
    return (this.acknowledged = this.bundles) & 255;
  }

  countBundle(): void {
    if (++this.bundles - this.acknowledged >= BUNDLES_PER_ACK) this.send(Message.ack, this.takeAck());
  }

  send(type: MessageType, payload: unknown): void {
    this.batch.flush();
    if (this.isOpen && !this.datagrams?.send(type, payload)) this.transport.send(type, payload);
  }

  sendBytes(type: MessageType, bytes: Uint8Array): void {
    const { batch } = this;
    const isPose = type === Message.pose || type === Message.scaledPose;
    // Nothing may overtake the poses that are held.
    if (!isPose) batch.flush();
    if (!this.isOpen || (!batch.isHolding && this.datagrams?.send(type, bytes))) return;
    if (isPose && batch.add(type, bytes)) return;
    this.bytesSent += bytes.length;
    this.transport.sendBytes(type, bytes);
  }

  /** For kinroom's messages that the room answers in turn. Resolves to nothing if the link ends first. */
  ask<Reply>(type: number, payload: unknown): Promise<Reply | undefined> {
    if (!this.isOpen) return Promise.resolve(undefined);
    const reply = this.next<Reply>(type);
    this.send(type, payload);
    return reply;
  }

  /** Resolves once the server has had everything sent so far, or the link has ended. */
  flush(): Promise<void> {
    if (this.ended.signal.aborted) return Promise.resolve();
    const since = this.clock.now();
    this.datagrams?.path.flush();
    return new Promise((resolve) => {
      this.flushes.push({ since, resolve });
      this.send(Message.clock, since);
    });
  }

  /** Gives up the client's place in the room. */
  async leave(): Promise<void> {
    const { isOpen, transport } = this;
    this.batch.flush();
    this.datagrams?.path.flush();
    this.end(new RoomError('unreachable', 'the room has been left'));
    if (isOpen) await withTimeout(transport.leave(), LEAVE_TIMEOUT_MS, undefined, this.clock).catch(() => {});
    transport.close();
  }

  handleMessage(type: MessageType, payload: unknown): void {
    if (this.ended.signal.aborted) return;
    if (payload instanceof Uint8Array) this.bytesReceived += payload.length;
    switch (type) {
      case Message.clock:
        return this.handleClock(payload as ClockReply);
      case Message.pace:
        return void (this.pace = payload as number);
      case Message.rejoin:
        return void (this.rejoin = payload as RejoinNotice);
      case Message.hidden:
        this.hidden = new Set(payload as number[]);
        return this.handleRoster(this.transport.roster.keys());
      case Message.welcome:
        // Now, so that it stays ahead of the notices that follow.
        if ((payload as Welcome).topics)
          this.listener.handleMessage(Message.topic, (payload as Welcome).topics);
        break;
      case Message.packet:
        return this.datagrams?.path.handlePacket(payload as Uint8Array);
      case Message.bundle:
        this.countBundle();
    }
    const resolve = this.awaited.get(type as number)?.shift();
    if (resolve) resolve(payload);
    else this.listener.handleMessage(type, payload);
  }

  handleRoster(sessionIds: Iterable<string>): void {
    if (this.heartbeat) this.listener.handleRoster(sessionIds);
    this.datagrams?.handleRoster();
  }

  handleState(state: StateBytes): void {
    if (!this.ended.signal.aborted) this.listener.handleState(state);
  }

  /** Closes without leaving, so that the room keeps the client's place. */
  handleClose(error: RoomError): void {
    if (this.ended.signal.aborted) return;
    const wasStarted = this.heartbeat !== undefined;
    this.end(error);
    this.transport.close();
    if (wasStarted) this.listener.handleClose(error);
  }

  get isOpen(): boolean {
    return !this.ended.signal.aborted && this.transport.isOpen;
  }

  private async join(how: JoinOrResume): Promise<void> {
    const welcomed = this.next<Welcome>(Message.welcome);
    await this.transport.open(how, this);
    const welcome = await welcomed;
    if (!welcome) return;
    try {
      this.books = welcome.tables.map((tier) => new Codebook(tier));
    } catch (error) {
      throw new RoomError('protocol', (error as Error).message);
    }
    this.welcome = welcome;
    for (let sample = 0; sample < FIRST_CLOCK_SAMPLES; sample++) await this.flush();
  }

  private next<Payload>(type: number): Promise<Payload | undefined> {
    if (!this.awaited.has(type)) this.awaited.set(type, []);
    return new Promise((resolve) => this.awaited.get(type)!.push(resolve as (reply: unknown) => void));
  }

  private handleClock([sent, roomTime, tickCost, tickInterval, batchInterval = 0]: ClockReply): void {
    this.tickCost = tickCost;
    this.tickInterval = tickInterval;
    this.batchInterval = batchInterval;
    this.roomClock.add(sent, roomTime, this.clock.now());
    this.heartbeat?.answered();
    while (this.flushes[0]?.since <= sent) this.flushes.shift()!.resolve();
  }

  private end(error: RoomError): void {
    this.ended.abort(error);
    this.batch.flush();
    this.datagrams?.path.close();
    this.heartbeat?.stop();
    this.heartbeat = undefined;
    for (const { resolve } of this.flushes.splice(0)) resolve();
    for (const waiting of this.awaited.values()) for (const resolve of waiting.splice(0)) resolve(undefined);
  }
}
