import {
  MAX_PINS,
  Pose,
  SIDES,
  TIER_NAMES,
  type Appearance,
  type AppearanceWish,
  type Motion,
  type Side,
} from '@kinroom/core';
import {
  COUNT_AT,
  POSE_TIME_AT,
  DISPLAY_TIME_AT,
  EMOTE_WEIGHT_AT,
  ID_AT,
  LateLatch,
  SlotReader,
  Source,
  TIER_AT,
  TrackingSample,
  checkedSettings,
  copyOut,
  createExchange,
  packEmote,
  slotStart,
  withDeadline,
  type BodySettings,
  type Exchange,
  type Joined,
  type WorkerEvent,
} from '@kinroom/solver-worker';
import { proxy, transfer } from 'comlink';
import type { Object3D } from 'three';
import { Cast } from './cast.ts';
import type { CrowdBudget } from './crowd/levels.ts';
import { Emitter } from './emitter.ts';
import type { Member, ShownMember } from './member.ts';
import { createOwnBody, type OwnBody } from './own-body.ts';
import { Tracking, type TrackingOptions } from './tracking/tracking.ts';
import { Wardrobe } from './wardrobe/wardrobe.ts';
import { WorkerLink } from './worker-link.ts';

const LEAVE_TIMEOUT_MS = 2000;
const WARDROBE_TIMEOUT_MS = 20_000;
/** A frame's time that is farther than this from the page's clock is on some other clock. */
const MAX_FRAME_OFFSET_MS = 1000;

export type AvatarWish = AppearanceWish | string | URL;

export interface JoinOptions extends TrackingOptions {
  /** The server, like `http://127.0.0.1:2567`. */
  url: string;
  room: string;
  name?: string;
  token?: string;
  /** Avatars are added to it, at world positions. */
  scene: Object3D;
  /** An outfit from the room's wardrobe, or the URL of a whole avatar. The room chooses what is left out. */
  avatar?: AvatarWish;
  /** How many others, the nearest, may show their whole avatars at once. @default 4 */
  wholeAvatars?: number;
  /** Where the app serves kinroom's worker script, if its bundler does not find it. */
  workerUrl?: string | URL;
  /** What is known of the wearer's body, or what `room.body.save()` gave. */
  calibration?: BodySettings;
}

export type ConnectionState = 'connected' | 'disconnected' | 'left';

export interface RoomEvents {
  /** Someone came after `joinRoom` resolved. Those before are in `members` already. */
  join: Member;
  leave: Member;
  /** The member's `appearance` has changed. */
  appearance: Member;
  /** What the member is drawn with has changed, and with it perhaps their `figure`. */
  dressed: Member;
  state: ConnectionState;
  /** An avatar that did not load names its `member`. */
  error: Error & { member?: Member };
  /** One of the wearer's hands was lost, found or swapped. */
  hand: { side: Side; source: 'lost' | 'controller' | 'hand' };
  /** Body tracking started or stopped. */
  bodyTracking: boolean;
}

/** Joins a room. Rejects, naming the cause, if the worker does not start or the server does not admit. */
export async function joinRoom(options: JoinOptions): Promise<Room> {
  for (const key of ['url', 'room', 'renderer', 'scene', 'camera'] as const) {
    if (!options[key]) throw new TypeError(`joinRoom needs the option "${key}"`);
  }
  checkedSettings(options.calibration ?? {});
  const { url, room: roomName, name, token } = options;
  const appearance = options.avatar === undefined ? undefined : wishOf(options.avatar);
  const link = await WorkerLink.start(options.workerUrl);
  try {
    // Events travel on their own port, so they can overtake the answer.
    const early: WorkerEvent[] = [];
    let handle = (event: WorkerEvent): void => void early.push(event);
    const notify = proxy((event: WorkerEvent) => handle(event));
    const joining = link.api.join({ url, room: roomName, name, token, appearance }, notify);
    const joined = await Promise.race([joining, link.failure]);
    const wardrobe = await withDeadline(
      Wardrobe.load(joined.wardrobe.url, { renderer: options.renderer, origins: joined.wardrobe.origins }),
      WARDROBE_TIMEOUT_MS,
      `it did not come in ${WARDROBE_TIMEOUT_MS / 1000} s`,
    ).catch((error: Error) => {
      early.push({ type: 'error', cause: `the wardrobe did not load: ${error.message}` });
      return undefined;
    });
    const room = new Room(options, link, wardrobe, joined, (own) => (handle = own));
    for (const event of early) {
      // Trouble waits until the app has had its turn to listen.
      if ('cause' in event) setTimeout(() => handle(event));
      else handle(event);
    }
    return room;
  } catch (error) {
    link.stop();
    throw error;
  }
}

function wishOf(avatar: AvatarWish): AppearanceWish {
  const isUrl = typeof avatar === 'string' || avatar instanceof URL;
  return isUrl ? { url: new URL(avatar, location.href).href } : avatar;
}

export class Room extends Emitter<RoomEvents> {
  readonly body: OwnBody;
  /** Undefined if it did not load. Everyone is then a stand-in. */
  readonly wardrobe: Wardrobe | undefined;
  private currentState: ConnectionState = 'connected';
  private readonly own: ShownMember;
  private readonly others = new Map<number, ShownMember>();
  private readonly link: WorkerLink;
  private readonly cast: Cast;
  private readonly tracking: Tracking;
  private readonly latch = new LateLatch();
  /** The worker's last solve of the wearer, and the sample that it was made from. */
  private readonly solved = new Pose();
  private readonly solvedFrom = new TrackingSample();
  private readonly solvedSlot = new SlotReader(this.solved);
  private isSolved = false;
  private emoteWeight = 0;
  private readonly handSources: Source[] = [Source.lost, Source.lost];
  private hadBody = false;
  /** Undefined while the worker has it. */
  private exchange: Exchange | undefined = createExchange();
  private leaving: Promise<void> | undefined;

  /** @internal */
  constructor(
    options: JoinOptions,
    link: WorkerLink,
    wardrobe: Wardrobe | undefined,
    joined: Joined,
    listen: (handle: (event: WorkerEvent) => void) => void,
  ) {
    super();
    this.link = link;
    this.wardrobe = wardrobe;
    this.cast = new Cast(options, link, wardrobe, {
      dressed: (member) => this.emit('dressed', member),
      error: (error) => this.emit('error', error),
    });
    this.tracking = new Tracking(options);
    this.body = createOwnBody(this.tracking.sources, link, options.calibration ?? {});
    this.own = this.cast.add(
      { id: joined.id, name: options.name ?? '', appearance: joined.appearance },
      true,
    );
    for (const entry of joined.members) this.others.set(entry.id, this.cast.add(entry, false));
    listen((event) => this.handle(event));
    link.failure.catch((error: Error) => this.disconnect(`kinroom's worker failed: ${error.message}`));
  }

  get state(): ConnectionState {
    return this.currentState;
  }

  get me(): Member {
    return this.own;
  }

  /** Everyone else, by id. */
  get members(): ReadonlyMap<number, Member> {
    return this.others;
  }

  /** Things that people ride on, by a number from 1 to 65,535 that every client gives the same thing. */
  get platforms(): Map<number, Object3D> {
    return this.tracking.platforms;
  }

  /** What drawing the crowd may cost. Change its fields at any time. */
  get budget(): CrowdBudget {
    return this.cast.crowd.budget;
  }

  /**
   * Changes what the wearer wears, for everyone; what is left out stays. Resolves once it shows here, or has
   * failed to load. Rejects, changing nothing, if the room refuses it.
   */
  async wear(avatar: AvatarWish): Promise<Appearance> {
    const appearance = await this.link.ask(() => this.link.api.wear(wishOf(avatar)));
    await this.redress(this.own, appearance);
    return appearance;
  }

  /** Draws a member as their own `figure`, or with the crowd again. Resolves once they are. */
  showAsSkeleton(member: Member, asSkeleton = true): Promise<void> {
    return this.cast.showAsSkeleton(member, asSkeleton);
  }

  /** Always receives these members in full, wherever they are, in place of any pinned before. At most 100. */
  pin(members: Iterable<Member>): void {
    const ids = Array.from(members, ({ id }) => id);
    if (ids.length > MAX_PINS) throw new RangeError(`at most ${MAX_PINS} members can be pinned`);
    this.link.tell(() => this.link.api.pin(ids));
  }

  /** Others receive a speaker in more detail. */
  setSpeaking(speaking: boolean): void {
    this.link.tell(() => this.link.api.setSpeaking(speaking));
  }

  /** Call once a frame with the animation loop's arguments: after moving the player rig, before rendering. */
  update(time?: number, xrFrame?: XRFrame): void {
    if (this.currentState === 'left') return;
    const now = performance.now();
    const frameTime =
      performance.timeOrigin + (Math.abs((time ?? NaN) - now) < MAX_FRAME_OFFSET_MS ? time! : now);
    const frameMs = Math.min(frameTime - this.tracking.sample.time, 100);
    const sample = this.tracking.read(frameTime, xrFrame, this.own.hasPose ? this.own.pose : undefined);

    const { exchange } = this;
    if (exchange) {
      if (exchange.poses[COUNT_AT] > 0) this.receive(exchange);
      this.ask(exchange, sample, frameTime + frameMs);
    }
    // A platform moves on even in a frame that brings no new pose.
    for (const member of this.others.values()) if (member.isRiding) this.showOther(member);
    if (this.isSolved) this.showOwn(sample);
    this.cast.update(Math.max(frameMs, 0) / 1000 || 0);
    this.reportTracking(sample);
  }

  /** Plays a motion on the wearer, for everyone to see. Resolves when it has ended, been stopped or been replaced. */
  async emote(motion: Motion, { loop = false } = {}): Promise<void> {
    const packed = packEmote(motion, loop);
    await this.link
      .ask(() => this.link.api.wearer.emote(packed))
      .catch((error: unknown) => {
        if (this.currentState !== 'left') throw error;
      });
  }

  stopEmote(): void {
    this.link.tell(() => this.link.api.wearer.stopEmote());
  }

  private ask(exchange: Exchange, sample: TrackingSample, displayTime: number): void {
    const { length } = this.cast.crowd.palette;
    if (exchange.palette.length !== length) exchange.palette = new Float32Array(length);
    const { poses, palette } = exchange;
    poses.set(sample.data);
    poses[DISPLAY_TIME_AT] = displayTime;
    this.exchange = undefined;
    this.link.api
      .frame(transfer(exchange, [poses.buffer, palette.buffer]))
      .then(this.keepExchange, this.frameFailed);
  }

  private reportTracking({ hands }: TrackingSample): void {
    for (let side = 0; side < 2; side++) {
      const { source } = hands[side].wrist;
      if (source === this.handSources[side]) continue;
      this.handSources[side] = source;
      this.emit('hand', {
        side: SIDES[side],
        source: source === Source.hand ? 'hand' : source === Source.lost ? 'lost' : 'controller',
      });
    }
    if (this.tracking.hasBody !== this.hadBody)
      this.emit('bodyTracking', (this.hadBody = this.tracking.hasBody));
  }

  private showOther(member: ShownMember): void {
    member.pose.copy(member.received);
    member.show(this.tracking.platformPlacement(member.received.platform));
  }

  private showOwn(sample: TrackingSample): void {
    const { own, solved, emoteWeight } = this;
    own.pose.copy(this.latch.apply(solved, this.solvedFrom, sample));
    if (emoteWeight > 0) own.pose.blend(own.pose, solved, emoteWeight);
    own.pose.transform(sample.rig.position, sample.rig.rotation);
    this.cast.writeOwnRow(own);
    own.poseTime = sample.time;
    own.show();
  }

  /** Leaves at once, and frees the avatars, the listeners and the worker. */
  leave(): Promise<void> {
    if (this.leaving) return this.leaving;
    const left = withDeadline(this.link.api.leave(), LEAVE_TIMEOUT_MS, '');
    // Stopping the worker closes its socket, so a leave that failed has still left.
    this.leaving = left.catch(() => {}).then(() => this.link.stop());
    this.removeOthers();
    this.cast.dispose();
    this.wardrobe?.dispose();
    this.tracking.dispose();
    this.setState('left');
    this.removeAllListeners();
    return this.leaving;
  }

  private readonly keepExchange = (exchange: Exchange): void => {
    this.exchange = exchange;
  };

  private readonly frameFailed = (error: Error): void => {
    this.exchange = createExchange();
    this.emit('error', error);
  };

  private receive({ poses: buffer, palette }: Exchange): void {
    this.cast.crowd.palette.set(palette);
    for (let slot = 0; slot < buffer[COUNT_AT]; slot++) {
      const start = slotStart(slot);
      const member = this.others.get(buffer[start + ID_AT]);
      if (member) {
        member.slot.read(buffer, start);
        member.tier = TIER_NAMES[buffer[start + TIER_AT]];
        member.poseTime = buffer[start + POSE_TIME_AT];
        member.isRiding = member.received.platform !== 0;
        if (!member.isRiding) this.showOther(member);
      } else if (buffer[start + ID_AT] === this.own.id) {
        this.solvedSlot.read(buffer, start);
        copyOut(this.solvedFrom.data, buffer, 0, TrackingSample.SIZE);
        this.emoteWeight = buffer[EMOTE_WEIGHT_AT];
        this.isSolved = true;
      }
    }
  }

  private handle(event: WorkerEvent): void {
    if (this.currentState !== 'connected') return;
    if (event.type === 'join') {
      const member = this.cast.add(event.member, false);
      this.others.set(member.id, member);
      this.emit('join', member);
    } else if (event.type === 'appearance') {
      const member = this.others.get(event.member.id);
      if (member) void this.redress(member, event.member.appearance);
    } else if (event.type === 'leave') this.remove(event.id);
    else if (event.type === 'lost') this.disconnect(event.cause);
    else this.emit('error', new Error(event.cause));
  }

  private redress(member: ShownMember, appearance: Appearance): Promise<void> {
    member.appearance = appearance;
    const dressed = this.cast.dress(member);
    this.emit('appearance', member);
    return dressed;
  }

  private remove(id: number): void {
    const member = this.others.get(id);
    if (!member) return;
    this.others.delete(id);
    this.cast.remove(member);
    this.emit('leave', member);
  }

  private removeOthers(): void {
    for (const id of this.others.keys()) this.remove(id);
  }

  /** The wearer keeps their own body. */
  private disconnect(cause: string): void {
    if (this.currentState !== 'connected') return;
    this.removeOthers();
    this.setState('disconnected');
    this.emit('error', new Error(cause));
  }

  private setState(state: ConnectionState): void {
    // A listener may have left while the room was disconnecting.
    if (this.currentState === 'left') return;
    this.currentState = state;
    this.emit('state', state);
  }
}
