import {
  Binding,
  Pose,
  vec3,
  type BoneMap,
  type RetargetMode,
  type Rig,
  type RigProfile,
} from '@kinroom/core';
import type { Session } from '../net/session.ts';
import { COUNT_AT, DISPLAY_TIME_AT, TIER_AT, slotStart, writeSlot, type Exchange } from './exchange.ts';
import { RowWriter, rowSize } from './palette-row.ts';

/** The wardrobe's skeleton, as it crosses to the worker. */
export interface RoomSkeleton {
  rig: Rig;
  nodes: BoneMap;
  profile: RigProfile;
  bones: readonly number[];
  /** By build's name; `undefined` is the skeleton's own. */
  inverseBinds: Map<string | undefined, Float64Array>;
}

/** Where and how a member is posed. The page decides, as it knows what they are drawn with. */
export interface Seat {
  id: number;
  row: number;
  build?: string;
  mode?: RetargetMode;
}

/** Metres beyond which fingers and eyes hold still and the face rests. */
const DETAIL_DISTANCE = 10;
/** Metres beyond which someone is posed on every second, third and fourth frame. */
const SLOWING_DISTANCES = [6, 12, 20];
/** A page with longer frames than this skips fewer of them. */
const LONGEST_FRAME_MS = 18;

class SeatedMember {
  readonly seat: Seat;
  readonly writer: RowWriter;
  posedAt = -Infinity;
  distance = 0;

  constructor(seat: Seat, writer: RowWriter) {
    this.seat = seat;
    this.writer = writer;
  }
}

/** Plays out and retargets everyone else into the room's palette, less often and less finely with distance. */
export class CrowdPoser {
  /** These are posed in full wherever they are. */
  pinned: ReadonlySet<number> = new Set();
  private readonly skeleton: RoomSkeleton;
  private readonly binding: Binding;
  private readonly rowSize: number;
  private readonly members = new Map<number, SeatedMember>();
  private readonly pose = new Pose();
  /** Kept here, since a row that is not posed must come back as it was. */
  private palette = new Float32Array(0);
  private frame = 0;

  constructor(skeleton: RoomSkeleton) {
    this.skeleton = skeleton;
    this.binding = new Binding(skeleton.rig, skeleton.nodes, skeleton.profile);
    this.rowSize = rowSize(skeleton.bones.length);
  }

  seat(seat: Seat): void {
    const { profile, bones, inverseBinds: builds } = this.skeleton;
    const inverseBinds = builds.get(seat.build) ?? builds.get(undefined)!;
    const writer = new RowWriter({ binding: this.binding, profile, bones, inverseBinds }, seat.mode);
    this.members.set(seat.id, new SeatedMember(seat, writer));
  }

  unseat(id: number): void {
    this.members.delete(id);
  }

  /** Fills the palette, and adds a slot for each who was posed. The display time lies `lead` ms ahead. */
  write({ peers, connection }: Session, viewer: Pose | undefined, lead: number, exchange: Exchange): void {
    const { pose } = this;
    const { poses } = exchange;
    const displayTime = poses[DISPLAY_TIME_AT];
    const roomTime = connection.clock.fromShared(displayTime);
    if (this.palette.length < exchange.palette.length) {
      const old = this.palette;
      (this.palette = new Float32Array(exchange.palette.length)).set(old);
    }
    this.frame++;
    for (const member of this.members.values()) {
      const { id, row } = member.seat;
      const playout = this.isDue(member, displayTime) ? peers.get(id)?.playout : undefined;
      if (!playout?.sample(roomTime, lead, pose)) continue;
      // Only the page knows where platforms are.
      const isMeasurable = viewer?.platform === pose.platform && !this.pinned.has(id);
      member.distance = isMeasurable ? vec3.distance(pose.hips, viewer.hips) : 0;
      member.posedAt = displayTime;
      const start = slotStart(poses[COUNT_AT]++);
      writeSlot(poses, start, id, displayTime - playout.delay, pose);
      poses[start + TIER_AT] = playout.tier;
      member.writer.write(pose, this.palette, row * this.rowSize, member.distance < DETAIL_DISTANCE);
    }
    exchange.palette.set(this.palette);
  }

  /** Rows take turns, so that every frame has the same work. */
  private isDue({ seat, distance, posedAt }: SeatedMember, displayTime: number): boolean {
    let period = 1;
    while (period <= SLOWING_DISTANCES.length && distance > SLOWING_DISTANCES[period - 1]) period++;
    return (this.frame + seat.row) % period === 0 || displayTime - posedAt > period * LONGEST_FRAME_MS;
  }
}
