import { Joint, smoothstep } from '@kinroom/core';
import type { Vector3 } from 'three';
import { mix, only } from '../modelling/rig.ts';
import type { Vertex } from '../modelling/surface.ts';
import { EYES } from './skull.ts';

/** Metres above the eyes. */
export const MOUTH_UP = -0.058;
export const MOUTH_HALF_WIDTH = 0.0245;

/** What a vertex of the head is part of, which decides how expressions move it. */
export interface Feature {
  kind: 'skin' | 'brow' | 'teeth' | 'tongue';
  /** The share of the jaw's motion that it takes. */
  jaw: number;
  /** 1 on the lips' edge, and less on the rings around. */
  lip?: number;
  /** Where it lies when the eye's lids are at the given heights: 1 as at rest, and 0 where they meet. */
  withLids?: (upper: number, lower: number) => Vector3;
}

export interface FaceVertex extends Vertex {
  readonly feature?: Feature;
}

/** The chin follows the jaw, and the cheeks stretch between it and the skull. */
export function jawShare({ x, y, z }: Vector3): number {
  const spread = 0.014 + 0.55 * Math.max(0, Math.abs(x) - 0.018);
  return smoothstep(spread, -spread, y - EYES.y - MOUTH_UP) * smoothstep(-0.02, 0.06, z);
}

export function faceVertex(position: Vector3, details: Partial<Feature> = {}): FaceVertex {
  const feature: Feature = { kind: 'skin', jaw: jawShare(position), ...details };
  return { position, weights: mix(only(Joint.head), only(Joint.jaw), feature.jaw), feature };
}
