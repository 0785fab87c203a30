/** A token bucket: `burst` at once, then `perSecond`. */
export class Bucket {
  private readonly burst: number;
  private readonly perSecond: number;
  private tokens: number;
  private filledAt = performance.now();

  /** It starts with `share` of its burst, and saves up the rest. */
  constructor(burst: number, perSecond: number, share = 1) {
    this.burst = burst;
    this.tokens = burst * share;
    this.perSecond = perSecond;
  }

  /** For a refusal's message. */
  get limit(): string {
    return `the limit is ${this.burst} at once, then ${this.perSecond} a second`;
  }

  take(amount = 1): boolean {
    const now = performance.now();
    this.tokens = Math.min(this.burst, this.tokens + ((now - this.filledAt) * this.perSecond) / 1000);
    this.filledAt = now;
    if (this.tokens < amount) return false;
    this.tokens -= amount;
    return true;
  }

  /** Undoes a `take` of one. */
  giveBack(): void {
    this.tokens++;
  }
}
