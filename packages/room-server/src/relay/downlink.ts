import { Tier, type ByteWriter } from '@kinroom/core';
import { MAX_SLOTS, VOICE_COST, type RelayLimits } from './relay-limits.ts';
import { FACELESS, TIER_COUNT, wireTier, type SenderStreams } from './sender-streams.ts';
import { VoiceSelection, type VoiceTick } from './voice-selection.ts';
import { Follows, NO_TIER } from './follows.ts';
import { Interest, type PlanningTick } from './interest.ts';
import { CongestionControl } from './congestion.ts';
import { ObjectSelection, type MovingObject } from './object-relay.ts';
import type { SharedPlaces } from './shared-places.ts';
import { TierChanges } from './tier-changes.ts';
import { createViewpoint, type Viewpoint } from './viewpoint.ts';
import { SpanCopier } from './span-copier.ts';

/** How often a listener's tiers are chosen again. */
const PLAN_INTERVAL_MS = 500;
const MAX_KEYFRAMES_A_TICK = 8;
/** The share of the budget that plans fill. The rest is for the keyframes that changes of tier need. */
const STREAMS_SHARE = 0.85;

/** The most of a congested link that voices may take. The rest is always left for poses. */
const CONGESTED_VOICES_SHARE = 2 / 3;

const turnedPrivate: SenderStreams[] = [];
const picked = new Int32Array(MAX_SLOTS);
const copier = new SpanCopier();

/** One tick's entries for all senders and tiers. */
export interface Tick extends VoiceTick, PlanningTick {
  /** Milliseconds since the last tick. */
  elapsed: number;
  byId: ReadonlyMap<number, SenderStreams>;
  /** By slot, `TIER_COUNT + 1` positions in `entries`: where each tier's stream starts, then where the last ends. */
  spans: Int32Array;
  places: SharedPlaces;
  /** Bytes a second of voices for one listener. */
  voiceBudget: number;
  /** How long a sender may make listeners wait for a keyframe, so that many share one. */
  keyframeGapMs: number;
  /** 1, or more in a large or overloaded room: plans are this many times further apart. */
  replanFactor: number;
  /** The objects that have a new record. */
  objects: readonly MovingObject[];
}

/** Writes one listener's bundles. It only picks tiers and copies bytes, and never goes through the whole room. */
export class Downlink {
  congestion = new CongestionControl();
  readonly voices: VoiceSelection;
  /** A member's is their own streams. */
  readonly listener: Viewpoint;
  private readonly maxPins: number;
  /** The senders that a block hides from the listener. */
  private readonly hidden = new Set<SenderStreams>();
  private readonly objects = new ObjectSelection();
  private readonly follows = new Follows();
  private pins: ReadonlySet<number> | 'all' = new Set();
  private readonly pinned = new Set<SenderStreams>();
  private readonly interest: Interest;
  private readonly changes: TierChanges;
  /** Those whose place is sent with the next bundle, without waiting for their turn. */
  private readonly unplaced: SenderStreams[] = [];
  /** 0 for a plan that must come before the next bundle. */
  private nextPlan = 0;
  private isFollowing = false;
  /** Bytes a second, as of the last tick. */
  private forVoices = 0;
  private forPoses = 0;
  private haveGroupsChanged = false;

  constructor(own: SenderStreams | undefined, limits: RelayLimits) {
    const listener = own ?? createViewpoint();
    this.maxPins = limits.pins;
    this.voices = new VoiceSelection(listener, this.hidden, limits);
    this.interest = new Interest(listener, this.follows, this.pinned);
    this.changes = new TierChanges(listener);
    this.listener = listener;
    if (own) this.follows.set(own, NO_TIER);
  }

  get hasPins(): boolean {
    return this.pins === 'all' || this.pins.size > 0;
  }

  get hiddenIds(): number[] {
    return Array.from(this.hidden, (sender) => sender.id);
  }

  /** Hides or shows a sender, from this tick on. Returns whether that is a change. */
  hide(sender: SenderStreams, isHidden: boolean): boolean {
    if (this.hidden.has(sender) === isHidden) return false;
    this.forget(sender);
    if (isHidden) {
      this.hidden.add(sender);
      this.follows.set(sender, NO_TIER);
    } else {
      if (this.isFollowing) this.unplaced.push(sender);
      this.planNow();
    }
    return true;
  }

  /** For a new connection. Nothing is sent until the listener's first acknowledgement. */
  restart(): void {
    this.dropAll();
    this.congestion = new CongestionControl();
    this.voices.want(false);
  }

  pin(ids: readonly number[] | 'all'): void {
    this.pins = ids === 'all' ? ids : new Set(ids);
    this.nextPlan = 0;
  }

  planNow(): void {
    this.nextPlan = 0;
  }

  /** Call when anyone's reach or group has changed. It holds from the next packet and the next frame. */
  reconsiderVoices(): void {
    this.voices.reconsider();
    this.haveGroupsChanged = true;
  }

  forget(sender: SenderStreams): void {
    this.pinned.delete(sender);
    this.hidden.delete(sender);
    this.voices.forget(sender);
    this.follows.set(sender, Tier.place);
  }

  /** Stops following everyone. Each stream later restarts from a keyframe. */
  dropAll(): void {
    this.follows.dropAll();
    this.changes.restart();
    this.unplaced.length = this.nextPlan = 0;
    this.isFollowing = false;
  }

  /** Appends this tick's entries to a bundle. False if there are none. */
  write(out: ByteWriter, tick: Tick): boolean {
    const { congestion, voices } = this;
    const total = congestion.refill(tick.budget + VOICE_COST * voices.reserved, tick.elapsed);
    if (congestion.isBehind) {
      if (this.isFollowing) this.dropAll();
      return false;
    }
    const start = out.length;
    this.forVoices = Math.min(
      tick.voiceBudget,
      congestion.share < 1 ? CONGESTED_VOICES_SHARE * total : Infinity,
    );
    this.appendVoices(out, tick);
    // Congestion shrinks the sum of both budgets, and the voices that are left cost what they did.
    const voiceCost = VOICE_COST * voices.reserved;
    const budget = Math.max(0, congestion.share * (tick.budget + voiceCost) - voiceCost);
    const { objects } = this;
    if (tick.objects.length > 0 || objects.cost > 0)
      objects.write(out, tick.objects, this.listener, budget, tick.elapsed);
    this.follows.reserve(tick.senders.length);
    this.forPoses = budget - objects.cost;
    if (this.nextPlan === 0) this.plan(tick);
    if (this.haveGroupsChanged) this.leavePrivateFaces();
    let pinnedBytes = this.copyStreams(out, tick);
    if (turnedPrivate.length > 0) this.followFaceless(out, tick);
    if (this.changes.waiting.length > 0)
      pinnedBytes += this.changeTiers(out, tick, out.length - start - pinnedBytes);
    this.copyPlaces(out, tick);
    this.isFollowing = true;
    if (out.length === start) return false;
    congestion.noteSent(out.length, out.length - start - pinnedBytes, tick.time);
    return true;
  }

  /** Call once all bundles are sent, so that none waits for a routine plan. */
  planIfDue(tick: Tick): void {
    if (this.isFollowing && tick.time >= this.nextPlan) this.plan(tick);
  }

  /** Appends voices alone, for a bundle between ticks. False if there are none. */
  writeVoices(out: ByteWriter, tick: Tick): boolean {
    const start = out.length;
    if (!this.congestion.isBehind) this.appendVoices(out, tick);
    if (out.length === start) return false;
    this.congestion.noteSent(out.length, out.length - start, tick.time, false);
    return true;
  }

  private appendVoices(out: ByteWriter, tick: Tick): void {
    if (this.voices.isWanted && this.voices.write(out, tick, this.forVoices) && this.congestion.share < 1)
      this.planNow();
  }

  /** Stops following the faces that have become private, whatever the budget, and lists them in `turnedPrivate`. */
  private leavePrivateFaces(): void {
    const { follows, listener } = this;
    this.haveGroupsChanged = false;
    for (const sender of follows.senders)
      if (follows.tiers[sender.slot] === Tier.near && sender.isPrivateTo(listener))
        turnedPrivate.push(sender);
    for (const sender of turnedPrivate) follows.set(sender, Tier.place);
  }

  private followFaceless(out: ByteWriter, { time }: Tick): void {
    for (const sender of turnedPrivate.splice(0)) {
      sender.writeKeyframe(out, FACELESS, time);
      this.follows.set(sender, FACELESS);
    }
  }

  /** Returns the bytes spent on pinned members. */
  private copyStreams(out: ByteWriter, { spans, entries }: Tick): number {
    const { tiers, slots } = this.follows;
    let count = 0;
    for (let i = 0; i < slots.length; i++) {
      const at = slots[i] * (TIER_COUNT + 1) + tiers[slots[i]];
      // Branch-free: the entry is kept only if its span is not empty, which is too random for the CPU to predict.
      picked[count] = at;
      count += (spans[at] - spans[at + 1]) >>> 31;
    }
    copier.copy(entries, spans, picked, count, out);
    if (this.pinned.size === 0) return 0;
    let pinnedBytes = 0;
    for (const { slot } of this.pinned) {
      const at = slot * (TIER_COUNT + 1) + tiers[slot];
      pinnedBytes += spans[at + 1] - spans[at];
    }
    return pinnedBytes;
  }

  /** Appends the room's places, but for those who are followed or hidden. A first bundle has everyone's. */
  private copyPlaces(out: ByteWriter, { places, entries, senders, time }: Tick): void {
    const { tiers } = this.follows;
    const { slots, bounds } = places;
    let count = 0;
    for (let i = 0; i < slots.length; i++) if (tiers[slots[i]] === Tier.place) picked[count++] = i;
    copier.copy(entries, bounds, picked, count, out);
    if (this.isFollowing && this.unplaced.length === 0) return;
    for (const sender of this.isFollowing ? this.unplaced : senders) {
      if (!sender || senders[sender.slot] !== sender || tiers[sender.slot] !== Tier.place) continue;
      if (sender.places.sentAt !== time) sender.places.writeNewest(out, time);
    }
    this.unplaced.length = 0;
  }

  private plan(tick: Tick): void {
    const { changes, follows, listener } = this;
    const { time } = tick;
    changes.beginPlan(time);
    if (this.hasPins || this.pinned.size > 0) this.findPinned(tick);
    for (const sender of this.pinned)
      if (sender.hasPose && wireTier(follows.tiers[sender.slot]) !== Tier.near)
        changes.waiting.push({ sender, tier: Tier.near });
    for (const slot of follows.slots)
      if (follows.tiers[slot] === FACELESS && !tick.senders[slot]!.isPrivateTo(listener))
        changes.waiting.push({ sender: tick.senders[slot]!, tier: Tier.near });
    const forStreams =
      STREAMS_SHARE * this.forPoses + Math.min(0, this.congestion.credit) / 2 - tick.places.cost;
    changes.choose(this.interest.rank(tick, forStreams));
    // The interval varies by listener, so that they do not all plan in one tick.
    const interval = PLAN_INTERVAL_MS * tick.replanFactor;
    this.nextPlan = time + interval * (0.75 + 0.5 * ((0.618 * listener.id + time / 997) % 1));
  }

  /** With everyone pinned, those who have a pin keep it, and newcomers get what is left. */
  private findPinned({ senders, byId }: Tick): void {
    const { pins, pinned, follows } = this;
    if (pins !== 'all') pinned.clear();
    for (const sender of pins === 'all' ? senders : Array.from(pins, (id) => byId.get(id))) {
      if (pinned.size >= this.maxPins) return;
      if (sender && follows.tiers[sender.slot] !== NO_TIER) pinned.add(sender);
    }
  }

  /**
   * Makes the planned changes of tier. An old tier goes on until the budget allows the new one's keyframe. Returns
   * the bytes spent on pinned members.
   */
  private changeTiers(out: ByteWriter, tick: Tick, spent: number): number {
    const { senders, entries, spans, time, keyframeGapMs } = tick;
    const { follows, pinned } = this;
    const { waiting } = this.changes;
    const start = out.length;
    let keyframes = 0;
    let pinnedBytes = 0;
    let kept = 0;
    for (const change of waiting) {
      const { sender } = change;
      const old = follows.tiers[sender.slot];
      const tier = change.tier === Tier.near && sender.isPrivateTo(this.listener) ? FACELESS : change.tier;
      if (senders[sender.slot] !== sender || old === NO_TIER || old === tier) continue;
      const isPinned = pinned.size > 0 && pinned.has(sender);
      const hasKeyframe = tier === Tier.near && sender.startsWithKeyframe;
      const before = out.length;
      if (tier === Tier.place) this.unplaced.push(sender);
      else {
        const isAffordable =
          isPinned ||
          ((wireTier(tier) > wireTier(old) ||
            this.congestion.credit > spent + before - start - pinnedBytes) &&
            sender.offersKeyframe(tier, time, keyframeGapMs));
        if (!(isPinned && hasKeyframe) && !(isAffordable && keyframes++ < MAX_KEYFRAMES_A_TICK)) {
          waiting[kept++] = change;
          continue;
        }
        const at = sender.slot * (TIER_COUNT + 1);
        if (hasKeyframe) out.bytes(entries.buffer, spans[at], spans[at + 1]);
        else sender.writeKeyframe(out, tier, time);
      }
      if (isPinned) pinnedBytes += out.length - before;
      follows.set(sender, tier);
    }
    waiting.length = kept;
    return pinnedBytes;
  }
}
