import { DEFAULT_SHAPE, Shape, clamp, easeAmount } from '@kinroom/core';
import { Source, type TrackingSample } from '../sample.ts';
import type { BodyInput } from './body-input.ts';
import { HandMeasure } from './hand-measure.ts';

const LOWEST_EYES = 0.9;
const HIGHEST_EYES = 2.1;
const HEIGHT_STEP = 0.02;

/** Sizes the body by the highest that the eyes have stayed, and the hands by their tracked joints. */
export class Calibration {
  shape = DEFAULT_SHAPE;
  private readonly hands = [new HandMeasure(), new HandMeasure()];
  private smoothed: number | undefined;
  private eyeHeight = 0;

  observe(input: BodyInput, sample: TrackingSample, seconds: number): void {
    if (input.eyes.source === Source.lost) return;
    const height = clamp(input.eyes.position[1], LOWEST_EYES, HIGHEST_EYES);
    this.smoothed ??= height;
    this.smoothed += (height - this.smoothed) * easeAmount(seconds, 1);
    let changed = this.smoothed > this.eyeHeight + HEIGHT_STEP;
    if (changed) this.eyeHeight = this.smoothed;
    for (let side = 0; side < 2; side++) {
      const isBare = input.wrists[side].source === Source.hand;
      if (isBare && this.hands[side].observe(sample.hands[side].offsets, seconds)) changed = true;
    }
    if (!changed) return;
    const { data } = DEFAULT_SHAPE.scaled(this.eyeHeight / DEFAULT_SHAPE.eyeHeight);
    this.hands.forEach((hand, side) => hand.writeTo(data, side));
    this.shape = new Shape(data);
  }
}
