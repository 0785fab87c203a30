// One skin from the forearm to the fingertips. The left hand rests palm down with its thumb toward +Z.

import { Joint, lerp, smoothstep } from '@kinroom/core';
import { Color, Vector3, type BufferGeometry } from 'three';
import { SKIN } from '../modelling/colours.ts';
import { toGeometry } from '../modelling/geometry.ts';
import { armWeights, mix, only, rest, type Weights } from '../modelling/rig.ts';
import { subdivide } from '../modelling/subdivide.ts';
import {
  WHITE,
  across,
  tube,
  withRightSide,
  type Row,
  type Surface,
  type Vertex,
} from '../modelling/surface.ts';

const NAIL = WHITE;
const PALM = new Color(0xffece8);
const WRIST = rest(Joint.leftHand);
const UP = new Vector3(0, 1, 0);

/** From -Z to +Z. A finger's other two bones follow its first. */
const FINGERS = [
  { first: Joint.leftLittleProximal, tip: Joint.leftLittleTip, radius: 0.0088 },
  { first: Joint.leftRingProximal, tip: Joint.leftRingTip, radius: 0.0096 },
  { first: Joint.leftMiddleProximal, tip: Joint.leftMiddleTip, radius: 0.0102 },
  { first: Joint.leftIndexProximal, tip: Joint.leftIndexTip, radius: 0.01 },
];
type Finger = (typeof FINGERS)[number];

/** A ring around the hand has this many vertices along the back, and as many along the palm. */
const COLUMNS = FINGERS.length + 1;

/** Metres from the wrist. */
type Slice = readonly [out: number, halfWidth: number, back: number, palm: number, centreZ: number];

const FOREARM_AND_PALM: readonly Slice[] = [
  [-0.08, 0.026, 0.024, 0.024, 0],
  [-0.04, 0.029, 0.023, 0.023, 0],
  [-0.008, 0.027, 0.018, 0.019, 0],
  [0.016, 0.037, 0.018, 0.026, -0.001],
  [0.056, 0.044, 0.017, 0.019, -0.005],
];
const THUMB_ROW = 3;

/** From inside a short sleeve. */
const ARM: readonly Slice[] = [
  [-0.42, 0.036, 0.036, 0.036, 0],
  [-0.36, 0.043, 0.042, 0.042, 0],
  [-0.3, 0.038, 0.037, 0.037, 0],
  [-0.255, 0.036, 0.034, 0.034, 0],
  [-0.2, 0.04, 0.037, 0.037, 0],
  [-0.11, 0.032, 0.028, 0.028, 0],
];

function ringFrom(vertexAt: (column: number, side: 1 | -1) => Vertex): Row {
  const line = (side: 1 | -1) => across(COLUMNS, (_, column) => vertexAt(column, side));
  return [...line(1), ...line(-1).toReversed()];
}

function sliceRing([out, halfWidth, back, palm, centreZ]: Slice, row: number): Row {
  return ringFrom((column, side) => {
    const angle = (Math.PI * (column + 0.5)) / COLUMNS;
    const fullness = Math.sin(angle) ** (row < THUMB_ROW ? 1 : 0.55);
    const position = rest(Joint.leftHand).add({
      x: out,
      y: fullness * (side > 0 ? back : -palm),
      z: centreZ - halfWidth * Math.cos(angle),
    });
    // The ball of the thumb follows the thumb.
    const thumbPull = row < THUMB_ROW ? 0 : [0, 0, 0, side > 0 ? 0 : 0.3, side > 0 ? 0.2 : 0.5][column];
    return { position, weights: mix(armWeights(position), only(Joint.leftThumbMetacarpal), thumbPull) };
  });
}

/** A ring that follows the arc of the knuckles, with a pair of vertices on each side of each finger. */
function knuckleRing(out: number, back: number, palm: number, fingerPull: number): Row {
  return ringFrom((column, side) => {
    const before = FINGERS[Math.max(column - 1, 0)];
    const after = FINGERS[Math.min(column, FINGERS.length - 1)];
    const edge = before === after ? Math.sign(column - 1) : 0;
    const position = rest(before.first)
      .lerp(rest(after.first), 0.5)
      .add({
        x: out,
        y: (side > 0 ? back : -palm) * (edge === 0 ? 1 : 0.8),
        z: edge * (after.radius + 0.0015),
      });
    const fingers = mix(only(before.first), only(after.first), 0.5);
    return { position, weights: mix(only(Joint.leftHand), fingers, fingerPull) };
  });
}

/** Metres past a joint, with the weights there. */
type Station = readonly [joint: number, past: number, radius: number, weights: Weights];

/** Square rings, which subdivision rounds, from an opening in the palm to a closed tip with a nail. */
function digit(opening: Row, stations: readonly Station[]): Surface {
  const along = rest(stations.at(-1)![0]).sub(rest(stations[0][0])).normalize();
  const sideways = along.clone().cross(UP);
  const rings = stations.map(([joint, past, radius, weights]) =>
    [
      [1, -1],
      [1, 1],
      [-1, 1],
      [-1, -1],
    ].map(([up, side]) => ({
      position: rest(joint)
        .addScaledVector(along, past)
        .addScaledVector(UP, up * radius * 0.94)
        .addScaledVector(sideways, side * radius),
      weights,
    })),
  );
  const skin = tube([opening, ...rings], (row, column) =>
    row === rings.length - 1 && column === 0 ? NAIL : SKIN,
  );
  return [...skin, { corners: rings.at(-1)!, colour: SKIN }];
}

function bendInto(bone: number, amount: number): Weights {
  return mix(only(bone - 1), only(bone), amount);
}

function fingerStations({ first, tip, radius }: Finger): Station[] {
  const taper = (amount: number) => lerp(radius, radius * 0.8, amount);
  return [
    [first + 1, -0.008, taper(0), bendInto(first + 1, 0.05)],
    [first + 1, 0.005, taper(0.05), bendInto(first + 1, 0.9)],
    [first + 2, 0, taper(0.45), bendInto(first + 2, 0.5)],
    [tip, -0.012, taper(0.6), only(first + 2)],
    [tip, 0.0015, taper(0.95), only(first + 2)],
  ];
}

const THUMB: readonly Station[] = [
  [Joint.leftThumbProximal, -0.002, 0.0148, bendInto(Joint.leftThumbProximal, 0.35)],
  [Joint.leftThumbDistal, -0.012, 0.0116, only(Joint.leftThumbProximal)],
  [Joint.leftThumbDistal, 0.002, 0.0118, bendInto(Joint.leftThumbDistal, 0.7)],
  [Joint.leftThumbTip, -0.013, 0.0112, only(Joint.leftThumbDistal)],
  [Joint.leftThumbTip, 0.001, 0.0094, only(Joint.leftThumbDistal)],
];

/** Palms are rosier, which also shows at a glance which way a hand faces. */
function flushPalm(colour: Color, at: Vector3): void {
  colour.lerp(
    PALM,
    smoothstep(-0.004, -0.016, at.y - WRIST.y) * smoothstep(0, 0.03, Math.abs(at.x) - WRIST.x),
  );
}

/** Without `bareArms` the skin ends inside a long sleeve's cuff. */
export function createHands(level: number, bareArms: boolean): BufferGeometry {
  const webbing = knuckleRing(0.013, 0.0105, 0.0105, 0.9);
  const rings = [...FOREARM_AND_PALM.map(sliceRing), knuckleRing(-0.006, 0.0145, 0.0155, 0.2), webbing];
  const arm = bareArms ? ARM.map((slice) => sliceRing(slice, 0)) : [];
  const palm = [
    ...tube([...arm, rings[1]], SKIN),
    ...tube(rings, (row, column) => {
      const isLeftOut = (bareArms && row === 0) || (row === THUMB_ROW && column === COLUMNS - 1);
      return isLeftOut ? null : SKIN;
    }),
  ];

  const fingers = FINGERS.flatMap((finger, column) => {
    const opening = [column, column + 1, -column - 2, -column - 1].map((index) => webbing.at(index)!);
    return digit(opening, fingerStations(finger));
  });
  const [near, far] = rings.slice(THUMB_ROW);
  const thumb = digit([far[COLUMNS - 1], near[COLUMNS - 1], near[COLUMNS], far[COLUMNS]], THUMB);

  const skin = withRightSide(subdivide([...palm, ...fingers, ...thumb]));
  return toGeometry(level === 0 ? skin : skin.map((face) => ({ ...face, colour: SKIN })), flushPalm);
}
