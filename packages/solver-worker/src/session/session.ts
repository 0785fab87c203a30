import {
  BundleReader,
  Message,
  OBJECT_ENTRY_TIER,
  VOICE_ENTRY_ID,
  isReservedType,
  readVoiceEntry,
  type Appearance,
  type AppearanceWish,
  type JoinRequest,
  type Moderation,
  type PairingNotice,
  type Pose,
  type TopicMessage,
  type VoicePacket,
} from '@kinroom/core';
import { Connection, type ConnectionOwner } from './connection.ts';
import { EventQueue } from './event-queue.ts';
import type { MemberInfo, SessionListener, TopicEvent } from './events.ts';
import type { Link } from './link.ts';
import { Members } from './members.ts';
import { checkOptions, type ConnectOptions } from './options.ts';
import { PoseSender } from './pose-sender.ts';
import { intervalOf, type RemoteMember } from './remote-member.ts';
import { AppMessages } from './requests/app-messages.ts';
import { Appearances } from './requests/appearances.ts';
import { Blocks } from './requests/blocks.ts';
import { moderate } from './requests/moderation.ts';
import { Pairing } from './requests/pairing.ts';
import { Pins } from './requests/pins.ts';
import { RoomError } from './room-error.ts';
import type { Environment, MessageType, StateBytes } from './transport.ts';

/** Frames this much older than a round trip sat out a stall. They keep a stream whole, but are not shown. */
const STALE_MS = 700;

/** Being in a room, with no page: one stream of poses out, and everyone else's decoded and played out. */
export class Session implements ConnectionOwner {
  readonly connection: Connection;
  readonly appearances = new Appearances();
  readonly appMessages: AppMessages;
  readonly blocks: Blocks;
  readonly pairing: Pairing;
  readonly pins = new Pins();
  sender!: PoseSender;
  /** Called with each decoded frame. `entry` and `pose` are reused. */
  onFrame: ((member: RemoteMember, entry: BundleReader, pose: Pose) => void) | undefined;
  /** Called only for a client that has asked for voices. */
  onVoice: ((member: RemoteMember, packet: VoicePacket) => void) | undefined;
  /** Called with each link after the first, once it has started. */
  onLink: ((link: Link) => void) | undefined;
  private readonly options: ConnectOptions;
  private readonly environment: Environment;
  private readonly events = new EventQueue();
  private readonly roster: Members;
  private readonly loss = new AbortController();

  private constructor(options: ConnectOptions, environment: Environment) {
    checkOptions(options);
    this.options = options;
    this.environment = environment;
    this.connection = new Connection(options, environment, this);
    this.appMessages = new AppMessages(this.connection);
    this.blocks = new Blocks(options.blocks ?? [], () => this.handleRoster());
    this.pairing = new Pairing((notice) => this.events.push({ type: 'pairing', notice }));
    this.roster = new Members(environment.clock, this.appearances, this.blocks.identities, (event) =>
      this.events.pushMember(event),
    );
  }

  /**
   * Resolves with the members known and the clock set, or rejects with a `RoomError` within ten seconds. Events
   * wait for `start`.
   */
  static async open(options: ConnectOptions, environment: Environment): Promise<Session> {
    let session: Session | undefined;
    try {
      session = new Session(options, environment);
      await session.connection.open();
      return session;
    } catch (error) {
      await session?.close();
      const { reason = 'request', message } = error as Partial<RoomError>;
      const { room, url } = options;
      throw new RoomError(reason, `could not join ${JSON.stringify(room)} at ${url}: ${message}`);
    }
  }

  /** Everyone else, by id. */
  get members(): ReadonlyMap<number, RemoteMember> {
    return this.roster.remote;
  }

  /** Undefined for an observer. */
  get local(): MemberInfo | undefined {
    return this.roster.local;
  }

  /** Whether the room has state of an app's own. Ask before `start`. */
  get hasAppState(): boolean {
    return this.events.hasState;
  }

  /** The topics that have something to tell. Ask before `start`. */
  get activeTopics(): string[] {
    return this.events.activeTopics;
  }

  /** Aborts, with a `RoomError`, if the connection ends by itself, for good. */
  get lost(): AbortSignal {
    return this.loss.signal;
  }

  /** Gives the listener a `joined` event at once, and from then on all that changes. */
  start(listener: SessionListener): void {
    const members = Array.from(this.members.values(), (member) => member.info());
    const local = this.local ? { ...this.local, appearance: this.appearances.local } : this.spectator();
    this.events.start(listener, { local, members, limits: this.connection.limits }, this.environment.clock);
  }

  /** Resolves to the whole new appearance. A refusal names its cause and changes nothing. */
  async wear(wish: AppearanceWish): Promise<Appearance> {
    if (this.connection.state !== 'connected') throw new Error('there is no connection to a room');
    return this.appearances.wear(this.connection.link, wish);
  }

  /** Throws, sending nothing, unless the room is there to take it. */
  sendTopic(message: TopicMessage): void {
    const { link, state } = this.connection;
    if (state !== 'connected') throw new Error('there is no connection to the room');
    if (link.welcome.topics?.[message[0]] === undefined) throw new Error(`this server has no ${message[0]}`);
    // Objects' motion is given as bytes, and has a message of its own.
    if (message[1] instanceof Uint8Array) return link.sendBytes(Message.objectMotion, message[1]);
    this.appMessages.checkSize(Message.topic, link.transport.sizeOf(message));
    link.send(Message.topic, message);
  }

  /** Rejects with the room's refusal. */
  moderate(moderation: Moderation): Promise<void> {
    return moderate(this.connection.link, moderation);
  }

  /** Gets these members at the near tier, in place of any pinned before. */
  pin(ids: readonly number[]): void {
    this.pins.set(this.connection.link, ids);
  }

  close(): Promise<void> {
    this.events.stop();
    for (const member of this.members.values()) this.roster.speakers.silence(member);
    return this.connection.close();
  }

  joinFields(): Pick<JoinRequest, 'appearance' | 'blocks'> {
    const { observer, appearance: wish } = this.options;
    const appearance = this.connection.link && !observer ? this.appearances.wish : wish;
    return { appearance, blocks: [...this.blocks.identities] };
  }

  handleLink(link: Link, previous: Link | undefined): void {
    const isResumed = previous?.transport.sessionId === link.transport.sessionId;
    if (this.appearances.begin(link, isResumed) && previous)
      this.events.push({ type: 'wardrobe', wardrobe: this.appearances.wardrobe });
    this.pins.begin(link);
    // Before bundles start, so that none comes from someone who was blocked meanwhile.
    this.blocks.begin(link);
    this.appMessages.begin(isResumed);
    this.pairing.begin(link);
    this.sender ??= new PoseSender(this.connection);
    link.start();
    this.handleRoster();
    if (!previous) return;
    this.sender.begin();
    this.onLink?.(link);
    const member = this.spectator();
    if (member) this.events.pushMember({ type: 'local', member });
    const { limits } = link.welcome;
    this.events.push({ type: 'reconnected', isResumed, appearance: this.appearances.local, limits });
  }

  handleMessage(type: MessageType, payload: unknown): void {
    if (!isReservedType(type)) return this.events.push({ type: 'message', messageType: type, payload });
    if (type === Message.topic)
      return this.events.push({ type: 'topic', message: payload as TopicEvent['message'] });
    // A link that is still opening has not asked for any of these.
    if (this.connection.state !== 'connected') return;
    if (type === Message.bundle) this.handleBundle(payload as Uint8Array);
    else if (type === Message.pairing) this.pairing.handleNotice(payload as PairingNotice);
    else if (type === Message.bridgeFrame) this.pairing.handleFrame(payload as Uint8Array);
    else if (type === Message.restart) {
      this.sender.restart();
      this.pairing.restart();
    }
  }

  /** With no ids, anyone may have changed. */
  handleRoster(sessionIds?: Iterable<string>): void {
    const { link, isOver } = this.connection;
    if (isOver) return;
    this.pins.follow(link);
    if (!this.options.sendOnly) this.roster.update(link, sessionIds);
  }

  handleState(state: StateBytes): void {
    this.events.push({ type: 'state', state });
  }

  handleClose(): void {
    for (const member of this.members.values()) member.forgetStreams();
    this.events.push({ type: 'reconnecting' });
  }

  handleLoss(error: RoomError): void {
    this.loss.abort(error);
    this.events.push({ type: 'lost', cause: error.message, reason: error.reason });
  }

  /** What stands for a spectator's own member. */
  private spectator(): MemberInfo | undefined {
    const { link, sessionId } = this.connection;
    const status = {
      away: false,
      muted: false,
      blocked: false,
      hidden: false,
      microphone: undefined,
      voiceReach: 'near' as const,
    };
    return this.options.spectator
      ? { ...link.welcome.spectator!, ...status, sessionId, appearance: this.appearances.local }
      : undefined;
  }

  private handleBundle(bytes: Uint8Array): void {
    this.connection.bytesDown += bytes.length;
    if (this.options.sendOnly || this.options.skipsPoses) return;
    const { books, roomClock, pace } = this.connection.link;
    const { remote, speakers } = this.roster;
    const bundle = new BundleReader(bytes);
    const now = roomClock.now();
    const isStale = now - bundle.tickTime > roomClock.roundTrip + STALE_MS;
    while (bundle.next()) {
      if (bundle.id === VOICE_ENTRY_ID && !isStale) this.handleOtherEntry(bundle);
      const member = remote.get(bundle.id);
      const pose = member?.decode(bundle, books);
      if (!member || !pose || member.hidden) continue;
      if (member.muted || member.away) pose.speaking = false;
      if (!isStale || !member.playout || bundle.isKeyframe) member.play(pose, bundle, books, pace, now);
      if (!isStale) speakers.update(member, pose.speaking, intervalOf(bundle.tier, books, pace));
      this.onFrame?.(member, bundle, pose);
    }
  }

  private handleOtherEntry(bundle: BundleReader): void {
    if (bundle.tier === OBJECT_ENTRY_TIER && !bundle.isKeyframe) {
      const records = new Uint8Array(bundle.bytes.subarray(bundle.from, bundle.end));
      this.events.push({ type: 'topic', message: ['objects', records] });
    }
    // The other kinds of entry with this id are left for later servers.
    if (bundle.tier !== 0 || bundle.isKeyframe) return;
    const packet = readVoiceEntry(bundle);
    const member = this.members.get(packet.id);
    if (member && !member.hidden && !member.muted) this.onVoice?.(member, packet);
  }
}
