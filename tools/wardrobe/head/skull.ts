// The head's shape as formulas, so that face and hair can be laid on it.

import { Joint, clamp, smoothstep } from '@kinroom/core';
import { Vector3 } from 'three';
import { only, rest } from '../modelling/rig.ts';
import { squared, type Vertex } from '../modelling/surface.ts';

/** Midway between the eyes. */
export const EYES = rest(Joint.leftEye).setX(0);
export const CENTRE = new Vector3(0, EYES.y + 0.002, EYES.z - 0.08);
/** From the centre to the crown, and to the chin. */
const halfHeight = (towardCrown: number) => (towardCrown > 0 ? 0.118 : 0.106);

/** 1 at no distance, falling smoothly to 0 at a distance of 1. */
export function bump(...distances: number[]): number {
  return Math.max(0, 1 - Math.hypot(...distances) ** 2) ** 2;
}

export function onHead(position: Vector3): Vertex {
  return { position, weights: only(Joint.head) };
}

/** From -π/2 at the chin to π/2 at the crown, for metres above the eyes. */
function latitudeAt(up: number): number {
  const height = EYES.y + up - CENTRE.y;
  return Math.asin(clamp(height / halfHeight(height), -1, 1));
}

/** A level cut through the head. */
function sliceAt(latitude: number) {
  const size = Math.max(0, Math.cos(latitude) - 1e-12) ** (latitude < 0 ? 0.72 : 0.8);
  const jaw = Math.min(0, Math.sin(latitude)) ** 2;
  return {
    halfWidth: 0.09 * size * (1 - 0.17 * jaw),
    halfDepth: 0.0995 * size * (1 - 0.3 * jaw),
    centreZ: CENTRE.z + 0.044 * jaw,
    exponent: 2.1 + 0.45 * Math.cos(latitude) ** 4,
  };
}

/** A point `lift` metres off the skull. Longitude is 0 at the face and grows toward the left ear. */
export function onSkull(longitude: number, latitude: number, lift = 0): Vector3 {
  const { halfWidth, halfDepth, centreZ, exponent } = sliceAt(latitude);
  const point = new Vector3(
    halfWidth * squared(Math.sin(longitude), exponent),
    CENTRE.y + halfHeight(latitude) * Math.sin(latitude),
    centreZ + halfDepth * squared(Math.cos(longitude), exponent),
  );
  return point.addScaledVector(point.clone().sub(CENTRE).normalize(), lift);
}

/** How far nose, cheeks, lips and chin stand out of the skull. */
function relief(x: number, up: number): number {
  const belowTip = up < -0.029;
  const tip = 0.0125 * bump(x / 0.018, (up + 0.029) / (belowTip ? 0.014 : 0.028));
  const wings = 0.0045 * bump((Math.abs(x) - 0.01) / 0.01, (up + 0.033) / 0.01);
  const bridge = 0.003 * bump(x / 0.013, (up + 0.012) / 0.028);
  const cheeks = 0.003 * bump((Math.abs(x) - 0.046) / 0.03, (up + 0.036) / 0.03);
  const underEyes = 0.0022 * bump((Math.abs(x) - 0.037) / 0.026, (up + 0.018) / 0.018);
  const muzzle = 0.002 * bump(x / 0.036, (up + 0.058) / 0.024);
  const chin = 0.003 * bump(x / 0.03, (up + 0.089) / 0.016);
  return tip + wings + bridge + cheeks + underEyes + muzzle + chin;
}

/** The point of the face `up` metres above the eyes, `lift` metres in front of the skin. */
export function onFace(x: number, up: number, lift = 0): Vector3 {
  const { halfWidth, halfDepth, centreZ, exponent } = sliceAt(latitudeAt(up));
  const forward = Math.max(0, 1 - Math.abs(x / halfWidth) ** exponent) ** (1 / exponent);
  return new Vector3(x, EYES.y + up, centreZ + halfDepth * forward + relief(x, up) + lift);
}

/** The skin at a place around the head: 0 at the nose, 1 at the ear and 2 at the back. It is even in x. */
export function onSkin(place: number, up: number): Vector3 {
  const latitude = latitudeAt(up);
  const fromMiddle = Math.asin(Math.min(place, 2 - place) ** (sliceAt(latitude).exponent / 2));
  const point = onSkull(place <= 1 ? fromMiddle : Math.PI - fromMiddle, latitude);
  return point.setZ(point.z + relief(point.x, up) * smoothstep(0.02, 0.06, point.z));
}
