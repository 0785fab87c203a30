import { Tier, clamp } from '@kinroom/core';
import { wireTier, type SenderStreams } from './sender-streams.ts';
import type { Viewpoint } from './viewpoint.ts';

/** The tier of a slot that is empty, is the listener's own, or has no pose yet. */
export const NO_TIER = 255;

/** By tier: the greatest weighted distance at which it is used, in metres. */
const RANGES = [14, 28, 60];
/** When the budget is short, how many senders get the mid tier and the far tier for each that gets near. */
const MID_PER_NEAR = 1.5;
const FAR_PER_NEAR = 6;

/**
 * The weight on the distance of someone straight behind. It applies beyond `ALL_ROUND_METRES`, within which a turn
 * of the head would show them at once.
 */
const BEHIND_WEIGHT = 2.5;
const ALL_ROUND_METRES = 2.5;
/** How far `unseen` may rise in one plan. It falls at once and rises slowly, so a glance aside changes no tier. */
const VIEW_FADE = 0.08;
/** The cap on the distance between members on different platforms, since the room does not know where a platform is. */
export const ACROSS_PLATFORMS_METRES = 16;
/** The cap on the weighted distance of someone in the listener's voice group, who is heard from anywhere. */
const GROUP_METRES = 3;
/** The weight on the distance of someone who is speaking. */
const SPEAKING_WEIGHT = 0.35;
/** By current tier: a weight on distance, so that a sender must be clearly outranked before losing that tier. */
const TIER_HYSTERESIS = [0.68, 0.8, 0.9, 1];
/** The count of near members changes only when the budget is missed by this share. */
const QUOTA_HYSTERESIS = 0.08;

const SLOT_BITS = 14;
export const MAX_SLOTS = 1 << SLOT_BITS;
const STEPS_PER_METRE = 64;
const FARTHEST = 2000;
const FULL_HORIZON = RANGES[Tier.far] * STEPS_PER_METRE;
/** The next plan ranks senders out to this many times the distance of the last one that got more than `place`. */
const HORIZON_MARGIN = 1.25;

const keys = new Uint32Array(MAX_SLOTS);
const distantSlots = new Uint16Array(MAX_SLOTS);
/** By tier, then rank: the bytes a second that all before that rank cost at that tier, over what `place` would. */
const extraCosts = RANGES.map(() => new Float64Array(MAX_SLOTS + 1));
const inRange = new Int32Array(RANGES.length);
const ends = new Int32Array(RANGES.length);

/**
 * Interest management: chooses each sender's tier (level of detail) for one listener. It ranks senders by weighted
 * distance, which is less for those who speak or are in view, and gives the best tiers that the budget allows.
 */
export class Interest {
  /** How many near members the budget last allowed. */
  private quota = 0;
  /** A weighted distance in steps. Senders beyond it get `place` unranked, so that most of a crowd is never sorted. */
  private horizon = FULL_HORIZON;
  /** By slot: how far out of view they count as, from 0 to 1. */
  private unseen = new Float32Array(0);

  /**
   * Fills `wanted` by slot, and `order` with the slots that get a tier, highest priority first. Returns their count.
   * Pinned members are near, outside the budget.
   */
  plan(
    listener: Viewpoint | undefined,
    senders: readonly (SenderStreams | undefined)[],
    isPinned: (sender: SenderStreams) => boolean,
    current: Uint8Array,
    budget: number,
    wanted: Uint8Array,
    order: Uint16Array,
  ): number {
    if (this.unseen.length < senders.length) this.unseen = new Float32Array(2 * senders.length).fill(1);
    let count = 0;
    let pinned = 0;
    let distant = 0;
    let left = budget;
    for (let slot = 0; slot < senders.length; slot++) {
      const sender = senders[slot];
      wanted[slot] = NO_TIER;
      if (!sender || sender === listener || !sender.hasPose) continue;
      if (isPinned(sender)) {
        wanted[slot] = Tier.near;
        order[pinned++] = slot;
        continue;
      }
      left -= sender.costs[Tier.place];
      const steps = this.weightedSteps(
        listener,
        sender,
        slot,
        TIER_HYSTERESIS[Math.min(wireTier(current[slot]), Tier.place)],
      );
      if (steps <= this.horizon) keys[count++] = (steps << SLOT_BITS) | slot;
      else distantSlots[distant++] = slot;
    }
    const ranked = keys.subarray(0, count).sort();

    inRange.fill(0);
    for (let rank = 0; rank < count; rank++) {
      const { costs } = senders[ranked[rank] & (MAX_SLOTS - 1)]!;
      for (let tier = 0; tier < RANGES.length; tier++) {
        extraCosts[tier][rank + 1] = extraCosts[tier][rank] + costs[tier] - costs[Tier.place];
        if (ranked[rank] >>> SLOT_BITS <= RANGES[tier] * STEPS_PER_METRE) inRange[tier]++;
      }
    }
    // However small the budget, the nearest sender gets the best tier that their range allows.
    let quota = Math.min(Math.max(this.quota, 1), count);
    if (costOf(quota) > left + QUOTA_HYSTERESIS * budget) while (quota > 1 && costOf(quota) > left) quota--;
    else while (quota < count && costOf(quota + 1) < left - QUOTA_HYSTERESIS * budget) quota++;
    costOf(quota);
    const isCutShort = ends[Tier.far] === count;
    if (isCutShort && distant > 0 && this.horizon < FULL_HORIZON) {
      this.horizon = FULL_HORIZON;
      return this.plan(listener, senders, isPinned, current, budget, wanted, order);
    }
    this.quota = quota;
    const edge = isCutShort ? Infinity : (ranked[ends[Tier.far]] >>> SLOT_BITS) + STEPS_PER_METRE;
    this.horizon = Math.min(FULL_HORIZON, Math.ceil(HORIZON_MARGIN * edge));

    for (let rank = 0, tier = 0; rank < count; rank++) {
      while (tier < Tier.place && rank >= ends[tier]) tier++;
      wanted[(order[pinned + rank] = ranked[rank] & (MAX_SLOTS - 1))] = tier;
    }
    for (let i = 0; i < distant; i++) wanted[(order[pinned + count + i] = distantSlots[i])] = Tier.place;
    return pinned + count + distant;
  }

  /** A sender's weighted distance, in steps. For a listener with no pose, all are equally far. */
  private weightedSteps(
    listener: Viewpoint | undefined,
    other: SenderStreams,
    slot: number,
    hysteresis: number,
  ): number {
    // Everyone hears them, and so may watch them closely from anywhere.
    if (other.reachesRoom) return 0;
    const isInGroup = other.group !== undefined && other.group === listener?.group;
    const isHeard = other.speaking && (isInGroup || other.group === undefined);
    const scale = (isHeard ? SPEAKING_WEIGHT : 1) * hysteresis * STEPS_PER_METRE;
    if (!listener?.hasPose) return scale | 0;
    const together = listener.platform === other.platform;
    const from = together ? listener.position : listener.worldPosition;
    const to = together ? other.position : other.worldPosition;
    const x = to[0] - from[0];
    const y = to[1] - from[1];
    const z = to[2] - from[2];
    const metres = Math.min(Math.sqrt(x * x + y * y + z * z), together ? Infinity : ACROSS_PLATFORMS_METRES);
    // What counts is how large they look.
    const distance = metres / other.scale;
    const { facing } = listener;
    const ahead = together ? (x * facing[0] + y * facing[1] + z * facing[2]) / (metres + 1e-6) : 1;
    // A headset shows about 55° to each side.
    const unseen = clamp((0.5 - ahead) / 1.2, 0, Math.min(1, this.unseen[slot] + VIEW_FADE));
    this.unseen[slot] = unseen;
    const weighted = distance + (BEHIND_WEIGHT - 1) * unseen * Math.max(0, distance - ALL_ROUND_METRES) + 0.1;
    return (Math.min(weighted, isInGroup ? GROUP_METRES : FARTHEST) * scale) | 0;
  }
}

/** The bytes a second, over `place`, of a plan with `quota` near senders. Leaves each tier's end rank in `ends`. */
function costOf(quota: number): number {
  ends[Tier.near] = Math.min(inRange[Tier.near], quota);
  ends[Tier.mid] = Math.min(inRange[Tier.mid], quota * (1 + MID_PER_NEAR));
  ends[Tier.far] = Math.min(inRange[Tier.far], quota * (1 + MID_PER_NEAR + FAR_PER_NEAR));
  let cost = 0;
  for (let tier = 0; tier < ends.length; tier++)
    cost += extraCosts[tier][ends[tier]] - extraCosts[tier][tier === 0 ? 0 : ends[tier - 1]];
  return cost;
}
