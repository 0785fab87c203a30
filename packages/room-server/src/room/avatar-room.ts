import { Room, logger, type AuthContext, type Client } from '@colyseus/core';
import {
  JOINT_NAMES,
  JOIN_LOCALLY,
  Joints,
  Pose,
  type JointName,
  type LocalConnection,
  type LocalJoin,
  type Appearance,
  type AppearanceWish,
  type BanOptions,
  type MicrophoneStatus,
  type Spectator,
  checkedSeat,
  type Seat,
  type SeatOptions,
} from '@kinroom/core';
import { admit } from '../access/admission.ts';
import { checkRoomInternals } from '../colyseus/check-internals.ts';
import { installHooks } from '../colyseus/hooks.ts';
import { filterByRoomName } from '../colyseus/one-per-name.ts';
import { SILENT_MONITOR } from '../config/monitor.ts';
import {
  DEFAULT_SETTINGS,
  withSettings,
  type Credentials,
  type ResolvedSettings,
  type RoomSettings,
} from '../config/room-settings.ts';
import type { ServerObjects } from '../objects/types.ts';
import type { DataRule, DataWrite, ServerData } from '../directing/data-api.ts';
import type { Destination } from '../directing/moves-topic.ts';
import type { Participant } from '../participants/participant.ts';
import type { SeatListener, SeatRule } from '../participants/seats.ts';
import { Roster } from '../participants/roster.ts';
import type { VoiceAudience } from '../participants/voices.ts';
import type { RoomRuntime } from './room-runtime.ts';
import { RuntimeHooks } from './runtime-hooks.ts';
import { identityFor, serverModeration, type ServerModeration } from './server-moderation.ts';

/** Someone in an `AvatarRoom`: a Colyseus client, or its session id. */
export type Who = Pick<Client, 'sessionId'> | string;

/** A position in metres. A three.js `Vector3` is one. */
export interface Point {
  x: number;
  y: number;
  z: number;
}

/**
 * Colyseus's own patch interval, made long since each tick sends a patch. With none, Colyseus would tick the room's
 * clock itself and upset a subclass's time steps.
 */
const IDLE_PATCH_MS = 60_000;

const pose = new Pose();
const joints = new Joints();

/**
 * The Colyseus room that relays poses and voices. Extend it with your own state, messages and hooks, which
 * need not call `super`. Give it to `createServer` as `room`, or define it as `kinroom` in your own Colyseus
 * app.
 * @example
 * ```ts
 * import { AvatarRoom, createServer } from 'kinroom/server';
 *
 * class Game extends AvatarRoom {
 *   override onCreate() {
 *     this.onMessage('ring', (client) => {
 *       const hand = this.jointPosition(client, 'rightHand');
 *       if (hand && hand.y > 1.5) this.broadcast('rung', this.credentialsOf(client)?.name);
 *     });
 *   }
 * }
 *
 * await createServer({ room: Game }).listen();
 * ```
 */
export class AvatarRoom extends Room<{ state: Roster; metadata: { room: string } }> {
  /** @internal */
  static readonly settings: Readonly<ResolvedSettings> = DEFAULT_SETTINGS;

  // Colyseus calls nothing when a room type is defined, so this is the only code that runs as an app's server starts.
  static {
    checkRoomInternals();
  }

  /** What is synchronised to pages. To add to it, set it to an instance of a schema that extends `Roster`. */
  override state = new Roster();
  /** Leave it as it is: changes to the state go out with each tick, whatever it says. */
  override patchRate: number | null = IDLE_PATCH_MS;
  readonly #settings = (this.constructor as typeof AvatarRoom).settings;
  readonly #hooks = new RuntimeHooks(this, this.#settings);

  /** @internal */
  constructor() {
    super();
    installHooks(this, Roster, this.#hooks);
  }

  /** Returns a subclass with these settings on top of this class's. Throws for a bad one. */
  static configure<T extends typeof AvatarRoom>(this: T, given: RoomSettings): T {
    const settings = withSettings(this.settings, given);
    let owner: object = this.prototype.constructor;
    while (!Object.hasOwn(owner, 'onAuth')) owner = Object.getPrototypeOf(owner) as object;
    if (!Object.hasOwn(owner, 'settings'))
      throw new TypeError(
        'configure would replace the static onAuth of this class: configure first, and extend the result',
      );
    return class ConfiguredRoom extends (this as typeof AvatarRoom) {
      static override readonly settings = settings;

      // Colyseus calls it unbound.
      static override onAuth(_token: string, options: unknown, context: AuthContext): Promise<unknown> {
        return authorise(settings, options, context);
      }
    } as T;
  }

  /** Checks a join, before a room is found or made. For a check of your own, use the `authenticate` setting. */
  static override onAuth(_token: string, options: unknown, context: AuthContext): Promise<unknown> {
    return authorise(DEFAULT_SETTINGS, options, context);
  }

  // The hooks are empty, for subclasses that do call `super`.

  /** Runs when the room opens, before anyone joins. */
  override onCreate(_options?: unknown): void | Promise<unknown> {}
  /** Runs when a client has joined. Throw to refuse it. */
  override onJoin(_client: Client, _options?: unknown, _auth?: unknown): void | Promise<unknown> {}
  /** Runs when a member's connection drops. kinroom keeps their place, so do not call `allowReconnection`. */
  override onDrop(_client: Client, _code?: number): void | Promise<unknown> {}
  /** Runs when a member returns from a drop within `graceSeconds`. */
  override onReconnect(_client: Client): void | Promise<unknown> {}
  /** Runs once for each `onJoin`, when the client has gone for good. */
  override onLeave(_client: Client, _code?: number): void | Promise<unknown> {}
  /** Runs when the room closes. */
  override onDispose(): void | Promise<unknown> {}

  /** Logs what a handler or timer throws, and the room goes on. Without this hook, the process would end. */
  override onUncaughtException(error: Error, method: string): void {
    if (this.#hooks.runtime?.mayReportError() === false) return;
    const { monitor } = this.#settings;
    const cause = error.cause ?? error;
    const stack = cause instanceof Error ? cause.stack : error.message;
    if (monitor === SILENT_MONITOR) logger.error(`${method} threw:`, cause);
    else monitor.log('error', 'a handler threw', { room: this.metadata?.room, method, stack });
  }

  /** The room's shared objects, and the rules for what members may do to them. */
  get objects(): ServerObjects {
    return this.#runtime.objects;
  }

  /** @internal A subclass may have a field of this name. */
  set objects(value: ServerObjects) {
    shadowAccessor(this, 'objects', value);
  }

  /** Who a member or observer is, also while they are away. */
  credentialsOf(who: Who): Readonly<Required<Credentials>> | undefined {
    return this.#participant(who)?.credentials;
  }

  /**
   * Where a joint was in a member's latest frame, in metres: in the world, or in the space of the platform
   * that they ride. Undefined before their first frame. The client reports it, and so could lie.
   */
  jointPosition(who: Who, joint: JointName): Point | undefined;
  /** The same, written into `out`. */
  jointPosition<T extends Point>(who: Who, joint: JointName, out: T): T | undefined;
  jointPosition(who: Who, joint: JointName, out: Point = { x: 0, y: 0, z: 0 }): Point | undefined {
    const index = JOINT_NAMES.indexOf(joint);
    if (index < 0) throw new RangeError(`there is no joint named ${JSON.stringify(joint)}`);
    if (!this.#readPose(who)) return undefined;
    [out.x, out.y, out.z] = joints.update(pose, 0, index + 1).positions[index];
    return out;
  }

  /** The app's number for the platform that a member's joints are relative to; 0 for the world. */
  platformOf(who: Who): number | undefined {
    return this.#readPose(who)?.platform;
  }

  /** How many times their own size a member was in their latest frame. Undefined before their first. */
  scaleOf(who: Who): number | undefined {
    return this.#readPose(who)?.scale;
  }

  /**
   * Has a member's page scale its player rig, or a bot its body. Throws for a scale outside the room's range. Returns
   * false if there is no such member, or their client is too old.
   */
  setScale(who: Who, scale: number): boolean {
    return this.#runtime.scales.set(this.#participant(who), scale);
  }

  /** Those who watch without a body, as a new array. `onJoin` and `onLeave` run for them too. */
  spectators(): Spectator[] {
    return this.#runtime.spectators.list();
  }

  /** Whether a client has no body and is no paired bridge. False if there is no such client. */
  isSpectator(who: Who): boolean {
    const participant = this.#participant(who);
    return participant !== undefined && !participant.member && !participant.isBridge;
  }

  /** Removes a client, who may join again. Returns false if there is no such client, as do `mute` and `block`. */
  kick(who: Who, reason?: string): boolean {
    const participant = this.#participant(who);
    if (participant) this.#runtime.moderation.kick([participant], reason);
    return participant !== undefined;
  }

  /** Stops or resumes relaying their voice. It holds for their identity. To wait until it is stored, use `moderation`. */
  mute(who: Who, isMuted = true): boolean {
    const participant = this.#participant(who);
    if (participant)
      this.#runtime.moderation[isMuted ? 'mute' : 'unmute'](participant.identity).catch(() => {});
    return participant !== undefined;
  }

  /** Whether they are muted. False if there is no such client. */
  isMuted(who: Who): boolean {
    const participant = this.#participant(who);
    return participant !== undefined && this.#runtime.moderation.isMuted(participant.identity);
  }

  /**
   * Says who hears a member from now on, in place of what was set before: the whole room, one group alone, or with no
   * `audience` whoever is near. Throws for a bad one. Returns false if there is no such member.
   */
  setVoice(who: Who, audience?: VoiceAudience): boolean {
    return this.#runtime.voices.set(this.#participant(who), audience, this.#runtime.now());
  }

  /** Who hears a member, as `setVoice` takes it. Undefined if there is no such member. */
  voiceOf(who: Who): VoiceAudience | undefined {
    const sender = this.#participant(who)?.port.sender;
    if (!sender) return undefined;
    return sender.group === undefined
      ? { reach: sender.reachesRoom ? 'room' : 'near' }
      : { group: sender.group };
  }

  /** What a member says of their microphone. Undefined if there is no such member, or their client is too old to say. */
  microphoneOf(who: Who): MicrophoneStatus | undefined {
    return this.#participant(who)?.member?.microphone as MicrophoneStatus | undefined;
  }

  /** Bans an identity, and removes all its clients at once. Resolves when the ban is stored. */
  async ban(who: Who | { identity: string }, options: BanOptions = {}): Promise<void> {
    await this.#runtime.moderation.ban(identityFor(this.#runtime, 'ban', who), options);
  }

  /** Lifts the ban on an identity. Rejects if the list of bans cannot be reached. */
  unban(identity: string): Promise<void> {
    return this.#runtime.moderation.unban(identity);
  }

  /** Lists bans and who did what, locks the room to newcomers, and makes invitations. */
  get moderation(): ServerModeration {
    return serverModeration(this.#runtime);
  }

  /** @internal A subclass may have a field of this name. */
  set moderation(value: ServerModeration) {
    shadowAccessor(this, 'moderation', value);
  }

  /** Acts as if `who` had blocked or unblocked `other`. */
  block(who: Who, other: Who, isBlocked = true): boolean {
    const [participant, target] = [this.#participant(who), this.#participant(other)];
    if (!participant || !target) return false;
    const refusal = this.#runtime.participants.blocks.set(participant, target.identity, isBlocked);
    if (refusal) throw new Error(refusal);
    return true;
  }

  /** Whether either has blocked the other. */
  areBlocked(a: Who, b: Who): boolean {
    const [one, other] = [this.#participant(a), this.#participant(b)];
    return !!one && !!other && this.#runtime.participants.blocks.between(one.identity, other.identity);
  }

  /** @internal */
  [JOIN_LOCALLY](join: LocalJoin): Promise<LocalConnection> {
    return this.#runtime.joinLocally(join);
  }

  /**
   * Seats a member, whatever the seat rule says. With `lock` they cannot stand up or move to another seat. Returns
   * false if someone else has the seat, or if there is no such member or their client is too old to sit.
   */
  seat(who: Who, seat: SeatOptions, { lock = false }: { lock?: boolean } = {}): boolean {
    const [participant, checked] = [this.#participant(who), checkedSeat(seat)];
    return !!participant && this.#runtime.seats.seat(participant, checked, lock);
  }

  /** Stands a member up, even from a locked seat. Returns false if they were not seated. */
  unseat(who: Who): boolean {
    const participant = this.#participant(who);
    return !!participant && this.#runtime.seats.unseat(participant);
  }

  /** What a member sits on, also while they are away. */
  seatOf(who: Who): Seat | undefined {
    const participant = this.#participant(who);
    return participant && this.#runtime.seats.seatOf(participant);
  }

  /** Has `rule` decide each member's request for a free seat, in place of any rule before. */
  setSeatRule(rule: SeatRule | undefined): void {
    this.#runtime.seats.rule = rule;
  }

  /** Calls `listener` whenever a member sits down, stands up, or leaves while seated. Returns a function that stops it. */
  onSeatChange(listener: SeatListener): () => void {
    const { listeners } = this.#runtime.seats;
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /** A member's key-value data. Undefined if there is no such member. In `onLeave` it can still be read. */
  dataOf(who: Who): ServerData | undefined {
    return this.#runtime.data.of(who, this.#participant(who));
  }

  /** The room's key-value data, which pages read as `room.sharedData`. */
  get sharedData(): ServerData {
    return this.#runtime.data.shared;
  }

  // A subclass may have had a field of this name first.
  set sharedData(value: ServerData) {
    shadowAccessor(this, 'sharedData', value);
  }

  /** Decides which writes to data clients may make, in place of any rule before. A locked key is always refused. */
  setDataRule(rule: DataRule | undefined): void {
    this.#runtime.data.rule = rule;
  }

  /** Listens for the writes that clients have made. Returns a function that removes the listener. */
  onDataWrite(listener: (write: DataWrite) => unknown): () => void {
    const { listeners } = this.#runtime.data;
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /** What a member wears. Undefined if there is no such member. */
  appearanceOf(who: Who): Appearance | undefined {
    const member = this.#participant(who)?.member;
    return member && this.#runtime.appearances.appearanceOf(member);
  }

  /**
   * Changes what a member wears; what is left out stays. A tint may be any `#rrggbb`. `lock` locks or unlocks the
   * fields that the wish names. Throws for what the wardrobe lacks. Returns false if there is no such member, or if
   * their client is too old to show it to themselves; others then still see it.
   */
  dress(who: Who, wish: AppearanceWish, { lock }: { lock?: boolean } = {}): boolean {
    const participant = this.#participant(who);
    if (!participant?.member) return false;
    this.#runtime.appearances.dress(participant.member, wish, lock);
    return participant.followsTopics;
  }

  /** Lifts all of a member's locks from `dress`. Returns false if there is no such member. */
  unlockDress(who: Who): boolean {
    const member = this.#participant(who)?.member;
    if (member) this.#runtime.appearances.unlock(member);
    return member !== undefined;
  }

  /**
   * Tells a member's client to teleport them, now or when it has reconnected. They leave any seat. Returns false if there is no such
   * member, or their client is too old to be moved.
   */
  moveMember(who: Who, destination: Destination): boolean {
    return this.#runtime.moves.move(this.#participant(who), destination);
  }

  /**
   * What `saveState` was last given in a room of this name, also before a restart; undefined if nothing. Throws if the
   * server has no store, or the record is damaged.
   */
  loadState<State = unknown>(): State | undefined {
    return this.#runtime.appState.load() as State | undefined;
  }

  /**
   * Saves a JSON value for `loadState`, or with undefined deletes it. Throws as that does, and for a bad value.
   * Resolves once it is on disk. A failure to write is logged, so you need not wait.
   */
  saveState(state: unknown): Promise<void> {
    return this.#runtime.appState.save(state);
  }

  get #runtime(): RoomRuntime {
    const { runtime } = this.#hooks;
    if (!runtime) throw new Error('the room is not open until onCreate');
    return runtime;
  }

  #participant(who: Who): Participant | undefined {
    return this.#runtime.participants.get(typeof who === 'string' ? who : who.sessionId);
  }

  #readPose(who: Who): Pose | undefined {
    const decoder = this.#participant(who)?.port.sender?.uplink.decoder;
    return decoder?.started ? decoder.state.toPose(pose) : undefined;
  }
}

/** Gives the room a plain field, as the assignment would have if `AvatarRoom` had no accessor of that name. */
function shadowAccessor(room: AvatarRoom, name: string, value: unknown): void {
  Object.defineProperty(room, name, { value, writable: true, enumerable: true, configurable: true });
}

function authorise(settings: ResolvedSettings, options: unknown, context: AuthContext): Promise<unknown> {
  filterByRoomName(AvatarRoom);
  return admit(settings, options, context);
}
