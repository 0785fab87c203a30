import { FURNITURE, REACH, ROOM_SIZE } from '@kinroom/core/lobby-plan';

export { HEARTH_X, ROOM_SIZE, STAND } from '@kinroom/core/lobby-plan';

export const ROOM_HEIGHT = 3.8;

/** The three.js layer that the mirror does not show, for text that would read backwards in it. */
export const UNMIRRORED_LAYER = 12;

export const MIRROR = { x: 2.3, width: 3.2, height: 2.3 };

/** The colours of the menus, on the page and in the headset. */
export const COLOURS = {
  panel: '#241c1a',
  raised: '#3d302b',
  text: '#fbf3e8',
  quiet: '#d3c2b2',
  accent: '#f5b85c',
  onAccent: '#2a1c0c',
  speaking: '#8fe0b0',
  danger: '#ffab9a',
} as const;

/** The page's colours, and two for valid and invalid that stand out against the room. */
export const HEADSET_COLOURS = { ...COLOURS, go: 0x19d3c5, stop: 0xff3b45 };

const BODY_RADIUS = 0.25;

/** Metres to the nearest furniture, along x or z. Negative inside it. */
export function clearanceAt(x: number, z: number): number {
  let least = Infinity;
  for (const { position, size } of FURNITURE)
    least = Math.min(
      least,
      Math.max(Math.abs(x - position[0]) - size[0] / 2, Math.abs(z - position[2]) - size[1] / 2),
    );
  return least;
}

export function isWalkable(x: number, z: number): boolean {
  return Math.max(Math.abs(x), Math.abs(z)) <= REACH && clearanceAt(x, z) >= BODY_RADIUS;
}

const WAYS_OUT = Array.from({ length: 16 }, (_, way) => (way * Math.PI) / 8);

/** Moves a place to the nearest that is walkable, so that a walker slides along walls and furniture. */
export function keepInside(position: { x: number; z: number }): void {
  const x = (position.x = Math.max(-REACH, Math.min(REACH, position.x)));
  const z = (position.z = Math.max(-REACH, Math.min(REACH, position.z)));
  if (isWalkable(x, z)) return;
  for (let distance = 0.002; distance < ROOM_SIZE; distance *= 1.15) {
    const reaches = (way: number): boolean =>
      isWalkable(x + distance * Math.cos(way), z + distance * Math.sin(way));
    // Straight out first, or someone who leans on a sofa would drift along it.
    const way = WAYS_OUT.find((angle, at) => at % 4 === 0 && reaches(angle)) ?? WAYS_OUT.find(reaches);
    if (way === undefined) continue;
    position.x += distance * Math.cos(way);
    position.z += distance * Math.sin(way);
    return;
  }
}

/** As x and z. They are 1.4 m apart. */
const ENTRANCE = [
  [-0.7, 2.4],
  [0.7, 3.8],
  [2.1, 2.4],
  [-0.7, 3.8],
  [-2.1, 2.4],
  [2.1, 3.8],
  [-2.1, 3.8],
  [0.7, 2.4],
];

/** Where a member first stands. A room gives ids in turn, so those who arrive together get different places. */
export function entrancePoint(id: number): { x: number; z: number } {
  const [x, z] = ENTRANCE.at(id % ENTRANCE.length)!;
  return { x, z };
}

/** Somewhere by the entrance that is clear of others; in a throng, the clearest place there is. */
export function spawnPoint(others: readonly { x: number; z: number }[]): { x: number; z: number } {
  let best = { x: 0, z: 3, clearance: -1 };
  for (let tries = 0; tries < 200 && best.clearance < 1.2; tries++) {
    const spread = 1 + tries / 50;
    const x = 2 * spread * (2 * Math.random() - 1);
    const z = 3.4 + 0.6 * spread * (2 * Math.random() - 1);
    const clearance = Math.min(...others.map((other) => Math.hypot(other.x - x, other.z - z)));
    if (isWalkable(x, z) && clearance > best.clearance) best = { x, z, clearance };
  }
  return { x: best.x, z: best.z };
}
