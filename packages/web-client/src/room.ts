import { Pose, type RosterEntry } from '@kinroom/core';
import {
  COUNT_AT,
  POSE_TIME_AT,
  DISPLAY_TIME_AT,
  ID_AT,
  LateLatch,
  PALETTE_AT,
  PALETTE_SIZE,
  PaletteWriter,
  TrackingSample,
  copyOut,
  readSlotPose,
  slotStart,
  withDeadline,
  type WorkerEvent,
} from '@kinroom/solver-worker';
import { proxy, transfer } from 'comlink';
import type { Object3D } from 'three';
import { Avatar } from './default-avatar/avatar.ts';
import { createDefaultParts, type AvatarPart } from './default-avatar/parts.ts';
import { Emitter } from './emitter.ts';
import { ShownMember, type Member } from './member.ts';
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
}

export type ConnectionState = 'connected' | 'disconnected' | 'left';

export interface RoomEvents {
  /** Someone came after `joinRoom` resolved. Those before are in `members` already. */
  join: Member;
  leave: Member;
  state: ConnectionState;
  error: Error;
}

/** Joins a room. Rejects, naming the cause, if the worker does not start or the server does not admit. */
export async function joinRoom(options: JoinOptions): Promise<Room> {
  for (const key of ['url', 'room', 'renderer', 'scene', 'camera'] as const) {
    if (!options[key]) throw new TypeError(`joinRoom needs the option "${key}"`);
  }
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

  /** Call once a frame with the animation loop's arguments: after moving the player rig, before rendering. */
  update(time?: number, xrFrame?: XRFrame): void {
    if (this.currentState === 'left') return;
    const now = performance.now();
    const frameTime =
      performance.timeOrigin + (Math.abs((time ?? NaN) - now) < MAX_FRAME_OFFSET_MS ? time! : now);
    const frameMs = Math.min(frameTime - this.tracking.sample.time, 100);
    const sample = this.tracking.read(frameTime, xrFrame);

    const { buffer, own } = this;
    if (buffer) {
      if (buffer[COUNT_AT] > 0) this.receive(buffer);
      buffer.set(sample.data);
      buffer[DISPLAY_TIME_AT] = frameTime + frameMs;
      this.buffer = undefined;
      this.link.api.frame(transfer(buffer, [buffer.buffer])).then(this.keepBuffer, this.frameFailed);
    }
    if (!this.isSolved) return;
    own.pose.copy(this.latch.apply(this.solved, this.solvedFrom, sample));
    own.pose.transform(sample.rig.position, sample.rig.rotation);
    this.ownPalette.write(own.pose, own.object.masterPose.matrices, 0);
    own.poseTime = frameTime;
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
        readSlotPose(buffer, start, member.pose);
        copyOut(member.object.masterPose.matrices, buffer, start + PALETTE_AT, PALETTE_SIZE);
        member.poseTime = buffer[start + POSE_TIME_AT];
        member.show();
      } else if (buffer[start + ID_AT] === this.own.id) {
        readSlotPose(buffer, start, this.solved);
        copyOut(this.solvedFrom.data, buffer, 0, TrackingSample.SIZE);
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
    this.currentState = state;
    this.emit('state', state);
  }
}
