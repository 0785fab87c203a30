// What thrown things land on and bounce off.
import { HEARTH_X, ROOM_HEIGHT, ROOM_SIZE, STAND } from '../world/floor-plan.ts';

type Point = Record<'x' | 'y' | 'z', number>;

/** The share of its speed that a thing keeps from a wall. */
const REBOUND = 0.6;
/** Metres. A thing this little below the top of something lands on it. */
const LIP = 0.1;

/** Metres. What rests higher is out of some people's reach. */
const HIGHEST_SHELF = 1.6;

const solid = (x: number, z: number, width: number, depth: number, top: number) =>
  ({ position: [x, 0, z], size: [width, depth], top }) as const;

/** The furniture as boxes. Those against a wall reach into it, so that nothing is pushed out behind them. */
const SOLIDS = [
  solid(HEARTH_X, -6.5, 5.4, 1.9, ROOM_HEIGHT + 1),
  solid(HEARTH_X - 1.75, -4.35, 0.9, 2.05, 0.46),
  solid(HEARTH_X + 1.75, -4.35, 0.9, 2.05, 0.46),
  solid(HEARTH_X, -4.3, 0.8, 0.8, 0.41),
  solid(STAND.x, STAND.z, 0.34, 0.34, STAND.y),
  solid(-6.5, 1.4, 2.8, 4.5, 0.46),
  solid(6.5, 0.6, 2.34, 7.35, 0.48),
  solid(0, 6.5, 4.5, 2.5, 1.06),
];

/** The height of what is under a point. */
export function surfaceUnder(x: number, y: number, z: number): number {
  let height = 0;
  for (const { position, size, top } of SOLIDS)
    if (Math.abs(x - position[0]) < size[0] / 2 && Math.abs(z - position[2]) < size[1] / 2 && top < y + LIP)
      height = Math.max(height, top);
  return height;
}

/** Turns a thing back from the walls, the ceiling and the sides of the furniture. */
export function bounce(at: Point, velocity: Point, radius: number): void {
  for (const { position, size, top } of SOLIDS) {
    const x = at.x - position[0];
    const z = at.z - position[2];
    const depthX = size[0] / 2 + radius - Math.abs(x);
    const depthZ = size[1] / 2 + radius - Math.abs(z);
    if (depthX <= 0 || depthZ <= 0 || top < at.y + LIP) continue;
    if (depthX < depthZ) push(at, velocity, 'x', x < 0 ? -depthX : depthX);
    else push(at, velocity, 'z', z < 0 ? -depthZ : depthZ);
  }
  const wall = ROOM_SIZE / 2 - radius - 0.05;
  if (Math.abs(at.x) > wall) push(at, velocity, 'x', Math.sign(at.x) * wall - at.x);
  if (Math.abs(at.z) > wall) push(at, velocity, 'z', Math.sign(at.z) * wall - at.z);
  if (at.y > ROOM_HEIGHT - radius) push(at, velocity, 'y', ROOM_HEIGHT - radius - at.y);
}

function push(at: Point, velocity: Point, axis: keyof Point, metres: number): void {
  at[axis] += metres;
  if (velocity[axis] * metres < 0) velocity[axis] *= -REBOUND;
}

/** Whether a thing at rest is outside the room, inside furniture or out of reach. */
export function isAstray([x, y, z]: readonly number[], radius: number): boolean {
  const at = { x, y, z };
  bounce(at, { x: 0, y: 0, z: 0 }, 0);
  const isInside = Math.hypot(at.x - x, at.z - z) > LIP;
  return isInside || y < -LIP || y > HIGHEST_SHELF + radius;
}
