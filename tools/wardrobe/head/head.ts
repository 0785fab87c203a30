// The head as one part: skin with openings for eyes and mouth, their contents, ears and neck.

import { Joint, lerp, smoothstep } from '@kinroom/core';
import { Color, Vector3, type BufferGeometry } from 'three';
import { SKIN } from '../modelling/colours.ts';
import { toGeometry } from '../modelling/geometry.ts';
import { neckWeights, rest } from '../modelling/rig.ts';
import { across, around, sheet, tube, withRightSide, type Row, type Surface } from '../modelling/surface.ts';
import { EXPRESSIONS } from './expressions.ts';
import { BROW, PUPIL, SCLERA, brow, eyeball, glints, lids } from './eye.ts';
import { MOUTH_HALF_WIDTH, faceVertex } from './feature.ts';
import { UPPER_LIP, cavity, lipLine, lips, teethAndTongue } from './mouth.ts';
import { EYES, bump, onFace, onHead, onSkin, onSkull } from './skull.ts';

const BLUSH = new Color(0xf4c4be);
const SHADOW = new Color(0xc4a49c);
const EAR_HOLLOW = 0xdcbab2;

/** The skin's grid: places around the head, and millimetres above the eyes. */
const COLUMNS = [0, 0.05, 0.1, 0.18, 0.28, 0.38, 0.48, 0.58, 0.68, 0.79, 0.89, 0.965, 1, 1.09, 1.33, 1.65, 2];
const ROWS = [
  -104, -102.5, -98.5, -92, -85, -78, -68, -58, -51, -44, -39.5, -35, -30.5, -26, -20, -11, -4, 3, 11, 21, 34,
  50, 68, 88, 108, 120,
];

/** The grid's lines that bound an opening. */
type Block = { left: number; right: number; bottom: number; top: number };
const EYE_BLOCK: Block = { left: 2, right: 8, bottom: ROWS.indexOf(-20), top: ROWS.indexOf(21) };
const MOUTH_BLOCK: Block = { left: 0, right: 6, bottom: ROWS.indexOf(-78), top: ROWS.indexOf(-44) };

function grid(columns: readonly number[], rows: readonly number[]): Row[] {
  return rows.map((up, row) =>
    (row === 0 || row === rows.length - 1 ? [0] : columns).map((place) =>
      faceVertex(onSkin(place, up / 1000)),
    ),
  );
}

/** Anticlockwise from the bottom left corner, along the bottom, the right and the top. */
function threeSides(rows: readonly Row[], { left, right, bottom, top }: Block): Row {
  return [
    ...rows[bottom].slice(left, right),
    ...rows.slice(bottom, top).map((row) => row[right]),
    ...rows[top].slice(left, right + 1).toReversed(),
  ];
}

function halfFace(): Surface {
  const rows = grid(COLUMNS, ROWS);
  const skin = sheet(rows, (row, column) => {
    const holds = ({ left, right, bottom, top }: Block) =>
      row >= bottom && row < top && column >= left && column < right;
    return holds(EYE_BLOCK) || holds(MOUTH_BLOCK) ? null : SKIN;
  });
  const besideNose = rows.slice(EYE_BLOCK.bottom + 1, EYE_BLOCK.top).map((row) => row[EYE_BLOCK.left]);
  const eye = [...threeSides(rows, EYE_BLOCK), ...besideNose.toReversed()];
  const mouth = threeSides(rows, MOUTH_BLOCK);
  return [skin, lids(eye), eyeball(), brow(8), lips(mouth), cavity(mouth.length)].flat();
}

/** From afar, features are patches on a plain head: simplifying real ones would lose them. */
function halfDistantFace(): Surface {
  const patch = (colour: number, lift: number, points: number[][]) => ({
    corners: points.map(([x, up]) => onHead(onFace(x, up, lift))),
    colour,
  });
  const oval = (width: number, height: number) =>
    around(6, (angle) => [0.032 + width * Math.cos(angle), height * Math.sin(angle)]);
  const mouth = [
    [0, lipLine(0) - 0.005],
    [MOUTH_HALF_WIDTH, lipLine(MOUTH_HALF_WIDTH)],
    [0, lipLine(0) + 0.003],
  ];
  return [
    ...sheet(grid([0, 0.22, 0.6, 0.9, 1.02, 1.35, 2], [-104, -95, -72, -44, -29, 0, 45, 90, 116]), SKIN),
    patch(SCLERA, 0.001, oval(0.017, 0.01)),
    patch(PUPIL, 0.004, oval(0.01, 0.011)),
    patch(BROW, 0.002, [
      [0.014, 0.022],
      [0.053, 0.022],
      [0.04, 0.03],
      [0.016, 0.029],
    ]),
    patch(UPPER_LIP, 0.002, mouth),
  ];
}

function halfNeck(rings: number, columns: number): Surface {
  const rows = across(rings, (up) => {
    const centre = rest(Joint.neck).lerp(rest(Joint.head), 1.55 * up - 0.35);
    const radius = 0.04 + 0.03 * (up - 0.55) ** 2;
    return across(columns, (back) => {
      const angle = Math.PI * back;
      const position = new Vector3(Math.sin(angle), 0, Math.cos(angle)).multiplyScalar(radius).add(centre);
      return { position, weights: neckWeights(position) };
    });
  });
  return sheet(rows, SKIN);
}

function ear(): Surface {
  const centre = onSkull(Math.PI / 2, -0.14, 0.003);
  const profile = [
    [0.6, -0.014],
    [1, -0.002],
    [0.9, 0.004],
    [0.6, 0.0035],
    [0, -0.001],
  ];
  const rings = profile.map(([size, out]) =>
    around(size > 0 ? 10 : 1, (angle) => {
      const width = 0.0145 + 0.002 * Math.cos(angle);
      const offset = new Vector3(out, 0.021 * size * Math.cos(angle), width * size * Math.sin(angle));
      return onHead(offset.applyAxisAngle({ x: 0, y: 1, z: 0 }, -0.7).add(centre));
    }),
  );
  return tube(rings, (row) => (row === profile.length - 2 ? EAR_HOLLOW : SKIN));
}

/** Warm cheeks and nose, and the shade that a simple light leaves out. */
function complexion(colour: Color, { x, y, z }: Vector3): void {
  const up = y - EYES.y;
  const side = Math.abs(x);
  const front = smoothstep(0.03, 0.06, z);
  const cheek = 0.6 * bump((side - 0.048) / 0.032, (up + 0.034) / 0.026);
  const nose = 0.6 * bump(x / 0.02, (up + 0.029) / 0.016);
  const nostril = 0.4 * bump((side - 0.006) / 0.014, (up + 0.039) / 0.006);
  const lid = 0.35 * bump((side - 0.03) / 0.028, (up - 0.011) / 0.013);
  const throat = 0.5 * bump((up + 0.095) / 0.05) * smoothstep(0.052, 0.044, Math.hypot(x, z + 0.008));
  const filter = new Color(SKIN)
    .lerp(BLUSH, front * (cheek + nose))
    .lerp(SHADOW, lerp(throat, nostril + lid, front));
  const plain = new Color(SKIN);
  colour.multiply(filter.setRGB(filter.r / plain.r, filter.g / plain.g, filter.b / plain.b));
}

export function createHead(level: number): BufferGeometry {
  if (level === 2) return toGeometry(withRightSide([...halfDistantFace(), ...halfNeck(2, 4)]), complexion);
  const half = [...halfFace(), ...halfNeck(5, 7), ...ear()];
  if (level === 1) return toGeometry(withRightSide(half), complexion);
  return toGeometry([...withRightSide([...half, ...teethAndTongue()]), ...glints()], complexion, EXPRESSIONS);
}
