import {
  BoxGeometry,
  Color,
  CylinderGeometry,
  DataTexture,
  DirectionalLight,
  Float32BufferAttribute,
  HemisphereLight,
  LinearFilter,
  LinearMipmapLinearFilter,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  PlaneGeometry,
  RepeatWrapping,
  SRGBColorSpace,
  SphereGeometry,
  type BufferGeometry,
  type Scene,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

/** Metres from wall to wall. */
export const ROOM_SIZE = 10;
const ROOM_HEIGHT = 3.6;

const PLASTER = 0xf8f3ea;
const PANELLING = 0x8fa9a3;
const TRIM = 0xfaf7f0;
const WOOD = 0xa87c52;
const CLAY = 0xc9785a;
const OCHRE = 0xe0b05c;
const SLATE = 0x566b84;
const LEAVES = [0x4f8a5b, 0x6aa56a, 0x3f7552];

// Furnishings are modelled against a wall at z = 0, with the room toward +Z.
type Pieces = BufferGeometry[];

function painted(geometry: BufferGeometry, colourAt: number | ((y: number) => Color)): BufferGeometry {
  const positions = geometry.getAttribute('position');
  const colours = Array.from({ length: positions.count }, (_, vertex) =>
    (typeof colourAt === 'number' ? new Color(colourAt) : colourAt(positions.getY(vertex))).toArray(),
  );
  return geometry.setAttribute('color', new Float32BufferAttribute(colours.flat(), 3));
}

type Triple = readonly [x: number, y: number, z: number];

/** Placed by the middle of its lower back edge. */
function box(colour: number, [width, height, depth]: Triple, [x, y, z]: Triple): BufferGeometry {
  return painted(new BoxGeometry(width, height, depth).translate(x, y + height / 2, z + depth / 2), colour);
}

function wall(): Pieces {
  return [
    painted(new PlaneGeometry(ROOM_SIZE, ROOM_HEIGHT).translate(0, ROOM_HEIGHT / 2, 0), PLASTER),
    box(PANELLING, [ROOM_SIZE, 0.83, 0.01], [0, 0.12, 0]),
    box(TRIM, [ROOM_SIZE, 0.12, 0.02], [0, 0, 0]),
    box(TRIM, [ROOM_SIZE, 0.04, 0.02], [0, 0.95, 0]),
    box(TRIM, [ROOM_SIZE, 0.14, 0.06], [0, ROOM_HEIGHT - 0.14, 0]),
  ];
}

function bench(x: number, cushion: number): Pieces {
  return [
    box(WOOD, [2.2, 0.06, 0.55], [x, 0.32, 0.15]),
    ...[-1, 1].flatMap((side) => [
      box(WOOD, [0.06, 0.32, 0.47], [x + side * 0.95, 0, 0.19]),
      box(cushion, [1.04, 0.08, 0.5], [x + side * 0.535, 0.38, 0.175]),
    ]),
  ];
}

function plant(x: number): Pieces {
  const leaves = Array.from({ length: 11 }, (_, leaf) => {
    const length = 0.6 - 0.025 * leaf;
    const blade = new SphereGeometry(1, 6, 6)
      .scale(0.085, length, 0.02)
      .translate(0, length, 0)
      .rotateX(0.08 + 0.05 * leaf)
      .rotateY(2.4 * leaf);
    return painted(blade.translate(x, 0.36, 0.6), LEAVES[leaf % LEAVES.length]);
  });
  return [painted(new CylinderGeometry(0.24, 0.17, 0.42, 16).translate(x, 0.21, 0.6), CLAY), ...leaves];
}

function picture(x: number, sun: number, ground: number): Pieces {
  return [
    box(WOOD, [0.96, 1.26, 0.03], [x, 1.37, 0]),
    box(TRIM, [0.9, 1.2, 0.01], [x, 1.4, 0.03]),
    box(ground, [0.7, 0.36, 0.01], [x, 1.5, 0.04]),
    painted(new CylinderGeometry(0.22, 0.22, 0.01, 24).rotateX(Math.PI / 2).translate(x, 2.18, 0.045), sun),
  ];
}

const WINDOW = { width: 1.7, height: 1.9, sill: 1.15, places: [-2.6, 0, 2.6] };

function windowFrame(x: number): Pieces {
  const { width, height, sill } = WINDOW;
  return [
    box(TRIM, [width + 0.2, 0.06, 0.12], [x, sill - 0.06, 0]),
    ...[0.68, 1].map((up) => box(TRIM, [width + 0.06, 0.06, 0.06], [x, sill + up * height, 0])),
    ...[-0.5, 0, 0.5].map((side) => box(TRIM, [0.06, height, 0.05], [x + side * width, sill, 0])),
  ];
}

function windowPane(x: number): BufferGeometry {
  const { width, height, sill } = WINDOW;
  return painted(new PlaneGeometry(width, height).translate(x, sill + height / 2, 0.01), (y) =>
    new Color(0xf4f6ee).lerp(new Color(0x9ccbf0), (y - sill) / height),
  );
}

/** Quarter turns from the -Z wall, anticlockwise from above. */
function againstWall(quarterTurns: number, pieces: Pieces): Pieces {
  return pieces.map((piece) => piece.translate(0, 0, -ROOM_SIZE / 2).rotateY((quarterTurns * Math.PI) / 2));
}

/** Staggered boards. Their seams and grain give the eye something to judge a planted foot against. */
function createBoards(): DataTexture {
  const size = 512;
  const boardWidth = size / 8;
  const pixels = new Uint8Array(size * size * 4);
  for (let y = 0; y < size; y++) {
    for (let x = 0; x < size; x++) {
      const column = Math.floor(x / boardWidth);
      const along = (y + column * 3 * boardWidth + (column % 3) * 23) % size;
      const board = 2 * column + Math.floor((2 * along) / size);
      const wave = Math.sin((4 * Math.PI * along) / size + board);
      const grain = Math.sin(0.9 * x + 1.5 * wave) * Math.sin(0.23 * x + board);
      const isSeam = x % boardWidth === 0 || along % (size / 2) === 0;
      const level = isSeam ? 200 : 240 + 8 * Math.sin(board * board * 1.7) + 3 * grain;
      const at = 4 * (y * size + x);
      pixels.fill(level, at, at + 3)[at + 3] = 255;
    }
  }
  const texture = new DataTexture(pixels, size, size);
  texture.colorSpace = SRGBColorSpace;
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.repeat.set(ROOM_SIZE / 1.6, ROOM_SIZE / 3.2);
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = true;
  texture.anisotropy = 4;
  texture.needsUpdate = true;
  return texture;
}

function createSun(): DirectionalLight {
  const sun = new DirectionalLight(0xfff4e4, 1.4);
  sun.position.set(5, 8, 2.5);
  sun.castShadow = true;
  sun.shadow.mapSize.set(1024, 1024);
  sun.shadow.normalBias = 0.03;
  sun.shadow.radius = 2;
  const reach = ROOM_SIZE / Math.SQRT2;
  Object.assign(sun.shadow.camera, {
    left: -reach,
    right: reach,
    bottom: -reach,
    top: reach,
    near: 2,
    far: 18,
  });
  // The wearer's head casts a shadow although their own camera doesn't see its layer.
  sun.shadow.camera.layers.enableAll();
  return sun;
}

/** A lit room centred on the origin, in four draws. Shadows need `renderer.shadowMap.enabled`. */
export function buildScenery(scene: Scene): void {
  const floor = new Mesh(
    new PlaneGeometry(ROOM_SIZE, ROOM_SIZE).rotateX(-Math.PI / 2),
    new MeshLambertMaterial({ color: 0xcdb08c, map: createBoards() }),
  );
  floor.receiveShadow = true;

  const matte = new MeshLambertMaterial({ vertexColors: true });
  const walls = [
    againstWall(0, wall()),
    againstWall(1, [wall(), picture(-0.65, CLAY, SLATE), picture(0.65, OCHRE, PANELLING)].flat()),
    againstWall(2, [wall(), picture(-2.4, OCHRE, SLATE), picture(2.4, CLAY, OCHRE)].flat()),
    againstWall(3, [...wall(), ...WINDOW.places.flatMap(windowFrame)]),
  ];
  const furnishings = [
    againstWall(0, [...plant(-2.5), ...plant(2.5)]),
    againstWall(1, bench(0, OCHRE)),
    againstWall(2, [...plant(-4.3), ...bench(-2.4, CLAY), ...bench(2.4, SLATE), ...plant(4.3)]),
  ];
  const furniture = new Mesh(mergeGeometries(furnishings.flat()), matte);
  furniture.castShadow = true;

  // Neither light reaches a ceiling well, so it is unlit like the sky.
  const ceiling = new PlaneGeometry(ROOM_SIZE, ROOM_SIZE).rotateX(Math.PI / 2).translate(0, ROOM_HEIGHT, 0);
  const unlit = [painted(ceiling, 0xe6e1d8), ...againstWall(3, WINDOW.places.map(windowPane))];

  scene.background = new Color(PLASTER);
  scene.add(
    floor,
    new Mesh(mergeGeometries(walls.flat()), matte),
    furniture,
    new Mesh(mergeGeometries(unlit), new MeshBasicMaterial({ vertexColors: true })),
    new HemisphereLight(0xfafcff, 0xd2c6b8, 2.6),
    createSun(),
  );
}
