// The lobby's floor plan, which its pages and the bots of `serve --bots` both read. It is not published.
// Metres. The origin is the middle of the floor, and people arrive facing -Z.

type Point = readonly [x: number, y: number, z: number];

/** From wall to wall. */
export const ROOM_SIZE = 12;
/** How far from the middle, along x or z, a person may stand. */
export const REACH = ROOM_SIZE / 2 - 0.45;
export const HEARTH_X = -2.9;
/** The middle of the top of the staff's stand. */
export const STAND = { x: 4.7, y: 0.9, z: -3.9 };

const footprint = (x: number, z: number, width: number, depth: number) =>
  ({ position: [x, 0, z], size: [width, depth] }) as const;

/** Whatever blocks walking: its middle, and its size along x and z. */
export const FURNITURE = [
  footprint(HEARTH_X, -5.75, 5.6, 0.7),
  footprint(HEARTH_X - 1.75, -4.35, 0.9, 2.1),
  footprint(HEARTH_X + 1.75, -4.35, 0.9, 2.1),
  footprint(HEARTH_X, -4.3, 0.9, 0.9),
  footprint(STAND.x, STAND.z, 0.4, 0.4),
  footprint(-5.55, 1.4, 0.9, 4.6),
  footprint(5.65, 0.6, 0.7, 7.4),
  footprint(0, 5.4, 4.6, 1.2),
];

const FACING = { left: -Math.PI / 2, right: Math.PI / 2, ahead: Math.PI };

const seats = (name: string, heading: number, positions: Point[], form = { back: 0.18, footRest: 0 }) =>
  positions.map((position, at) => ({
    id: `${name}-${at + 1}`,
    position,
    heading,
    height: position[1],
    ...form,
  }));

const pairs = (x: number, y: number, middles: number[], apart: number): Point[] =>
  middles.flatMap((z): Point[] => [
    [x, y, z - apart / 2],
    [x, y, z + apart / 2],
  ]);

/** As `sit` takes them. */
export const SEATS = [
  ...seats('hearth-left', FACING.right, pairs(HEARTH_X - 1.56, 0.46, [-4.35], 0.84)),
  ...seats('hearth-right', FACING.left, pairs(HEARTH_X + 1.56, 0.46, [-4.35], 0.84)),
  ...seats('sofa', FACING.right, pairs(-5.36, 0.46, [0.2, 2.6], 0.84)),
  ...seats('window', FACING.left, pairs(5.58, 0.48, [-1.85, 0.6, 3.05], 1.2)),
  ...seats(
    'stool',
    FACING.ahead,
    [-1.5, -0.5, 0.5, 1.5].map((x) => [x, 0.76, 5.02]),
    { back: 0, footRest: 0 },
  ),
];

/** Shared objects, and where the middle of each one's base rests. Pages make them, and bots borrow those they can reach. */
export const MUGS: { id: string; position: Point }[] = [
  { id: 'mug-1', position: [HEARTH_X - 0.16, 0.41, -4.02] },
  { id: 'mug-2', position: [HEARTH_X + 0.16, 0.41, -4.02] },
  { id: 'mug-3', position: [-1, 1.06, 5.35] },
  { id: 'mug-4', position: [0, 1.06, 5.35] },
  { id: 'mug-5', position: [1, 1.06, 5.35] },
];
