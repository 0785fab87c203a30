// Tops. All are cut from one block, whose hem falls over every bottom.

import { Joint, lerp } from '@kinroom/core';
import { Vector3, type BufferGeometry } from 'three';
import { fixed } from '../modelling/colours.ts';
import { cord, disc, patch, projector, type Point } from '../modelling/decal.ts';
import { toGeometry } from '../modelling/geometry.ts';
import { armWeights, neckWeights, rest } from '../modelling/rig.ts';
import { shrinkAllowance, subdivide } from '../modelling/subdivide.ts';
import {
  WHITE,
  across,
  around,
  keptRows,
  sheet,
  squared,
  tube,
  withRightSide,
  type Row,
  type Surface,
} from '../modelling/surface.ts';

const CLOTH = 0xe6e6e6;
const RIBBING = 0xbcbcbc;
const CREAM = fixed(0xf7f2e8);
const INK = fixed(0x30364a);

/** Metres from a joint. `sideLift` raises the slice's flanks, and `frontDrop` lowers its front. */
type Slice = readonly [
  joint: number,
  up: number,
  halfWidth: number,
  front: number,
  back: number,
  sideLift?: number,
  frontDrop?: number,
];

const TORSO: readonly Slice[] = [
  [Joint.hips, -0.005, 0.125, 0.075, 0.08],
  [Joint.hips, -0.032, 0.178, 0.114, 0.128],
  [Joint.hips, 0.008, 0.168, 0.11, 0.118],
  [Joint.hips, 0.026, 0.169, 0.114, 0.118],
  [Joint.spine, 0.055, 0.142, 0.11, 0.098],
  [Joint.chest, 0.065, 0.154, 0.125, 0.106],
  [Joint.upperChest, 0.028, 0.162, 0.126, 0.11, -0.012],
  [Joint.leftUpperArm, 0.008, 0.152, 0.092, 0.086, 0.034],
  [Joint.neck, 0.006, 0.068, 0.072, 0.06, 0.008, 0.022],
  [Joint.neck, 0.026, 0.058, 0.064, 0.054, 0, 0.024],
  [Joint.neck, 0.018, 0.044, 0.05, 0.04, 0, 0.02],
];
const COARSE_TORSO = [1, 4, 5, 6, 7, 8];
const HEM_ROWS = 2;
const CHEST_ROW = 5;
const ARMPIT_ROW = 6;
const COLLAR_ROW = 8;

interface Sleeve {
  rings: readonly (readonly [joint: number, out: number, radius: number])[];
  /** The rings of the coarsest level. */
  coarse: readonly number[];
}

const LONG_SLEEVE: Sleeve = {
  rings: [
    [Joint.leftUpperArm, 0.04, 0.051],
    [Joint.leftUpperArm, 0.115, 0.05],
    [Joint.leftLowerArm, -0.06, 0.045],
    [Joint.leftLowerArm, -0.005, 0.045],
    [Joint.leftLowerArm, 0.05, 0.044],
    [Joint.leftHand, -0.095, 0.042],
    [Joint.leftHand, -0.083, 0.034],
    [Joint.leftHand, -0.04, 0.034],
    [Joint.leftHand, -0.05, 0.017],
  ],
  coarse: [0, 2, 4, 7],
};
const CUFF_ROW = 7;

const SHORT_SLEEVE: Sleeve = {
  rings: [
    [Joint.leftUpperArm, 0.04, 0.051],
    [Joint.leftUpperArm, 0.1, 0.052],
    [Joint.leftUpperArm, 0.14, 0.05],
    [Joint.leftUpperArm, 0.166, 0.051],
    [Joint.leftUpperArm, 0.155, 0.024],
  ],
  coarse: [0, 3],
};

interface Cut {
  sleeve: Sleeve;
  /** Radians from the breastbone of one more column, which bounds an open front. */
  opening?: number;
  torsoColour(row: number, column: number): number;
  sleeveColour(row: number): number;
}

function torsoRow(slice: Slice, row: number, angles: readonly number[]): Row {
  const [joint, up, halfWidth, front, back, sideLift = 0, frontDrop = 0] = slice;
  const centre = rest(joint);
  const isCollar = row >= COLLAR_ROW;
  const exponent = isCollar ? 2 : 2.3;
  return angles.map((angle) => {
    const outward = squared(Math.sin(isCollar && angle < 0.5 ? 1.8 * angle : angle), exponent);
    const forward = squared(Math.cos(angle), exponent);
    const position = new Vector3(
      halfWidth * outward,
      centre.y + up + sideLift * outward ** 6 - frontDrop * Math.max(0, forward),
      centre.z + forward * (forward > 0 ? front : back),
    );
    return { position, weights: isCollar ? neckWeights(position) : armWeights(position) };
  });
}

function sleeveRing([joint, out, radius]: Sleeve['rings'][number], size: number): Row {
  return around(6, (angle) => {
    const offset = { x: out, y: size * radius * Math.cos(angle), z: size * radius * Math.sin(angle) };
    const position = rest(joint).add(offset);
    return { position, weights: armWeights(position) };
  });
}

/** The finest level is the cage subdivided. The others are the cage itself, which keeps its rings at the joints. */
function block(level: number, cut: Cut): Surface {
  const angles = across(7, (fraction) => Math.PI * fraction);
  if (cut.opening) angles.splice(1, 1, cut.opening, 0.62);
  const flank = angles.length - 4;
  const rows = TORSO.map((slice, row) => torsoRow(slice, row, angles));
  const kept = keptRows(rows, level, COARSE_TORSO);
  // The wearer looks down on the collar while their neck is hidden, so it has a lid.
  const lid = rest(Joint.neck).add({ x: 0, y: 0.004, z: 0 });
  const torso = sheet(
    [...kept.map((row) => rows[row]), [{ position: lid, weights: neckWeights(lid) }]],
    (band, column) => {
      const isArmhole = kept[band] === ARMPIT_ROW && (column === flank - 1 || column === flank);
      // A band that spans several rows takes the colour of the last.
      return isArmhole ? null : cut.torsoColour((kept[band + 1] ?? rows.length) - 1, column);
    },
  );

  const flankOf = (row: number) => rows[row].slice(flank - 1, flank + 2);
  const [upperFront, upperSide, upperBack] = flankOf(ARMPIT_ROW + 1);
  const armhole = [upperSide, upperFront, ...flankOf(ARMPIT_ROW), upperBack];
  const keptRings = keptRows(cut.sleeve.rings, level, cut.sleeve.coarse);
  const rings = keptRings.map((ring) =>
    sleeveRing(cut.sleeve.rings[ring], level === 0 ? shrinkAllowance(6) : 1.08),
  );
  const sleeve = tube([armhole, ...rings], (band) =>
    cut.sleeveColour(band === 0 ? 0 : keptRings[band - 1] + 1),
  );
  const cage = withRightSide([...torso, ...sleeve]);
  return level === 0 ? subdivide(cage) : cage;
}

const isRibbed = (row: number) => row < HEM_ROWS || row >= COLLAR_ROW;
const cuffed = (row: number) => (row >= CUFF_ROW ? RIBBING : CLOTH);
const bothSides = (points: readonly Point[]): Point[] => [
  ...points,
  ...points.map(([x, y]): Point => [-x, y]).toReversed(),
];

export function createSweater(level: number): BufferGeometry {
  return toGeometry(
    block(level, {
      sleeve: LONG_SLEEVE,
      torsoColour: (row) => (isRibbed(row) ? RIBBING : row === CHEST_ROW ? CREAM : CLOTH),
      sleeveColour: (row) => (row === 2 ? CREAM : cuffed(row)),
    }),
  );
}

export function createTee(level: number): BufferGeometry {
  const cloth = block(level, {
    sleeve: SHORT_SLEEVE,
    torsoColour: (row) => (row >= COLLAR_ROW ? CREAM : WHITE),
    sleeveColour: (row) => (row >= 3 ? CREAM : WHITE),
  });
  if (level === 2) return toGeometry(cloth);
  // A print of the sun over the sea.
  const front = projector(cloth);
  const sun = across(2, (outer) =>
    across(outer ? 11 : 1, (fraction) => {
      const angle = Math.PI * (1 - fraction);
      return front(0.046 * outer * Math.cos(angle), 1.262 + 0.046 * outer * Math.sin(angle), 0.003);
    }),
  );
  const waves = [0.052, 0.036, 0.018].flatMap((halfWidth, index) => {
    const y = 1.252 - 0.015 * index;
    return sheet(
      [y - 0.007, y].map((edge) => across(5, (f) => front(halfWidth * (2 * f - 1), edge, 0.002))),
      INK,
    );
  });
  return toGeometry([...cloth, ...sheet(sun, CREAM), ...waves]);
}

/** A roll of cloth round the neck, which hangs as a bag behind. */
function hood(level: number): Surface {
  const rows = across(level < 2 ? 7 : 4, (over) =>
    across(level < 2 ? 9 : 4, (back) => {
      const roll = lerp(-1.9, 3.6, over);
      const size = lerp(0.012, 0.03, Math.sqrt(back));
      const hang = back ** 3 * Math.max(0, -Math.sin(roll));
      const radius = lerp(0.074, 0.088, back) + size * Math.cos(roll) + 0.042 * hang;
      const height = lerp(-0.026, 0.018, Math.sin((Math.PI / 2) * Math.min(1, 1.5 * back)));
      const position = rest(Joint.neck).add({
        x: radius * Math.sin(Math.PI * back),
        y: height + size * Math.sin(roll) - 0.11 * hang,
        z: radius * Math.cos(Math.PI * back),
      });
      return { position, weights: armWeights(position.clone().setX(position.x * 0.6)) };
    }),
  );
  return withRightSide(sheet(rows, WHITE));
}

export function createHoodie(level: number): BufferGeometry {
  const cloth = block(level, {
    sleeve: LONG_SLEEVE,
    torsoColour: (row) => (isRibbed(row) ? RIBBING : CLOTH),
    sleeveColour: cuffed,
  });
  if (level === 2) return toGeometry([...cloth, ...hood(level)]);
  const front = projector(cloth);
  const pocket = bothSides([
    [0.035, 1.0],
    [0.095, 1.0],
    [0.1, 1.04],
    [0.07, 1.11],
    [0.03, 1.11],
  ]);
  const strings = [-1, 1].flatMap((side) =>
    cord(front, [0.026 * side, 1.4], [0.03 * side, 1.28], 0.0035, 5, CREAM),
  );
  return toGeometry([...cloth, ...hood(level), ...patch(front, pocket, 0.006, WHITE, RIBBING), ...strings]);
}

export function createJacket(level: number): BufferGeometry {
  const cloth = block(level, {
    sleeve: LONG_SLEEVE,
    opening: 0.2,
    torsoColour: (row, column) => (column === 0 ? CREAM : isRibbed(row) ? INK : CLOTH),
    sleeveColour: (row) => (row >= CUFF_ROW ? INK : row === 0 ? CLOTH : CREAM),
  });
  if (level === 2) return toGeometry(cloth);
  const front = projector(cloth);
  const details = [
    ...cord(front, [0.043, 0.945], [0.04, 1.412], 0.009, 12, INK),
    ...cord(front, [0.11, 1.01], [0.088, 1.085], 0.005, 3, INK),
  ];
  const badge = disc(front, [0.092, 1.3], 0.019, 0.003, CREAM, 10);
  return toGeometry([...cloth, ...withRightSide(details), ...badge]);
}
