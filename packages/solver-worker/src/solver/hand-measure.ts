import { ARMS, FINGER_BONES_PER_HAND } from '@kinroom/core';
import { HAND_JOINT_COUNT } from '../sample.ts';

/** Metres. A hand's bones are re-measured only when one is off by more, since a new shape costs a snapshot. */
const TOLERANCE = 0.004;
const LONGEST_BONE = 0.2;
const SETTLE_SECONDS = 3;

/** The bone lengths of one tracked hand. */
export class HandMeasure {
  private offsets: Float64Array | undefined;
  private sinceChange = Infinity;

  /** True if the hand has a new size. */
  observe(measured: Float64Array, seconds: number): boolean {
    this.sinceChange += seconds;
    if (this.sinceChange < SETTLE_SECONDS) return false;
    let differs = false;
    for (let i = 0; i < measured.length; i++) {
      if (!(Math.abs(measured[i]) < LONGEST_BONE)) return false;
      differs ||= !this.offsets || Math.abs(measured[i] - this.offsets[i]) > TOLERANCE;
    }
    if (!differs) return false;
    this.offsets = measured.slice();
    this.sinceChange = 0;
    return true;
  }

  /** Writes the hand, if it has been seen, into a shape's offsets. */
  writeTo(shapeData: Float64Array, side: number): void {
    if (!this.offsets) return;
    shapeData.set(this.offsets.subarray(0, 3 * FINGER_BONES_PER_HAND), 3 * ARMS[side].firstFinger);
    shapeData.set(
      this.offsets.subarray(3 * FINGER_BONES_PER_HAND, 3 * HAND_JOINT_COUNT),
      3 * ARMS[side].firstTip,
    );
  }
}
