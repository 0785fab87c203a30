import { FACE_CHANNELS, MAX_FACE_CHANNELS, type FaceSet } from '../humanoid/face.ts';
import { inSet, prepareExpression, type FaceWeights } from './prepared-expression.ts';

/** Adds an expression to `out`, which holds the weights of `set`. False if the name is unknown. */
export function addExpression(name: string, weight: number, set: FaceSet, out: FaceWeights): boolean {
  const expression = prepareExpression(name, set);
  expression?.add(weight, out);
  return expression !== undefined;
}

const converted = new Float64Array(MAX_FACE_CHANNELS);

/**
 * Converts a face's weights from one set to another. It overwrites `out`, which may be `weights` itself.
 * @example
 * ```ts
 * import { FACE_CHANNELS, convertFace } from 'kinroom/core';
 *
 * const arkit = new Float32Array(FACE_CHANNELS.arkit.length);
 * convertFace(member.pose.faceSet, member.pose.face, 'arkit', arkit);
 * const jawOpen = arkit[FACE_CHANNELS.arkit.indexOf('jawOpen')];
 * ```
 */
export function convertFace(from: FaceSet, weights: ArrayLike<number>, to: FaceSet, out: FaceWeights): void {
  const names = FACE_CHANNELS[from];
  converted.fill(0);
  for (let i = 0; i < names.length; i++) if (weights[i] > 0) inSet(names[i], to).add(weights[i], converted);
  const count = Math.max(FACE_CHANNELS[to].length, Math.min(out.length, MAX_FACE_CHANNELS));
  for (let i = 0; i < count; i++) out[i] = converted[i];
}
