const KEPT_SAMPLES = 150;
const COVERED_SHARE = 0.97;
const SAMPLES_PER_ESTIMATE = 5;
/** After a longer gap comes a burst, of a gate's pre-roll or a stall's backlog, which says nothing of the link. */
const PAUSE_MS = 150;
const BURST_MS = 60;

/** How long after its capture nearly every recent sound has reached the audio thread. */
export class ArrivalDelay {
  /** Milliseconds. */
  value = Infinity;
  private readonly samples = new Float32Array(KEPT_SAMPLES);
  private readonly sorted = new Float32Array(KEPT_SAMPLES);
  private count = 0;
  private lastArrival = -Infinity;
  private burstAt = 0;

  add(capturedAt: number, now: number): void {
    const { samples, sorted } = this;
    if (Math.abs(now - this.lastArrival) > PAUSE_MS) this.burstAt = now;
    this.lastArrival = now;
    if (now - this.burstAt < BURST_MS) {
      if (this.count === 0) this.value = Math.min(this.value, now - capturedAt);
      return;
    }
    samples[this.count++ % KEPT_SAMPLES] = now - capturedAt;
    if (this.count > SAMPLES_PER_ESTIMATE && this.count % SAMPLES_PER_ESTIMATE !== 0) return;
    const kept = Math.min(this.count, KEPT_SAMPLES);
    sorted.set(samples);
    this.value = sorted.fill(Infinity, kept).sort()[Math.floor(COVERED_SHARE * (kept - 1))];
  }
}
