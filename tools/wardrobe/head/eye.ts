// The left eye: a ball that turns with its bone, in lids that are rings of the face's own skin.

import { Joint, lerp, smoothstep } from '@kinroom/core';
import { Vector3 } from 'three';
import { SKIN, fixed } from '../modelling/colours.ts';
import { only, rest } from '../modelling/rig.ts';
import { across, around, sheet, tube, type Row, type Surface, type Vertex } from '../modelling/surface.ts';
import { faceVertex } from './feature.ts';
import { onFace } from './skull.ts';

const EYE = rest(Joint.leftEye);
const RADIUS = 0.021;
const LID_RADIUS = RADIUS + 0.0021;
const HALF_WIDTH = 0.0178;
export const SCLERA = fixed(0xfaf7f2);
export const PUPIL = fixed(0x120d0c);
const LASHES = fixed(0x241816);
export const BROW = 0x5c4c48;
const LOWER_RIM = 0xb89a96;

/** Radians from the line of sight, with the colour of the band that starts there. */
const BANDS = [
  [1.75, SCLERA],
  [1.1, SCLERA],
  [0.59, fixed(0x2e1c14)],
  [0.52, fixed(0x6f4429)],
  [0.33, PUPIL],
] as const;

function onBall(direction: Vector3, lift: number, bone: number): Vertex {
  return { position: direction.setLength(RADIUS + lift).add(EYE), weights: only(bone) };
}

export function eyeball(): Surface {
  const at = (offAxis: number, angle: number) => {
    const spread = Math.sin(offAxis);
    const direction = new Vector3(spread * Math.cos(angle), spread * Math.sin(angle), Math.cos(offAxis));
    return onBall(direction, 0, Joint.leftEye);
  };
  const rings = BANDS.map(([offAxis]) => around(14, (angle) => at(offAxis, angle)));
  return tube([...rings, [at(0, 0)]], (row) => BANDS[row][1]);
}

/** Painted highlights keep the eyes lively under any lighting. Both lie to the same side. */
export function glints(): Surface {
  return [1, -1].flatMap((side) => {
    const bone = side > 0 ? Joint.leftEye : Joint.rightEye;
    const corners = around(7, (angle) => {
      const direction = new Vector3(0.2 + 0.115 * Math.cos(angle), 0.2 + 0.115 * Math.sin(angle), 1);
      return { position: direction.setLength(RADIUS + 0.0002).add(rest(bone)), weights: only(bone) };
    });
    return { corners, colour: fixed(0xffffff) };
  });
}

/** The lids' edge as seen from the front, from the eye's centre. The angle starts at the outer corner. */
function lidEdge(angle: number, upper: number, lower: number): [x: number, up: number] {
  const outward = Math.cos(angle);
  const height = Math.sin(angle);
  const corners = -0.0008 + 0.0012 * outward;
  const open =
    height > 0
      ? 0.0112 * height ** 0.9 * (1 - 0.1 * outward)
      : -0.0098 * Math.abs(height) ** 1.1 * (1 + 0.1 * outward);
  const shut = -0.0048 * height ** 2;
  return [0.0008 + HALF_WIDTH * outward, corners + lerp(shut, open, height > 0 ? upper : lower)];
}

/** From the face inward: metres outside the edge, the share of its motion, and how closely it hugs the ball. */
const LID_RINGS = [
  { margin: 0.0064, follows: 0.12, hug: 0.45 },
  { margin: 0.0044, follows: 0.55, hug: 0.9 },
  { margin: 0.0022, follows: 1, hug: 1 },
  { margin: 0, follows: 1, hug: 1 },
];

function lidPoint(ring: (typeof LID_RINGS)[number], angle: number, upper: number, lower: number): Vector3 {
  const [edgeX, edgeUp] = lidEdge(angle, lerp(1, upper, ring.follows), lerp(1, lower, ring.follows));
  // The lashes are this band: thick above and toward the outer corner, a hairline below.
  const lashes = lerp(0.3, 0.85 + 0.55 * Math.cos(angle), smoothstep(-0.3, 0.15, Math.sin(angle)));
  const margin = ring.margin * (ring === LID_RINGS[2] ? lashes : 1);
  const x = edgeX + margin * Math.cos(angle) * (Math.cos(angle) > 0 ? 1 : 0.65);
  const up = edgeUp + margin * Math.sin(angle);
  const point = onFace(EYE.x + x, up);
  const overBall = EYE.z + Math.sqrt(Math.max(0.009 ** 2, LID_RADIUS ** 2 - x * x - up * up));
  return point.setZ(overBall > point.z ? overBall : lerp(point.z, overBall, ring.hug));
}

/** Fills `opening`, an anticlockwise ring of the face that starts beside the outer corner. */
export function lids(opening: Row): Surface {
  const angles = opening.map(({ position }) => Math.atan2(position.y - EYE.y, (position.x - EYE.x) * 0.9));
  const ringOf = (place: (angle: number, upper: number, lower: number) => Vector3) =>
    angles.map((angle) =>
      faceVertex(place(angle, 1, 1), { withLids: (upper, lower) => place(angle, upper, lower) }),
    );
  const rings = LID_RINGS.map((ring) => ringOf((...state) => lidPoint(ring, ...state)));
  const paint = (column: number) => (Math.sin(angles[column] + 0.14) > -0.12 ? LASHES : LOWER_RIM);
  // The rim has its own vertices, so that it leaves the lids' shading smooth.
  const edge = (...state: [number, number, number]) => lidPoint(LID_RINGS[3], ...state);
  const rim = [ringOf(edge), ringOf((...state) => edge(...state).lerp(EYE, 0.18))];
  return [
    ...tube([opening, ...rings], (row, column) => (row < 3 ? SKIN : paint(column))),
    ...tube(rim, (_, column) => paint(column)),
  ];
}

export function brow(steps: number): Surface {
  const rows = [-1, 0, 1].map((edge) =>
    across(steps, (fraction) => {
      const outward = (1 - Math.cos(Math.PI * fraction)) / 2;
      const arch = 0.0042 * Math.sin(Math.PI * outward ** 1.2) - 0.002 * outward;
      const halfThickness = 0.0005 + lerp(0.0036, 0.0018, outward) * Math.sin(Math.PI * fraction) ** 0.4;
      const up = 0.026 + arch + edge * halfThickness;
      return faceVertex(onFace(lerp(0.015, 0.056, outward), up, edge === 0 ? 0.002 : 0.0007), {
        kind: 'brow',
      });
    }),
  );
  return sheet(rows, BROW);
}
