import { clamp, percentile } from '@kinroom/core';

const KEPT_SAMPLES = 90;
const COVERED_SHARE = 0.97;
const SAMPLES_PER_ESTIMATE = 6;
/** A longer silence is a stall. The burst that ends it says nothing of the link's jitter. */
const STALL_MS = 250;
const BURST_MS = 40;

/** How late one member's frames arrive, nearly always. */
export class Lateness {
  /** Milliseconds. */
  value = 0;
  private readonly samples = new Float64Array(KEPT_SAMPLES);
  private count = 0;
  private lastArrival = NaN;
  private stallEnd = -Infinity;

  add(time: number, now: number, intervalMs: number): void {
    if (now - this.lastArrival > 1.5 * intervalMs + STALL_MS) this.stallEnd = now;
    this.lastArrival = now;
    if (now - this.stallEnd < BURST_MS) return;
    this.samples[this.count++ % KEPT_SAMPLES] = now - time;
    if (this.count > SAMPLES_PER_ESTIMATE && this.count % SAMPLES_PER_ESTIMATE !== 0) return;
    this.value = percentile(this.samples.subarray(0, Math.min(this.count, KEPT_SAMPLES)), COVERED_SHARE);
  }
}

/** A delay that is wrong by this much is mended at full speed; a few milliseconds, at a speed that does not show. */
const SETTLE_MS = 500;
const GENTLE = 0.04;
const SLOWEST = 0.35;
const FASTEST = 0.8;

/** Moves a delay toward what is wanted by playing slower or faster, never by skipping. */
export function easeDelay(delay: number, wanted: number, elapsed: number): number {
  const gap = wanted - delay;
  const speed = clamp(Math.abs(gap) / SETTLE_MS, GENTLE, gap > 0 ? SLOWEST : FASTEST);
  return delay + clamp(gap, -speed * elapsed, speed * elapsed);
}
