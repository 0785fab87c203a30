import { POSE_SIZE, PoseAt } from '@kinroom/core';
import { isTeleportBetween } from './timeline.ts';

/** Time constants, in milliseconds, of an error in position and of one in velocity. */
const POSITION_MS = 60;
const VELOCITY_MS = 50;
const END_MS = 6 * POSITION_MS;
/** Metres. A larger error in the hips' position is corrected at once, since a slide that long would show. */
const FARTHEST = 0.75;

/** The face comes after these. It is not corrected, since that would keep lips and lids from meeting. */
const SIZE = PoseAt.face;

/** Whether motion can lead from one row of pose data to the other. */
function isContinuous(a: Float64Array, b: Float64Array): boolean {
  return !isTeleportBetween(a, b) && a[PoseAt.scale] === b[PoseAt.scale];
}

/** Error smoothing: when new frames contradict what was shown, the difference fades. */
export class Correction {
  /** The pose data last shown. */
  private readonly shown = new Float64Array(POSE_SIZE);
  /** Whether `velocity` is that of `shown`. */
  hasVelocity = false;
  private readonly velocity = new Float64Array(SIZE);
  private readonly offset = new Float64Array(SIZE);
  private readonly drift = new Float64Array(SIZE);
  private age = Infinity;

  /** `revised` is what should have been shown. `slowness` is a factor on the range, and in `apply` on the time. */
  start(revised: Float64Array, slowness: number): void {
    const { shown, offset } = this;
    for (let i = 0; i < SIZE; i++) offset[i] = shown[i] - revised[i];
    this.drift.fill(0);
    const isNear =
      offset[0] ** 2 + offset[1] ** 2 + offset[2] ** 2 < (FARTHEST * slowness * shown[PoseAt.scale]) ** 2;
    this.age = isNear && !isTeleportBetween(shown, revised) ? 0 : Infinity;
    // Otherwise the jump would be taken for a velocity.
    if (this.age > 0) shown.set(revised);
  }

  /** After `start`: eases from the velocity that was shown to that from `revised` to `later`, `ms` on. */
  matchVelocity(revised: Float64Array, later: Float64Array, ms: number): void {
    if (!isContinuous(revised, later)) return;
    for (let i = 0; i < SIZE; i++) this.drift[i] = this.velocity[i] - (later[i] - revised[i]) / ms;
  }

  /** Corrects the next pose data in place. Its velocity is noted only if it is a long extrapolation. */
  apply(row: Float64Array, elapsed: number, slowness: number, isGuess: boolean): void {
    const { shown, offset, drift, velocity } = this;
    const continues = isContinuous(shown, row);
    const age = (this.age = continues ? this.age + elapsed / slowness : Infinity);
    if (age < END_MS) {
      const left = (1 + age / POSITION_MS) * Math.exp(-age / POSITION_MS) * (1 - age / END_MS);
      const drifted = age * Math.exp(-age / VELOCITY_MS);
      for (let i = 0; i < SIZE; i++) row[i] += left * offset[i] + drifted * drift[i];
    }
    this.hasVelocity = isGuess && continues && elapsed > 0;
    for (let i = 0; this.hasVelocity && i < SIZE; i++) velocity[i] = (row[i] - shown[i]) / elapsed;
    shown.set(row);
  }
}
