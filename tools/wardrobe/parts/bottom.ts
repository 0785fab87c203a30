// Trousers with turned-up cuffs.

import { Joint } from '@kinroom/core';
import type { BufferGeometry, Vector3 } from 'three';
import { toGeometry } from '../modelling/geometry.ts';
import { bodyWeights, rest } from '../modelling/rig.ts';
import { shrinkAllowance, subdivide } from '../modelling/subdivide.ts';
import { WHITE, across, around, sheet, squared, tube, withRightSide } from '../modelling/surface.ts';
import type { Row, Vertex } from '../modelling/surface.ts';

const CLOTH = 0xdadada;
const CUFF = WHITE;

/** Metres from a joint, listed upward. */
type Slice = readonly [joint: number, up: number, halfWidth: number, front: number, back: number];

const LEG: readonly Slice[] = [
  [Joint.leftFoot, 0.045, 0.022, 0.022, 0.022],
  [Joint.leftFoot, 0.025, 0.049, 0.054, 0.054],
  [Joint.leftFoot, 0.07, 0.049, 0.053, 0.053],
  [Joint.leftFoot, 0.078, 0.043, 0.046, 0.047],
  [Joint.leftFoot, 0.25, 0.054, 0.052, 0.068],
  [Joint.leftLowerLeg, -0.06, 0.055, 0.056, 0.062],
  [Joint.leftLowerLeg, 0.005, 0.057, 0.068, 0.056],
  [Joint.leftLowerLeg, 0.085, 0.062, 0.068, 0.064],
  [Joint.leftUpperLeg, -0.2, 0.072, 0.082, 0.08],
  [Joint.leftUpperLeg, -0.1, 0.075, 0.086, 0.092],
];
const CUFF_ROWS = 3;

// The waist narrows well inside the top, so that it never shows through.
const PELVIS: readonly Slice[] = [
  [Joint.hips, -0.075, 0.176, 0.098, 0.128],
  [Joint.hips, -0.01, 0.16, 0.098, 0.108],
  [Joint.hips, 0.06, 0.115, 0.07, 0.07],
];

function vertexAt(position: Vector3): Vertex {
  return { position, weights: bodyWeights(position) };
}

function sliceVertex(slice: Slice, outward: number, forward: number): Vertex {
  const [joint, up, halfWidth, front, back] = slice;
  return vertexAt(
    rest(joint).add({ x: halfWidth * outward, y: up, z: forward * (forward > 0 ? front : back) }),
  );
}

function legRing(slice: Slice): Row {
  const size = shrinkAllowance(6);
  return around(6, (angle) =>
    sliceVertex(slice, size * Math.sin(angle - Math.PI / 6), size * Math.cos(angle - Math.PI / 6)),
  );
}

function pelvisRow(slice: Slice): Row {
  return across(5, (fraction) =>
    sliceVertex(
      slice,
      squared(Math.sin(Math.PI * fraction), 2.3),
      squared(Math.cos(Math.PI * fraction), 2.3),
    ),
  );
}

export function createBottom(): BufferGeometry {
  const pelvis = PELVIS.map(pelvisRow);
  const crotch = vertexAt(rest(Joint.hips).add({ x: 0, y: -0.135, z: -0.005 }));
  const leg = tube([...LEG.map(legRing), [...pelvis[0], crotch]], (row) => (row < CUFF_ROWS ? CUFF : CLOTH));
  return toGeometry(subdivide(withRightSide([...leg, ...sheet(pelvis, CLOTH)])));
}
