/** Kernel buffers hide seconds of a stream, so how far behind a listener is comes from its acknowledgements. */
const MAX_UNHEARD_BUNDLES = 60;
/** Bundles that wait this much longer than the quickest recent one are in a queue. */
const QUEUE_MS = 200;
/** A listener with no pose to send acknowledges only now and then, so this many may be unheard on a clear link. */
const ACK_SLACK_BUNDLES = 7;
const SHRINK = 0.7;
const SHRINK_INTERVAL_MS = 400;
const LEAST_SHARE = 0.08;
const REGROWTH_A_SECOND = 0.05;
/** The quickest round trip is forgotten at this many milliseconds a second, in case the route has changed. */
const ROUTE_DRIFT = 5;
const SAVED_SECONDS = 0.5;

/** How much one listener's connection can take. */
export class Link {
  /** Bytes that may still be sent; below 0 when the budget is overdrawn. */
  credit = Infinity;
  /** Of the room's budget for a listener. It shrinks while the link backs up. */
  share = 1;
  private readonly sentAt = new Float64Array(256);
  private sent = 0;
  private heard = -Infinity;
  private quickest = Infinity;
  private shrunkAt = -Infinity;

  get isBehind(): boolean {
    return this.sent - this.heard > MAX_UNHEARD_BUNDLES;
  }

  /** `count` is modulo 256. */
  acknowledge(count: number, now: number): void {
    const heard = this.sent - ((this.sent - count) & 255);
    if (heard <= this.heard || heard < 0) return;
    this.heard = heard;
    if (heard > 0) this.quickest = Math.min(this.quickest, now - this.sentAt[(heard - 1) & 255]);
  }

  /** Once a tick. Returns the budget in bytes a second. */
  refill(roomBudget: number, now: number, elapsed: number): number {
    const seconds = elapsed / 1000;
    this.quickest += ROUTE_DRIFT * seconds;
    const overdue = this.heard + ACK_SLACK_BUNDLES;
    const isQueued =
      overdue >= 0 && overdue < this.sent && now - this.sentAt[overdue & 255] > this.quickest + QUEUE_MS;
    if (!isQueued) this.share = Math.min(1, this.share + REGROWTH_A_SECOND * seconds);
    else if (now - this.shrunkAt > SHRINK_INTERVAL_MS && !this.isBehind) {
      this.share = Math.max(LEAST_SHARE, this.share * SHRINK);
      this.shrunkAt = now;
    }
    const budget = roomBudget * this.share;
    this.credit = Math.max(-budget, Math.min(this.credit + budget * seconds, budget * SAVED_SECONDS));
    return budget;
  }

  noteSent(chargedBytes: number, now: number): void {
    this.sentAt[this.sent++ & 255] = now;
    this.credit -= chargedBytes;
  }
}
