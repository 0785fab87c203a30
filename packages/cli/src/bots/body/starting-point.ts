import { vec3, type Vec3 } from '@kinroom/core';
import type { Walker } from './walker.ts';

/** Metres from everyone else, for a bot of ordinary size. */
const CLEARANCE = 0.8;
const GOLDEN_ANGLE = 2.4;

/** Where a bot appears if it was given no position: on free floor near the origin. */
export function startingPoint(id: number, { map, scale }: Walker, people: readonly Vec3[]): Vec3 {
  // Bots that appear together have not seen each other yet, so each starts at its own step of a spiral.
  for (let step = (id - 1) % 64; ; step++) {
    const radius = CLEARANCE * scale * Math.sqrt(step);
    const point = vec3.create(
      radius * Math.sin(GOLDEN_ANGLE * step),
      0,
      radius * Math.cos(GOLDEN_ANGLE * step),
    );
    const isClear = people.every((other) => vec3.flatDistance(other, point) > CLEARANCE * scale);
    if (isClear && (map.isFree(point) || step > 1000)) return point;
  }
}
