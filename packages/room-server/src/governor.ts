import { performance, type EventLoopUtilization } from 'node:perf_hooks';

export interface Load {
  /** Ticks are this many frames apart. Every frame is still forwarded, in fewer and larger messages. */
  tickFrames: number;
  /** Of each listener's budget. */
  budgetShare: number;
  /** Senders send one frame in this many. */
  pace: number;
}

/** Socket writes cost the most, so they are cut first. */
const LEVELS: readonly Load[] = [
  { tickFrames: 1, budgetShare: 1, pace: 1 },
  { tickFrames: 1.5, budgetShare: 0.9, pace: 1 },
  { tickFrames: 2, budgetShare: 0.7, pace: 1 },
  { tickFrames: 3, budgetShare: 0.5, pace: 2 },
  { tickFrames: 5, budgetShare: 0.35, pace: 3 },
];

const SAMPLE_MS = 1000;
const TOO_BUSY = 0.9;
const AT_EASE = 0.62;
const EASY_SAMPLES = 3;
/** A small room is not what keeps a process busy, and is left at full rate. */
const SMALLEST_GOVERNED = 24;

/** Lowers a room's rates while its process has no time to spare, so that it stays live instead of falling behind. */
export class Governor {
  private level = 0;
  private easySamples = 0;
  private sampledAt = 0;
  private last: EventLoopUtilization = performance.eventLoopUtilization();

  get load(): Load {
    return LEVELS[this.level];
  }

  /** Call each tick. */
  watch(now: number, members: number): void {
    if (now - this.sampledAt < SAMPLE_MS) return;
    const current = performance.eventLoopUtilization();
    this.adjust(
      members < SMALLEST_GOVERNED ? 0 : performance.eventLoopUtilization(current, this.last).utilization,
    );
    this.last = current;
    this.sampledAt = now;
  }

  /** `busy` is the share of the last second that the event loop worked. */
  adjust(busy: number): void {
    this.easySamples = busy < AT_EASE ? this.easySamples + 1 : 0;
    if (busy > TOO_BUSY) this.level = Math.min(this.level + 1, LEVELS.length - 1);
    else if (this.easySamples === EASY_SAMPLES) {
      this.level = Math.max(this.level - 1, 0);
      this.easySamples = 0;
    }
  }
}
