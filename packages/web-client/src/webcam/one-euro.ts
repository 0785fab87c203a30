import { easeAmount } from '@kinroom/core';

/** A cut-off in Hz at rest, and how much it rises for each unit a second of speed. */
export type Smoothing = readonly [restHz: number, hzPerSpeed: number];

const SPEED_HZ = 3;

const amountAt = (hz: number, seconds: number): number => easeAmount(seconds, 1 / (2 * Math.PI * hz));

/** The One Euro filter of Casiez, Roussel and Vogel, over an array: it smooths what is still and follows what moves. */
export class OneEuro {
  readonly values: Float64Array;
  private readonly speeds: Float64Array;
  private readonly smoothings: readonly Smoothing[];

  constructor(smoothings: readonly Smoothing[]) {
    this.smoothings = smoothings;
    this.values = new Float64Array(smoothings.length);
    this.speeds = new Float64Array(smoothings.length);
  }

  reset(values: Float64Array): void {
    this.values.set(values);
    this.speeds.fill(0);
  }

  add(next: Float64Array, seconds: number): void {
    const { values, speeds, smoothings } = this;
    if (!(seconds > 0)) return;
    for (let i = 0; i < values.length; i++) {
      const change = next[i] - values[i];
      speeds[i] += (change / seconds - speeds[i]) * amountAt(SPEED_HZ, seconds);
      values[i] += change * amountAt(smoothings[i][0] + smoothings[i][1] * Math.abs(speeds[i]), seconds);
    }
  }
}
