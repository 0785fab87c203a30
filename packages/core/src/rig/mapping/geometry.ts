// Mapping runs once per rig, so unlike vec3 these return new vectors.
import * as vec3 from '../../math/vec3.ts';
import type { Vec3 } from '../../math/vec3.ts';

function offset(from: Vec3, to: Vec3): Vec3 {
  return vec3.subtract(vec3.create(), to, from);
}

export function direction(from: Vec3, to: Vec3): Vec3 {
  const out = offset(from, to);
  return vec3.normalize(out, out);
}

export function centre(points: readonly Vec3[]): Vec3 {
  return points.reduce((sum, point) => vec3.addScaled(sum, sum, point, 1 / points.length), vec3.create());
}

/** How far `point` is from `origin` along the unit vector `axis`. */
export function along(axis: Vec3, origin: Vec3, point: Vec3): number {
  return vec3.dot(axis, point) - vec3.dot(axis, origin);
}

/** Where `point` lies along a segment and how far off it, both in lengths of the segment. */
export function placeOnSegment(point: Vec3, start: Vec3, end: Vec3): { at: number; off: number } {
  const length = vec3.distance(start, end) || Infinity;
  const at = along(direction(start, end), start, point) / length;
  return { at, off: Math.sqrt(Math.max(0, (vec3.distance(start, point) / length) ** 2 - at * at)) };
}
