// Convex hulls round the pieces of an avatar's skin, for rays. A box would stand far out from a round head.
import { Vector3, type Ray, type Sphere } from 'three';

/** To the faces, edges and corners of a cube. One is zero, which bounds nothing. */
const DIRECTIONS = Array.from(
  { length: 27 },
  (_, at) => new Vector3((at % 3) - 1, (Math.floor(at / 3) % 3) - 1, Math.floor(at / 9) - 1),
);

/** How far a piece of skin reaches in each of the directions. */
export type Hull = number[];

export const emptyHull = (): Hull => DIRECTIONS.map(() => -Infinity);

export function addToHull(hull: Hull, point: Vector3): void {
  for (let i = 0; i < hull.length; i++) hull[i] = Math.max(hull[i], point.dot(DIRECTIONS[i]));
}

/** Round the hull's box, whose sides are at these places in the directions. */
export function hullSphere(hull: Hull, out: Sphere): Sphere {
  out.radius = out.center.set(hull[14] + hull[12], hull[16] + hull[10], hull[22] + hull[4]).length() / 2;
  out.center.set(hull[14] - hull[12], hull[16] - hull[10], hull[22] - hull[4]).divideScalar(2);
  return out;
}

/** How many times its direction a ray goes before it enters. That is negative from inside, and Infinity for a miss. */
export function entryInto(hull: Hull, { origin, direction }: Ray): number {
  let entry = -Infinity;
  let exit = Infinity;
  for (let i = 0; i < hull.length; i++) {
    const gap = hull[i] - origin.dot(DIRECTIONS[i]);
    const speed = direction.dot(DIRECTIONS[i]);
    if (speed < 0) entry = Math.max(entry, gap / speed);
    else if (speed > 0) exit = Math.min(exit, gap / speed);
    else if (gap < 0) return Infinity;
  }
  return entry <= exit ? entry : Infinity;
}
