import {
  ARMS,
  DEFAULT_SHAPE,
  DEGREE,
  FINGER_BONES_PER_HAND,
  Joint,
  allFinite,
  clamp,
  quat,
  vec3,
  views,
  type Pose,
  type Quat,
  type Vec3,
} from '@kinroom/core';
import type { TrackedPoint } from '../input/sources/source.ts';
import type { ArmReading, Landmark } from './arms-reading.ts';
import type { Smoothing } from './one-euro.ts';
import { SmoothTrack } from './smooth-track.ts';

const HAND_POINTS = 21;
/** The first landmark of three fingers. */
const [INDEX, MIDDLE, LITTLE] = [5, 9, 17];
/** The wrist from the eyes, in metres. Then the hand's other points from the wrist, in palm lengths. */
const SMOOTHINGS = Array.from({ length: 3 * HAND_POINTS }, (_, at): Smoothing =>
  at < 3 ? [0.8, 6] : [1, 1],
);
/** A hand that blurs or is edge on is often missed while its wrist is seen. It keeps its shape for this long. */
const HAND_HOLD_MS = 1000;
const LEAST_CONFIDENCE = 0.4;
/** From the knuckle out. */
const MOST_BEND = [90 * DEGREE, 105 * DEGREE, 70 * DEGREE];
const MOST_SPREAD = 20 * DEGREE;

const { rest, offsets, lengths, eyes } = DEFAULT_SHAPE;
const ARM_LENGTH = lengths[Joint.leftLowerArm] + lengths[Joint.leftHand];
const SHOULDER = vec3.subtract(
  vec3.create(),
  rest[Joint.leftUpperArm],
  vec3.add(vec3.create(), rest[Joint.head], eyes),
);

const a = vec3.create();
const b = vec3.create();
const restBone = vec3.create();
const parent = quat.create();

/** Turns readings of one arm into a tracked wrist and a pose's fingers. A right arm is worked out as a mirrored left one. */
export class ArmFollower implements TrackedPoint {
  readonly position = vec3.create();
  readonly rotation = quat.create();
  confidence = 0;
  private readonly side: number;
  private readonly track = new SmoothTrack(SMOOTHINGS);
  private readonly values = new Float64Array(3 * HAND_POINTS);
  private readonly read = views(this.values, 0, HAND_POINTS, 3);
  private readonly shown = views(this.track.shown, 0, HAND_POINTS, 3);
  private lastConfidence = 0;
  private handAt = -Infinity;

  constructor(side: number) {
    this.side = side;
  }

  /** `time` is in milliseconds. With no reading, the picture had no person. */
  add(reading: ArmReading | undefined, time: number): void {
    if (!reading || !(reading.confidence >= LEAST_CONFIDENCE)) return this.track.miss(time);
    const { shoulder, elbow, wrist, hand, confidence } = reading;
    const { read } = this;
    // The wrist is as far out along the arm as the person's is, whatever their size.
    const length = vec3.length(this.between(a, shoulder, elbow)) + vec3.length(this.between(a, elbow, wrist));
    vec3.addScaled(read[0], SHOULDER, this.between(a, shoulder, wrist), ARM_LENGTH / length);
    if (hand) {
      const palm = vec3.length(this.between(a, hand[0], hand[MIDDLE]));
      for (let at = 1; at < HAND_POINTS; at++)
        vec3.scale(read[at], this.between(a, hand[0], hand[at]), 1 / palm);
      this.handAt = time;
    }
    if (time - this.handAt > HAND_HOLD_MS || !allFinite(this.values)) return this.track.miss(time);
    this.lastConfidence = confidence;
    this.track.add(this.values, time);
  }

  update(time: number, pose: Pose): void {
    const { track, shown, position, rotation, side } = this;
    track.update(time);
    this.confidence = track.isTracked ? this.lastConfidence : 0;
    if (!track.isTracked) return;
    const { firstFinger } = ARMS[side];
    vec3.copy(position, shown[0]);
    quat.align(rotation, vec3.X, vec3.Z, shown[MIDDLE], vec3.subtract(a, shown[INDEX], shown[LITTLE]));
    this.bendThumb(pose.rotations, firstFinger);
    for (let finger = 1; finger < 5; finger++)
      this.bendFinger(pose.rotations, firstFinger + 3 * finger, 1 + 4 * finger);
    if (side === 0) return;
    position[0] = -position[0];
    quat.mirror(rotation, rotation);
    for (let bone = firstFinger; bone < firstFinger + FINGER_BONES_PER_HAND; bone++)
      quat.mirror(pose.rotations[bone], pose.rotations[bone]);
  }

  private bendThumb(out: readonly Quat[], firstBone: number): void {
    const { shown } = this;
    quat.copy(parent, this.rotation);
    vec3.normalize(restBone, offsets[ARMS[0].firstTip]);
    for (let joint = 0; joint < 3; joint++) {
      vec3.unrotate(a, parent, vec3.subtract(a, shown[joint + 2], shown[joint + 1]));
      quat.multiply(parent, parent, quat.between(out[firstBone + joint], restBone, a));
    }
  }

  /** The joints are hinges, as depth in a picture is too rough to turn them freely. */
  private bendFinger(out: readonly Quat[], firstBone: number, firstPoint: number): void {
    const { shown } = this;
    vec3.unrotate(
      a,
      this.rotation,
      vec3.normalize(a, vec3.subtract(a, shown[firstPoint + 1], shown[firstPoint])),
    );
    const spread = clamp(-Math.asin(clamp(a[2], -1, 1)), -MOST_SPREAD, MOST_SPREAD);
    const bend = clamp(Math.atan2(-a[1], a[0]), -15 * DEGREE, MOST_BEND[0]);
    quat.fromYawPitchRoll(out[firstBone], spread * Math.cos(bend), 0, -bend);
    for (let joint = 1; joint < 3; joint++) {
      const at = firstPoint + joint;
      const angle = vec3.angle(
        vec3.subtract(a, shown[at], shown[at - 1]),
        vec3.subtract(b, shown[at + 1], shown[at]),
      );
      quat.fromYawPitchRoll(out[firstBone + joint], 0, 0, -Math.min(angle || 0, MOST_BEND[joint]));
    }
  }

  /** From one landmark to another, in the axes of a left arm. */
  private between(out: Vec3, from: Landmark, to: Landmark): Vec3 {
    return vec3.set(out, (to.x - from.x) * (this.side === 0 ? 1 : -1), from.y - to.y, from.z - to.z);
  }
}
