import { clamp } from '../../math/scalar.ts';

/** Loss is averaged over about this many datagrams. */
const LOSS_WINDOW = 256;
/** A datagram whose count is less than this far behind is late, unless nothing has come for a while. */
const LATE_COUNT = 32;
const LATE_MS = 1000;
/** The least round trip is forgotten after one to two of these, in case the route has changed. */
const ROUTE_MS = 10_000;
const RECENT_ROUND_TRIPS = 10;
/** The peer is silent after this many of its usual gaps between echoes, within these bounds. */
const SILENT_GAPS = 4;
const SILENT_MS = [150, 400] as const;

/** Measures a path. Each datagram has a count, modulo 256, and echoes the newest count from the other side. */
export class DatagramMeter {
  /** The share of the peer's recent datagrams that did not come. */
  loss = 0;
  /** The peer's newest count, or -1, and when it came. */
  heard = -1;
  heardAt = -Infinity;
  /** How many datagrams have been sent, and which of them was echoed last, and when. */
  sent = 0;
  echoed = -1;
  echoedAt = -Infinity;
  /** Milliseconds. They include the peer's wait for a datagram of its own. */
  roundTrip = 0;
  leastRoundTrip = Infinity;
  private readonly sentAt = new Float64Array(256);
  /** A bit for each count back from `heard` that has come. */
  private heardBits = 0;
  private echoGap = 100;
  private readonly roundTrips = new Float64Array(RECENT_ROUND_TRIPS);
  private echoes = 0;
  private periodStart = -Infinity;
  private periodLeast = Infinity;

  /** Milliseconds by which even the quickest of the last round trips was slow. Jitter does not count so. */
  get queueMs(): number {
    let quickest = Infinity;
    for (const roundTrip of this.roundTrips) quickest = Math.min(quickest, roundTrip);
    return Math.max(0, quickest - this.leastRoundTrip);
  }

  /** When the last datagram that was echoed had been sent. */
  get echoedSentAt(): number {
    return this.sentAt[this.echoed & 255];
  }

  /** Returns the datagram's count. */
  noteSent(now: number): number {
    this.sentAt[this.sent & 255] = now;
    return this.sent++ & 255;
  }

  /** Returns whether the datagram is the newest so far. */
  noteHeard(count: number, now: number): boolean {
    const behind = (this.heard - count) & 255;
    const isRecent = now - this.heardAt < LATE_MS;
    if (isRecent && behind < LATE_COUNT) {
      if ((this.heardBits & (1 << behind)) === 0) this.loss = Math.max(0, this.loss - 1 / LOSS_WINDOW);
      this.heardBits |= 1 << behind;
      return false;
    }
    const step = this.heard < 0 ? 1 : Math.max(1, (count - this.heard) & 255);
    const kept = 1 - 1 / LOSS_WINDOW;
    this.loss = (1 - (1 - this.loss) * kept ** (step - 1)) * kept;
    this.heardBits = step < LATE_COUNT ? (this.heardBits << step) | 1 : 1;
    this.heard = count;
    this.heardAt = now;
    return true;
  }

  /** Returns whether the peer has had a newer datagram than was known. */
  noteEcho(count: number, now: number): boolean {
    const echoed = this.sent - 1 - ((this.sent - 1 - count) & 255);
    if (echoed <= this.echoed) return false;
    const gap = Math.min(now - this.echoedAt, SILENT_MS[1]);
    const roundTrip = now - this.sentAt[count];
    this.roundTrip += (roundTrip - this.roundTrip) / (this.echoed < 0 ? 1 : 8);
    if (now - this.periodStart > ROUTE_MS) {
      this.leastRoundTrip = this.periodLeast;
      this.periodLeast = Infinity;
      this.periodStart = now;
    }
    this.periodLeast = Math.min(this.periodLeast, roundTrip);
    this.leastRoundTrip = Math.min(this.leastRoundTrip, roundTrip);
    this.roundTrips[this.echoes++ % RECENT_ROUND_TRIPS] = roundTrip;
    this.echoGap += (gap - this.echoGap) / 8;
    this.echoed = echoed;
    this.echoedAt = now;
    return true;
  }

  /** Whether the answer to a datagram that was sent at `askedAt` is overdue, with no other coming meanwhile. */
  isSilent(askedAt: number, now: number): boolean {
    const since = Math.max(this.echoedAt, askedAt + this.leastRoundTrip);
    return now - since > clamp(SILENT_GAPS * this.echoGap, SILENT_MS[0], SILENT_MS[1]);
  }
}
