import { Tier, clamp, vec3 } from '@kinroom/core';
import { RANGES, STEPS_PER_METRE, type Ranking } from './interest.ts';
import { MAX_SLOTS, SLOT_BITS } from './relay-limits.ts';
import type { SenderStreams } from './sender-streams.ts';
import type { Viewpoint } from './viewpoint.ts';

/** A listener's allowance of changes. Walking through a crowd earns more, since there is more to keep up with. */
const CHANGES_A_SECOND = 2.5;
const CHANGES_A_METRE = 4;
/** The most that can be saved, or owed. */
const MOST_SAVED = 12;
/** The top ranks get the near tier whatever the allowance. */
const URGENT_RANKS = 6;
/** For this long after a listener or a sender has arrived, their changes are not counted. */
const SETTLING_MS = 3000;
/** A listener who has moved this far between two plans has arrived somewhere else. */
const ARRIVAL_METRES = 6;
/** While the budget holds, a tier may have this share more members than planned, so that fewer are sent back and forth. */
const SLACK = 0.15;
const URGENCY_STEPS = 1 << 16;

export interface TierChange {
  sender: SenderStreams;
  tier: number;
}

const promotions = new Uint32Array(MAX_SLOTS);
/** By tier: how many more members it has than planned, and the rank from which its farthest is looked for. */
const excess = new Int32Array(Tier.place + 1);
const cursors = new Int32Array(Tier.place);

/**
 * Picks which of a plan's changes of tier to make, since each costs a keyframe. The most needed promotions go first,
 * and a demotion only to make room.
 */
export class TierChanges {
  /** Those that are yet to be made, most urgent first. */
  readonly waiting: TierChange[] = [];
  private readonly listener: Viewpoint;
  private allowance = 0;
  /** How many of the last plan's were counted. */
  private counted = 0;
  private plannedAt = 0;
  private settledAt = NaN;
  /** Where the listener was at the last plan. The platform is -1 if that was unknown. */
  private readonly position = vec3.create();
  private platform = -1;

  constructor(listener: Viewpoint) {
    this.listener = listener;
  }

  /** For a listener who follows nothing, and starts again. */
  restart(): void {
    this.waiting.length = 0;
    this.settledAt = NaN;
  }

  /** Drops the changes that still wait, and renews the allowance. */
  beginPlan(time: number): void {
    const { listener, position, waiting } = this;
    const platform = listener.hasPose ? listener.platform : -1;
    const metres = vec3.distance(listener.position, position) / listener.scale;
    if (platform !== this.platform || metres > ARRIVAL_METRES || Number.isNaN(this.settledAt))
      this.settledAt = time + SETTLING_MS;
    const earned = (CHANGES_A_SECOND * (time - this.plannedAt)) / 1000 + CHANGES_A_METRE * metres;
    const unmade = Math.min(waiting.length, this.counted);
    this.allowance = clamp(this.allowance + unmade + earned, -MOST_SAVED, MOST_SAVED);
    vec3.copy(position, listener.position);
    this.platform = platform;
    this.plannedAt = time;
    waiting.length = this.counted = 0;
  }

  /** Adds the changes that bring the listener closest to the ranking. */
  choose(ranking: Ranking): void {
    const { steps, tiers, ends } = ranking;
    const time = this.plannedAt;
    const isSettled = time >= this.settledAt;
    let count = 0;
    excess.fill(0);
    cursors.fill(ranking.count - 1);
    for (let rank = 0; rank < ranking.count; rank++) {
      const tier = tiers[rank];
      const wanted = ranking.wantedAt(rank);
      excess[tier]++;
      excess[wanted]--;
      if (wanted > tier && steps[rank] > RANGES[tier] * STEPS_PER_METRE)
        this.change(ranking, rank, isSettled);
      if (wanted >= tier) continue;
      // How far inside the next better tier they are: 0 at the listener, and 1 at its edge.
      const depth = Math.floor((URGENCY_STEPS * steps[rank]) / (steps[ends[tier - 1] - 1] + 1));
      promotions[count++] = ((this.isUrgent(ranking, rank) ? 0 : depth + 1) << SLOT_BITS) | rank;
    }
    this.makeRoom(ranking, isSettled);
    for (const key of promotions.subarray(0, count).sort()) {
      const rank = key & (MAX_SLOTS - 1);
      const isCounted = isSettled && time - ranking.senderAt(rank).arrivedAt > SETTLING_MS;
      if (isCounted && this.allowance < 1 && !this.isUrgent(ranking, rank)) continue;
      this.change(ranking, rank, isCounted);
      this.makeRoom(ranking, isCounted);
    }
  }

  private isUrgent(ranking: Ranking, rank: number): boolean {
    if (rank >= ranking.ends[Tier.near]) return false;
    const { reachesRoom, group } = ranking.senderAt(rank);
    return rank < URGENT_RANKS || reachesRoom || (group !== undefined && group === this.listener.group);
  }

  /** Demotes the farthest of each tier that has too many. */
  private makeRoom(ranking: Ranking, isCounted: boolean): void {
    const { tiers, ends, isOverBudget } = ranking;
    for (let tier = 0; tier < Tier.place; tier++) {
      const slack = isOverBudget ? 0 : SLACK * (ends[tier] - (tier > 0 ? ends[tier - 1] : 0));
      for (; excess[tier] > slack && cursors[tier] >= ends[tier]; cursors[tier]--)
        if (tiers[cursors[tier]] === tier) this.change(ranking, cursors[tier], isCounted);
    }
  }

  private change(ranking: Ranking, rank: number, isCounted: boolean): void {
    const tier = ranking.wantedAt(rank);
    excess[ranking.tiers[rank]]--;
    excess[(ranking.tiers[rank] = tier)]++;
    this.waiting.push({ sender: ranking.senderAt(rank), tier });
    this.allowance -= Number(isCounted);
    this.counted += Number(isCounted);
  }
}
