// A short cut: a cap that follows the hairline, with locks swept across the forehead.

import { Joint, lerp, smoothstep, wrapAngle } from '@kinroom/core';
import type { BufferGeometry, Vector3 } from 'three';
import { toGeometry } from '../modelling/geometry.ts';
import { only } from '../modelling/rig.ts';
import { onSkull } from './skull.ts';
import { WHITE, across, around, sheet, tube, type Surface, type Vertex } from '../modelling/surface.ts';

const CAP = 0xf0f0f0;

/** Longitude and latitude on the skull. */
type Place = readonly [longitude: number, latitude: number];

const LOCKS: readonly { root: Place; tip: Place; halfWidth: number }[] = [
  { root: [0.62, 0.72], tip: [-0.62, 0.36], halfWidth: 0.024 },
  { root: [0.75, 0.9], tip: [-1.15, 0.22], halfWidth: 0.028 },
  { root: [1.1, 1.1], tip: [-1.6, 0.42], halfWidth: 0.03 },
  { root: [0.5, 0.85], tip: [1.25, 0.14], halfWidth: 0.022 },
];

function onHead(position: Vector3): Vertex {
  return { position, weights: only(Joint.head) };
}

/** The latitude where hair begins: high at the brow, down at the temple, over the ear, down to the nape. */
function hairline(longitude: number): number {
  const back = Math.abs(wrapAngle(longitude));
  return (
    0.6 -
    0.75 * smoothstep(0.7, 1.3, back) +
    0.22 * smoothstep(1.3, 1.55, back) -
    0.74 * smoothstep(1.6, 2.45, back)
  );
}

function capThickness(latitude: number): number {
  return lerp(0.005, 0.016, smoothstep(-0.4, 0.7, latitude));
}

function cap(): Surface {
  const rings = [0, 0.03, 0.12, 0.26, 0.4, 0.55, 0.7, 0.85, 1].map((up) =>
    around(up < 1 ? 30 : 1, (longitude) => {
      const latitude = lerp(hairline(longitude), Math.PI / 2, up);
      const lift = up === 0 ? -0.003 : capThickness(latitude) * (up < 0.1 ? 0.7 : 1);
      return onHead(onSkull(longitude, latitude, lift));
    }),
  );
  return tube(rings, CAP);
}

/** A ridge that lies along the skull, swelling from its root and narrowing to a point. */
function lock({ root, tip, halfWidth }: (typeof LOCKS)[number]): Surface {
  const pathAt = (along: number, lift: number) =>
    onSkull(lerp(root[0], tip[0], along), lerp(root[1], tip[1], along ** 1.7), lift);
  const rows = across(10, (along) => {
    const base = pathAt(along, 0);
    const outward = pathAt(along, 1).sub(base);
    const sideways = pathAt(along + 0.01, 0)
      .sub(base)
      .cross(outward)
      .normalize();
    const swell = 0.03 + Math.sin(Math.PI * along ** 0.8) ** 0.7;
    const centre = pathAt(along, lerp(0.012, 0.005, along));
    return across(6, (over) => {
      const angle = lerp(-2.2, 2.2, over);
      const offset = sideways.clone().multiplyScalar(halfWidth * swell * Math.sin(angle));
      return onHead(offset.addScaledVector(outward, 0.016 * swell * Math.cos(angle)).add(centre));
    });
  });
  return sheet(rows, WHITE);
}

export function createHair(): BufferGeometry {
  return toGeometry([...cap(), ...LOCKS.flatMap(lock)]);
}
