import { Tier } from '@kinroom/core';
import type { SenderStreams } from './sender-streams.ts';

/** The tier of the listener's own slot, and of a sender whom a block hides. Not even places are sent. */
export const NO_TIER = 255;

/** The streams that one listener follows, having had every frame since a keyframe. Everyone else is at `place`. */
export class Follows {
  /** By slot. */
  tiers = new Uint8Array(0);
  /** The senders whose tier is a stream, in no order, and their slots. */
  readonly senders: SenderStreams[] = [];
  readonly slots: number[] = [];

  /** Makes `tiers` at least this long. */
  reserve(slots: number): void {
    if (slots <= this.tiers.length) return;
    const tiers = new Uint8Array(2 * slots).fill(Tier.place);
    tiers.set(this.tiers);
    this.tiers = tiers;
  }

  set(sender: SenderStreams, tier: number): void {
    const { senders, slots } = this;
    const { slot, followers } = sender;
    this.reserve(slot + 1);
    const old = this.tiers[slot];
    this.tiers[slot] = tier;
    if (isStream(old)) followers[old]--;
    if (isStream(tier)) followers[tier]++;
    if (isStream(tier) && !isStream(old)) {
      senders.push(sender);
      slots.push(slot);
    } else if (isStream(old) && !isStream(tier)) {
      const index = slots.lastIndexOf(slot);
      senders[index] = senders[senders.length - 1];
      slots[index] = slots[slots.length - 1];
      senders.pop();
      slots.pop();
    }
  }

  dropAll(): void {
    const { senders } = this;
    while (senders.length > 0) this.set(senders[senders.length - 1], Tier.place);
  }
}

const isStream = (tier: number): boolean => tier !== Tier.place && tier !== NO_TIER;
