import { vec3 } from '@kinroom/core';

/** Where a listener sees and hears from: a member's head, or a spectator's camera. */
export interface Viewpoint {
  id: number;
  /** False until it is known. Till then everyone is equally far, and nobody is heard for being near. */
  hasPose: boolean;
  /** In metres, in the space of `platform`. */
  readonly position: Float64Array;
  readonly facing: Float64Array;
  readonly worldPosition: Float64Array;
  platform: number;
  scale: number;
  /** Their voice group. */
  group: string | undefined;
}

/** For a listener with no body. It is never on a platform. */
export function createViewpoint(): Viewpoint {
  const position = vec3.create();
  return {
    id: -1,
    hasPose: false,
    position,
    facing: vec3.create(),
    worldPosition: position,
    platform: 0,
    scale: 1,
    group: undefined,
  };
}

/** Exact on one platform. Across two, it goes by where the room takes each to be in the world. */
export function metresBetween(a: Viewpoint, b: Viewpoint): number {
  return a.platform === b.platform
    ? vec3.distance(a.position, b.position)
    : vec3.distance(a.worldPosition, b.worldPosition);
}
