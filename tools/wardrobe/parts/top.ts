// A crew-neck sweater.

import { Joint } from '@kinroom/core';
import { Vector3, type BufferGeometry } from 'three';
import { toGeometry } from '../modelling/geometry.ts';
import { armWeights, neckWeights, rest } from '../modelling/rig.ts';
import { shrinkAllowance, subdivide } from '../modelling/subdivide.ts';
import { WHITE, across, around, sheet, squared, tube, withRightSide, type Row } from '../modelling/surface.ts';

const CLOTH = 0xdedede;
const RIBBING = 0xb8b8b8;
const STRIPE = WHITE;

/** Metres from a joint. `sideLift` raises the slice's flanks, and `frontDrop` lowers its front. */
type Slice = readonly [
  joint: number,
  up: number,
  halfWidth: number,
  front: number,
  back: number,
  colourAbove: number,
  sideLift?: number,
  frontDrop?: number,
];

const TORSO: readonly Slice[] = [
  [Joint.hips, -0.005, 0.125, 0.075, 0.08, RIBBING],
  [Joint.hips, -0.028, 0.174, 0.11, 0.122, RIBBING],
  [Joint.hips, 0.012, 0.166, 0.108, 0.116, CLOTH],
  [Joint.hips, 0.028, 0.171, 0.116, 0.12, CLOTH],
  [Joint.spine, 0.055, 0.146, 0.114, 0.1, CLOTH],
  [Joint.chest, 0.065, 0.158, 0.125, 0.108, STRIPE],
  [Joint.upperChest, 0.028, 0.166, 0.128, 0.112, CLOTH, -0.012],
  [Joint.leftUpperArm, 0.012, 0.158, 0.095, 0.088, CLOTH, 0.04],
  [Joint.neck, 0.008, 0.07, 0.074, 0.06, RIBBING, 0.006, 0.018],
  [Joint.neck, 0.032, 0.062, 0.068, 0.056, RIBBING, 0, 0.02],
  [Joint.neck, 0.024, 0.046, 0.052, 0.042, RIBBING, 0, 0.016],
];
const ARMPIT_ROW = 6;
const COLLAR_ROW = 8;
const FLANK_COLUMN = 3;

const SLEEVE: readonly (readonly [joint: number, out: number, radius: number, colourBefore: number])[] = [
  [Joint.leftUpperArm, 0.04, 0.056, CLOTH],
  [Joint.leftUpperArm, 0.115, 0.051, CLOTH],
  [Joint.leftLowerArm, -0.06, 0.046, CLOTH],
  [Joint.leftLowerArm, -0.005, 0.046, CLOTH],
  [Joint.leftLowerArm, 0.05, 0.045, CLOTH],
  [Joint.leftHand, -0.095, 0.042, CLOTH],
  [Joint.leftHand, -0.083, 0.034, CLOTH],
  [Joint.leftHand, -0.045, 0.034, RIBBING],
  [Joint.leftHand, -0.052, 0.017, RIBBING],
];

function torsoRow(
  [joint, up, halfWidth, front, back, , sideLift = 0, frontDrop = 0]: Slice,
  row: number,
): Row {
  const centre = rest(joint);
  const isCollar = row >= COLLAR_ROW;
  const exponent = isCollar ? 2 : 2.3;
  return across(2 * FLANK_COLUMN + 1, (fraction) => {
    const outward = squared(Math.sin(Math.PI * fraction), exponent);
    const forward = squared(Math.cos(Math.PI * fraction), exponent);
    const position = new Vector3(
      halfWidth * outward,
      centre.y + up + sideLift * outward ** 6 - frontDrop * Math.max(0, forward),
      centre.z + forward * (forward > 0 ? front : back),
    );
    return { position, weights: isCollar ? neckWeights(position) : armWeights(position) };
  });
}

function sleeveRing([joint, out, radius]: (typeof SLEEVE)[number]): Row {
  const size = radius * shrinkAllowance(6);
  return around(6, (angle) => {
    const position = rest(joint).add({ x: out, y: size * Math.cos(angle), z: size * Math.sin(angle) });
    return { position, weights: armWeights(position) };
  });
}

export function createTop(): BufferGeometry {
  const rows = TORSO.map(torsoRow);
  // The wearer looks down on the collar while their neck is hidden, so it has a lid.
  const lid = rest(Joint.neck).add({ x: 0, y: 0.012, z: 0 });
  const torso = sheet([...rows, [{ position: lid, weights: neckWeights(lid) }]], (row, column) => {
    const isArmhole = row === ARMPIT_ROW && (column === FLANK_COLUMN - 1 || column === FLANK_COLUMN);
    return isArmhole ? null : TORSO[row][5];
  });

  const flankOf = (row: number) => rows[row].slice(FLANK_COLUMN - 1, FLANK_COLUMN + 2);
  const [upperFront, upperSide, upperBack] = flankOf(ARMPIT_ROW + 1);
  const armhole = [upperSide, upperFront, ...flankOf(ARMPIT_ROW), upperBack];
  const sleeve = tube([armhole, ...SLEEVE.map(sleeveRing)], (row) => SLEEVE[row][3]);

  return toGeometry(subdivide(withRightSide([...torso, ...sleeve])));
}
