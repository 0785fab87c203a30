import { Tier } from '@kinroom/core';
import type { Feed } from './feed.ts';

/** A slot that is empty, the listener's own, or not heard from yet. */
export const NO_TIER = 255;

/** By tier: out to what felt distance it is worth its bytes, in metres. */
const RANGES = [14, 28, 60];
/** When the budget binds, each near member comes with this many at mid, and then at far. */
const MID_PER_NEAR = 1.5;
const FAR_PER_NEAR = 6;

/** Someone straight behind feels this many times as far, beyond the few metres in which a turn would show them at once. */
const BEHIND = 2.5;
const ALL_ROUND_METRES = 2.5;
const SPEAKING = 0.35;
/** By the tier that they have: a member must be clearly outranked before they lose it. */
const LOYALTY = [0.68, 0.8, 0.9, 1];
/** The count of near members changes only when the budget is missed by this share. */
const SLACK = 0.08;

const SLOT_BITS = 14;
export const MAX_SLOTS = 1 << SLOT_BITS;
const STEPS_PER_METRE = 64;
const FARTHEST = 2000;

const keys = new Uint32Array(MAX_SLOTS);
/** By tier, then rank: the bytes a second that all before that rank cost at that tier, over what `place` would. */
const extraCosts = RANGES.map(() => new Float64Array(MAX_SLOTS + 1));
const inRange = new Int32Array(RANGES.length);
const ends = new Int32Array(RANGES.length);

/** Chooses one listener's tier for everyone else. */
export class Interest {
  /** How many near members the budget last allowed. */
  private quota = 0;

  /**
   * Fills `wanted` by slot, and `order` with the slots that get a tier, most deserving first. Returns their count.
   * Pinned members are near, outside the budget.
   */
  plan(
    own: Feed | undefined,
    feeds: readonly (Feed | undefined)[],
    isPinned: (feed: Feed) => boolean,
    current: Uint8Array,
    budget: number,
    wanted: Uint8Array,
    order: Uint16Array,
  ): number {
    let count = 0;
    let pinned = 0;
    let left = budget;
    for (let slot = 0; slot < feeds.length; slot++) {
      const feed = feeds[slot];
      wanted[slot] = NO_TIER;
      if (!feed || feed === own || !feed.hasPose) continue;
      if (isPinned(feed)) {
        wanted[slot] = Tier.near;
        order[pinned++] = slot;
        continue;
      }
      const felt = feltDistance(own, feed) * (LOYALTY[current[slot]] ?? 1);
      keys[count++] = ((Math.min(felt, FARTHEST) * STEPS_PER_METRE) << SLOT_BITS) | slot;
      left -= feed.costs[Tier.place];
    }
    const ranked = keys.subarray(0, count).sort();

    inRange.fill(0);
    for (let rank = 0; rank < count; rank++) {
      const { costs } = feeds[ranked[rank] & (MAX_SLOTS - 1)]!;
      for (let tier = 0; tier < RANGES.length; tier++) {
        extraCosts[tier][rank + 1] = extraCosts[tier][rank] + costs[tier] - costs[Tier.place];
        if (ranked[rank] >>> SLOT_BITS <= RANGES[tier] * STEPS_PER_METRE) inRange[tier]++;
      }
    }
    // Even a starved link shows the nearest person properly.
    let quota = Math.min(Math.max(this.quota, 1), count);
    if (costOf(quota) > left + SLACK * budget) while (quota > 1 && costOf(quota) > left) quota--;
    else while (quota < count && costOf(quota + 1) < left - SLACK * budget) quota++;
    costOf((this.quota = quota));

    for (let rank = 0, tier = 0; rank < count; rank++) {
      while (tier < Tier.place && rank >= ends[tier]) tier++;
      wanted[(order[pinned + rank] = ranked[rank] & (MAX_SLOTS - 1))] = tier;
    }
    return pinned + count;
  }
}

/** Also leaves in `ends` the rank at which each tier stops. */
function costOf(quota: number): number {
  ends[Tier.near] = Math.min(inRange[Tier.near], quota);
  ends[Tier.mid] = Math.min(inRange[Tier.mid], quota * (1 + MID_PER_NEAR));
  ends[Tier.far] = Math.min(inRange[Tier.far], quota * (1 + MID_PER_NEAR + FAR_PER_NEAR));
  let cost = 0;
  for (let tier = 0; tier < ends.length; tier++)
    cost += extraCosts[tier][ends[tier]] - extraCosts[tier][tier === 0 ? 0 : ends[tier - 1]];
  return cost;
}

/** A listener with no pose has no point of view, and everyone is as near as anyone. */
function feltDistance(own: Feed | undefined, other: Feed): number {
  const attention = other.speaking ? SPEAKING : 1;
  if (!own?.hasPose) return attention;
  const together = own.platform === other.platform;
  const from = together ? own.position : own.worldPosition;
  const to = together ? other.position : other.worldPosition;
  const x = to[0] - from[0];
  const y = to[1] - from[1];
  const z = to[2] - from[2];
  const distance = Math.sqrt(x * x + y * y + z * z);
  const ahead = together
    ? (x * own.facing[0] + y * own.facing[1] + z * own.facing[2]) / (distance + 1e-6)
    : 1;
  // A headset shows about 55° to each side.
  const unseen = Math.min(1, Math.max(0, (0.5 - ahead) / 1.2));
  return (distance + (BEHIND - 1) * unseen * Math.max(0, distance - ALL_ROUND_METRES) + 0.1) * attention;
}
