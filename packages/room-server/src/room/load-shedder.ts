import { NEAR } from '@kinroom/core';
import { Saving } from '../relay/relay.ts';
import type { ProcessLoad } from './process-load.ts';

export interface LoadLevel {
  saving: Saving;
  /** Ticks are this many frames apart. Every frame is still forwarded, in fewer and larger messages. */
  tickFrames: number;
  /** The share of its budget that each listener gets. */
  budgetShare: number;
  /** Senders send one frame in this many. */
  pace: number;
  /** A busy process goes on to the next level if its ticks are truly more frames apart than this. */
  nextAbove: number;
  /** It goes back a level if they are fewer frames apart than this. */
  backBelow: number;
  /** Or if it has time for what that would add, which is this share of the time that its ticks take. */
  backAdds: number;
}

// A full process that does nothing ticks as often as it can, and reads each socket's frames together. That is hard to
// beat: with 500 people on a CPU slowed 2.5 times it showed poses 230 ms late, and a steady tick of 200 ms at a pace of
// 3 showed them 400 ms late. So most levels only remove work. The tick is halved only while the room can keep to that,
// and the pace rises only when ticks are so slow that decoding less saves more delay than it adds.
// prettier-ignore
const LEVELS: readonly LoadLevel[] = [
  { saving: Saving.none,    tickFrames: 1, budgetShare: 1,   pace: 1, nextAbove: 0,        backBelow: 0,   backAdds: 0 },
  { saving: Saving.midTier, tickFrames: 1, budgetShare: 1,   pace: 1, nextAbove: 1.1,      backBelow: 0,   backAdds: 0.6 },
  { saving: Saving.midTier, tickFrames: 2, budgetShare: 1,   pace: 1, nextAbove: 0,        backBelow: 0,   backAdds: 1 },
  { saving: Saving.farTier, tickFrames: 2, budgetShare: 1,   pace: 1, nextAbove: 2.1,      backBelow: 0,   backAdds: 0.5 },
  { saving: Saving.farTier, tickFrames: 1, budgetShare: 1,   pace: 1, nextAbove: 4.5,      backBelow: 1.5, backAdds: 0 },
  { saving: Saving.farTier, tickFrames: 1, budgetShare: 0.7, pace: 2, nextAbove: 6,        backBelow: 2.4, backAdds: 1 },
  { saving: Saving.farTier, tickFrames: 1, budgetShare: 0.5, pace: 3, nextAbove: Infinity, backBelow: 4,   backAdds: 1 },
];
/** By the frames between ticks of a process that has shed nothing yet: the level that it goes straight to. */
const FIRST_STEPS = [
  [3, 4],
  [2.2, 3],
  [1.1, 2],
] as const;

const SAMPLE_MS = 1000;
/** The event loop's utilisation above which load is shed. Rates rise again when that would leave it under `CALM`. */
const TOO_BUSY = 0.93;
const CALM = 0.88;
/** Ticks that take less of the process's time than this are not what holds it up. */
const LEAST_TICKING = 0.1;
/** How many busy samples in a row shed load. One alone may be a burst of joins or a garbage collection. */
const BUSY_SAMPLES = 2;
/** Senders learn of a slower tick with their next clock reply, and only then send fewer messages. */
const LEARNING_SAMPLES = 2;
/** Back-off: a rise in rate that is undone within this many samples makes the next wait four times as long. */
const BACK_OFF_SAMPLES = 8;
const MIN_CALM_SAMPLES = 2;
const MAX_CALM_SAMPLES = 64;
/** A process with fewer clients than this is busy with something else, and its rooms are left at full rate. */
const MIN_CLIENTS = 24;
/** A smaller room never halves its tick. Rooms of 24 on a slowed CPU showed poses 150 ms late with that, and 120 without. */
const LARGE_ROOM = 200;
/** Ticks are being missed when they come this many times further apart than they should. */
const MISSING = 1.1;

export type LoadSample = Pick<ProcessLoad, 'busy' | 'ticking' | 'clients'>;

/** Load shedding: lowers a room's rates while its process is overloaded, so that poses are delayed as little as they can be. */
export class LoadShedder {
  private level = 0;
  private calmSamples = 0;
  private busySamples = 0;
  /** The lowest level that those busy samples called for. */
  private needed = Infinity;
  private samplesSinceRaise = Infinity;
  /** How many calm samples in a row raise the rates. */
  private calmSamplesNeeded = MIN_CALM_SAMPLES;
  private sampledAt = NaN;
  private ticks = 0;
  private measuredFrames = 0;

  get load(): LoadLevel {
    return LEVELS[this.level];
  }

  /** How many frames apart ticks truly are. It is over the level's while some are missed. */
  get tickFrames(): number {
    const { tickFrames } = this.load;
    return this.measuredFrames > MISSING * tickFrames ? this.measuredFrames : tickFrames;
  }

  /** Call each tick. It takes a sample once a second. */
  noteTick(now: number, process: LoadSample, roomSize: number): void {
    const elapsed = now - this.sampledAt;
    this.ticks++;
    if (elapsed < SAMPLE_MS) return;
    if (elapsed > 0) this.adjust(process, elapsed / this.ticks / NEAR.frameMs, roomSize);
    this.sampledAt = now;
    this.ticks = 0;
  }

  /** `frames` is how far apart the room's ticks have truly been. */
  adjust(process: LoadSample, frames: number, roomSize: number): void {
    const isUsable = ({ tickFrames }: LoadLevel): boolean => tickFrames === 1 || roomSize >= LARGE_ROOM;
    const wanted = this.levelFor(process, frames);
    const needed = LEVELS.findLastIndex((level, index) => index <= wanted && isUsable(level));
    const isBusy = needed > this.level;
    this.measuredFrames = frames;
    this.needed = isBusy ? Math.min(this.needed, needed) : Infinity;
    this.busySamples = isBusy ? this.busySamples + 1 : Math.min(0, this.busySamples + 1);
    this.calmSamples = !isBusy && this.canRise(process, frames) ? this.calmSamples + 1 : 0;
    if (++this.samplesSinceRaise === BACK_OFF_SAMPLES) this.calmSamplesNeeded = MIN_CALM_SAMPLES;
    if (this.busySamples === BUSY_SAMPLES) {
      if (this.samplesSinceRaise < BACK_OFF_SAMPLES)
        this.calmSamplesNeeded = Math.min(4 * this.calmSamplesNeeded, MAX_CALM_SAMPLES);
      this.moveTo(this.needed);
      this.samplesSinceRaise = Infinity;
    } else if (this.calmSamples >= this.calmSamplesNeeded && this.level > 0) {
      this.moveTo(LEVELS.findLastIndex((level, index) => index < this.level && isUsable(level)));
      this.samplesSinceRaise = 0;
    }
  }

  private moveTo(level: number): void {
    this.busySamples = LEVELS[level].tickFrames > this.load.tickFrames ? -LEARNING_SAMPLES : 0;
    if (LEVELS[level].tickFrames !== this.load.tickFrames) this.measuredFrames = 0;
    this.level = level;
    this.calmSamples = 0;
    this.needed = Infinity;
  }

  private levelFor({ busy, ticking, clients }: LoadSample, frames: number): number {
    const { level, load } = this;
    if (clients < MIN_CLIENTS || busy < TOO_BUSY || ticking < LEAST_TICKING || frames <= load.nextAbove)
      return 0;
    const first = level < 2 ? FIRST_STEPS.find(([above]) => frames > above) : undefined;
    return first?.[1] ?? level + 1;
  }

  private canRise({ busy, ticking, clients }: LoadSample, frames: number): boolean {
    const { backBelow, backAdds } = this.load;
    const added = ticking * backAdds;
    return (
      clients < MIN_CLIENTS || frames < backBelow || busy + added < CALM || ticking + added < LEAST_TICKING
    );
  }
}
