import { Message, VOICE_LEVEL_MARK, type Codebook, type JoinRequest, type Welcome } from '@kinroom/core';
import { Link } from './link.ts';
import type { ConnectOptions } from './options.ts';
import { Reconnector } from './reconnector.ts';
import type { RoomClock } from './room-clock.ts';
import { RoomError, isTransient } from './room-error.ts';
import type { Environment, TransportListener } from './transport.ts';

/**
 * The state of a client's connection to its room. `disconnected` and `left` are final: to return, join again.
 * - `connected`: in the room.
 * - `reconnecting`: the connection dropped, and the client is trying again by itself.
 * - `disconnected`: it was refused, or has given up.
 * - `left`: the app called `leave`.
 * @example
 * ```ts
 * room.on('connection', (state) => (banner.hidden = state === 'connected'));
 * ```
 */
export type ConnectionState = 'connected' | 'reconnecting' | 'disconnected' | 'left';

/** A connection's owner gets its links' traffic, and two more calls. `handleClose` means that it is reconnecting. */
export interface ConnectionOwner extends TransportListener {
  /** What a fresh join asks for, besides the options. */
  joinFields(): Pick<JoinRequest, 'appearance' | 'blocks'>;
  /** A link has opened, for the owner to start. Unless it resumes the `previous` one, the client has new ids. */
  handleLink(link: Link, previous: Link | undefined): void;
  handleLoss(error: RoomError): void;
}

/** A client's link to its room, replaced by a new one whenever it drops. */
export class Connection {
  state: ConnectionState = 'disconnected';
  /** The link now, or the last. */
  link!: Link;
  /** Of poses and voices only. */
  bytesUp = 0;
  bytesDown = 0;
  private readonly owner: ConnectionOwner;
  private readonly environment: Environment;
  private readonly reconnector: Reconnector;
  private readonly retrySeconds: number;
  private rejoining: Promise<void> | undefined;

  constructor(options: ConnectOptions, environment: Environment, owner: ConnectionOwner) {
    const { reconnect = true } = options;
    this.owner = owner;
    this.environment = environment;
    this.retrySeconds = reconnect === true ? Infinity : Number(reconnect);
    const listener: TransportListener = {
      handleMessage: (type, payload) => owner.handleMessage(type, payload),
      handleRoster: (sessionIds) => owner.handleRoster(sessionIds),
      handleState: (state) => owner.handleState(state),
      handleClose: (error) => this.reconnect(error),
    };
    this.reconnector = new Reconnector(
      options,
      environment.clock,
      (url) => new Link(url, environment, listener),
      () => owner.joinFields(),
    );
  }

  /** Rejects with a `RoomError` within ten seconds. */
  async open(): Promise<void> {
    this.use(await this.reconnector.join());
  }

  get id(): number {
    return this.link.welcome.id;
  }

  get sessionId(): string {
    return this.link.transport.sessionId;
  }

  get limits(): Welcome['limits'] {
    return this.link.welcome.limits;
  }

  /** Another after each reconnection. */
  get clock(): RoomClock {
    return this.link.roomClock;
  }

  /** Near, mid and far. */
  get books(): readonly Codebook[] {
    return this.link.books;
  }

  get isOver(): boolean {
    return this.state === 'left' || this.state === 'disconnected';
  }

  sendPose(message: Uint8Array, isScaled = false): void {
    if (this.state !== 'connected') return;
    this.bytesUp += message.length;
    this.link.sendBytes(isScaled ? Message.scaledPose : Message.pose, message);
  }

  sendVoice(message: Uint8Array): void {
    if (this.state !== 'connected' || !this.limits.voices) return;
    // An earlier server takes no level.
    if (message[0] === VOICE_LEVEL_MARK && this.link.welcome.topics?.voice === undefined)
      message = message.subarray(2);
    this.bytesUp += message.length;
    this.link.sendBytes(Message.voice, message);
  }

  /** Resolves once the server has answered what was sent last, or the connection has ended. */
  async flush(): Promise<void> {
    do {
      await this.rejoining;
      await this.link.flush();
    } while (this.state === 'reconnecting');
  }

  /** The network has changed: tests the link now, or tries again now. */
  check(): void {
    if (this.state === 'reconnecting') this.reconnector.retryNow();
    else this.link.probe();
  }

  async close(): Promise<void> {
    if (this.state === 'left') return;
    this.state = 'left';
    this.reconnector.stop();
    await this.link?.leave();
  }

  private use(link: Link): void {
    const previous = this.link as Link | undefined;
    if (previous ? this.isOver : this.state === 'left') return void link.leave();
    this.link = link;
    this.state = 'connected';
    this.owner.handleLink(link, previous);
  }

  private reconnect(cause: RoomError): void {
    const { retrySeconds } = this;
    if (retrySeconds === 0 || !isTransient(cause.reason)) return this.lose(cause);
    this.state = 'reconnecting';
    const cancel = this.environment.clock.after(1000 * retrySeconds, () =>
      this.lose(new RoomError(cause.reason, `${cause.message}; no way back in ${retrySeconds} s`)),
    );
    this.rejoining = this.reconnector.rejoin(this.link, cause).then(
      (link) => (cancel(), this.use(link)),
      (error: RoomError) => (cancel(), this.lose(error)),
    );
    this.owner.handleClose(cause);
  }

  private lose({ message, reason }: RoomError): void {
    if (this.isOver) return;
    this.state = 'disconnected';
    this.reconnector.stop();
    this.owner.handleLoss(new RoomError(reason, `the connection to the room was lost (${message})`));
  }
}
