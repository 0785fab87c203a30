import { MAX_PINS, Pose, SIDES, TIER_NAMES, type Motion, type RosterEntry, type Side } from '@kinroom/core';
import {
  COUNT_AT,
  POSE_TIME_AT,
  DISPLAY_TIME_AT,
  EMOTE_WEIGHT_AT,
  ID_AT,
  LateLatch,
  PALETTE_AT,
  PALETTE_SIZE,
  PaletteWriter,
  Source,
  TIER_AT,
  TrackingSample,
  checkedSettings,
  copyOut,
  packEmote,
  readSlotPose,
  slotStart,
  withDeadline,
  type BodySettings,
  type WorkerEvent,
} from '@kinroom/solver-worker';
import { proxy, transfer } from 'comlink';
import type { Object3D } from 'three';
import { Avatar } from './default-avatar/avatar.ts';
import { createDefaultParts, type AvatarPart } from './default-avatar/parts.ts';
import { Emitter } from './emitter.ts';
import { ShownMember, type Member } from './member.ts';
import { createOwnBody, type OwnBody } from './own-body.ts';
import { Tracking, type TrackingOptions } from './tracking/tracking.ts';
import { WorkerLink } from './worker-link.ts';

const LEAVE_TIMEOUT_MS = 2000;
/** A frame's time that is farther than this from the page's clock is on some other clock. */
const MAX_FRAME_OFFSET_MS = 1000;

export interface JoinOptions extends TrackingOptions {
  /** The server, like `http://127.0.0.1:2567`. */
  url: string;
  room: string;
  name?: string;
  token?: string;
  /** Avatars are added to it, at world positions. */
  scene: Object3D;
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
  state: ConnectionState;
  error: Error;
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
  const link = await WorkerLink.start(options.workerUrl);
  try {
    // Events travel on their own port, so they can overtake the answer.
    const early: WorkerEvent[] = [];
    let handle = (event: WorkerEvent): void => void early.push(event);
    const notify = proxy((event: WorkerEvent) => handle(event));
    const joined = link.api.join({ url, room: roomName, name, token }, notify);
    const parts = createDefaultParts();
    const room = new Room(
      options,
      link,
      parts,
      await Promise.race([joined, link.failure]),
      (own) => (handle = own),
    );
    early.forEach(handle);
    return room;
  } catch (error) {
    link.stop();
    throw error;
  }
}

export class Room extends Emitter<RoomEvents> {
  readonly body: OwnBody;
  private currentState: ConnectionState = 'connected';
  private readonly own: ShownMember;
  private readonly others = new Map<number, ShownMember>();
  private readonly scene: Object3D;
  private readonly link: WorkerLink;
  private readonly parts: readonly AvatarPart[];
  private readonly tracking: Tracking;
  private readonly latch = new LateLatch();
  private readonly ownPalette = new PaletteWriter();
  /** The worker's last solve of the wearer, and the sample that it was made from. */
  private readonly solved = new Pose();
  private readonly solvedFrom = new TrackingSample();
  private isSolved = false;
  private emoteWeight = 0;
  private readonly handSources: Source[] = [Source.lost, Source.lost];
  private hadBody = false;
  /** Undefined while the worker has it. */
  private buffer: Float64Array<ArrayBuffer> | undefined = new Float64Array(slotStart(1));
  private leaving: Promise<void> | undefined;

  /** @internal */
  constructor(
    options: JoinOptions,
    link: WorkerLink,
    parts: readonly AvatarPart[],
    joined: { id: number; members: RosterEntry[] },
    listen: (handle: (event: WorkerEvent) => void) => void,
  ) {
    super();
    this.scene = options.scene;
    this.link = link;
    this.parts = parts;
    this.tracking = new Tracking(options);
    this.body = createOwnBody(this.tracking.sources, link, options.calibration ?? {});
    this.own = this.createMember({ id: joined.id, name: options.name ?? '' }, true);
    for (const entry of joined.members) this.others.set(entry.id, this.createMember(entry, false));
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

    const { buffer } = this;
    if (buffer) {
      if (buffer[COUNT_AT] > 0) this.receive(buffer);
      buffer.set(sample.data);
      buffer[DISPLAY_TIME_AT] = frameTime + frameMs;
      this.buffer = undefined;
      this.link.api.frame(transfer(buffer, [buffer.buffer])).then(this.keepBuffer, this.frameFailed);
    }
    // A platform moves on even in a frame that the worker is late for.
    else
      for (const member of this.others.values()) if (member.received.platform !== 0) this.showOther(member);
    if (this.isSolved) this.showOwn(sample);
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
    this.ownPalette.write(own.pose, own.object.masterPose.matrices, 0);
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
    this.own.object.dispose();
    this.tracking.dispose();
    for (const { geometry } of this.parts) geometry.dispose();
    this.setState('left');
    this.removeAllListeners();
    return this.leaving;
  }

  private readonly keepBuffer = (buffer: Float64Array<ArrayBuffer>): void => {
    this.buffer = buffer;
  };

  private readonly frameFailed = (error: Error): void => {
    this.buffer = new Float64Array(slotStart(1));
    this.emit('error', error);
  };

  private receive(buffer: Float64Array): void {
    for (let slot = 0; slot < buffer[COUNT_AT]; slot++) {
      const start = slotStart(slot);
      const member = this.others.get(buffer[start + ID_AT]);
      if (member) {
        readSlotPose(buffer, start, member.received);
        member.tier = TIER_NAMES[buffer[start + TIER_AT]];
        copyOut(member.object.masterPose.matrices, buffer, start + PALETTE_AT, PALETTE_SIZE);
        member.poseTime = buffer[start + POSE_TIME_AT];
        this.showOther(member);
      } else if (buffer[start + ID_AT] === this.own.id) {
        readSlotPose(buffer, start, this.solved);
        copyOut(this.solvedFrom.data, buffer, 0, TrackingSample.SIZE);
        this.emoteWeight = buffer[EMOTE_WEIGHT_AT];
        this.isSolved = true;
      }
    }
  }

  private handle(event: WorkerEvent): void {
    if (this.currentState !== 'connected') return;
    if (event.type === 'join') {
      const member = this.createMember(event.member, false);
      this.others.set(member.id, member);
      this.emit('join', member);
    } else if (event.type === 'leave') this.remove(event.id);
    else if (event.type === 'lost') this.disconnect(event.cause);
    else this.emit('error', new Error(event.cause));
  }

  private createMember({ id, name }: RosterEntry, isOwn: boolean): ShownMember {
    const member = new ShownMember(id, name, new Avatar(this.parts, id, isOwn));
    this.scene.add(member.object);
    return member;
  }

  private remove(id: number): void {
    const member = this.others.get(id);
    if (!member) return;
    this.others.delete(id);
    member.object.dispose();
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
