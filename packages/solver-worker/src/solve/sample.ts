import {
  BODY_BONE_COUNT,
  FINGER_BONES_PER_HAND,
  JOINT_COUNT,
  POSE_SIZE,
  quat,
  vec3,
  views,
  type Quat,
  type Vec3,
} from '@kinroom/core';

/** A position and a rotation, as windows onto flat data. */
export class Placement {
  readonly data: Float64Array;
  readonly position: Vec3;
  readonly rotation: Quat;

  constructor(data: Float64Array = new Float64Array(7)) {
    this.data = data;
    this.position = data.subarray(0, 3);
    this.rotation = quat.copy(data.subarray(3, 7), quat.IDENTITY);
  }

  copy(other: Placement): this {
    vec3.copy(this.position, other.position);
    quat.copy(this.rotation, other.rotation);
    return this;
  }

  blend(from: Placement, to: Placement, amount: number): this {
    vec3.lerp(this.position, from.position, to.position, amount);
    quat.nlerp(this.rotation, from.rotation, to.rotation, amount);
    return this;
  }

  /** Becomes `child`, which is relative to `parent`, expressed in the space that `parent` is in. */
  compose(parent: Placement, child: Placement): this {
    vec3.transform(this.position, parent.position, parent.rotation, child.position);
    quat.multiply(this.rotation, parent.rotation, child.rotation);
    return this;
  }

  /** The inverse of `compose`: becomes `other`, expressed relative to `parent`. */
  relative(parent: Placement, other: Placement): this {
    vec3.untransform(this.position, parent.position, parent.rotation, other.position);
    quat.relative(this.rotation, parent.rotation, other.rotation);
    return this;
  }
}

/** What tracks a point. */
export const TrackerKind = {
  lost: 0,
  /** A headset, a wrist with no fingers, or a joint of a tracked body. */
  device: 1,
  controller: 2,
  hand: 3,
  /** A desktop camera as the head. It says nothing of the person's height. */
  camera: 4,
  /** A tracker worn somewhere near its joint, at any angle. */
  strapped: 5,
  /** A joint of a pose source, fitted to the wearer. It says nothing of their size. */
  poseSource: 6,
  /** A wrist that the app places. The arm does not stretch to reach it. */
  target: 7,
} as const;
export type TrackerKind = (typeof TrackerKind)[keyof typeof TrackerKind];

/** Metres. A tracker that reports more than this has failed. */
const FARTHEST = 100_000;

/** One tracked point: a placement, and the kind of thing that tracks it. */
export class Tracker extends Placement {
  static readonly SIZE = 8;

  constructor(data: Float64Array = new Float64Array(Tracker.SIZE)) {
    super(data);
  }

  get kind(): TrackerKind {
    return this.data[7] as TrackerKind;
  }

  set kind(kind: TrackerKind) {
    this.data[7] = kind;
  }

  get hasFingers(): boolean {
    const { kind } = this;
    return kind === TrackerKind.controller || kind === TrackerKind.hand || kind === TrackerKind.poseSource;
  }

  /** Whether it is tracked, with a rotation and a position that are finite and in range. */
  get isUsable(): boolean {
    const size = quat.dot(this.rotation, this.rotation);
    return (
      this.data[7] !== TrackerKind.lost && size > 1e-4 && size < 1e4 && vec3.length(this.position) < FARTHEST
    );
  }

  /** From `[x, y, z, qx, qy, qz, qw]`, or null for lost. */
  set(values: ArrayLike<number> | null, kind: TrackerKind = TrackerKind.device): void {
    if (values) this.data.set(values);
    this.kind = values ? kind : TrackerKind.lost;
  }
}

/** Finger bones, then fingertips. */
export const HAND_JOINT_COUNT = FINGER_BONES_PER_HAND + 5;
const FINGERS_AT = Tracker.SIZE;
const OFFSETS_AT = FINGERS_AT + FINGER_BONES_PER_HAND * 4;
const POSED_AT = OFFSETS_AT + HAND_JOINT_COUNT * 3;
const HAND_SIZE = POSED_AT + 1;

export class HandSample {
  /** With the axes of WebXR's hand joints: -Z toward the fingers, -Y out of the palm. */
  readonly wrist: Tracker;
  /** Local rotations of the humanoid's finger bones. They count for a controller or a hand. */
  readonly fingers: readonly Quat[];
  /** The finger joints' offsets from their parents, as in a shape. They count for a hand. */
  readonly offsets: Float64Array;
  private readonly data: Float64Array;

  constructor(data: Float64Array = new Float64Array(HAND_SIZE)) {
    this.wrist = new Tracker(data.subarray(0, Tracker.SIZE));
    this.fingers = views(data, FINGERS_AT, FINGER_BONES_PER_HAND, 4);
    this.offsets = data.subarray(OFFSETS_AT, POSED_AT);
    this.data = data;
    for (const finger of this.fingers) quat.copy(finger, quat.IDENTITY);
  }

  /** Whether the app has posed `fingers`, which then count whatever tracks the wrist. */
  get hasPosedFingers(): boolean {
    return this.data[POSED_AT] === 1;
  }

  set hasPosedFingers(isPosed: boolean) {
    this.data[POSED_AT] = Number(isPosed);
  }
}

const SEAT_SIZE = 18;

/** One frame of tracking. Trackers are in the player rig's space, which is WebXR's floor space. */
export class TrackingSample {
  static readonly SIZE =
    5 +
    3 * 3 +
    Tracker.SIZE * (2 + BODY_BONE_COUNT) +
    2 * HAND_SIZE +
    2 * 7 +
    2 +
    2 +
    POSE_SIZE +
    JOINT_COUNT * 3 +
    SEAT_SIZE;

  readonly data = new Float64Array(TrackingSample.SIZE);
  private used = 5;
  /** Between the eyes, looking along -Z. */
  readonly head = new Tracker(this.take(Tracker.SIZE));
  /** Left, right. */
  readonly hands = [new HandSample(this.take(HAND_SIZE)), new HandSample(this.take(HAND_SIZE))] as const;
  /** By body bone, in the humanoid's axes: the tracked joints other than head and hands. */
  readonly body = Array.from({ length: BODY_BONE_COUNT }, () => new Tracker(this.take(Tracker.SIZE)));
  /** By side: metres from the player rig's floor up to the app's ground under that foot; NaN for none. */
  readonly groundHeights = this.take(2).fill(NaN);
  /** By side: the way that ground faces, of any length. */
  readonly groundNormals = [this.take(3), this.take(3)];
  /** The player rig in the room. */
  readonly rig = new Placement(this.take(7));
  /** The player rig relative to the ground or platform that it stands on. When this moves, the legs walk. */
  readonly rigOnGround = new Placement(this.take(7));
  private readonly scales = this.take(2).fill(1);
  /** A pose's data: the wearer's face, gaze and flags, and a pose source's body, at the origin and facing +Z. */
  readonly sourcePose = this.take(POSE_SIZE);
  readonly sourceShape = this.take(JOINT_COUNT * 3);
  /** The part of the head's position that is a bend at the waist, as a source says. The hips do not follow it. */
  readonly lean = this.take(3);
  /** What the person sits on, if anything. `SeatSample` reads and writes it. */
  readonly seat = this.take(SEAT_SIZE);
  /** That seat's surface while they sit, for the prior. */
  readonly seatSurface = new Tracker(this.take(Tracker.SIZE));

  /** Milliseconds, on any steady clock. */
  get time(): number {
    return this.data[0];
  }

  set time(ms: number) {
    this.data[0] = ms;
  }

  /** Counts the recentres of the tracking space. */
  get recentres(): number {
    return this.data[1];
  }

  set recentres(count: number) {
    this.data[1] = count;
  }

  /** Whether the rig's motion carries the person instead of making them walk. */
  get riding(): boolean {
    return this.data[2] === 1;
  }

  set riding(riding: boolean) {
    this.data[2] = Number(riding);
  }

  /** The moving platform that `rigOnGround` is relative to, and the pose is sent relative to; 0 for none. */
  get platform(): number {
    return this.data[3];
  }

  set platform(id: number) {
    this.data[3] = id;
  }

  /** How much the body in `sourcePose` counts, from 0 to 1. */
  get sourceWeight(): number {
    return this.data[4];
  }

  set sourceWeight(weight: number) {
    this.data[4] = weight;
  }

  /** The room's metres in one of the wearer's own, which trackers are in. */
  get scale(): number {
    return this.scales[0];
  }

  set scale(factor: number) {
    this.scales[0] = factor;
  }

  /** The same for the space of `rigOnGround`, which may itself be scaled. */
  get scaleOnGround(): number {
    return this.scales[1];
  }

  set scaleOnGround(factor: number) {
    this.scales[1] = factor;
  }

  private take(count: number): Float64Array {
    return this.data.subarray(this.used, (this.used += count));
  }
}

/** By side: a wrist's or finger's WebXR rotation times this is the humanoid bone's. */
export const HAND_FROM_XR = [1, -1].map((sign) =>
  quat.fromAxisAngle(quat.create(), vec3.Y, (sign * Math.PI) / 2),
);
