import * as quat from '../math/quat.ts';
import type { Quat } from '../math/quat.ts';
import { views } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import type { Vec3 } from '../math/vec3.ts';
import { BONE_COUNT } from './bones.ts';
import { FACE_SETS, MAX_FACE_CHANNELS, type FaceSet } from './face.ts';
import { DEFAULT_SHAPE, type Shape } from './shape.ts';

const ROTATIONS_AT = 3;
const STRETCH_AT = ROTATIONS_AT + BONE_COUNT * 4;
const FACE_AT = STRETCH_AT + 2;
const BLINK_AT = FACE_AT + MAX_FACE_CHANNELS;
const SEATED_AT = BLINK_AT + 2;
const FACE_SET_AT = SEATED_AT + 1;
const CUTS_AT = FACE_SET_AT + 1;
const PLATFORM_AT = CUTS_AT + 1;
const FLAGS_AT = PLATFORM_AT + 1;
const SCALE_AT = FLAGS_AT + 1;

export const PoseFlag = { tracksLids: 1, tracksGaze: 2, speaking: 4 } as const;

/** Where the parts of a pose's `data` start. What comes before `discrete` can be interpolated. */
export const PoseAt = {
  rotations: ROTATIONS_AT,
  stretch: STRETCH_AT,
  face: FACE_AT,
  discrete: FACE_SET_AT,
  cuts: CUTS_AT,
  platform: PLATFORM_AT,
  flags: FLAGS_AT,
  scale: SCALE_AT,
} as const;

/** Numbers in a pose's `data`. */
export const POSE_SIZE = SCALE_AT + 1;

export const MAX_PLATFORM = 65_535;

/** The least and the most that a member may be scaled by. A room may allow less. */
export const SCALE_RANGE = [0.1, 10] as const;
/** On the wire: the steps in a scale of 1, and in a metre of the point that it is about. */
export const SCALING_STEPS = 10_000;

/** The most that an arm lengthens to reach a tracked wrist. */
export const MAX_STRETCH = 1.6;

/**
 * One instant of one person: body, fingers, gaze and face. It is the same for every avatar, and is fitted to
 * one only when it is shown. A new pose is the T-pose, standing at the origin and facing +Z.
 * @example
 * ```ts
 * import { Joint, Pose } from 'kinroom/core';
 *
 * const pose = new Pose();
 * pose.hips[0] = 2; // two metres along X
 * pose.rotations[Joint.head].set([0, Math.sin(0.25), 0, Math.cos(0.25)]); // half a radian to the left
 * ```
 */
export class Pose {
  /** @internal Everything but the shape, flat. The fields below are windows onto it. */
  readonly data = new Float64Array(POSE_SIZE);
  /** Where the hips are, in metres. */
  readonly hips: Vec3 = this.data.subarray(0, ROTATIONS_AT);
  /** Each bone's rotation relative to its parent, indexed by `Joint`. The eye bones carry the gaze. */
  readonly rotations: readonly Quat[] = views(this.data, ROTATIONS_AT, BONE_COUNT, 4);
  /** Left and right: a factor from 1 to 1.6 on the arm's length, so that it reaches a tracked wrist. */
  readonly stretch: Float64Array = this.data.subarray(STRETCH_AT, FACE_AT);
  /** Weights from 0 to 1, in the order of `FACE_CHANNELS[faceSet]`. */
  readonly face: Float64Array = this.data.subarray(FACE_AT, BLINK_AT);
  /** Left and right: how far a made-up blink closes the lids, whatever the face's set. It is not sent to others. */
  readonly blink: Float64Array = this.data.subarray(BLINK_AT, SEATED_AT);
  /** The person's proportions. */
  shape: Shape;

  /** Without a shape, the person is an adult of 1.70 m. */
  constructor(shape = DEFAULT_SHAPE) {
    this.shape = shape;
    vec3.copy(this.hips, shape.offsets[0]);
    for (const rotation of this.rotations) rotation[3] = 1;
    this.stretch.fill(1);
    this.scale = 1;
  }

  /** How many times its `shape` the body is: 0.1 for a mouse, 10 for a giant. `hips` already allows for it. @default 1 */
  get scale(): number {
    return this.data[SCALE_AT];
  }

  set scale(factor: number) {
    this.data[SCALE_AT] = factor;
  }

  /** Which channels `face` holds. @default 'none' */
  get faceSet(): FaceSet {
    return FACE_SETS[this.data[FACE_SET_AT]];
  }

  set faceSet(set: FaceSet) {
    this.data[FACE_SET_AT] = FACE_SETS.indexOf(set);
  }

  /** @internal How far the hips are on a seat, from 0 to 1, so that an avatar's are put there too. It is not sent. */
  get seated(): number {
    return this.data[SEATED_AT];
  }

  /** @internal */
  set seated(weight: number) {
    this.data[SEATED_AT] = weight;
  }

  /** A count that changes at each teleport. Poses that differ here are never blended. */
  get cuts(): number {
    return this.data[CUTS_AT];
  }

  set cuts(count: number) {
    this.data[CUTS_AT] = count;
  }

  /** The moving platform that the pose is relative to, by the app's own number; 0 for the world. */
  get platform(): number {
    return this.data[PLATFORM_AT];
  }

  set platform(id: number) {
    this.data[PLATFORM_AT] = id;
  }

  /** Whether the face's own weights say when the eyes close. If not, blinks are made up where it is shown. */
  get tracksLids(): boolean {
    return this.has(PoseFlag.tracksLids);
  }

  set tracksLids(isSet: boolean) {
    this.mark(PoseFlag.tracksLids, isSet);
  }

  /** Whether the eye bones say where the person looks. If not, a gaze is made up where it is shown. */
  get tracksGaze(): boolean {
    return this.has(PoseFlag.tracksGaze);
  }

  set tracksGaze(isSet: boolean) {
    this.mark(PoseFlag.tracksGaze, isSet);
  }

  /** Whether the person is talking at this instant. */
  get speaking(): boolean {
    return this.has(PoseFlag.speaking);
  }

  set speaking(isSet: boolean) {
    this.mark(PoseFlag.speaking, isSet);
  }

  /** Becomes a copy of `other`, and shares its shape. */
  copy(other: Pose): this {
    this.data.set(other.data);
    this.shape = other.shape;
    return this;
  }

  /** Becomes the pose `amount` (0 to 1) of the way from `from` to `to`. Across a teleport it waits at `from`. */
  blend(from: Pose, to: Pose, amount: number): this {
    if (from.cuts !== to.cuts || from.platform !== to.platform) return this.copy(amount < 1 ? from : to);
    const a = from.data;
    const b = to.data;
    const out = this.data;
    const faceAmount = a[FACE_SET_AT] === b[FACE_SET_AT] ? amount : 1;
    vec3.lerp(this.hips, from.hips, to.hips, amount);
    for (let bone = 0; bone < BONE_COUNT; bone++) {
      quat.nlerp(this.rotations[bone], from.rotations[bone], to.rotations[bone], amount);
    }
    for (let i = STRETCH_AT; i < FACE_AT; i++) out[i] = a[i] + (b[i] - a[i]) * amount;
    for (let i = FACE_AT; i < FACE_SET_AT; i++) out[i] = a[i] + (b[i] - a[i]) * faceAmount;
    out[FACE_SET_AT] = b[FACE_SET_AT];
    out[CUTS_AT] = b[CUTS_AT];
    out[PLATFORM_AT] = b[PLATFORM_AT];
    out[FLAGS_AT] = b[FLAGS_AT];
    out[SCALE_AT] = a[SCALE_AT] + (b[SCALE_AT] - a[SCALE_AT]) * amount;
    this.shape = amount < 0.5 ? from.shape : to.shape;
    return this;
  }

  /** Turns the whole pose about the origin by `rotation`, and then moves it by `position`. */
  transform(position: Vec3, rotation: Quat): this {
    vec3.transform(this.hips, position, rotation, this.hips);
    quat.multiply(this.rotations[0], rotation, this.rotations[0]);
    return this;
  }

  /** @internal Gives the pose this scale, by growing or shrinking it about a point. */
  resize(scale: number, about: Vec3 = vec3.ZERO): this {
    if (scale !== this.scale) vec3.lerp(this.hips, about, this.hips, scale / this.scale);
    this.scale = scale;
    return this;
  }

  private has(flag: number): boolean {
    return (this.data[FLAGS_AT] & flag) !== 0;
  }

  private mark(flag: number, isSet: boolean): void {
    this.data[FLAGS_AT] = isSet ? this.data[FLAGS_AT] | flag : this.data[FLAGS_AT] & ~flag;
  }
}
