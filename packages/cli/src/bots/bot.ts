import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import {
  DataOwner,
  Tier,
  UPLOAD_PASS_REQUEST,
  type Appearance,
  type Motion,
  type Move,
  type Seat,
  type SeatOptions,
  type Spectator,
  type Pose,
} from '@kinroom/core';
import {
  Inbox,
  TopicClient,
  WearOrder,
  spectatorFollower,
  type Session,
  createModerator,
  followModeration,
  followMoves,
  identityOf,
  type Data,
  type ConnectionState,
  type HandName,
  type HandPose,
  type MessageType,
  type Moderator,
  type RoomError,
  type SessionEvent,
  type WearOptions,
} from '@kinroom/solver-worker';
import type { ObjectModel, SharedObjects } from '@kinroom/solver-worker/objects';
import { readMotion } from '../motion-files.ts';
import { motionScript, solvedScript, steppedScript, type PoseScript, type Tracked } from './pose-scripts.ts';
import { sendFile } from '../uploader.ts';
import type { BotPoint, Obstacle } from './body/floor-map.ts';
import { wishOf, type BotAvatar } from './bot-avatar.ts';
import { followObjects } from './bot-objects.ts';
import { BotData } from './bot-data.ts';
import { memberFor, type BotMember, type MemberTopics } from './bot-member.ts';
import type {
  BotEvents,
  BotOptions,
  BotStats,
  LocalBotOptions,
  PerformOptions,
  WalkOptions,
} from './bot-options.ts';
import { openBotSession, uploadUrl, type JoinOptions } from './bot-session.ts';
import { sharedArea } from './meeting-area.ts';
import { watchTouches } from './bot-touches.ts';
import { Performer } from './performer.ts';
import { Steering } from './steering.ts';
import type { BotVoice } from './voice/bot-voice.ts';
import type { BotSound } from './voice/sound.ts';
import { Wanderer } from './wanderer.ts';

/**
 * A member that a Node script controls. It does one performance at a time: `play`, `wander` or `perform`.
 * Each resolves when it ends, is replaced or is stopped, and rejects if the connection is lost for good.
 * @example
 * ```ts
 * import { Bot } from 'kinroom/bot';
 *
 * const bot = await Bot.join({ url, room: 'lobby', name: 'Greeter' });
 * bot.on('join', (member) => console.log(`${member.name} is here`));
 * await bot.play('wave.bvh', { at: [0, 0, -2] });
 * await bot.wander({ seconds: 20 });
 * await bot.leave();
 * ```
 */
export class Bot extends EventEmitter<BotEvents> {
  /** Kicks, mutes, bans, locks the room and invites. Its calls reject unless the bot is a moderator. */
  readonly moderation: Moderator<BotMember>;
  /** @internal */
  steering!: Steering;
  private readonly wearOrder = new WearOrder();
  private readonly inbox = new Inbox();
  private readonly topics = new TopicClient((message) => this.session.sendTopic(message));
  private readonly options: JoinOptions;
  private readonly allData: BotData = new BotData(this, this.topics);
  private readonly others = new Map<number, BotMember>();
  private readonly watchers = new Map<number, Spectator>();
  private session!: Session;
  private objectModel!: ObjectModel<BotMember>;
  private performer!: Performer;
  private wanderer: Wanderer | undefined;
  private voice: BotVoice | undefined;

  private constructor(options: JoinOptions) {
    super();
    this.options = options;
    this.moderation = createModerator(
      (moderation) => this.session.moderate(moderation),
      this.topics,
      (member) => (this.others.get(member.id) ?? this.watchers.get(member.id)) === member,
    );
    followModeration(this.topics, () => this.emit('moderation'));
    this.topics.follow(
      'spectators',
      spectatorFollower(this.watchers, () => this.emit('spectators', this.spectators)),
    );
    const resize = (scale: unknown): unknown => typeof scale === 'number' && this.performer.setScale(scale);
    this.topics.follow('scale', { reset: resize, handle: resize });
    this.topics.onUnfollowed = (topic) => this.topics.ignore(topic);
    followMoves(this.topics, (move) => this.handleMove(move));
  }

  /** Joins a room. Rejects with a `RoomError` if the server refuses or does not answer in 10 s. */
  static async join(options: BotOptions | LocalBotOptions): Promise<Bot> {
    if (![undefined, true, false].includes(options.voice)) throw new TypeError('voice must be true or false');
    // Opus is large, and most bots need none.
    const voice = options.voice ? await import('./voice/bot-voice.ts') : undefined;
    // With one key, a guest is the same person in the upload and in the room.
    const bot = new Bot({ ...options, guestKey: options.guestKey ?? randomUUID() });
    await openBotSession(
      bot.options,
      (event, session) => bot.handleEvent(event, session),
      (avatar) => bot.wear(avatar),
    );
    watchTouches(bot as EventEmitter, bot.session, bot.others, bot.ownTopics());
    const { session, topics, performer, steering } = bot;
    bot.voice =
      voice &&
      new voice.BotVoice({
        session,
        topics,
        performer,
        steering,
        heard: (id, packet) => bot.others.has(id) && bot.emit('voice', bot.others.get(id)!, packet),
      });
    return bot;
  }

  /** Whether the bot is connected now. It reconnects by itself, as a page does. */
  get connection(): ConnectionState {
    return this.session.connection.state;
  }

  /** How the bot is connected now, as a new object. */
  get stats(): BotStats {
    const { loss, roomClock } = this.session.connection.link;
    return {
      transport: loss === undefined ? 'websocket' : 'datagrams',
      loss,
      roundTripMs: roomClock.roundTrip,
    };
  }

  /** The bot's Colyseus session id, by which your room class knows it. It changes with `id`. */
  get sessionId(): string {
    return this.session.connection.sessionId;
  }

  /** What blocks and bans know the bot by. Undefined for an observer. */
  get identity(): string | undefined {
    return this.session.local?.identity;
  }

  /** The identities that the bot blocks. */
  get blocks(): string[] {
    return [...this.session.blocks.identities];
  }

  /** The bot's id as a member. It changes if the bot joins afresh, as after a long drop. */
  get id(): number {
    return this.session.connection.id;
  }

  /** Everyone else in the room, as a new array. */
  get members(): BotMember[] {
    return [...this.others.values()];
  }

  /** The room's shared objects. A bot does not know where platforms are, so positions on one are in its space. */
  get objects(): SharedObjects<BotMember> {
    return this.objectModel;
  }

  /** The bot's own key-value data, which others read as `member.data`. */
  get data(): Data {
    return this.allData.of(DataOwner.own);
  }

  /** The room's key-value data. By default only the server may change it. */
  get sharedData(): Data {
    return this.allData.of(DataOwner.room);
  }

  /** Everyone else who watches without a body, as a new array. */
  get spectators(): Spectator[] {
    return [...this.watchers.values()];
  }

  /** What the bot wears. */
  get appearance(): Appearance {
    return this.session.appearances.local;
  }

  /**
   * Changes what the bot wears; what is left out stays. A file, or the file at a path, is uploaded first. Rejects
   * with the cause, changing nothing.
   */
  async wear(avatar: BotAvatar, options?: WearOptions): Promise<Appearance> {
    const pass = (): Promise<string> => this.request(UPLOAD_PASS_REQUEST);
    const { url, guestKey } = this.options;
    const wishing = wishOf(avatar, (file) =>
      sendFile(file, {
        ...options,
        url: uploadUrl(url),
        guestKey,
        pass,
        replaced: this.wearOrder.next(),
      }),
    );
    // Only a file is waited for, so that a wish cannot stop an upload that was begun after it.
    const wish = wishing instanceof Promise ? await wishing : wishing;
    this.wearOrder.note(wish);
    return this.session.wear(wish);
  }

  /** Receives these members in full detail at any distance, in place of any pinned before. */
  pin(members: readonly { id: number }[]): void {
    this.session.pin(members.map(({ id }) => id));
  }

  /** Blocks a member or an identity. Neither then gets the other's poses. */
  block(member: BotMember | Spectator | string): Promise<void> {
    return this.session.blocks.set(identityOf(member), true);
  }

  /** Lifts the bot's block of a member or an identity. */
  unblock(member: BotMember | Spectator | string): Promise<void> {
    return this.session.blocks.set(identityOf(member), false);
  }

  /** Sends a message to your room class. Throws if it is over the server's `messageBytes`. */
  send(type: MessageType, payload?: unknown): void {
    this.session.appMessages.send(type, payload);
  }

  /** Like `send`, for bytes that you have encoded yourself. */
  sendBytes(type: MessageType, bytes: Uint8Array): void {
    this.session.appMessages.sendBytes(type, bytes);
  }

  /** Like `send`, but resolves to what your handler returns. `timeout` is in milliseconds, 10,000 by default. */
  request<Reply = unknown>(
    type: MessageType,
    payload?: unknown,
    options?: { timeout?: number },
  ): Promise<Reply> {
    return this.session.appMessages.request(type, payload, options) as Promise<Reply>;
  }

  /** Listens for the messages whose type has no listener. Returns a function that removes the listener. */
  onMessage(type: '*', listener: (type: MessageType, payload: unknown) => void): () => void;
  /** Listens for one type of message from your room class. Returns a function that removes the listener. */
  onMessage<Payload = unknown>(type: MessageType, listener: (payload: Payload) => void): () => void;
  onMessage(type: MessageType, listener: (...values: never[]) => void): () => void {
    return this.inbox.on(type, listener);
  }

  /** Performs a motion, or the motion file at a path, in real time. */
  play(motion: Motion | string, options: PerformOptions & { loop?: boolean } = {}): Promise<void> {
    const { rate } = this.session.connection.books[Tier.near].tables;
    return this.run(
      async () =>
        motionScript(typeof motion === 'string' ? await readMotion(motion) : motion, rate, options.loop),
      options,
    );
  }

  /** Walks about, looks round and gestures. A script's bots in one room gather, and keep out of each other's way. */
  wander(options: PerformOptions = {}): Promise<void> {
    return this.run(() => {
      const wanderer = (this.wanderer ??= new Wanderer(
        this.id,
        sharedArea(this.session.connection.link.transport.roomId),
      ));
      return steppedScript((seconds) => wanderer.advance(seconds));
    }, options);
  }

  /** Asks `script` for each frame: a whole pose, a head and wrists to solve the body from, or nothing to end. */
  perform(
    script: (seconds: number) => Pose | Tracked | undefined,
    options: PerformOptions = {},
  ): Promise<void> {
    return this.run(() => solvedScript(script), options);
  }

  /** The point on the floor under the bot, as a new array. Undefined until it has a body. */
  get position(): [x: number, y: number, z: number] | undefined {
    return this.steering.position;
  }

  /** The seat that the room has given the bot. */
  get seat(): Seat | undefined {
    return this.steering.seats.own;
  }

  /** What `walkTo` and `sit` go round: at most 500. Assign a new list to change it. */
  get obstacles(): readonly Obstacle[] {
    return this.steering.obstacles;
  }

  set obstacles(obstacles: readonly Obstacle[]) {
    this.steering.obstacles = obstacles;
  }

  /** Stands at a point on the floor at once. `heading` is radians about Y, and 0 faces +Z. */
  moveTo(position: BotPoint, options: { heading?: number } = {}): void {
    this.steering.moveTo(position, options.heading);
  }

  /**
   * Walks to a point or up to a member, round obstacles and people. Resolves to true on arrival, and to false if it is
   * stopped or replaced. Rejects if there is no way, or the member leaves.
   */
  walkTo(target: BotPoint | BotMember, options?: WalkOptions): Promise<boolean> {
    return this.performer.quietOnLoss(this.steering.walkTo(target, options));
  }

  /** Follows a point or a member's eyes with the eyes, the head and then the body. With none, it looks ahead. */
  lookAt(target?: BotPoint | BotMember): void {
    this.steering.lookAt(target);
  }

  /** Gives a hand a target, a gesture or a finger pose. With no pose it returns to the body. Throws for a bad one. */
  setHand(hand: HandName, pose?: HandPose): void {
    this.steering.setHand(hand, pose);
  }

  /**
   * Walks to a seat, turns and sits down. Resolves to true once seated, and to false if it is stopped or replaced.
   * Rejects if the seat is taken or refused.
   */
  sit(seat: SeatOptions): Promise<boolean> {
    return this.performer.quietOnLoss(this.steering.sit(seat));
  }

  /** Stands up. Rejects if the room has locked the seat. */
  stand(): Promise<void> {
    return this.performer.quietOnLoss(this.steering.stand());
  }

  /**
   * Says a sound in real time, with its lips, after whatever it is saying already. It goes on with any performance, and
   * a bot with no body gets one. Resolves to true once said, and to false if it is stopped. It needs the `voice` option.
   */
  say(sound: BotSound): Promise<boolean> {
    if (!this.voice) return Promise.reject(new Error('to speak, a bot must join with voice: true'));
    return this.performer.quietOnLoss(this.voice.say(sound));
  }

  /** Stops what the bot is saying, and drops what it was to say next. */
  stopSaying(): void {
    this.voice?.stop();
  }

  /** Ends the performance, and the bot stays in its last pose. A bot that is walking slows to a stop. */
  stop(): void {
    if (!this.steering.halt()) this.performer.stop();
  }

  /** Leaves once the others have had time to see the last pose. */
  async leave(): Promise<void> {
    this.wearOrder.next();
    if (this.voice) await this.voice.close();
    await this.performer.finish();
    this.objectModel.dispose();
    this.topics.abort('the bot has left the room');
    await this.session.close();
  }

  private run(prepare: () => PoseScript | Promise<PoseScript>, options: PerformOptions): Promise<void> {
    this.steering.handOver();
    return this.performer.run(prepare, options);
  }

  private ownTopics(): MemberTopics {
    return { data: this.data, seat: () => this.seat };
  }

  private handleMove(move: Move): void {
    if (this.performer.canPerform) this.steering.moveTo(move.position, move.heading, move.platform);
    // A turn later, so that a script has added its listener by the time of a move from `onJoin`.
    setImmediate(() => this.emit('move', move));
  }

  private handleEvent(event: SessionEvent, session: Session): unknown {
    const { others } = this;
    const add = ({ id }: { id: number }): BotMember => {
      const remote = session.members.get(id)!;
      const member = memberFor(remote, () => session.connection.clock, {
        data: this.allData.of(remote.sessionId),
        seat: () => this.steering.seats.others.get(id),
      });
      others.set(id, member);
      return member;
    };
    if (event.type !== 'joined') this.topics.handleEvent(event);
    switch (event.type) {
      case 'joined':
        this.session = session;
        this.performer ??= new Performer(session);
        event.members.forEach(add);
        this.objectModel ??= followObjects(session, this.topics, others, this.ownTopics());
        this.steering ??= new Steering(session, this.performer, this.topics, this.objectModel);
        return this.topics.handleEvent(event);
      case 'join':
        return this.emit('join', add(event.member));
      case 'leave': {
        const member = others.get(event.member.id)!;
        others.delete(member.id);
        this.allData.forget(member);
        this.voice?.forget(member.id);
        return this.emit('leave', member);
      }
      case 'status':
        return this.emit('status', others.get(event.member.id)!);
      case 'appearance':
        return this.emit('appearance', others.get(event.member.id)!);
      case 'message':
        return this.inbox.deliver(event.messageType, event.payload);
      case 'reconnecting':
        return this.emit('connection', 'reconnecting');
      case 'reconnected':
        this.voice?.begin();
        return this.emit('connection', 'connected');
      case 'lost':
        void this.voice?.close();
        this.emit('connection', 'disconnected');
        return this.emit('lost', session.lost.reason as RoomError);
      default:
        return undefined;
    }
  }
}
