import { clamp, percentile } from '@kinroom/core';

/** Enough that a few losses close together do not raise the estimate. */
const KEPT_SAMPLES = 300;
/** The estimate is never above the worst of this many, so that it falls soon after a link has recovered. */
const LATEST_SAMPLES = 90;
const COVERED_SHARE = 0.97;
/** The few frames that are this much later than is covered are extrapolated to, which does not show. */
const TOLERATED_MS = 6;
const SAMPLES_PER_ESTIMATE = 6;
/** A longer gap between frames is a stall. Frames from before its end are not counted, since they say nothing of jitter. */
const STALL_MS = 230;
/** A gap that the buffer partly covers must be longer to be a stall, by up to this. */
const MOST_SLACK_MS = 70;

/** The jitter buffer's measurement: about the 97th percentile of how late one member's recent frames arrived. */
export class Lateness {
  /** Milliseconds. */
  value = 0;
  private readonly samples = new Float64Array(KEPT_SAMPLES);
  /** How long the quickest frames wait. */
  private slack = 0;
  private count = 0;
  private lastArrival = NaN;
  private stallEnd = -Infinity;

  add(time: number, now: number, intervalMs: number): void {
    if (now - this.lastArrival > 1.5 * intervalMs + STALL_MS + this.slack) this.stallEnd = now;
    this.lastArrival = now;
    if (time < this.stallEnd) return;
    this.samples[this.count++ % KEPT_SAMPLES] = now - time;
    if (this.count > SAMPLES_PER_ESTIMATE && this.count % SAMPLES_PER_ESTIMATE !== 0) return;
    const { samples, count } = this;
    let worst = -Infinity;
    let best = Infinity;
    for (let at = Math.max(0, count - LATEST_SAMPLES); at < count; at++) {
      worst = Math.max(worst, samples[at % KEPT_SAMPLES]);
      best = Math.min(best, samples[at % KEPT_SAMPLES]);
    }
    const kept = samples.subarray(0, Math.min(count, KEPT_SAMPLES));
    this.value = Math.min(
      worst,
      Math.max(percentile(kept, 0.5), percentile(kept, COVERED_SHARE) - TOLERATED_MS),
    );
    this.slack = Math.min(this.value - best, MOST_SLACK_MS);
  }
}

/**
 * An error in the delay is corrected at error / `SETTLE_MS` of real time, within the limits below, so that a small
 * one does not show.
 */
const SETTLE_MS = 500;
const GENTLE = 0.04;
const SLOWEST = 0.35;
const FASTEST = 0.8;

/** Moves a delay toward `wanted` by playing slower or faster, never by skipping. All are milliseconds. */
export function easeDelay(delay: number, wanted: number, elapsed: number): number {
  const gap = wanted - delay;
  const speed = clamp(Math.abs(gap) / SETTLE_MS, GENTLE, gap > 0 ? SLOWEST : FASTEST);
  return delay + clamp(gap, -speed * elapsed, speed * elapsed);
}
