// Skull, neck, nose, ears and eyelids: everything on the head that has the skin's colour.

import { Joint, smoothstep } from '@kinroom/core';
import { Color, Vector3, type BufferGeometry } from 'three';
import { SKIN } from '../modelling/colours.ts';
import { fixed } from '../modelling/colours.ts';
import { features } from './face.ts';
import { eyelid } from './eye.ts';
import { toGeometry } from '../modelling/geometry.ts';
import { neckWeights, only, rest } from '../modelling/rig.ts';
import { EYES, onFace, onSkull, skullWeights } from './skull.ts';
import { across, around, sheet, tube, withRightSide, type Surface, type Vertex } from '../modelling/surface.ts';

const BLUSH = new Color(0xf6cfc9);
const EAR_HOLLOW = 0xd9bdb6;
const CHEEK = onFace(0.05, EYES.y - 0.034);
const NOSE = onFace(0, EYES.y - 0.027);

function onHead(position: Vector3): Vertex {
  return { position, weights: only(Joint.head) };
}

function halfSkull(): Surface {
  // The crown is left out: hair covers it.
  const rows = across(17, (up, row) =>
    across(row === 0 ? 1 : 14, (back) => {
      // Columns crowd toward the face.
      const position = onSkull(Math.PI * back * (0.6 + 0.4 * back), -Math.PI / 2 + 2.5 * up);
      return { position, weights: skullWeights(position) };
    }),
  );
  return sheet(rows, SKIN);
}

function halfNeck(): Surface {
  const rows = across(5, (up) => {
    const centre = rest(Joint.neck).lerp(rest(Joint.head), 1.4 * up - 0.2);
    const radius = 0.042 + 0.03 * (up - 0.45) ** 2;
    return across(7, (back) => {
      const angle = Math.PI * back;
      const position = new Vector3(Math.sin(angle), 0, Math.cos(angle)).multiplyScalar(radius).add(centre);
      return { position, weights: neckWeights(position) };
    });
  });
  return sheet(rows, SKIN);
}

function halfNose(): Surface {
  const slices = [
    [-0.011, 0.007, 0.001],
    [-0.008, 0.0125, 0.011],
    [-0.002, 0.0145, 0.0165],
    [0.005, 0.0125, 0.0145],
    [0.014, 0.0095, 0.008],
    [0.03, 0.007, 0],
  ];
  const rows = slices.map(([up, halfWidth, reach]) =>
    across(5, (back) => {
      const angle = (Math.PI / 2) * back;
      return onHead(
        onFace(halfWidth * Math.sin(angle), NOSE.y + up, (reach + 0.001) * Math.cos(angle) - 0.002),
      );
    }),
  );
  return sheet(rows, SKIN);
}

function ear(): Surface {
  const centre = onSkull(Math.PI / 2, -0.14, 0.003);
  const profile = [
    [0.6, -0.014],
    [1, -0.002],
    [0.92, 0.004],
    [0.62, 0.004],
    [0, 0],
  ];
  const rings = profile.map(([size, out]) =>
    around(size > 0 ? 10 : 1, (angle) => {
      const offset = new Vector3(out, 0.023 * size * Math.cos(angle), 0.016 * size * Math.sin(angle));
      return onHead(offset.applyAxisAngle({ x: 0, y: 1, z: 0 }, -0.7).add(centre));
    }),
  );
  return tube(rings, (row) => (row === profile.length - 2 ? EAR_HOLLOW : SKIN));
}

function blush(colour: Color, at: Vector3): void {
  const fromCheek = Math.hypot(Math.abs(at.x) - CHEEK.x, at.y - CHEEK.y, at.z - CHEEK.z);
  colour.lerp(BLUSH, 0.8 * smoothstep(0.034, 0, fromCheek));
}

export function createHead(): BufferGeometry {
  const own = features().map((face) => ({ ...face, colour: fixed(face.colour) }));
  const head = toGeometry(withRightSide([halfSkull(), halfNeck(), halfNose(), ear(), eyelid(), own].flat()), blush);
  const { position } = head.attributes;
  head.userData.morphNames = ['jawOpen', 'viseme_aa'];
  head.morphAttributes.position = [0.02, 0.012].map((drop) => {
    const offsets = position.clone();
    for (let i = 0; i < position.count; i++)
      offsets.setXYZ(i, 0, -drop * (skullWeights(new Vector3().fromBufferAttribute(position, i)).get(Joint.jaw) ?? 0), 0);
    return offsets;
  });
  return head;
}
