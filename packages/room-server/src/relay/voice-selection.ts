import { voiceScale, type ByteWriter } from '@kinroom/core';
import { EXTRA_HOST_VOICES, VOICE_COST, type RelayLimits } from './relay-limits.ts';
import type { SenderIndex } from './sender-index.ts';
import type { SenderStreams } from './sender-streams.ts';
import { metresBetween, type Viewpoint } from './viewpoint.ts';

/** Hysteresis: a new speaker displaces a chosen one only if they are this many times as audible. */
const DISPLACING_FACTOR = 2;
/** Added to each distance, so that among people who stand together loudness decides. */
const NEAREST_METRES = 0.5;
/** What someone in the listener's group counts as. It is less than anyone else can claim by where they stand. */
const GROUP_METRES = 0.1;
/** Hysteresis: a chosen speaker is dropped only beyond this many times the voice range. */
const RANGE_HYSTERESIS = 1.25;
const REVIEW_MS = 300;
/** How long the bandwidth for a voice stays reserved after it stops, so that pose tiers do not change at every pause. */
const RESERVE_MS = 4000;
/** How many of the nearest speakers a listener chooses from. */
const CANDIDATES = 48;

const around: SenderStreams[] = [];

/** The least weight that a listener of ordinary size puts on a speaker's distance. A group is not heard for being near. */
export function leastFaintnessOf({ group, voice, scale }: SenderStreams): number {
  return group === undefined ? voice.loudness.faintness / Math.max(1, scale) : Infinity;
}

/** One tick's speakers, which all listeners choose from. */
export interface VoiceTick {
  time: number;
  entries: ByteWriter;
  /** By slot. */
  senders: readonly (SenderStreams | undefined)[];
  speakers: SenderStreams[];
  speakerIndex: SenderIndex;
  /** The speakers who began, or grew much louder, in this tick. */
  starters: SenderStreams[];
}

/**
 * Chooses the most audible speakers for one listener, and copies their packets into its bundle. A host is a speaker
 * whose voice reaches the whole room.
 */
export class VoiceSelection {
  isWanted = false;
  /** Whether a listener with no position hears as if beside every speaker. Otherwise it hears only hosts and its group. */
  hearsUnplaced = false;
  /** How many voices' worth of bandwidth is in use, or has lately been. */
  reserved = 0;
  private readonly chosen: SenderStreams[] = [];
  private readonly listener: Viewpoint;
  private readonly hidden: ReadonlySet<SenderStreams>;
  private readonly limits: RelayLimits;
  /** By id, from 0 to 1: the speakers whom the listener has turned down. */
  private volumes: ReadonlyMap<number, number> | undefined;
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

  setVolumes(volumes: ReadonlyMap<number, number>): void {
    this.volumes = volumes.size > 0 ? volumes : undefined;
    this.reconsider();
  }

  /** Drops at once whoever may no longer be heard, and chooses again at the next tick. */
  reconsider(): void {
    const { chosen } = this;
    for (let i = chosen.length - 1; i >= 0; i--)
      if (this.faintnessOf(chosen[i], RANGE_HYSTERESIS) === Infinity) this.drop(i);
    this.reviewAt = 0;
  }

  forget(sender: SenderStreams): void {
    const index = this.chosen.indexOf(sender);
    if (index >= 0) this.drop(index);
  }

  /** Appends this tick's entries, of as many voices as `budget` has bytes a second for. Returns whether `reserved` has grown. */
  write(out: ByteWriter, tick: VoiceTick, budget: number): boolean {
    const { chosen, limits } = this;
    const most =
      limits.voices && Math.min(limits.voices + EXTRA_HOST_VOICES, Math.floor(budget / VOICE_COST));
    for (let i = chosen.length - 1; i >= 0; i--) if (!chosen[i].voice.isActive) this.drop(i);
    if (tick.time >= this.reviewAt || chosen.length > most || tick.starters.length > CANDIDATES)
      this.review(tick, most);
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

  private review({ senders, speakerIndex, time }: VoiceTick, most: number): void {
    this.reconsider();
    while (this.chosen.length > most || this.countOthers() > this.limits.voices) this.drop(this.faintest());
    speakerIndex.visitAround(this.listener, CANDIDATES, (slot) => this.collect(senders[slot]!));
    this.choose(around, most);
    around.length = 0;
    // The interval varies by listener, so that they do not all review in one tick.
    this.reviewAt = time + REVIEW_MS * (0.75 + 0.5 * ((0.618 * this.listener.id) % 1));
  }

  /** Those whom the listener has blocked or turned off take no candidate's place. */
  private collect(sender: SenderStreams): boolean {
    if (this.volumes?.get(sender.id) === 0 || (this.hidden.size > 0 && this.hidden.has(sender))) return false;
    around.push(sender);
    return true;
  }

  private choose(candidates: readonly SenderStreams[], most: number): void {
    const { chosen } = this;
    for (let added = 0; added < most; added++) {
      let best: SenderStreams | undefined;
      let least = Infinity;
      for (const sender of candidates) {
        const faintness = this.faintnessOf(sender, 1);
        if (faintness >= least || chosen.includes(sender)) continue;
        least = faintness;
        best = sender;
      }
      if (!best) return;
      if (chosen.length < most && (best.reachesRoom || this.countOthers() < this.limits.voices)) {
        chosen.push(best);
        continue;
      }
      const index = this.faintest();
      if (DISPLACING_FACTOR * least >= this.faintnessOf(chosen[index], Infinity)) return;
      chosen[index] = best;
    }
  }

  /** How many of the chosen are not hosts. */
  private countOthers(): number {
    let count = 0;
    for (const sender of this.chosen) if (!sender.reachesRoom) count++;
    return count;
  }

  private faintest(): number {
    const { chosen } = this;
    let index = 0;
    for (let i = 1; i < chosen.length; i++)
      if (this.faintnessOf(chosen[i], Infinity) > this.faintnessOf(chosen[index], Infinity)) index = i;
    return index;
  }

  /**
   * From how many metres away ordinary speech would be as faint as this speaker is. It is 0 for a host, and Infinity
   * for someone who is not to be heard, or is beyond `ranges` times the voice range.
   */
  private faintnessOf(sender: SenderStreams, ranges: number): number {
    const { listener, hidden } = this;
    const volume = this.volumes?.get(sender.id) ?? 1;
    if (sender === listener || volume === 0 || sender.isPrivateTo(listener)) return Infinity;
    if (hidden.size > 0 && hidden.has(sender)) return Infinity;
    if (sender.reachesRoom) return 0;
    const weight = sender.voice.loudness.faintness / volume;
    if (sender.group !== undefined) return weight * GROUP_METRES;
    if (!listener.hasPose) return this.hearsUnplaced ? weight * NEAREST_METRES : Infinity;
    const distance = this.distanceTo(sender);
    return distance < ranges * this.limits.voiceMetres ? weight * (distance + NEAREST_METRES) : Infinity;
  }

  private distanceTo(other: SenderStreams): number {
    const { listener } = this;
    return metresBetween(listener, other) / voiceScale(other.scale, listener.scale);
  }
}
