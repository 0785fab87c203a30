// Shoes, as level slices from the sole up. Each ends in a sock or shaft that fits over a leg and inside trousers.

import { Joint, lerp, smoothstep } from '@kinroom/core';
import { Vector3, type BufferGeometry } from 'three';
import { fixed } from '../modelling/colours.ts';
import { cord, disc, projector } from '../modelling/decal.ts';
import { toGeometry } from '../modelling/geometry.ts';
import { bodyWeights, mix, only, rest } from '../modelling/rig.ts';
import {
  around,
  keptRows,
  squared,
  tube,
  withRightSide,
  type Row,
  type Surface,
  type Vertex,
} from '../modelling/surface.ts';

const UPPER = 0xe8e8e8;
const TRIM = 0x9c9c9c;
const LEATHER = 0xb0a090;
const RUBBER = fixed(0xf7f4ee);
const GUM = fixed(0xb98d5e);
const DARK = fixed(0x35302f);
const ANKLE = rest(Joint.leftFoot);

/** Metres above the floor, and from the ankle. */
type Slice = readonly [
  height: number,
  halfWidth: number,
  front: number,
  back: number,
  colourBelow: number,
  toeColour?: number,
];

function vertexAt(position: Vector3): Vertex {
  const towardToes = smoothstep(-0.035, 0.025, position.z - rest(Joint.leftToes).z);
  return { position, weights: mix(bodyWeights(position), only(Joint.leftToes), towardToes) };
}

function ring([height, halfWidth, front, back]: Slice, sides: number): Row {
  const isFoot = smoothstep(0.05, 0.12, front);
  return around(sides, (angle) => {
    const z = (front - back + (front + back) * squared(Math.cos(angle), lerp(2, 2.3, isFoot))) / 2;
    const heelTaper = 1 - 0.18 * isFoot * smoothstep(0.1, -0.02, z);
    const x = halfWidth * heelTaper * squared(Math.sin(angle), lerp(2, 2.7, isFoot));
    return vertexAt(new Vector3(ANKLE.x + x, height, ANKLE.z + z));
  });
}

function shoe(slices: readonly Slice[], level: number, details: (shell: Surface) => Surface): BufferGeometry {
  const sides = [14, 8, 5][level];
  const underBall = vertexAt(rest(Joint.leftToes).setY(0));
  const inLeg = vertexAt(ANKLE.clone().setY(slices.at(-1)![0]));
  const last = slices.length - 1;
  const kept = keptRows(slices, level, [0, 3, last - 2, last]);
  const shell = tube(
    [[underBall], ...kept.map((row) => ring(slices[row], sides)), [inLeg]],
    (band, column) => {
      const [, , , , colour, toeColour = colour] = slices[kept[band] ?? last];
      return Math.min(column, sides - 1 - column) < Math.floor(sides / 7) ? toeColour : colour;
    },
  );
  return toGeometry(withRightSide(level === 0 ? [...shell, ...details(shell)] : shell));
}

function laces(shell: Surface, heights: readonly number[], colour: number): Surface {
  const front = projector(shell);
  return heights.flatMap((y) => cord(front, [ANKLE.x - 0.016, y], [ANKLE.x + 0.016, y], 0.0022, 3, colour));
}

export function createTrainers(level: number): BufferGeometry {
  const slices: Slice[] = [
    [0, 0.048, 0.19, 0.066, GUM],
    [0.007, 0.053, 0.2, 0.072, GUM],
    [0.028, 0.051, 0.198, 0.069, RUBBER],
    [0.048, 0.047, 0.182, 0.066, UPPER],
    [0.062, 0.043, 0.145, 0.063, UPPER],
    [0.08, 0.041, 0.09, 0.057, UPPER],
    [0.102, 0.039, 0.052, 0.05, UPPER],
    [0.104, 0.033, 0.036, 0.037, TRIM],
    [0.165, 0.034, 0.035, 0.037, RUBBER],
  ];
  return shoe(slices, level, (shell) => {
    const side = projector(shell, Math.PI / 2);
    const flashes = [-0.03, -0.05].flatMap((x) =>
      cord(side, [x - 0.016, 0.031], [x, 0.066], 0.005, 3, RUBBER),
    );
    return [...laces(shell, [0.068, 0.077, 0.088], RUBBER), ...flashes];
  });
}

export function createHighTops(level: number): BufferGeometry {
  const slices: Slice[] = [
    [0, 0.048, 0.194, 0.064, RUBBER],
    [0.016, 0.05, 0.198, 0.066, RUBBER],
    [0.02, 0.05, 0.198, 0.066, DARK],
    [0.028, 0.049, 0.196, 0.065, RUBBER],
    [0.047, 0.045, 0.178, 0.063, UPPER, RUBBER],
    [0.058, 0.042, 0.135, 0.06, UPPER, RUBBER],
    [0.08, 0.04, 0.075, 0.053, UPPER],
    [0.11, 0.038, 0.044, 0.043, UPPER],
    [0.175, 0.037, 0.04, 0.04, UPPER],
  ];
  return shoe(slices, level, (shell) => [
    ...laces(shell, [0.066, 0.078, 0.095, 0.112], RUBBER),
    ...disc(projector(shell, Math.PI / 2), [0.005, 0.092], 0.015, 0.002, RUBBER),
  ]);
}

export function createBoots(level: number): BufferGeometry {
  const slices: Slice[] = [
    [0, 0.053, 0.198, 0.07, DARK],
    [0.026, 0.055, 0.203, 0.072, DARK],
    [0.031, 0.05, 0.196, 0.067, GUM],
    [0.058, 0.048, 0.188, 0.066, LEATHER],
    [0.073, 0.044, 0.152, 0.062, LEATHER],
    [0.086, 0.042, 0.08, 0.055, LEATHER],
    [0.118, 0.039, 0.044, 0.044, LEATHER],
    [0.2, 0.039, 0.04, 0.043, LEATHER],
    [0.225, 0.041, 0.041, 0.047, DARK],
  ];
  return shoe(slices, level, (shell) => laces(shell, [0.082, 0.096, 0.112], GUM));
}

export function createLoafers(level: number): BufferGeometry {
  const slices: Slice[] = [
    [0, 0.045, 0.2, 0.064, DARK],
    [0.012, 0.046, 0.203, 0.066, DARK],
    [0.03, 0.043, 0.192, 0.065, LEATHER],
    [0.044, 0.04, 0.155, 0.063, LEATHER],
    [0.066, 0.039, 0.092, 0.058, LEATHER],
    [0.067, 0.034, 0.078, 0.051, TRIM],
    [0.098, 0.032, 0.04, 0.038, DARK],
    [0.155, 0.033, 0.034, 0.036, DARK],
  ];
  return shoe(slices, level, (shell) =>
    cord(projector(shell), [ANKLE.x - 0.022, 0.057], [ANKLE.x + 0.022, 0.057], 0.003, 5, fixed(0xe2b857)),
  );
}
