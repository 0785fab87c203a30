// Trainers, as level slices from the sole up to an ankle that reaches into the trousers.

import { Joint, smoothstep } from '@kinroom/core';
import { Vector3, type BufferGeometry } from 'three';
import { toGeometry } from '../modelling/geometry.ts';
import { bodyWeights, mix, only, rest } from '../modelling/rig.ts';
import {
  WHITE,
  around,
  sheet,
  squared,
  tube,
  withRightSide,
  type Row,
  type Surface,
  type Vertex,
} from '../modelling/surface.ts';

const TREAD = 0xb08a62;
const SOLE = WHITE;
const UPPER = 0xdcdcdc;
const WELT = 0x8c8c8c;

/** Metres above the floor, and from the ankle. */
type Slice = readonly [height: number, halfWidth: number, front: number, back: number, colourBelow: number];

const SLICES: readonly Slice[] = [
  [0, 0.047, 0.192, 0.064, TREAD],
  [0.007, 0.052, 0.2, 0.07, TREAD],
  [0.024, 0.052, 0.2, 0.07, SOLE],
  [0.028, 0.049, 0.196, 0.067, WELT],
  [0.046, 0.047, 0.186, 0.067, UPPER],
  [0.06, 0.043, 0.152, 0.064, UPPER],
  [0.074, 0.04, 0.095, 0.058, UPPER],
  [0.098, 0.036, 0.052, 0.048, UPPER],
  [0.135, 0.027, 0.029, 0.029, UPPER],
];
const INSTEP_ROW = 5;

function vertexAt(position: Vector3): Vertex {
  const towardToes = smoothstep(-0.035, 0.025, position.z - rest(Joint.leftToes).z);
  return { position, weights: mix(bodyWeights(position), only(Joint.leftToes), towardToes) };
}

function ring([height, halfWidth, front, back]: Slice): Row {
  const ankle = rest(Joint.leftFoot);
  return around(16, (angle) => {
    const z = (front - back + (front + back) * squared(Math.cos(angle), 2.3)) / 2;
    const heelTaper = 0.82 + 0.18 * smoothstep(-0.02, 0.1, z);
    const x = halfWidth * heelTaper * squared(Math.sin(angle), 2.7);
    return vertexAt(new Vector3(ankle.x + x, height, ankle.z + z));
  });
}

/** A strap across the instep, `up` of the way from its lower slice to its upper one. */
function lace(up: number): Surface {
  const [lower, upper] = SLICES.slice(INSTEP_ROW).map(ring);
  const rows = [-0.08, 0.08].map((edge) =>
    [-1, 0, 1].map((column) => {
      const position = lower.at(column)!.position.clone();
      return vertexAt(position.lerp(upper.at(column)!.position, up + edge).add({ x: 0, y: 0.002, z: 0.001 }));
    }),
  );
  return sheet(rows, WELT);
}

export function createShoes(): BufferGeometry {
  const underBall = vertexAt(rest(Joint.leftToes).setY(0));
  const shoe = tube([[underBall], ...SLICES.map(ring)], (row) => SLICES[row][4]);
  return toGeometry(withRightSide([...shoe, ...[0.2, 0.55, 0.9].flatMap(lace)]));
}
