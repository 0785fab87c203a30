const LONGEST_MS = 30_000;

/** Durations, in a size that does not grow with the test's length. */
export class Histogram {
  private readonly stepsPerMs: number;
  private readonly counts: Float64Array;
  private total = 0;

  constructor(stepsPerMs: number) {
    this.stepsPerMs = stepsPerMs;
    this.counts = new Float64Array(LONGEST_MS * stepsPerMs + 1);
  }

  add(ms: number): void {
    this.counts[Math.max(0, Math.round(Math.min(LONGEST_MS, ms) * this.stepsPerMs))]++;
    this.total++;
  }

  /** Null when there are none. */
  percentile(fraction: number): number | null {
    let seen = 0;
    const step = this.counts.findIndex((count) => (seen += count) >= fraction * this.total && count > 0);
    return step < 0 ? null : step / this.stepsPerMs;
  }
}
