import { clamp, lerp } from '@kinroom/core';
import { OneEuro, type Smoothing } from './one-euro.ts';

/** A miss that is shorter than this is bridged. With the mixer's cross-fade, a mouth closes within 300 ms. */
const MISS_MS = 150;
/** With no answer at all for this long, the track is lost too. */
const STALL_MS = 3000;
/** A longer blend between two readings would lag more than it smooths. */
const LONGEST_BLEND_MS = 150;

/** Numbers that are read from a picture now and then, filtered, and blended for each of the page's frames. */
export class SmoothTrack {
  readonly shown: Float64Array;
  /** As of the last `update`. */
  isTracked = false;
  private readonly filter: OneEuro;
  private readonly from: Float64Array;
  private readAt = -Infinity;
  private missedAt = Infinity;
  private shownAt = -Infinity;
  private blendFrom = 0;
  private blendMs = 0;

  constructor(smoothings: readonly Smoothing[]) {
    this.filter = new OneEuro(smoothings);
    this.shown = new Float64Array(smoothings.length);
    this.from = new Float64Array(smoothings.length);
  }

  /** Times are in milliseconds. */
  add(values: Float64Array, time: number): void {
    if (this.hasAt(time)) this.filter.add(values, (time - this.readAt) / 1000);
    else {
      this.filter.reset(values);
      this.shown.set(values);
    }
    this.from.set(this.shown);
    this.blendMs = clamp(time - this.readAt, 1, LONGEST_BLEND_MS);
    // From the last frame on, so that the next one already moves.
    this.blendFrom = Math.max(this.shownAt, time - this.blendMs);
    this.readAt = time;
    this.missedAt = Infinity;
  }

  /** A picture did not show what is tracked. */
  miss(time: number): void {
    this.missedAt = Math.min(this.missedAt, time);
  }

  update(time: number): void {
    const { shown, from, filter } = this;
    this.shownAt = time;
    this.isTracked = this.hasAt(time);
    if (!this.isTracked) return;
    const amount = clamp((time - this.blendFrom) / this.blendMs, 0, 1);
    for (let i = 0; i < shown.length; i++) shown[i] = lerp(from[i], filter.values[i], amount);
  }

  private hasAt(time: number): boolean {
    return time - this.missedAt < MISS_MS && time - this.readAt < STALL_MS;
  }
}
