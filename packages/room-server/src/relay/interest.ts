import { Tier, clamp } from '@kinroom/core';
import { NO_TIER, type Follows } from './follows.ts';
import { MAX_SLOTS, PLACE_BYTES, SLOT_BITS } from './relay-limits.ts';
import type { SenderIndex } from './sender-index.ts';
import { wireTier, type SenderStreams } from './sender-streams.ts';
import { Column, ROW, type SenderTable } from './sender-table.ts';
import type { Viewpoint } from './viewpoint.ts';

/** By tier: the greatest weighted distance at which it is used, in metres. */
export const RANGES = [14, 28, 60];
/** When the budget is short, by tier: how many senders get it or a better one, for each that gets near. */
const SHARES = [1, 2.5, 8.5];
const SHARES_WITHOUT_MID = [1, 1, 5];
const SHARES_OF_NEAR_ALONE = [1, 1, 1];
/** A plan ranks the nearest senders, one for each so many bytes a second of the room's budget for a listener. */
const BYTES_A_CANDIDATE = 180;
const LEAST_CANDIDATES = 64;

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
/** The weight on the distance of someone who is speaking. It applies beyond arm's length, where nobody outranks them. */
const SPEAKING_WEIGHT = 0.35;
const REACH_METRES = 1;
/** By current tier: a weight on distance, so that a sender must be clearly outranked before losing that tier. */
const TIER_HYSTERESIS = [0.68, 0.8, 0.9, 1];
/** The count of near members changes only when the budget is missed by this share. */
const QUOTA_HYSTERESIS = 0.08;

export const STEPS_PER_METRE = 64;
const FARTHEST = 2000;

/** The senders that a plan has ranked, the most important first. All plans share one. */
export class Ranking {
  /** By slot. */
  senders: PlanningTick['senders'] = [];
  count = 0;
  /** By rank: the slot, the weighted distance in steps, and the tier that the sender has now. */
  readonly slots = new Uint16Array(MAX_SLOTS);
  readonly steps = new Int32Array(MAX_SLOTS);
  readonly tiers = new Uint8Array(MAX_SLOTS);
  /** By tier: the rank at which it should end. */
  readonly ends = new Int32Array(RANGES.length);
  /** Whether the tiers as they are now cost clearly more than the budget. */
  isOverBudget = false;

  senderAt(rank: number): SenderStreams {
    return this.senders[this.slots[rank]]!;
  }

  /** The tier that a rank should have. */
  wantedAt(rank: number): number {
    let tier = 0;
    while (tier < Tier.place && rank >= this.ends[tier]) tier++;
    return tier;
  }
}

/** What all of one tick's plans share. */
export interface PlanningTick {
  /** By slot. */
  senders: readonly (SenderStreams | undefined)[];
  table: SenderTable;
  index: SenderIndex;
  /** The room's bytes a second of poses for one listener. */
  budget: number;
  /** Whether these tiers are in use. Near needs no encoding, so it takes over the range of one that is not. */
  hasMid: boolean;
  hasFar: boolean;
}

const ranking = new Ranking();
const keys = new Uint32Array(MAX_SLOTS);
/** By tier, then rank: the bytes a second that all before that rank cost at that tier, over what `place` would. */
const extraCosts = RANGES.map(() => new Float64Array(MAX_SLOTS + 1));
/** By tier: the greatest rank at which it may end, whatever the budget. */
const reach = new Int32Array(RANGES.length);

/** The least weight that any listener puts on a sender's distance. */
export function leastWeightOf({ attention, scale }: SenderStreams): number {
  return (1 - (1 - SPEAKING_WEIGHT) * attention) / scale;
}

/**
 * Interest management: chooses each sender's tier (level of detail) for one listener. It ranks the senders around by
 * weighted distance, which is less for those who speak or are in view, and gives the best tiers that the budget allows.
 */
export class Interest {
  private readonly listener: Viewpoint;
  private readonly follows: Follows;
  private readonly pinned: ReadonlySet<SenderStreams>;
  /** How many near members the budget last allowed. */
  private quota = 0;
  /** By slot: how far out of view they count as, from 0 to 255. */
  private unseen = new Uint8Array(0);
  /** How many `keys` are filled. */
  private count = 0;

  constructor(listener: Viewpoint, follows: Follows, pinned: ReadonlySet<SenderStreams>) {
    this.listener = listener;
    this.follows = follows;
    this.pinned = pinned;
  }

  /** Ranks all but the pinned. `budget` is bytes a second for streams. The result is valid until anyone's next plan. */
  rank(tick: PlanningTick, budget: number): Ranking {
    const { follows } = this;
    const { slots, steps, tiers } = ranking;
    const { rows } = tick.table;
    if (this.unseen.length < follows.tiers.length)
      this.unseen = new Uint8Array(follows.tiers.length).fill(255);
    const candidates = Math.max(LEAST_CANDIDATES, Math.floor(tick.budget / BYTES_A_CANDIDATE));
    this.count = 0;
    for (const slot of follows.slots) this.add(tick, slot);
    tick.index.visitAround(this.listener, candidates, (slot) => {
      const tier = follows.tiers[slot];
      if (tier === Tier.place && rows[ROW * slot + Column.hasPose] === 1) this.add(tick, slot);
      return tier !== NO_TIER;
    });
    const { count } = this;
    const ranked = keys.subarray(0, count).sort();

    let cost = 0;
    ranking.senders = tick.senders;
    ranking.count = count;
    reach.fill(0);
    for (let rank = 0; rank < count; rank++) {
      const slot = (slots[rank] = ranked[rank] & (MAX_SLOTS - 1));
      const costsAt = ROW * slot + Column.costs;
      steps[rank] = ranked[rank] >>> SLOT_BITS;
      tiers[rank] = wireTier(follows.tiers[slot]);
      for (let tier = 0; tier < RANGES.length; tier++) {
        extraCosts[tier][rank + 1] = extraCosts[tier][rank] + rows[costsAt + tier] - PLACE_BYTES;
        if (steps[rank] <= RANGES[tier] * STEPS_PER_METRE && rank < candidates) reach[tier]++;
      }
      if (tiers[rank] !== Tier.place) cost += rows[costsAt + tiers[rank]] - PLACE_BYTES;
    }
    if (!tick.hasFar) reach[Tier.mid] = reach[Tier.far];
    if (!tick.hasMid) reach[Tier.near] = reach[Tier.mid];
    const margin = QUOTA_HYSTERESIS * Math.max(0, budget);
    this.fitQuota(
      tick.hasMid ? SHARES : tick.hasFar ? SHARES_WITHOUT_MID : SHARES_OF_NEAR_ALONE,
      budget,
      margin,
    );
    ranking.isOverBudget = cost > budget + 1.5 * margin;
    return ranking;
  }

  /** However small the budget, the nearest sender gets the best tier that their range allows. */
  private fitQuota(shares: readonly number[], budget: number, margin: number): void {
    const { count } = this;
    let quota = Math.min(Math.max(this.quota, 1), count);
    if (costOf(quota, shares) > budget + margin) while (quota > 1 && costOf(quota, shares) > budget) quota--;
    else while (quota < count && costOf(quota + 1, shares) < budget - margin) quota++;
    costOf((this.quota = quota), shares);
  }

  private add(tick: PlanningTick, slot: number): void {
    if (this.pinned.size > 0 && this.pinned.has(tick.senders[slot]!)) return;
    const hysteresis = TIER_HYSTERESIS[wireTier(this.follows.tiers[slot])];
    keys[this.count++] =
      ((this.weightedDistance(tick, slot) * hysteresis * STEPS_PER_METRE) << SLOT_BITS) | slot;
  }

  /** In metres. For a listener with no pose, all are equally far. */
  private weightedDistance({ table: { rows }, senders }: PlanningTick, slot: number): number {
    const { listener } = this;
    const row = ROW * slot;
    let saved = (1 - SPEAKING_WEIGHT) * rows[row + Column.attention];
    let farthest = FARTHEST;
    if (rows[row + Column.hasAudience] === 1) {
      // Everyone hears them, and so may watch them closely from anywhere.
      if (senders[slot]!.reachesRoom) return 0;
      if (senders[slot]!.isPrivateTo(listener)) saved = 0;
      else farthest = GROUP_METRES;
    }
    if (!listener.hasPose) return 1 - saved;
    const together = listener.platform === rows[row + Column.platform];
    const from = together ? listener.position : listener.worldPosition;
    const to = row + (together ? Column.position : Column.worldPosition);
    const x = rows[to] - from[0];
    const y = rows[to + 1] - from[1];
    const z = rows[to + 2] - from[2];
    const metres = Math.min(Math.sqrt(x * x + y * y + z * z), together ? Infinity : ACROSS_PLATFORMS_METRES);
    // What counts is how large they look.
    const distance = metres / rows[row + Column.scale];
    const { facing } = listener;
    const ahead = together ? (x * facing[0] + y * facing[1] + z * facing[2]) / (metres + 1e-6) : 1;
    // A headset shows about 55° to each side.
    const unseen = clamp((0.5 - ahead) / 1.2, 0, Math.min(1, this.unseen[slot] / 255 + VIEW_FADE));
    this.unseen[slot] = 255 * unseen;
    const behind = (BEHIND_WEIGHT - 1) * unseen * Math.max(0, distance - ALL_ROUND_METRES);
    const weighted = Math.min(distance + behind + 0.1, farthest);
    return weighted - saved * Math.max(0, weighted - REACH_METRES);
  }
}

/** The bytes a second, over `place`, of a plan with `quota` near senders. Leaves each tier's end in the ranking. */
function costOf(quota: number, shares: readonly number[]): number {
  const { ends } = ranking;
  let cost = 0;
  for (let tier = 0; tier < ends.length; tier++) {
    ends[tier] = Math.min(reach[tier], quota * shares[tier]);
    cost += extraCosts[tier][ends[tier]] - extraCosts[tier][tier === 0 ? 0 : ends[tier - 1]];
  }
  return cost;
}
