import { rounded } from '@kinroom/core';
import { Raycaster, Vector3, type Camera } from 'three';

export interface RayTimes {
  /** For one ray: the mean of all, and the slowest ray's. */
  raycastMs: number;
  slowestRaycastMs: number;
  raycastHitShare: number;
}

const HEIGHTS = [0.3, 0.9, 1.3, 1.6, 2.1];

/**
 * Times a fan of rays from the camera's place, aimed at each person's distance from the ankles to over their heads,
 * where a ray passes close by many and hits none.
 */
export function timeRays(
  camera: Camera,
  people: readonly Vector3[],
  cast: (raycaster: Raycaster) => unknown,
  repeats: number,
): RayTimes {
  const origin = camera.getWorldPosition(new Vector3());
  const rays = people.map((place, at) => {
    const aim = new Vector3(place.x + 0.3 * ((at % 3) - 1), HEIGHTS[at % HEIGHTS.length], place.z);
    return new Raycaster(origin, aim.sub(origin).normalize());
  });
  const time = (ray: Raycaster): number => {
    const start = performance.now();
    for (let i = 0; i < repeats; i++) cast(ray);
    return (performance.now() - start) / repeats;
  };
  // These also warm up.
  const hits = rays.filter(cast).length;
  if (repeats > 1) rays.forEach(time);
  const times = rays.map(time);
  return {
    raycastMs: rounded(times.reduce((sum, ms) => sum + ms) / rays.length, 4),
    slowestRaycastMs: rounded(Math.max(...times), 4),
    raycastHitShare: rounded(hits / rays.length),
  };
}
