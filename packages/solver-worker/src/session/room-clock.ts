import { percentile, type Clock } from '@kinroom/core';

const KEPT_SAMPLES = 12;
/** Milliseconds a sample. Small corrections are spread out, so that nobody's motion skips. */
const MAX_SLEW = 2;
const STEP_ABOVE = 40;

/** The room's time, estimated from the quickest of the recent round trips. */
export class RoomClock {
  /** Milliseconds; the quickest recent one. */
  roundTrip = 0;
  /** Milliseconds by which the usual recent round trip is slower than that. */
  jitter = 0;
  private offset = NaN;
  private readonly samples: { roundTrip: number; offset: number }[] = [];
  private readonly local: Clock;

  constructor(local: Clock) {
    this.local = local;
  }

  /** `sent` and `received` are readings of the local clock, before and after the room's. */
  add(sent: number, roomTime: number, received: number): void {
    this.samples.push({ roundTrip: received - sent, offset: roomTime - (sent + received) / 2 });
    if (this.samples.length > KEPT_SAMPLES) this.samples.shift();
    const best = this.samples.reduce((a, b) => (b.roundTrip < a.roundTrip ? b : a));
    const error = best.offset - this.offset;
    const isSettled = this.samples.length > 4 && Math.abs(error) < STEP_ABOVE;
    this.offset = isSettled ? this.offset + Math.max(-MAX_SLEW, Math.min(MAX_SLEW, error)) : best.offset;
    this.roundTrip = best.roundTrip;
    this.jitter =
      percentile(
        this.samples.map(({ roundTrip }) => roundTrip),
        0.5,
      ) - best.roundTrip;
  }

  /** The next sample sets the clock afresh. */
  forget(): void {
    this.samples.length = 0;
  }

  /** The room's time at a reading of the local clock. */
  fromLocal(time: number): number {
    return time + this.offset;
  }

  now(): number {
    return this.local.now() + this.offset;
  }
}
