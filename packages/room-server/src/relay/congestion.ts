/** Sending stops at this many ticks' bundles unacknowledged. The socket cannot tell: kernel buffers hide seconds of stream. */
const MAX_UNACKED_BUNDLES = 60;
/** It also stops at this many with the bundles of voice between ticks, as they are counted modulo 256. */
const MAX_UNACKED_IN_ALL = 240;
/** Sending resumes at this many. It is not 0, since a listener with no pose to send acknowledges only now and then. */
const CAUGHT_UP_BUNDLES = 6;
/** A round trip this much over the recent minimum means that bundles are queuing. */
const QUEUE_MS = 150;
/** How long a queue must last to count as congestion. A stall delays only one burst. */
const LASTING_MS = 300;
/** Under congestion, the share of the delivered rate that is sent. The rest drains the queue. */
const OF_DELIVERED = 0.75;
/** When datagrams overflow a short queue, the share is cut by this factor, at most once in `LASTING_MS`. */
const AFTER_OVERFLOW = 0.8;
/** Such cuts stop here, since random loss behind someone else's queue looks the same. */
const LEAST_AFTER_OVERFLOW = 0.25;
const LEAST_SHARE = 0.08;
const REGROWTH_A_SECOND = 0.05;
/** Milliseconds a second by which the minimum round trip rises, in case the route has changed. */
const ROUTE_DRIFT = 5;
/** An acknowledgement is late by this much over the minimum, which is more than waiting for the next pose explains. */
const LATE_MS = 70;
const USUAL_TICK_MS = 35;
/** How many seconds of unused budget can be saved. */
const SAVED_SECONDS = 0.5;

/** Congestion control for one listener: sets its budget from the round trips of its acknowledgements. */
export class CongestionControl {
  /** Bytes that may still be sent; below 0 when the budget is overdrawn. */
  credit = Infinity;
  /** The share of the room's budget for a listener that this one gets. It shrinks under congestion. */
  share = 1;
  /** Whether sending is paused: until the first acknowledgement, and while too many bundles are unacknowledged. */
  isBehind = true;
  /** How many acknowledgements have come late, as they do when TCP waits for a lost packet. */
  lateAcks = 0;
  /** By bundle, modulo 256: when it was sent, and the bytes sent up to its end. */
  private readonly sentAt = new Float64Array(256);
  private readonly totals = new Float64Array(256);
  /** By bundle, modulo 256: how many ticks' bundles were sent before it. */
  private readonly ticksBefore = new Float64Array(256);
  private ticks = 0;
  private sent = 0;
  private total = 0;
  private acked = -1;
  private minRoundTrip = Infinity;
  private roomBudget = 1;
  /** Milliseconds of each round trip that slow ticks cause. They are the server's delay, and not congestion. */
  private ownDelay = 0;
  /** When a queue was last noticed or acted on (NaN while there is none), and the bytes acknowledged by then. */
  private queuedAt = NaN;
  private queuedTotal = 0;
  private overflowedAt = -Infinity;

  /** Whether the listener has acknowledged before, and has since fallen behind. */
  get isStalled(): boolean {
    return this.isBehind && this.acked >= 0;
  }

  /** Handles an acknowledgement. `count` is the number of bundles received, modulo 256. False if that is no news. */
  acknowledge(count: number, now: number): boolean {
    const acked = this.sent - ((this.sent - count) & 255);
    if (acked <= this.acked) return false;
    this.acked = acked;
    if (this.sent - acked <= CAUGHT_UP_BUNDLES) this.isBehind = false;
    if (acked === 0) return true;
    const roundTrip = now - this.sentAt[(acked - 1) & 255];
    this.minRoundTrip = Math.min(this.minRoundTrip, roundTrip);
    if (roundTrip > this.minRoundTrip + LATE_MS + this.ownDelay) this.lateAcks++;
    if (roundTrip < this.minRoundTrip + QUEUE_MS + this.ownDelay) this.queuedAt = NaN;
    else if (!(now - this.queuedAt < LASTING_MS)) this.shrink(this.totals[(acked - 1) & 255], now);
    return true;
  }

  /** A queue too short to show in the round trips has dropped datagrams. Returns whether it counted. */
  noteOverflow(now: number): boolean {
    if (now - this.overflowedAt < LASTING_MS || this.ownDelay > USUAL_TICK_MS) return false;
    this.overflowedAt = now;
    this.share = Math.max(Math.min(this.share, LEAST_AFTER_OVERFLOW), AFTER_OVERFLOW * this.share);
    return true;
  }

  /** Once a tick. Returns the budget in bytes a second. */
  refill(roomBudget: number, elapsed: number): number {
    const seconds = elapsed / 1000;
    this.roomBudget = roomBudget;
    this.ownDelay = Math.max(2 * (elapsed - USUAL_TICK_MS), this.ownDelay - elapsed / 2, 0);
    this.minRoundTrip += ROUTE_DRIFT * seconds;
    if (Number.isNaN(this.queuedAt)) this.share = Math.min(1, this.share + REGROWTH_A_SECOND * seconds);
    const budget = roomBudget * this.share;
    this.credit = Math.max(-budget, Math.min(this.credit + budget * seconds, budget * SAVED_SECONDS));
    return budget;
  }

  /** Records a bundle. `chargedBytes` are those that count against the budget. */
  noteSent(bytes: number, chargedBytes: number, now: number, isTick = true): void {
    this.ticksBefore[this.sent & 255] = this.ticks;
    if (isTick) this.ticks++;
    this.total += bytes;
    this.totals[this.sent & 255] = this.total;
    this.sentAt[this.sent++ & 255] = now;
    this.credit -= chargedBytes;
    const unackedTicks = this.ticks - this.ticksBefore[this.acked & 255];
    if (unackedTicks > MAX_UNACKED_BUNDLES || this.sent - this.acked > MAX_UNACKED_IN_ALL)
      this.isBehind = true;
  }

  private shrink(ackedTotal: number, now: number): void {
    const delivered = (1000 * (ackedTotal - this.queuedTotal)) / (now - this.queuedAt);
    const fitting = Math.max(LEAST_SHARE, this.share / 2, (OF_DELIVERED * delivered) / this.roomBudget);
    if (fitting < this.share) this.share = fitting;
    this.queuedAt = now;
    this.queuedTotal = ackedTotal;
  }
}
