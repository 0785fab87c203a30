import { BODY_BONE_COUNT, Pose, clamp, quat, type Motion, type Shape } from '@kinroom/core';

const FRAME_SIZE = 3 + 4 * BODY_BONE_COUNT;

/**
 * A body's motion at an even rate. It interpolates by a cubic spline, since straight lines between frames at 12 or
 * 24 Hz give accelerations that no headset reports.
 */
export class Capture {
  readonly shape: Shape;
  readonly seconds: number;
  private readonly frames: Float32Array;
  private readonly last: number;

  /** `shape` replaces the motion's own, and `travel` scales the path of its hips. */
  constructor(motion: Motion, shape: Shape, travel = 1) {
    this.shape = shape;
    this.seconds = motion.seconds;
    this.last = motion.length - 1;
    const frames = (this.frames = new Float32Array(motion.length * FRAME_SIZE));
    const pose = new Pose();
    for (let index = 0, at = 0; index < motion.length; index++) {
      motion.frame(index, pose);
      for (const metres of pose.hips) frames[at++] = metres * travel;
      for (let bone = 0; bone < BODY_BONE_COUNT; bone++) {
        const rotation = pose.rotations[bone];
        let agreement = 0;
        for (let i = 0; i < 4 && index > 0; i++) agreement += rotation[i] * frames[at + i - FRAME_SIZE];
        for (let i = 0; i < 4; i++) frames[at++] = agreement < 0 ? -rotation[i] : rotation[i];
      }
    }
  }

  /** Holds the first and last frames beyond its ends. */
  sample(seconds: number, out: Pose): Pose {
    const { frames, last } = this;
    const place = clamp(seconds / this.seconds, 0, 1) * last;
    const index = Math.floor(place);
    const t = place - index;
    const a = Math.max(index - 1, 0) * FRAME_SIZE;
    const b = index * FRAME_SIZE;
    const c = Math.min(index + 1, last) * FRAME_SIZE;
    const d = Math.min(index + 2, last) * FRAME_SIZE;
    // Catmull-Rom weights.
    const ofA = (t * ((2 - t) * t - 1)) / 2;
    const ofC = (t * ((4 - 3 * t) * t + 1)) / 2;
    const ofD = (t * t * (t - 1)) / 2;
    const ofB = 1 - ofA - ofC - ofD;
    for (let part = -1, at = 0; part < BODY_BONE_COUNT; part++) {
      const values = part < 0 ? out.hips : out.rotations[part];
      for (let i = 0; i < values.length; i++, at++)
        values[i] = ofA * frames[a + at] + ofB * frames[b + at] + ofC * frames[c + at] + ofD * frames[d + at];
      if (part >= 0) quat.normalize(values, values);
    }
    out.shape = this.shape;
    return out;
  }
}
