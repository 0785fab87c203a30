import {
  Color,
  CylinderGeometry,
  Float32BufferAttribute,
  Group,
  Mesh,
  MeshLambertMaterial,
  OctahedronGeometry,
  SphereGeometry,
  TorusGeometry,
  type BufferGeometry,
  type Object3D,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

const HALF_LENGTH = 0.55;
const GRIP_SPACING = 0.38;
/** Metres from the stand's top up to the resting staff's axis. */
export const REST_HEIGHT = 0.14;

export const STAFF_RADIUS = 0.015;
export const BALL_RADIUS = 0.075;
export const MUG_RADIUS = 0.04;
const MUG_HEIGHT = 0.1;

const WOOD = 0x7a4a2b;
const LEATHER = 0x2f5d62;
const BRASS = 0xe2b04a;
const TEA = 0x4a2a16;

function painted(geometry: BufferGeometry, colour: number): BufferGeometry {
  const colours = Array.from({ length: geometry.getAttribute('position').count }, () =>
    new Color(colour).toArray(),
  );
  return geometry.setAttribute('color', new Float32BufferAttribute(colours.flat(), 3));
}

function rod(colour: number, radius: number, length: number, z: number): BufferGeometry {
  return painted(
    new CylinderGeometry(radius, radius, length, 12).rotateX(Math.PI / 2).translate(0, 0, z),
    colour,
  );
}

const solid = (pieces: BufferGeometry[]): Mesh =>
  Object.assign(new Mesh(mergeGeometries(pieces), new MeshLambertMaterial({ vertexColors: true })), {
    castShadow: true,
  });

/** It stands along its own Y, with the crystal on top. */
export function createStaff(): Object3D {
  const end = HALF_LENGTH + 0.05;
  const shaft = solid([
    rod(WOOD, STAFF_RADIUS, 2 * end, 0),
    ...[-0.5, 0.5].flatMap((side) => [
      rod(LEATHER, STAFF_RADIUS + 0.002, 0.16, side * GRIP_SPACING),
      ...[-0.085, 0.085].map((z) => rod(BRASS, STAFF_RADIUS + 0.005, 0.012, side * GRIP_SPACING + z)),
    ]),
    painted(new SphereGeometry(0.026, 12, 8).translate(0, 0, -end), BRASS),
    rod(BRASS, STAFF_RADIUS + 0.005, 0.06, end - 0.02),
    ...[0, 1].map((turn) =>
      painted(
        new TorusGeometry(0.07, 0.006, 6, 28)
          .rotateX(Math.PI / 2)
          .rotateZ((turn * Math.PI) / 2)
          .translate(0, 0, end + 0.075),
        BRASS,
      ),
    ),
  ]);
  const crystal = new Mesh(
    new OctahedronGeometry(0.04).scale(1, 1, 1.45).translate(0, 0, end + 0.075),
    new MeshLambertMaterial({ color: 0x4fe3d5, emissive: 0x14a89c }),
  );
  for (const { geometry } of [shaft, crystal]) geometry.rotateX(-Math.PI / 2);
  return new Group().add(shaft, crystal);
}

/** Two forks for the top of the stand. The staff lies in them along X. */
export function createCradle(): Object3D {
  const fork = STAFF_RADIUS + 0.007;
  const post = REST_HEIGHT - fork;
  return solid(
    [-0.09, 0.09].flatMap((x) => [
      painted(new CylinderGeometry(0.006, 0.012, post, 8).translate(x, post / 2, 0), BRASS),
      painted(
        new TorusGeometry(fork, 0.005, 6, 12, Math.PI)
          .rotateZ(Math.PI)
          .rotateY(Math.PI / 2)
          .translate(x, REST_HEIGHT, 0),
        BRASS,
      ),
    ]),
  );
}

/** Its origin is the middle of its base, and its handle is toward -Z. */
export function createMug(colour: number): Object3D {
  return solid([
    painted(
      new CylinderGeometry(MUG_RADIUS, 0.9 * MUG_RADIUS, MUG_HEIGHT, 20).translate(0, MUG_HEIGHT / 2, 0),
      colour,
    ),
    painted(
      new CylinderGeometry(MUG_RADIUS - 0.005, MUG_RADIUS - 0.005, 0.002, 20).translate(0, MUG_HEIGHT, 0),
      TEA,
    ),
    painted(
      new TorusGeometry(0.027, 0.006, 6, 12, Math.PI)
        .rotateZ(-Math.PI / 2)
        .rotateY(Math.PI / 2)
        .translate(0, MUG_HEIGHT / 2, 0.003 - MUG_RADIUS),
      colour,
    ),
  ]);
}

export function createBall(): Object3D {
  return solid(
    [0xe5533d, 0xf6ead6, 0x2f8fc9, 0xf6ead6, 0xf2c23d, 0xf6ead6].map((colour, at) =>
      painted(new SphereGeometry(BALL_RADIUS, 4, 12, (at * Math.PI) / 3, Math.PI / 3), colour),
    ),
  );
}
