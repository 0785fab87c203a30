// The left eye: a ball that turns with its bone, under a lid that stays with the head.

import { Joint, lerp } from '@kinroom/core';
import { Vector3 } from 'three';
import { SKIN } from '../modelling/colours.ts';
import { only, rest } from '../modelling/rig.ts';
import { WHITE, across, around, sheet, tube, type Row, type Surface, type Vertex } from '../modelling/surface.ts';

const RADIUS = 0.0205;
const SCLERA = 0xf7f4ef;
const IRIS = 0x5a3a26;
const PUPIL = 0x14100f;
const LASHES = 0x241a17;

/** Radians from the line of sight, with the colour of the band that starts there. */
const BANDS = [
  [1.5, SCLERA],
  [0.95, SCLERA],
  [0.54, IRIS],
  [0.33, PUPIL],
] as const;

/** The point of the ball `offAxis` radians from the line of sight, toward `angle` as seen from the front. */
function onBall(offAxis: number, angle: number): Vector3 {
  const spread = Math.sin(offAxis);
  return new Vector3(spread * Math.cos(angle), spread * Math.sin(angle), Math.cos(offAxis));
}

function fromCentre(direction: Vector3, lift: number, bone: number): Vertex {
  return { position: direction.setLength(RADIUS + lift).add(rest(Joint.leftEye)), weights: only(bone) };
}

export function eyeball(): Surface {
  const rings = BANDS.map(([offAxis]) =>
    around(16, (angle) => fromCentre(onBall(offAxis, angle), 0, Joint.leftEye)),
  );
  return tube([...rings, [fromCentre(onBall(0, 0), 0, Joint.leftEye)]], (row) => BANDS[row][1]);
}

/** A painted highlight keeps the eye lively under any lighting. */
export function glint(): Surface {
  const at = (x: number, y: number) => fromCentre(new Vector3(0.12 + x, 0.17 + y, 1), 0.0002, Joint.leftEye);
  return tube([around(6, (angle) => at(0.09 * Math.cos(angle), 0.09 * Math.sin(angle))), [at(0, 0)]], WHITE);
}

/** An arc over the ball from corner to corner, `raised` radians above the lid's edge. */
function lidRow(raised: number, lift: number): Row {
  return across(7, (outward) => {
    const sideways = lerp(-1.1, 1.2, outward);
    const up = 0.54 + raised;
    const direction = new Vector3(Math.tan(sideways), Math.sin(up), Math.cos(up));
    return fromCentre(direction, lift, Joint.head);
  });
}

export function lashes(): Surface {
  return sheet([lidRow(-0.03, -0.0004), lidRow(0, 0.0014), lidRow(0.09, 0.0012)], LASHES);
}

export function eyelid(): Surface {
  return sheet([lidRow(0.09, 0.0012), lidRow(0.4, 0.0006), lidRow(0.8, -0.001)], SKIN);
}
