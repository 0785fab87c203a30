import { USUAL_VOICE_BYTES, VOICE_PACKET_MS, vec3, voiceScale, type ByteWriter } from '@kinroom/core';
import type { RelayLimits } from './relay-limits.ts';
import type { SenderStreams } from './sender-streams.ts';
import type { Viewpoint } from './viewpoint.ts';
import { ACROSS_PLATFORMS_METRES } from './interest.ts';

const ENTRY_HEADER_BYTES = 7;
/** What one voice costs a listener, in bytes a second. */
export const VOICE_COST = ((USUAL_VOICE_BYTES + ENTRY_HEADER_BYTES) * 1000) / VOICE_PACKET_MS;
/** The most of a listener's budget that voices may take. The rest is always left for poses. */
const VOICES_SHARE = 2 / 3;
/** Hysteresis: a new speaker displaces a chosen one only from less than half the distance, less this margin. */
const DISPLACING_METRES = 0.5;
/** Hysteresis: a chosen speaker is dropped only beyond this many times the voice range. */
const RANGE_HYSTERESIS = 1.25;
const REVIEW_MS = 300;
/** How long the budget for a voice stays reserved after it stops, so that pose tiers do not change at every pause. */
const RESERVE_MS = 4000;

/** One tick's speakers, which all listeners choose from. */
export interface VoiceTick {
  time: number;
  entries: ByteWriter;
  speakers: SenderStreams[];
  /** The speakers who began in this tick. */
  starters: SenderStreams[];
}

/** Chooses the nearest speakers for one listener, and copies their packets into its bundle. */
export class VoiceSelection {
  isWanted = false;
  /** How many voices' worth of the budget is kept from poses. */
  reserved = 0;
  private readonly chosen: SenderStreams[] = [];
  private readonly listener: Viewpoint;
  private readonly hidden: ReadonlySet<SenderStreams>;
  private readonly limits: RelayLimits;
  private reviewAt = 0;
  private reservedUntil = 0;

  constructor(listener: Viewpoint, hidden: ReadonlySet<SenderStreams>, limits: RelayLimits) {
    this.listener = listener;
    this.hidden = hidden;
    this.limits = limits;
  }

  want(isWanted: boolean): void {
    this.isWanted = isWanted;
    if (isWanted) return;
    this.chosen.length = this.reserved = this.reviewAt = 0;
  }

  forget(sender: SenderStreams): void {
    const index = this.chosen.indexOf(sender);
    if (index >= 0) this.drop(index);
  }

  /** Appends this tick's entries. Returns whether `reserved` has grown, so that pose tiers must be planned again. */
  write(out: ByteWriter, tick: VoiceTick, budget: number): boolean {
    // A listener who is nowhere gets no voices: a member with no pose yet, or an observer with no camera.
    if (!this.listener.hasPose) return false;
    const { chosen } = this;
    const most = Math.min(this.limits.voices, Math.floor((VOICES_SHARE * budget) / VOICE_COST));
    for (let i = chosen.length - 1; i >= 0; i--) if (!chosen[i].voice.isActive) this.drop(i);
    if (tick.time >= this.reviewAt || chosen.length > most) this.review(tick, most);
    else if (tick.starters.length > 0) this.choose(tick.starters, most);
    for (const { voice } of chosen) out.bytes(tick.entries.buffer, voice.from, voice.end);

    const needsRoom = chosen.length > this.reserved;
    if (chosen.length >= this.reserved || tick.time > this.reservedUntil) {
      this.reserved = chosen.length;
      this.reservedUntil = tick.time + RESERVE_MS;
    }
    return needsRoom;
  }

  private drop(index: number): void {
    this.chosen.splice(index, 1);
    this.reviewAt = 0;
  }

  private review({ speakers, time }: VoiceTick, most: number): void {
    const { chosen } = this;
    for (let i = chosen.length - 1; i >= 0; i--)
      if (this.distanceTo(chosen[i]) > RANGE_HYSTERESIS * this.limits.voiceMetres) this.drop(i);
    while (chosen.length > most) this.drop(this.farthest());
    this.choose(speakers, most);
    // The interval varies by listener, so that they do not all review in one tick.
    this.reviewAt = time + REVIEW_MS * (0.75 + 0.5 * ((0.618 * this.listener.id) % 1));
  }

  private choose(candidates: readonly SenderStreams[], most: number): void {
    const { chosen, hidden, listener } = this;
    for (let added = 0; added < most; added++) {
      const index = chosen.length < most ? chosen.length : this.farthest();
      let within = this.limits.voiceMetres;
      if (index < chosen.length) within = this.distanceTo(chosen[index]) / 2 - DISPLACING_METRES;
      let nearest: SenderStreams | undefined;
      for (const sender of candidates) {
        const distance = this.distanceTo(sender);
        if (distance >= within || sender === listener || chosen.includes(sender) || hidden.has(sender))
          continue;
        within = distance;
        nearest = sender;
      }
      if (!nearest) return;
      chosen[index] = nearest;
    }
  }

  private farthest(): number {
    const { chosen } = this;
    let index = 0;
    for (let i = 1; i < chosen.length; i++)
      if (this.distanceTo(chosen[i]) > this.distanceTo(chosen[index])) index = i;
    return index;
  }

  private distanceTo(other: SenderStreams): number {
    const { listener } = this;
    const metres =
      listener.platform === other.platform
        ? vec3.distance(listener.position, other.position)
        : Math.min(vec3.distance(listener.worldPosition, other.worldPosition), ACROSS_PLATFORMS_METRES);
    return metres / voiceScale(other.scale, listener.scale);
  }
}
