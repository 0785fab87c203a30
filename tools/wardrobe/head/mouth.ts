// The left half of the mouth: lips as rings of the face's skin, and what lies behind them.

import { lerp } from '@kinroom/core';
import { SKIN, fixed } from '../modelling/colours.ts';
import { across, sheet, type Row, type Surface } from '../modelling/surface.ts';
import { MOUTH_HALF_WIDTH, MOUTH_UP, faceVertex, jawShare } from './feature.ts';
import { onFace } from './skull.ts';

export const UPPER_LIP = 0xdcaaa6;
const LOWER_LIP = 0xe8b6b2;
const LIP_LINE = 0x8a5252;
const CAVITY = fixed(0x4a171d);
const TEETH = fixed(0xfffcf5);
const TONGUE = fixed(0xd4666c);

/** The line where the lips meet. At rest it smiles a little. */
export function lipLine(x: number): number {
  return MOUTH_UP + 0.0042 * (x / MOUTH_HALF_WIDTH) ** 2;
}

/** From the face inward. Metres beyond the corner, above and below the line, and in front of the skin. */
const RINGS = [
  { wider: 0.005, above: 0.009, below: 0.012, lift: 0.0003, lip: 0.6 },
  { wider: 0.0008, above: 0.0056, below: 0.008, lift: 0.0014, lip: 0.9 },
  { wider: 0.0004, above: 0.0027, below: 0.004, lift: 0.0026, lip: 1 },
  { wider: 0, above: 0.0005, below: 0.0005, lift: 0.0008, lip: 1 },
  { wider: -0.0004, above: -0.0001, below: -0.0001, lift: -0.002, lip: 1 },
];
const CAVITY_RING = { wider: 0.003, above: 0.01, below: 0.012, lift: -0.016, lip: 0.3 };

function ring({ wider, above, below, lift, lip }: (typeof RINGS)[number], count: number): Row {
  return across(count, (fraction) => {
    const outward = Math.sin(Math.PI * fraction);
    const down = Math.cos(Math.PI * fraction);
    const fullness = Math.abs(down) ** lerp(0.6, 0.9, lip);
    const up = lipLine(MOUTH_HALF_WIDTH * outward) + (down > 0 ? -below : above) * fullness;
    const position = onFace((MOUTH_HALF_WIDTH + wider) * outward, up, lift > 0 ? lift * fullness : lift);
    const parted = down > 0 ? 0.4 + 0.6 * down ** 0.7 : 0.4 * (1 + down) ** 2;
    return faceVertex(position, { lip, jaw: lerp(jawShare(position), parted, lip) });
  });
}

/** Fills `opening`, which runs from under the lower lip round the corner to over the upper lip. */
export function lips(opening: Row): Surface {
  const rings = RINGS.map((each) => ring(each, opening.length));
  return sheet([opening, ...rings], (row, column) => {
    if (row < 2) return SKIN;
    if (row === RINGS.length - 1) return LIP_LINE;
    return column < (opening.length - 1) / 2 ? LOWER_LIP : UPPER_LIP;
  });
}

function teeth(jaw: number, from: number, to: number, depth: number): Surface {
  const rows = [from, to].map((up) =>
    across(6, (outward) => {
      const x = 0.026 * Math.sin(1.3 * outward);
      const position = onFace(x, MOUTH_UP + up + 0.005 * outward ** 2);
      position.z = onFace(0, MOUTH_UP).z - depth - 0.013 * outward ** 2.5;
      return faceVertex(position, { kind: 'teeth', jaw });
    }),
  );
  return sheet(rows, TEETH);
}

function tongue(): Surface {
  const front = onFace(0, MOUTH_UP - 0.008, -0.011);
  const sizes = [
    [0, 0],
    [0.002, 0.55],
    [0.008, 0.9],
    [0.026, 1],
  ];
  const rows = sizes.map(([back, size]) =>
    across(size > 0 ? 5 : 1, (fraction) => {
      const x = 0.0135 * size * Math.sin(Math.PI * fraction);
      const y = 0.004 * size * Math.cos(Math.PI * fraction) + 0.2 * back;
      return faceVertex(front.clone().add({ x, y, z: -back }), { kind: 'tongue', jaw: 0.9 });
    }),
  );
  return sheet(rows, TONGUE);
}

export function cavity(count: number): Surface {
  const throat = faceVertex(onFace(0, MOUTH_UP, -0.05), { kind: 'teeth', jaw: 0.5 });
  return sheet([ring(RINGS.at(-1)!, count), ring(CAVITY_RING, count), [throat]], CAVITY);
}

export function teethAndTongue(): Surface {
  return [...teeth(0, -0.0032, 0.011, 0.005), ...teeth(1, -0.013, -0.004, 0.0075), ...tongue()];
}
