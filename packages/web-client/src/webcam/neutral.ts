import { clamp, percentile } from '@kinroom/core';

/** How a value's neutral is learnt: as this percentile at first, and then by at most so much a second each way. */
export interface Learning {
  fraction: number;
  fall: number;
  rise: number;
}

const FIRST_SECONDS = 1.5;
const FIRST_READINGS = 8;
/** A longer gap between readings counts as this long. */
const LONGEST_STEP_SECONDS = 0.25;

/** Learns what a person's readings are at rest. It has a guess from the first one on. */
export class Neutral {
  readonly values: Float64Array;
  private readonly learnings: readonly Learning[];
  private first: Float64Array[] | undefined = [];
  private seconds = 0;

  constructor(learnings: readonly Learning[]) {
    this.learnings = learnings;
    this.values = new Float64Array(learnings.length);
  }

  restart(): void {
    this.first = [];
    this.seconds = 0;
  }

  add(reading: Float64Array, sinceLast: number): void {
    const { values, learnings, first } = this;
    const seconds = Math.min(sinceLast, LONGEST_STEP_SECONDS);
    first?.push(reading.slice());
    for (let i = 0; i < values.length; i++) {
      const { fraction, fall, rise } = learnings[i];
      if (first)
        values[i] = percentile(
          first.map((earlier) => earlier[i]),
          fraction,
        );
      else values[i] += clamp(reading[i] - values[i], -fall * seconds, rise * seconds);
    }
    this.seconds += seconds;
    if (first && first.length >= FIRST_READINGS && this.seconds >= FIRST_SECONDS) this.first = undefined;
  }
}
