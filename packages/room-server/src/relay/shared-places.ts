import { PLACE_INTERVAL_MS, type ByteWriter } from '@kinroom/core';
import { PLACE_BYTES } from './relay-limits.ts';
import type { SenderStreams } from './sender-streams.ts';

/** The most of a listener's budget that places take. */
const BUDGET_SHARE = 0.25;
/** However small the budget, a room of this many has all its places sent. */
const LEAST_A_SECOND = 200;

/**
 * The distant crowd: one tick's place entries, chosen and written once for the whole room. Their rate is capped, so in
 * a large room those who move are sent first, and those who stand still less often.
 */
export class SharedPlaces {
  /** Whose places this tick has. */
  readonly slots: number[] = [];
  /** Where each starts in the tick's entries, and then where the last ends. */
  bounds = new Int32Array(1);
  /** The bytes a second that they cost a listener. */
  cost = 0;
  private readonly offered: SenderStreams[] = [];
  /** How many more may be sent. */
  private credit = 0;

  /** Call for each sender who has a place to send in this tick. */
  offer(sender: SenderStreams): void {
    this.offered.push(sender);
  }

  /** `budget` is a listener's, in bytes a second, and `elapsed` is milliseconds since the last tick. */
  write(entries: ByteWriter, senderCount: number, budget: number, time: number, elapsed: number): void {
    const { offered, slots } = this;
    const most = Math.max(LEAST_A_SECOND, (BUDGET_SHARE * budget) / PLACE_BYTES);
    const wanted = (senderCount * 1000) / PLACE_INTERVAL_MS;
    this.cost = PLACE_BYTES * Math.min(wanted, most);
    this.credit = Math.min(most, this.credit + (most * elapsed) / 1000);
    if (wanted > most && offered.length > this.credit) {
      offered.sort((a, b) => b.places.urgency - a.places.urgency);
      // A newcomer is never left out, as nobody could see them.
      let count = Math.max(0, Math.floor(this.credit));
      while (offered[count]?.places.sentAt === -Infinity) count++;
      offered.length = count;
    }
    this.credit = Math.max(0, this.credit - offered.length);
    if (this.bounds.length <= offered.length) this.bounds = new Int32Array(2 * offered.length + 1);
    slots.length = 0;
    this.bounds[0] = entries.length;
    for (const { places, slot } of offered) {
      places.send(entries, time);
      this.bounds[slots.push(slot)] = entries.length;
    }
    offered.length = 0;
  }
}
