import { CircleGeometry, Color, PlaneGeometry, SphereGeometry, TorusGeometry } from 'three';
import { againstWall, ball, box, cushion, drum, glowing, painted, segments, type Pieces } from './pieces.ts';
import { HEARTH_X, MIRROR, ROOM_HEIGHT, ROOM_SIZE, STAND } from './floor-plan.ts';

export const PAINTS = {
  plaster: 0xf0dcc2,
  green: 0x3f6b64,
  cream: 0xf6ead6,
  oak: 0xa9744a,
  walnut: 0x63412e,
  clay: 0xb56a50,
  ochre: 0xdfa548,
  slate: 0x4c6283,
  brass: 0xd9ab58,
  soot: 0x241a17,
};
const { plaster, green, cream, oak, walnut, clay, ochre, slate, brass, soot } = PAINTS;
const LEAVES = [0x4f8a5b, 0x6aa56a, 0x3f7552];
const SPINES = [clay, cream, slate, ochre, green, 0x8a4a5c, 0xd8c3a0];
const BULB = 0xffe9b8;

const SIDES = [-1, 1];
const times = (count: number): number[] => Array.from({ length: count }, (_, index) => index);
/** A pseudo-random number from 0 to 1, the same on every page. */
const scatter = (seed: number): number => Math.abs(Math.sin(seed * 12.9898) * 43758.5453) % 1;

function wall(): Pieces {
  const face = new PlaneGeometry(ROOM_SIZE, ROOM_HEIGHT - 1, 42, 10);
  return [
    painted(face.translate(0, (ROOM_HEIGHT + 1) / 2, 0), plaster),
    painted(new PlaneGeometry(ROOM_SIZE, 1, segments(ROOM_SIZE), 3).translate(0, 0.5, 0), green),
    ...times(16).map((stile) => box(0x487870, [0.07, 0.86, 0.015], [0.75 * stile - 5.625, 0.14, 0])),
    box(walnut, [ROOM_SIZE, 0.14, 0.03], [0, 0, 0]),
    box(oak, [ROOM_SIZE, 0.05, 0.04], [0, 1, 0]),
    box(walnut, [ROOM_SIZE, 0.2, 0.08], [0, ROOM_HEIGHT - 0.2, 0]),
  ];
}

function hearth(x: number): Pieces {
  const bricks = times(9).flatMap((course) => {
    const edges = course % 2 ? [0, 0.25, 0.5, 0.75, 1] : [0, 0.125, 0.375, 0.5, 0.625, 0.875, 1];
    return SIDES.flatMap((side) =>
      edges.slice(1).flatMap((edge, at) => {
        if (edge <= 0.5 && course < 7) return [];
        const paint = [0xa8664f, 0x96594a, 0xb5785e][Math.floor(3 * scatter(course * 7 + at + side))];
        const middle = x + (side * (edge + edges[at])) / 2;
        return box(paint, [edge - edges[at] - 0.012, 0.118, 0.45], [middle, 0.1 + 0.13 * course, 0]);
      }),
    );
  });
  const log = (side: number): Pieces[number] =>
    drum(walnut, [0.06, 0.06, 0.62], [0, -0.31, 0])
      .rotateZ(1.57 + side * 0.16)
      .translate(x, 0.18, 0.32 + side * 0.05);
  return [
    ...bricks,
    ...SIDES.flatMap((side) => [log(side), box(walnut, [0.48, 1.17, 0.44], [x + side * 0.75, 0.1, 0])]),
    box(walnut, [1.1, 0.25, 0.44], [x, 1.02, 0]),
    glowing(
      painted(new PlaneGeometry(1.1, 1).translate(x, 0.6, 0.06), (y) =>
        new Color(0xa8420f).lerp(new Color(soot), y / 1.1),
      ),
    ),
    box(0x8d8078, [2.2, 0.1, 0.7], [x, 0, 0]),
    box(walnut, [2.25, 0.1, 0.58], [x, 1.27, 0]),
    box(plaster, [1.9, ROOM_HEIGHT - 1.37, 0.38], [x, 1.37, 0]),
    ...picture(x, ochre, slate).map((piece) => piece.translate(0, 0.25, 0.38)),
    ...[-0.92, -0.78, 0.85].flatMap((along, at) => [
      drum(cream, [0.03, 0.03, 0.2 - 0.04 * at], [x + along, 1.37, 0.48]),
      glowing(ball(BULB, 0.022, [x + along, 1.6 - 0.04 * at, 0.48])),
    ]),
  ];
}

function bookcase(x: number): Pieces {
  const books = times(5).flatMap((shelf) =>
    times(16).flatMap((book) => {
      const luck = scatter(x + 17 * shelf + book);
      if (scatter(x + shelf * 5 + (book >> 2)) < 0.25) return [];
      const paint = SPINES[Math.floor(luck * 91) % SPINES.length];
      return box(
        paint,
        [0.075, 0.22 + 0.12 * luck, 0.2],
        [x - 0.615 + 0.082 * book, 0.14 + 0.46 * shelf, 0.08],
      );
    }),
  );
  return [
    box(walnut, [1.45, 2.44, 0.05], [x, 0, 0]),
    ...SIDES.map((side) => box(oak, [0.05, 2.44, 0.34], [x + side * 0.725, 0, 0])),
    ...times(6).map((shelf) => box(oak, [1.4, 0.04, 0.33], [x, 0.1 + 0.46 * shelf, 0])),
    ...books,
  ];
}

function sofa(x: number, cloth: number, pillow: number): Pieces {
  return [
    cushion(cloth, [2.05, 0.22, 0.85], [x, 0.1, 0.02]),
    cushion(cloth, [2.05, 0.7, 0.22], [x, 0.15, 0]),
    ...SIDES.flatMap((side) => [
      cushion(cloth, [0.2, 0.52, 0.88], [x + side * 0.95, 0.1, 0.01]),
      cushion(cloth, [0.84, 0.16, 0.7], [x + side * 0.425, 0.3, 0.2]),
      cushion(pillow, [0.4, 0.38, 0.13], [0, 0, 0])
        .rotateX(-0.3)
        .translate(x + side * 0.58, 0.43, 0.3),
      ...[0.1, 0.78].map((z) => drum(walnut, [0.035, 0.025, 0.12], [x + side * 0.93, 0, z])),
    ]),
  ];
}

function plant(x: number, z: number): Pieces {
  const leaves = times(13).map((leaf) => {
    const length = 0.7 - 0.028 * leaf;
    const blade = new SphereGeometry(1, 4, 5).scale(0.1, length, 0.02).translate(0, length, 0);
    return painted(
      blade
        .rotateX(0.06 + 0.04 * leaf)
        .rotateY(2.4 * leaf)
        .translate(x, 0.36, z),
      LEAVES[leaf % 3],
    );
  });
  return [drum(cream, [0.23, 0.17, 0.45], [x, 0, z]), ...leaves];
}

function picture(x: number, sun: number, ground: number): Pieces {
  return [
    box(walnut, [0.96, 1.26, 0.03], [x, 1.47, 0]),
    box(cream, [0.9, 1.2, 0.01], [x, 1.5, 0.03]),
    box(ground, [0.7, 0.36, 0.01], [x, 1.6, 0.04]),
    painted(new CircleGeometry(0.22, 24).translate(x, 2.28, 0.05), sun),
  ];
}

const floorLamp = (x: number): Pieces => [
  drum(soot, [0.14, 0.16, 0.03], [x, 0, 0.35]),
  drum(brass, [0.015, 0.015, 1.45], [x, 0, 0.35]),
  glowing(drum(0xffdc9e, [0.15, 0.24, 0.34], [x, 1.45, 0.35])),
];

const sconce = (x: number): Pieces => [
  box(brass, [0.05, 0.3, 0.1], [x, 1.68, 0]),
  glowing(ball(BULB, 0.11, [x, 2.03, 0.13])),
];

/** A bay window, with hills at dusk beyond it and a seat below. */
function bay(x: number): Pieces {
  const [width, height, sill] = [1.8, 2.1, 1.1];
  const dusk = [0xffc27d, 0xf08c72, 0x9a6494, 0x4a4580, 0x272c5c];
  const sky = new PlaneGeometry(width, height, 1, 4).translate(x, sill + height / 2, 0.005);
  const hills = [0x7a5480, 0x40365e].map((paint, range) => {
    const ridge = new PlaneGeometry(width, 1, 18, 1).translate(x, sill + 0.5, 0.012 + 0.007 * range);
    const { position } = ridge.attributes;
    for (let vertex = 0; vertex <= 18; vertex++) {
      const along = position.getX(vertex) + 2 * range;
      position.setY(
        vertex,
        sill + 0.36 - 0.18 * range + 0.08 * Math.sin(2.1 * along) + 0.03 * Math.sin(5 * along),
      );
    }
    return painted(ridge, paint);
  });
  const stars = times(9).map((star) => {
    const [across, up] = [scatter(x + star) - 0.5, 0.6 + 0.38 * scatter(x - star * 3)];
    return painted(
      new CircleGeometry(0.009, 5).translate(x + across * width, sill + up * height, 0.012),
      cream,
    );
  });
  return [
    ...[painted(sky, (y) => new Color(dusk[Math.round((4 * (y - sill)) / height)])), ...hills, ...stars].map(
      glowing,
    ),
    ...[-0.03, 0.68, 1].map((up) => box(walnut, [width + 0.06, 0.06, 0.07], [x, sill + up * height, 0])),
    ...[-0.5, 0, 0.5].map((side) => box(walnut, [0.06, height, 0.06], [x + side * width, sill, 0])),
    box(oak, [2.45, 0.36, 0.62], [x, 0, 0.04]),
    ...SIDES.map((side) =>
      cushion(side < 0 ? slate : ochre, [1.18, 0.12, 0.6], [x + side * 0.6, 0.36, 0.07]),
    ),
  ];
}

function counter(): Pieces {
  return [
    box(green, [4.3, 1, 0.6], [0, 0, 0]),
    box(oak, [4.5, 0.06, 0.75], [0, 1, 0]),
    ...[1.65, 2.15].flatMap((y) => [
      box(oak, [3.6, 0.04, 0.24], [0, y, 0]),
      ...times(11).map((jar) =>
        drum(
          SPINES[(jar + Math.round(y * 2)) % 7],
          [0.04, 0.06, 0.12 + 0.16 * scatter(jar * y)],
          [0.32 * jar - 1.6, y + 0.04, 0.12],
        ),
      ),
    ]),
    ...[-1.5, -0.5, 0.5, 1.5].flatMap((x) => [
      drum(soot, [0.025, 0.025, 0.68], [x, 0, 0.98]),
      drum(soot, [0.15, 0.17, 0.02], [x, 0, 0.98]),
      drum(clay, [0.18, 0.18, 0.08], [x, 0.68, 0.98]),
    ]),
    ...[-1.4, 1.4].flatMap((x) => [
      drum(soot, [0.008, 0.008, ROOM_HEIGHT - 2.5], [x, 2.5, 0.8]),
      glowing(drum(0xffdc9e, [0.06, 0.22, 0.22], [x, 2.3, 0.8])),
    ]),
  ];
}

/** Beams, and a ring of lamps from which strings of bulbs run to the walls. */
function ceiling(): Pieces {
  const boards = new PlaneGeometry(ROOM_SIZE, ROOM_SIZE, 16, 16).rotateX(Math.PI / 2);
  const strings = times(8).flatMap((way) => {
    const angle = ((way + 0.5) * Math.PI) / 4;
    const pointAt = (step: number): [number, number, number] => [
      1.1 + 0.54 * step,
      3.05 + 0.05 * step - 0.3 * Math.sin((Math.PI * step) / 10),
      0,
    ];
    const string = times(10).flatMap((step) => {
      const [[x, y], [, next]] = [pointAt(step), pointAt(step + 1)];
      const wire = box(soot, [0.44, 0.008, 0.008], [0.22, 0, 0]).scale(1.25, 1, 1);
      const bulb = glowing(ball(BULB, step ? 0.035 : 0.12, [x, y - (step ? 0.035 : 0.1), 0]));
      return [wire.rotateZ(Math.atan2(next - y, 0.54)).translate(x, y, 0), bulb];
    });
    return [...string, drum(soot, [0.005, 0.005, 0.75], pointAt(0))].map((piece) => piece.rotateY(angle));
  });
  return [
    painted(boards.translate(0, ROOM_HEIGHT, 0), plaster),
    ...times(5).map((beam) => box(walnut, [ROOM_SIZE, 0.18, 0.18], [0, ROOM_HEIGHT - 0.18, 2 * beam - 4.09])),
    painted(new TorusGeometry(1.1, 0.025, 5, 32).rotateX(Math.PI / 2).translate(0, 3.05, 0), brass),
    ...strings,
  ];
}

/** All static geometry but the floor. Whatever blocks walking also has a footprint in core's lobby-plan.ts. */
export function furnishings(): Pieces {
  const lounge = SIDES.flatMap((side) =>
    sofa(0, side < 0 ? ochre : slate, side < 0 ? cream : clay).map((piece) =>
      piece.rotateY((-side * Math.PI) / 2).translate(HEARTH_X + side * 2.2, 0, -4.35),
    ),
  );
  return [
    ...againstWall(0, wall(), hearth(HEARTH_X), plant(5.55, 0.45)),
    ...againstWall(
      0,
      ...SIDES.flatMap((side) => [bookcase(HEARTH_X + side * 1.92), sconce(MIRROR.x + side * 2.05)]),
    ),
    ...againstWall(
      1,
      wall(),
      sofa(-2.6, clay, cream),
      sofa(-0.2, clay, ochre),
      floorLamp(1.5),
      floorLamp(-4.3),
    ),
    ...againstWall(1, picture(-2.6, clay, green), picture(-1.4, ochre, slate), picture(-0.2, green, ochre)),
    ...againstWall(
      2,
      wall(),
      counter(),
      plant(-5.5, 0.45),
      plant(5.5, 0.45),
      picture(-3.7, ochre, clay),
      picture(3.7, clay, slate),
    ),
    ...againstWall(3, wall(), ...[-1.85, 0.6, 3.05].map(bay)),
    ...lounge,
    drum(oak, [0.45, 0.45, 0.05], [HEARTH_X, 0.36, -4.3]),
    drum(walnut, [0.08, 0.22, 0.36], [HEARTH_X, 0, -4.3]),
    drum(walnut, [0.1, 0.17, STAND.y - 0.04], [STAND.x, 0, STAND.z]),
    drum(oak, [0.2, 0.2, 0.04], [STAND.x, STAND.y - 0.04, STAND.z]),
    ...ceiling(),
  ];
}
