import { Tier, type ByteWriter } from '@kinroom/core';
import { VOICE_COST, type RelayLimits } from './relay-limits.ts';
import { FACELESS, TIER_COUNT, wireTier, type SenderStreams } from './sender-streams.ts';
import { VoiceSelection, type VoiceTick } from './voice-selection.ts';
import { Interest, MAX_SLOTS, NO_TIER } from './interest.ts';
import { CongestionControl } from './congestion.ts';
import { ObjectSelection, type MovingObject } from './object-relay.ts';
import { createViewpoint, type Viewpoint } from './viewpoint.ts';
import { SpanCopier } from './span-copier.ts';

/** How often a listener's tiers are chosen again. */
const PLAN_INTERVAL_MS = 500;
/** With more senders than this, plans are further apart in proportion. */
const PROMPTLY_PLANNED = 300;
const MAX_KEYFRAMES_A_TICK = 8;
/** The share of the budget that plans fill. The rest is for the keyframes that changes of tier need. */
const STREAMS_SHARE = 0.85;

/** The most of a congested link that voices may take. The rest is always left for poses. */
const CONGESTED_VOICES_SHARE = 2 / 3;

const turnedPrivate: number[] = [];
const picked = new Int32Array(MAX_SLOTS);
const visible: (SenderStreams | undefined)[] = [];
const copier = new SpanCopier();

/** One tick's entries for all senders and tiers. */
export interface Tick extends VoiceTick {
  /** Milliseconds since the last tick. */
  elapsed: number;
  /** By slot. */
  senders: readonly (SenderStreams | undefined)[];
  /** By slot, `TIER_COUNT + 1` positions in `entries`: where each tier starts, then where the last ends. */
  spans: Int32Array;
  /** Bytes a second for one listener: of poses, and of voices. */
  budget: number;
  voiceBudget: number;
  /** How long a sender may make listeners wait for a keyframe, so that many share one. */
  keyframeGapMs: number;
  /** 1, or more in an overloaded room: plans are this many times further apart. */
  replanFactor: number;
  /** The objects that have a new record. */
  objects: readonly MovingObject[];
}

/** Writes one listener's bundles. Its work is per pair of members, so it only picks tiers and copies bytes. */
export class Downlink {
  congestion = new CongestionControl();
  readonly voices: VoiceSelection;
  private readonly maxPins: number;
  /** The senders that a block hides from the listener. Plans leave them out, so a tick need not check. */
  private readonly hidden = new Set<SenderStreams>();
  private readonly objects = new ObjectSelection();
  /** A member's is their own streams. */
  readonly listener: Viewpoint;
  private readonly interest = new Interest();
  private pins: ReadonlySet<number> | 'all' = new Set();
  private readonly pinned = new Set<SenderStreams>();
  private readonly isPinned = (sender: SenderStreams): boolean =>
    this.pinned.size > 0 && this.pinned.has(sender);
  /** By slot: the tier that the listener follows, having had every frame since a keyframe; and the tier planned. */
  private tiers = new Uint8Array(0);
  private wanted = new Uint8Array(0);
  /** The slots whose tier is to change, most urgent first. */
  private changes = new Uint16Array(0);
  private changeCount = 0;
  private nextPlan = 0;
  private isFollowing = false;
  /** Bytes a second, as of the last tick. */
  private forVoices = 0;
  private haveGroupsChanged = false;

  constructor(own: SenderStreams | undefined, limits: RelayLimits) {
    const listener = own ?? createViewpoint();
    this.maxPins = limits.pins;
    this.voices = new VoiceSelection(listener, this.hidden, limits);
    this.listener = listener;
  }

  get hasPins(): boolean {
    return this.pins === 'all' || this.pins.size > 0;
  }

  get hiddenIds(): number[] {
    return Array.from(this.hidden, (sender) => sender.id);
  }

  /** Hides or shows a sender, from this tick on. Returns whether that is a change. */
  hide(sender: SenderStreams, senders: Tick['senders'], isHidden: boolean): boolean {
    if (this.hidden.has(sender) === isHidden) return false;
    const slot = senders.indexOf(sender);
    if (slot < this.tiers.length && this.tiers[slot] !== NO_TIER) sender.followers[this.tiers[slot]]--;
    this.forget(slot, sender);
    if (isHidden) this.hidden.add(sender);
    else this.planNow();
    return true;
  }

  /** For a new connection. Nothing is sent until the listener's first acknowledgement. */
  restart(senders: Tick['senders']): void {
    this.dropAll(senders);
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

  forget(slot: number, sender: SenderStreams): void {
    this.pinned.delete(sender);
    this.hidden.delete(sender);
    this.voices.forget(sender);
    if (slot < this.tiers.length) this.tiers[slot] = this.wanted[slot] = NO_TIER;
  }

  /** Stops following everyone. Each stream later restarts from a keyframe. */
  dropAll(senders: readonly (SenderStreams | undefined)[]): void {
    this.tiers.forEach((tier, slot) => {
      if (tier !== NO_TIER) senders[slot]!.followers[tier]--;
    });
    this.tiers.fill(NO_TIER);
    this.isFollowing = false;
    this.nextPlan = 0;
  }

  /** Appends this tick's entries to a bundle. False if there are none. */
  write(out: ByteWriter, tick: Tick): boolean {
    const { congestion, voices } = this;
    const total = congestion.refill(tick.budget + VOICE_COST * voices.reserved, tick.elapsed);
    if (congestion.isBehind) {
      if (this.isFollowing) this.dropAll(tick.senders);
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
    if (tick.time >= this.nextPlan) this.plan(tick, budget - objects.cost);
    this.isFollowing = true;
    if (this.haveGroupsChanged) this.leavePrivateFaces(tick.senders);
    let pinnedBytes = this.copyEntries(out, tick);
    if (turnedPrivate.length > 0) this.followFaceless(out, tick);
    if (this.changeCount > 0) pinnedBytes += this.changeTiers(out, tick, out.length - start - pinnedBytes);
    if (out.length === start) return false;
    congestion.noteSent(out.length, out.length - start - pinnedBytes, tick.time);
    return true;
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
  private leavePrivateFaces(senders: Tick['senders']): void {
    const { tiers, wanted, listener } = this;
    this.haveGroupsChanged = false;
    for (let slot = 0, end = Math.min(tiers.length, senders.length); slot < end; slot++) {
      if (!senders[slot]?.isPrivateTo(listener)) continue;
      if (wanted[slot] === Tier.near) wanted[slot] = FACELESS;
      if (tiers[slot] !== Tier.near) continue;
      senders[slot]!.followers[Tier.near]--;
      tiers[slot] = NO_TIER;
      turnedPrivate.push(slot);
    }
  }

  private followFaceless(out: ByteWriter, { senders, time }: Tick): void {
    for (const slot of turnedPrivate.splice(0)) {
      senders[slot]!.writeKeyframe(out, FACELESS, time);
      senders[slot]!.followers[(this.tiers[slot] = FACELESS)]++;
    }
  }

  /** Returns the bytes spent on pinned members. */
  private copyEntries(out: ByteWriter, { spans, entries, senders }: Tick): number {
    const { tiers } = this;
    let count = 0;
    for (let slot = 0, end = Math.min(tiers.length, senders.length); slot < end; slot++) {
      if (tiers[slot] === NO_TIER) continue;
      const at = slot * (TIER_COUNT + 1) + tiers[slot];
      // Branch-free: the entry is kept only if its span is not empty, which is too random for the CPU to predict.
      picked[count] = at;
      count += (spans[at] - spans[at + 1]) >>> 31;
    }
    copier.copy(entries, spans, picked, count, out);
    let pinnedBytes = 0;
    for (let i = 0; i < count && this.pinned.size > 0; i++) {
      const at = picked[i];
      if (this.isPinned(senders[Math.floor(at / (TIER_COUNT + 1))]!))
        pinnedBytes += spans[at + 1] - spans[at];
    }
    return pinnedBytes;
  }

  private plan({ senders: everyone, time, replanFactor }: Tick, budget: number): void {
    const senders = this.hidden.size > 0 ? this.withoutHidden(everyone) : everyone;
    if (this.tiers.length < senders.length) this.grow(2 * senders.length);
    const { tiers, wanted, changes, pins, pinned } = this;
    pinned.clear();
    for (let slot = 0; slot < senders.length && this.hasPins && pinned.size < this.maxPins; slot++) {
      const sender = senders[slot];
      if (
        sender &&
        sender !== this.listener &&
        (pins === 'all' ? wireTier(tiers[slot]) === Tier.near : pins.has(sender.id))
      )
        pinned.add(sender);
    }
    // With everyone pinned, those who are near already keep their pins, and newcomers get what is left.
    for (const sender of pins === 'all' ? senders : [])
      if (sender && sender !== this.listener && pinned.size < this.maxPins) pinned.add(sender);

    const forStreams = STREAMS_SHARE * budget + Math.min(0, this.congestion.credit) / 2;
    const count = this.interest.plan(
      this.listener,
      senders,
      this.isPinned,
      tiers,
      forStreams,
      wanted,
      changes,
    );
    this.changeCount = 0;
    for (let i = 0; i < count; i++) {
      const slot = changes[i];
      if (wanted[slot] === Tier.near && senders[slot]!.isPrivateTo(this.listener)) wanted[slot] = FACELESS;
      if (wanted[slot] !== tiers[slot]) changes[this.changeCount++] = slot;
    }
    // The interval varies by listener, so that they do not all plan in one tick.
    const interval = PLAN_INTERVAL_MS * replanFactor * Math.max(1, count / PROMPTLY_PLANNED);
    this.nextPlan = time + interval * (0.75 + 0.5 * ((0.618 * this.listener.id + time / 997) % 1));
  }

  private withoutHidden(senders: Tick['senders']): Tick['senders'] {
    visible.length = senders.length;
    senders.forEach(
      (sender, slot) => (visible[slot] = sender && this.hidden.has(sender) ? undefined : sender),
    );
    return visible;
  }

  /**
   * Makes the planned changes of tier. An old tier goes on until the budget allows the new one's keyframe. Returns
   * the bytes spent on pinned members.
   */
  private changeTiers(
    out: ByteWriter,
    { senders, entries, spans, time, keyframeGapMs }: Tick,
    spent: number,
  ): number {
    const { tiers, wanted, changes } = this;
    const start = out.length;
    let keyframes = 0;
    let pinnedBytes = 0;
    let waiting = 0;
    for (let i = 0; i < this.changeCount; i++) {
      const slot = changes[i];
      const sender = senders[slot];
      if (!sender || wanted[slot] === NO_TIER || wanted[slot] === tiers[slot]) continue;
      const isPinned = this.isPinned(sender);
      const isFree = wanted[slot] === Tier.near && sender.startsWithKeyframe && isPinned;
      const saves = wireTier(wanted[slot]) > wireTier(tiers[slot]);
      const isAffordable =
        isPinned ||
        ((saves || this.congestion.credit > spent + out.length - start - pinnedBytes) &&
          sender.offersKeyframe(wanted[slot], time, keyframeGapMs));
      let tier: number = wanted[slot];
      if (tier !== Tier.place && !isFree && !(isAffordable && keyframes++ < MAX_KEYFRAMES_A_TICK)) {
        changes[waiting++] = slot;
        // A sender with no tier yet gets `place` meanwhile, so that they are not invisible.
        if (tiers[slot] !== NO_TIER) continue;
        tier = Tier.place;
      }
      const before = out.length;
      const at = slot * (TIER_COUNT + 1);
      if (tier === Tier.near && sender.startsWithKeyframe)
        out.bytes(entries.buffer, spans[at], spans[at + 1]);
      else sender.writeKeyframe(out, tier, time);
      if (isPinned) pinnedBytes += out.length - before;
      if (tiers[slot] !== NO_TIER) sender.followers[tiers[slot]]--;
      sender.followers[(tiers[slot] = tier)]++;
    }
    this.changeCount = waiting;
    return pinnedBytes;
  }

  private grow(slots: number): void {
    const tiers = new Uint8Array(slots).fill(NO_TIER);
    tiers.set(this.tiers);
    this.tiers = tiers;
    this.wanted = new Uint8Array(slots).fill(NO_TIER);
    this.changes = new Uint16Array(slots);
  }
}
