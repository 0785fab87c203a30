// The features that keep their own colours on any skin.

import { lerp } from '@kinroom/core';
import type { BufferGeometry } from 'three';
import { eyeball, glint, lashes } from './eye.ts';
import { toGeometry } from '../modelling/geometry.ts';
import { EYES, MOUTH_HEIGHT, onFace, skullWeights } from './skull.ts';
import { across, sheet, withRightSide, type Surface, type Vertex } from '../modelling/surface.ts';

const BROW = 0x33241e;
const MOUTH = 0x6b2a2e;
const TEETH = 0xf7f4ef;

function painted(x: number, y: number, lift: number): Vertex {
  const position = onFace(x, y, lift);
  return { position, weights: skullWeights(position) };
}

function brow(): Surface {
  const rows = [-1, 0, 1].map((edge) =>
    across(7, (fraction) => {
      const outward = (1 - Math.cos(Math.PI * fraction)) / 2;
      const arch = 0.0045 * Math.sin(Math.PI * outward) - 0.003 * outward;
      const halfThickness = 0.0007 + lerp(0.003, 0.0016, outward) * Math.sqrt(Math.sin(Math.PI * fraction));
      const y = EYES.y + 0.027 + arch + edge * halfThickness;
      return painted(lerp(0.016, 0.054, outward), y, edge === 0 ? 0.0016 : 0.0003);
    }),
  );
  return sheet(rows, BROW);
}

function halfSmile(): Surface {
  const rows = [1, 0.7, 0.42, 0.04, 0].map((down) =>
    across(6, (fraction) => {
      const outward = Math.sin((Math.PI / 2) * fraction);
      const upperLip = MOUTH_HEIGHT + 0.0055 * outward ** 2;
      const opening = 0.001 + 0.0095 * (1 - outward ** 2) ** 0.7;
      return painted(0.024 * outward, upperLip - opening * down, 0.0006);
    }),
  );
  return sheet(rows, (row, column) => (row === 2 && column < 4 ? TEETH : MOUTH));
}

export function features(): Surface {
  return [eyeball(), glint(), lashes(), brow(), halfSmile()].flat();
}
