import { FACE_CHANNELS, type FaceSet } from '../humanoid/face.ts';
import { expressionNamed } from './names.ts';
import { resolve } from './resolve.ts';

/** A weight from 0 to 1 for each channel of a face set, in the order of `FACE_CHANNELS`. */
export type FaceWeights = Float64Array | Float32Array | number[];

/** One expression in the channels of one set. It has none where the set cannot show it. */
export class PreparedExpression {
  readonly channels: readonly number[];
  private readonly gains: Float64Array;

  /** `expression` is in this library's own spelling. */
  constructor(expression: string, set: FaceSet) {
    const names: readonly string[] = FACE_CHANNELS[set];
    const { shapes } = resolve(expression, (name) => names.includes(name));
    this.channels = shapes.map(([name]) => names.indexOf(name));
    this.gains = Float64Array.from(shapes, ([, gain]) => gain);
  }

  /** Adds to the set's weights, up to 1. */
  add(weight: number, out: FaceWeights): void {
    if (!(weight > 0)) return;
    const { channels, gains } = this;
    for (let i = 0; i < channels.length; i++) {
      out[channels[i]] = Math.min(1, out[channels[i]] + Math.min(weight, 1) * gains[i]);
    }
  }
}

const prepared: Record<FaceSet, Map<string, PreparedExpression>> = {
  none: new Map(),
  arkit: new Map(),
  meta: new Map(),
  visemes: new Map(),
};

export function inSet(expression: string, set: FaceSet): PreparedExpression {
  let known = prepared[set].get(expression);
  if (!known) prepared[set].set(expression, (known = new PreparedExpression(expression, set)));
  return known;
}

/** Takes any ARKit, Meta, viseme or VRM name, loosely spelled. Undefined if it is unknown. */
export function prepareExpression(name: string, set: FaceSet): PreparedExpression | undefined {
  const expression = expressionNamed(name);
  return expression === undefined ? undefined : inSet(expression, set);
}
