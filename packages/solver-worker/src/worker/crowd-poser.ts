import {
  Pose,
  unpackBinding,
  vec3,
  type Binding,
  type FaceSettings,
  type FitSettings,
  type PackedBinding,
  type RigProfile,
} from '@kinroom/core';
import { SocialIdleFace } from '../idle-face/social-idle-face.ts';
import type { Session } from '../session/session.ts';
import {
  COUNT_AT,
  DISPLAY_TIME_AT,
  SPRING_BONES_AT,
  TIER_AT,
  slotStart,
  writeSlot,
  type Exchange,
} from './exchange.ts';
import type { AttachedLips } from './attached-lips.ts';
import { RowWriter, rowSize } from './palette-row.ts';
import type { UploadRow, UploadWriters } from './upload-rows.ts';

/** The wardrobe's skeleton, as it crosses to the worker. */
export interface RoomSkeleton {
  packed: PackedBinding;
  profile: RigProfile;
  face: FaceSettings;
  bones: readonly number[];
  /** By build's name; `undefined` is the skeleton's own. */
  inverseBinds: Map<string | undefined, Float64Array>;
  /** As the wardrobe's file has them, once checked. */
  springs?: unknown;
  /** False if no blinks or gaze are to be made up on it. */
  lively?: boolean;
}

/** For a page that draws members itself. They are played out, and nobody is retargeted. */
export type NoSkeleton = Pick<RoomSkeleton, 'bones' | 'inverseBinds' | 'lively'> & { packed?: undefined };

/** Where and how a member is posed. The page decides, as it knows what they are drawn with. */
export interface RowAssignment extends FitSettings {
  id: number;
  row: number;
  build?: string;
  /** Whether their outfit has a part that the skeleton's springs move. */
  swings?: boolean;
  /** In place of the room's skeleton. The worker must have loaded the script for uploads. */
  upload?: UploadRow;
}

/** Metres beyond which fingers and eyes hold still and the face rests. */
export const DETAIL_DISTANCE = 10;
/** Metres beyond which nobody whose eyes show could be looking at someone silent. */
const NOTICED_DISTANCE = 15;
const LONGEST_STEP_MS = 250;
/** Metres beyond which someone is posed on every second, third and fourth frame. */
export const SLOWING_DISTANCES = [6, 12, 20];
/** A page with longer frames than this skips fewer of them. */
const LONGEST_FRAME_MS = 18;
/** Who has springs is chosen anew this often. Those who have them count as this much nearer, so that they last. */
const FRAMES_A_SPRING_REVIEW = 16;
const SPRING_HYSTERESIS = 0.8;

class PosedRow {
  readonly assignment: RowAssignment;
  readonly writer: RowWriter | undefined;
  readonly face: SocialIdleFace;
  posedAt = -Infinity;
  distance = 0;

  constructor(
    assignment: RowAssignment,
    writer: RowWriter | undefined,
    face = new SocialIdleFace(assignment.id),
  ) {
    this.face = face;
    this.assignment = assignment;
    this.writer = writer;
  }
}

const springDistanceOf = ({ distance, writer }: PosedRow): number =>
  distance * (writer?.springs?.isOn ? SPRING_HYSTERESIS : 1);
const bySpringDistance = (a: PosedRow, b: PosedRow): number => springDistanceOf(a) - springDistanceOf(b);

/** Plays out and retargets everyone else into the room's palette, less often and less finely with distance. */
export class CrowdPoser {
  /** These are posed in full wherever they are. */
  pinned: ReadonlySet<number> = new Set();
  /** If so, the local pose is only a place to measure from, and nobody looks at it. */
  isSpectator = false;
  /** By member's id, for those whose voice the app has attached. */
  readonly lips = new Map<number, AttachedLips>();
  private readonly skeleton: RoomSkeleton;
  private binding: Binding | undefined;
  private readonly rowSize: number;
  private readonly rows = new Map<number, PosedRow>();
  private readonly pose = new Pose();
  private readonly localFace = new SocialIdleFace(0);
  private nearestFirst: PosedRow[] = [];
  private faces = [this.localFace];
  private readonly allFaces = (): readonly SocialIdleFace[] => this.faces;
  /** Kept here, since a row that is not posed must come back as it was. */
  private palette = new Float32Array(0);
  private frame = 0;
  private writtenAt = -Infinity;

  constructor(skeleton: RoomSkeleton | NoSkeleton) {
    this.skeleton = skeleton as RoomSkeleton;
    this.binding = skeleton.packed && unpackBinding(skeleton.packed);
    this.rowSize = rowSize(skeleton.bones.length);
  }

  /** Poses everyone from now on with a subclass, such as `AdaptiveBinding`. */
  rebind(Subclass: typeof Binding): void {
    const { packed, profile } = this.skeleton;
    const { rig, nodes, followers } = packed;
    this.binding = Object.assign(new Subclass(rig, nodes, profile), { followers });
    for (const { assignment } of this.rows.values()) this.assignRow(assignment);
  }

  assignRow(assignment: RowAssignment): void {
    const { profile, face, bones, inverseBinds: builds } = this.skeleton;
    const inverseBinds = builds.get(assignment.build) ?? builds.get(undefined)!;
    const last = this.rows.get(assignment.id);
    const writer = assignment.upload
      ? (Reflect.get(globalThis, 'kinroomUploadWriter') as UploadWriters)(
          assignment.upload,
          assignment,
          last?.writer,
        )
      : this.binding &&
        new RowWriter({ binding: this.binding, profile, face, bones, inverseBinds }, assignment);
    this.rows.set(assignment.id, new PosedRow(assignment, writer, last?.face));
    this.listFaces();
  }

  releaseRow(id: number): void {
    this.rows.delete(id);
    this.listFaces();
  }

  /**
   * Fills the palette, adds a slot for each who was posed, and gives `local` its idle face. The display time lies
   * `lead` ms ahead.
   */
  write({ members, connection }: Session, local: Pose | undefined, lead: number, exchange: Exchange): void {
    const { pose } = this;
    const { poses } = exchange;
    const displayTime = poses[DISPLAY_TIME_AT];
    const roomTime = connection.clock.fromLocal(displayTime);
    if (this.palette.length < exchange.palette.length) {
      const old = this.palette;
      (this.palette = new Float32Array(exchange.palette.length)).set(old);
    }
    if (this.frame++ % FRAMES_A_SPRING_REVIEW === 0) this.chooseSprings(poses[SPRING_BONES_AT]);
    if (local && !this.isSpectator && this.skeleton.lively !== false)
      this.localFace.apply(
        local,
        Math.min(displayTime - this.writtenAt, LONGEST_STEP_MS) / 1000,
        this.allFaces,
      );
    this.writtenAt = displayTime;
    for (const member of this.rows.values()) {
      const { id, row } = member.assignment;
      if (!this.isDue(member, displayTime)) continue;
      const playout = members.get(id)?.playout;
      if (!playout?.sample(roomTime, lead, pose)) {
        member.face.hide();
        continue;
      }
      this.lips.get(id)?.apply(pose);
      members.get(id)!.seat?.mark(pose);
      // Only the page knows where platforms are.
      const isMeasurable = local?.platform === pose.platform && !this.pinned.has(id);
      member.distance = isMeasurable
        ? vec3.distance(pose.hips, local.hips) / Math.max(pose.scale, local.scale)
        : 0;
      if (this.skeleton.lively !== false) this.applyIdleFace(member, displayTime);
      const seconds = (displayTime - member.posedAt) / 1000;
      member.posedAt = displayTime;
      const start = slotStart(poses[COUNT_AT]++);
      writeSlot(poses, start, id, displayTime - playout.delay, pose);
      poses[start + TIER_AT] = playout.tier;
      member.writer?.write(
        pose,
        this.palette,
        row * this.rowSize,
        member.distance < DETAIL_DISTANCE,
        seconds,
      );
    }
    exchange.palette.set(this.palette);
  }

  /** Turns springs on for the nearest, until `bones` are used up. */
  private chooseSprings(bones: number): void {
    for (const row of this.nearestFirst.sort(bySpringDistance)) {
      if (row.assignment.swings) row.writer!.useSprings(this.skeleton.springs);
      const springs = row.writer?.springs;
      if (!springs) continue;
      const { jointCount } = springs.springs;
      springs.isOn = row.posedAt > 0 && springDistanceOf(row) < DETAIL_DISTANCE && jointCount <= bones;
      if (springs.isOn) bones -= jointCount;
    }
  }

  private applyIdleFace({ face, distance, posedAt }: PosedRow, displayTime: number): void {
    if (distance < DETAIL_DISTANCE)
      face.apply(this.pose, Math.min(displayTime - posedAt, LONGEST_STEP_MS) / 1000, this.allFaces);
    else if (this.pose.speaking || distance < NOTICED_DISTANCE) face.locate(this.pose);
    else face.hide();
  }

  private listFaces(): void {
    this.nearestFirst = [...this.rows.values()];
    this.faces = [this.localFace, ...this.nearestFirst.map(({ face }) => face)];
  }

  /** Rows take turns, so that every frame has the same work. */
  private isDue({ assignment, distance, posedAt }: PosedRow, displayTime: number): boolean {
    let period = 1;
    while (period <= SLOWING_DISTANCES.length && distance > SLOWING_DISTANCES[period - 1]) period++;
    return (this.frame + assignment.row) % period === 0 || displayTime - posedAt > period * LONGEST_FRAME_MS;
  }
}
