import { clamp } from './scalar.ts';
import * as vec3 from './vec3.ts';
import type { Vec3 } from './vec3.ts';

const along = vec3.create();
const aside = vec3.create();

/**
 * Where the middle joint of a two-bone chain goes for its end to reach `target`. It bends toward the
 * direction `pole`. Out of reach, the chain points straight at the target.
 * The two lengths come in an array, since a number passed to a function that is not inlined is allocated.
 */
export function middleJoint(out: Vec3, root: Vec3, target: Vec3, lengths: Float64Array, pole: Vec3): Vec3 {
  const upper = lengths[0];
  const lower = lengths[1];
  const reach = clamp(vec3.distance(root, target), Math.abs(upper - lower) + 1e-9, upper + lower + 1e-9);
  vec3.normalize(along, vec3.subtract(along, target, root));
  vec3.normalize(aside, vec3.reject(aside, pole, along));
  if (vec3.dot(aside, aside) < 0.5) vec3.perpendicular(aside, along);
  const forward = (upper * upper - lower * lower + reach * reach) / (2 * reach);
  vec3.addScaled(out, root, along, forward);
  return vec3.addScaled(out, out, aside, Math.sqrt(Math.max(0, upper * upper - forward * forward)));
}
