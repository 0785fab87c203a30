// The head's shape as formulas, so that face and hair can be laid on it.

import { Joint, smoothstep } from '@kinroom/core';
import { Vector3 } from 'three';
import { mix, only, rest, type Weights } from '../modelling/rig.ts';
import { squared } from '../modelling/surface.ts';

/** Midway between the eyes. */
export const EYES = rest(Joint.leftEye).setX(0);
export const MOUTH_HEIGHT = EYES.y - 0.057;

const CENTRE = new Vector3(0, EYES.y + 0.002, EYES.z - 0.08);
const HALF_HEIGHT = 0.114;

/** A level cut through the head. Latitude runs from -π/2 at the chin to π/2 at the crown. */
function sliceAt(latitude: number) {
  const size = Math.max(0, Math.cos(latitude)) ** 0.8;
  const jaw = Math.min(0, Math.sin(latitude)) ** 2;
  return {
    halfWidth: 0.087 * size * (1 - 0.1 * jaw),
    halfDepth: 0.098 * size * (1 - 0.22 * jaw),
    centreZ: CENTRE.z + 0.038 * jaw,
    exponent: 2.15 + 0.5 * Math.cos(latitude) ** 4,
  };
}

/** A point `lift` metres off the skin. Longitude is 0 at the face and grows toward the left ear. */
export function onSkull(longitude: number, latitude: number, lift = 0): Vector3 {
  const { halfWidth, halfDepth, centreZ, exponent } = sliceAt(latitude);
  const point = new Vector3(
    halfWidth * squared(Math.sin(longitude), exponent),
    CENTRE.y + HALF_HEIGHT * Math.sin(latitude),
    centreZ + halfDepth * squared(Math.cos(longitude), exponent),
  );
  return point.add(point.clone().sub(CENTRE).setLength(lift));
}

/** The point of the face at `x` and `y`, `lift` metres in front of the skin. */
export function onFace(x: number, y: number, lift = 0): Vector3 {
  const { halfWidth, halfDepth, centreZ, exponent } = sliceAt(Math.asin((y - CENTRE.y) / HALF_HEIGHT));
  const forward = (1 - Math.abs(x / halfWidth) ** exponent) ** (1 / exponent);
  return new Vector3(x, y, centreZ + halfDepth * forward + lift);
}

/** The chin and lower lip follow the jaw. */
export function skullWeights(point: Vector3): Weights {
  const belowLip = smoothstep(0.004, -0.03, point.y - MOUTH_HEIGHT);
  const beforeHinge = smoothstep(-0.02, 0.05, point.z - rest(Joint.jaw).z);
  return mix(only(Joint.head), only(Joint.jaw), belowLip * beforeHinge);
}
