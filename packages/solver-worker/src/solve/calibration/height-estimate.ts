import { clamp, vec3 } from '@kinroom/core';
import type { Placement } from '../sample.ts';
import { LengthHistogram } from './length-histogram.ts';

const LOWEST_EYES = 0.75;
const HIGHEST_EYES = 2.15;
/** Metres, in the head's axes: from the pivot of a nod to the eyes. */
const PIVOT_TO_EYES = vec3.create(0, 0.09, 0.085);
/** The cosine of a head's tilt beyond which its height is ignored, since the person is not standing tall. */
const LEVEL = 0.75;
/**
 * A height held for this long is trusted. After that, any under `LOWERED` times it is a crouch or a seat, and is
 * ignored.
 */
const SURE_SECONDS = 5;
const LOWERED = 0.9;
/**
 * Eyes over `RISEN` times the estimate for this long mean that the person has stood up: no jump or tiptoe does that.
 */
const RISEN_SECONDS = 0.7;
const RISEN = 1.09;
/** A head that rises or sinks faster than this is in a jump, or on its way to a seat. */
const STEADY_METRES_A_SECOND = 0.6;

const vector = vec3.create();

/** The height of a person's eyes when they hold themselves upright. */
export class HeightEstimate {
  /** Metres above the floor in the last frame, as if the head were level. */
  current = 0;
  private histogram = new LengthHistogram(60);
  /** The histogram from before the last rise, kept in case that was only a headset lifted off the face. */
  private before = new LengthHistogram(60);
  private estimateBefore = 0;
  private isSure = false;
  private risenFor = 0;
  private lastEstimate = 0;

  clear(): void {
    this.histogram.clear();
    this.estimateBefore = 0;
    this.isSure = false;
  }

  observe(eyes: Placement, seconds: number): void {
    const levelled =
      eyes.position[1] - vec3.rotate(vector, eyes.rotation, PIVOT_TO_EYES)[1] + PIVOT_TO_EYES[1];
    const last = this.current;
    this.current = clamp(levelled, LOWEST_EYES, HIGHEST_EYES);
    if (this.histogram.total === 0) this.lastEstimate = this.current;
    else if (vec3.rotate(vector, eyes.rotation, vec3.Y)[1] < LEVEL) return;
    this.risenFor = this.current > RISEN * this.lastEstimate ? this.risenFor + seconds : 0;
    if (this.risenFor > RISEN_SECONDS) {
      this.estimateBefore = this.lastEstimate;
      this.swap(this.current);
      this.histogram.clear();
    } else if (!this.isSure && this.current < 1.02 * this.estimateBefore) {
      this.swap(this.estimateBefore);
      this.estimateBefore = 0;
    }
    const isSteady =
      this.histogram.total === 0 || Math.abs(this.current - last) <= STEADY_METRES_A_SECOND * seconds;
    if (isSteady && (!this.isSure || this.current > LOWERED * this.lastEstimate))
      this.histogram.add(this.current, seconds || 1e-3);
  }

  /** 0 before any head has been seen. */
  estimate(): number {
    const { histogram } = this;
    this.lastEstimate = histogram.heldFor(
      Math.max(0.15 * histogram.total, Math.min(0.5, 0.4 * histogram.total)),
    );
    this.isSure = histogram.heldFor(SURE_SECONDS) > 0.95 * this.lastEstimate;
    return this.lastEstimate;
  }

  private swap(estimate: number): void {
    [this.histogram, this.before] = [this.before, this.histogram];
    this.lastEstimate = estimate;
    this.isSure = false;
  }
}
