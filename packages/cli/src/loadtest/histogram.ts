const LONGEST_MS = 30_000;

/** Durations to the millisecond, in a size that does not grow with the test's length. */
export class Histogram {
  private readonly counts = new Float64Array(LONGEST_MS + 1);
  private total = 0;

  add(ms: number): void {
    this.counts[Math.max(0, Math.min(LONGEST_MS, Math.round(ms)))]++;
    this.total++;
  }

  /** Null when there are none. */
  percentile(fraction: number): number | null {
    let seen = 0;
    const ms = this.counts.findIndex((count) => (seen += count) >= fraction * this.total && count > 0);
    return ms < 0 ? null : ms;
  }
}
