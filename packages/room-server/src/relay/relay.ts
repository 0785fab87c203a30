import { ByteWriter, TokenBucket, clamp } from '@kinroom/core';
import { DEFAULT_LISTENER_BUDGET, DEFAULT_RELAY_LIMITS, type RelayLimits } from './relay-limits.ts';
import { Downlink, type Tick } from './downlink.ts';
import { leastWeightOf } from './interest.ts';
import { SenderIndex } from './sender-index.ts';
import { SenderTable } from './sender-table.ts';
import { SharedPlaces } from './shared-places.ts';
import { leastFaintnessOf } from './voice-selection.ts';
import { ObjectRelay } from './object-relay.ts';
import { metresBetween } from './viewpoint.ts';
import { SenderStreams, TIER_COUNT } from './sender-streams.ts';

/** Up to this many ports, every listener's tiers are planned again as soon as a new sender's first pose comes. */
const SMALL_ROOM = 48;
/**
 * The mid tier is given up above the first count of senders, until there are fewer than the second. Encoding it would
 * cost more than all the relay's other work.
 */
const WITHOUT_MID = 300;
const WITH_MID_AGAIN = 260;
/** The gap between a sender's keyframes, for each port over `SMALL_ROOM`, and at most. */
const KEYFRAME_GAP_MS = 0.5;
const LONGEST_KEYFRAME_GAP_MS = 400;
/** Wherever the mid tier is given up, plans are this many times further apart. */
const SLOW_REPLAN_FACTOR = 2;
/** How often senders are sorted into cells again. */
const INDEX_MS = 400;
/** How often voices may go out between ticks. With more listeners than `PROMPT_LISTENERS`, it is less in proportion. */
const VOICE_RUNS_A_SECOND = 100;
const VOICE_RUNS_AT_ONCE = 4;
const PROMPT_LISTENERS = 40;
/** With more listeners than this, voices would hardly go sooner than with the tick. */
const MOST_PROMPT_LISTENERS = 3 * PROMPT_LISTENERS;

/**
 * What the relay leaves out to shed load. Each includes those before it. With any, plans are also less frequent, and
 * voices wait for the tick.
 */
export const Saving = { none: 0, midTier: 1, farTier: 2 } as const;
export type Saving = (typeof Saving)[keyof typeof Saving];

/** One participant's attachment to the relay: what they send, and what they are sent. */
export interface RelayPort {
  /** Their own streams. An observer has none. */
  readonly sender: SenderStreams | undefined;
  readonly downlink: Downlink;
  /** Delivers a bundle. Its bytes are reused after the call. */
  readonly send: (bundle: Uint8Array) => void;
}

/** Takes in all poses and voices, and puts out one bundle for each listener at each tick. It has no socket or clock. */
export class Relay {
  /** Bytes a second for one listener: of poses, and of voices. */
  budget = DEFAULT_LISTENER_BUDGET;
  voiceBudget = Infinity;
  saving: Saving = Saving.none;
  /** How many listeners were too far behind to be sent the last tick. */
  skipped = 0;
  readonly objects = new ObjectRelay();
  private readonly limits: RelayLimits;
  private readonly ports = new Set<RelayPort>();
  /** By slot. A leaver's slot is reused. */
  private readonly senders: (SenderStreams | undefined)[] = [];
  private readonly byId = new Map<number, SenderStreams>();
  private readonly prefix: Uint8Array;
  private readonly bundle = new ByteWriter();
  private readonly voiceRuns = new TokenBucket(VOICE_RUNS_AT_ONCE, VOICE_RUNS_A_SECOND);
  /** How many ports wanted voices at the last tick, and when that was. */
  private listeners = 0;
  private tickedAt = 0;
  private indexedAt = 0;
  private isCrowd = false;
  private readonly speakers: SenderStreams[] = [];
  private readonly tick: Tick = {
    time: 0,
    elapsed: 0,
    senders: this.senders,
    byId: this.byId,
    index: new SenderIndex(this.senders, leastWeightOf),
    table: new SenderTable(),
    places: new SharedPlaces(),
    hasMid: true,
    hasFar: true,
    entries: new ByteWriter(),
    spans: new Int32Array(0),
    budget: 0,
    voiceBudget: 0,
    keyframeGapMs: 0,
    replanFactor: 1,
    speakers: this.speakers,
    speakerIndex: new SenderIndex(this.speakers, leastFaintnessOf),
    starters: [],
    objects: this.objects.fresh,
  };

  /** Each bundle starts with `prefix`, which saves the transport a copy. */
  constructor(prefix: Uint8Array = new Uint8Array(0), limits = DEFAULT_RELAY_LIMITS) {
    this.limits = limits;
    this.prefix = prefix;
  }

  get size(): number {
    return this.ports.size;
  }

  /** How many senders have been looked at in all, to choose listeners' tiers and voices. */
  get sendersRanked(): number {
    return this.tick.index.visits + this.tick.speakerIndex.visits;
  }

  /** Adds a port. With no id, it only listens. */
  join(id: number | undefined, send: RelayPort['send']): RelayPort {
    const free = this.senders.indexOf(undefined);
    const slot = free < 0 ? this.senders.length : free;
    const sender = id === undefined ? undefined : new SenderStreams(id, slot, this.limits.burstSeconds);
    const port = { sender, downlink: new Downlink(sender, this.limits), send };
    if (sender) this.senders[slot] = sender;
    if (sender) this.byId.set(sender.id, sender);
    this.ports.add(port);
    return port;
  }

  /** Hides a sender from a listener at every tier, or shows them again. Returns whether that is a change. */
  hide(listener: RelayPort, { sender }: RelayPort, isHidden: boolean): boolean {
    return sender !== undefined && listener.downlink.hide(sender, isHidden);
  }

  /** Metres from a listener to the sender with this id. */
  distanceTo({ downlink: { listener } }: RelayPort, id: number): number {
    const sender = this.byId.get(id);
    return sender ? metresBetween(listener, sender) : Infinity;
  }

  /** Says who hears a sender from now on: the whole room, one group, or with neither whoever is near. */
  setAudience(
    { sender, downlink: own }: RelayPort,
    reachesRoom: boolean,
    group: string | undefined,
    now: number,
  ): void {
    if (!sender || (sender.reachesRoom === reachesRoom && sender.group === group)) return;
    if (sender.group !== undefined) {
      sender.voice.dropUntil(now);
      sender.attention = 0;
    }
    sender.reachesRoom = reachesRoom;
    sender.group = group;
    this.tick.index.invalidate();
    own.planNow();
    for (const { downlink } of this.ports) {
      downlink.reconsiderVoices();
      if (this.size <= SMALL_ROOM) downlink.planNow();
    }
  }

  /** Call when the port's connection ends. Its uplink and downlink both restart on the next connection. */
  interrupt({ sender, downlink }: RelayPort): void {
    downlink.restart();
    sender?.uplink.restart();
  }

  /** Stops sending to the port. Its own frames still go out with the next tick. */
  stopListening(port: RelayPort): void {
    if (this.ports.delete(port)) port.downlink.dropAll();
  }

  leave(port: RelayPort): void {
    this.stopListening(port);
    const { sender } = port;
    if (!sender) return;
    this.senders[sender.slot] = undefined;
    this.tick.index.invalidate();
    this.byId.delete(sender.id);
    for (const { downlink } of this.ports) downlink.forget(sender);
  }

  /** Runs one tick. `time` is whole milliseconds on the room's clock. */
  run(time: number): void {
    const { tick, senders, bundle } = this;
    tick.elapsed = time - this.tickedAt;
    tick.time = this.tickedAt = time;
    tick.budget = this.budget;
    tick.voiceBudget = this.voiceBudget;
    this.isCrowd = this.byId.size > (this.isCrowd ? WITH_MID_AGAIN : WITHOUT_MID);
    tick.hasMid = !this.isCrowd && this.saving < Saving.midTier;
    tick.hasFar = this.saving < Saving.farTier;
    tick.replanFactor = tick.hasMid ? 1 : SLOW_REPLAN_FACTOR;
    tick.keyframeGapMs = clamp(KEYFRAME_GAP_MS * (this.size - SMALL_ROOM), 0, LONGEST_KEYFRAME_GAP_MS);
    if (tick.spans.length < senders.length * (TIER_COUNT + 1))
      tick.spans = new Int32Array(2 * senders.length * (TIER_COUNT + 1));
    this.clearEntries();
    this.skipped = this.listeners = 0;
    let hasNewcomer = false;
    for (let slot = 0; slot < senders.length; slot++) {
      const sender = senders[slot];
      if (!sender) continue;
      const { hasPose } = sender;
      if (sender.writeEntries(tick.entries, tick.spans, slot * (TIER_COUNT + 1), time, tick.elapsed))
        tick.places.offer(sender);
      tick.table.update(sender);
      hasNewcomer ||= sender.hasPose !== hasPose;
      this.writeVoice(sender);
    }
    tick.places.write(tick.entries, this.byId.size, tick.budget, time, tick.elapsed);
    if (hasNewcomer || time - this.indexedAt >= INDEX_MS) {
      tick.index.invalidate();
      this.indexedAt = time;
    }
    for (const { downlink, send } of this.ports) {
      if (hasNewcomer && (this.size <= SMALL_ROOM || downlink.hasPins)) downlink.planNow();
      if (downlink.voices.isWanted) this.listeners++;
      bundle.clear().bytes(this.prefix).whole(time);
      if (downlink.write(bundle, tick)) send(bundle.view());
      else if (downlink.congestion.isStalled) this.skipped++;
    }
    this.objects.clear();
    for (const { downlink } of this.ports) downlink.planIfDue(tick);
  }

  /** Sends the voice packets that have come, without waiting for the tick, if the room can afford the extra bundles. */
  runVoices(time: number): void {
    const { tick, bundle, listeners } = this;
    if (listeners === 0 || listeners > MOST_PROMPT_LISTENERS || this.saving !== Saving.none) return;
    if (!this.voiceRuns.take(time, Math.max(1, listeners / PROMPT_LISTENERS))) return;
    tick.time = time;
    this.clearEntries();
    for (const sender of this.senders) if (sender) this.writeVoice(sender);
    for (const { downlink, send } of this.ports) {
      bundle.clear().bytes(this.prefix).whole(time);
      if (downlink.writeVoices(bundle, tick)) send(bundle.view());
    }
  }

  private clearEntries(): void {
    const { entries, speakers, starters, speakerIndex } = this.tick;
    entries.clear();
    speakers.length = starters.length = 0;
    speakerIndex.invalidate();
  }

  /** Appends a sender's voice packets. A sender who is muted is not relayed, nor one whose place counts and is unknown. */
  private writeVoice(sender: SenderStreams): void {
    const { entries, time, speakers, starters } = this.tick;
    const { voice } = sender;
    const wasActive = voice.isActive;
    const hasAudience = sender.hasPose || sender.reachesRoom || sender.group !== undefined;
    const isLouder = voice.loudness.faintness < sender.faintness / 2;
    sender.faintness = voice.loudness.faintness;
    voice.writeEntries(entries, sender.id, time, hasAudience && !sender.isMuted);
    if (voice.isActive) speakers.push(sender);
    if (voice.isActive && (!wasActive || isLouder)) starters.push(sender);
  }
}
