import { vec3, type Vec3 } from '@kinroom/core';
import { FURNITURE, REACH, ROOM_SIZE, SEATS } from '@kinroom/core/lobby-plan';
import type { Obstacle } from '../body/floor-map.ts';

const WALLS = [-1, 1].flatMap((side): Obstacle[] => [
  { position: [side * (REACH + 0.75), 0, 0], size: [1, ROOM_SIZE + 2] },
  { position: [0, 0, side * (REACH + 0.75)], size: [ROOM_SIZE + 2, 1] },
]);
export const LOBBY_OBSTACLES: readonly Obstacle[] = [...FURNITURE, ...WALLS];

/** The middles of the rings in which bots stand, as x and z. They leave the entrance clear. */
const RINGS = [
  [0, -0.9],
  [-3, -1.3],
  [3, -1.1],
  [-2.9, 1.8],
  [3, 1.9],
  [1.7, -4],
  [0, 1.8],
];
const RING = { radius: 0.9, spots: 7, bots: 4 };
/** One bot in this many may sit. */
const BOTS_A_SEAT = 3;

/** Somewhere for one bot to stand or sit. The spots of one group talk together. */
export interface Spot {
  position: Vec3;
  heading: number;
  group: string;
  seat?: (typeof SEATS)[number];
  isTaken: boolean;
}

/** Enough rings for so many bots, and seats for some. Bots use only one seat of each pair, which leaves one for people. */
export function spotsFor(bots: number): Spot[] {
  const rings = RINGS.slice(0, Math.ceil(bots / RING.bots)).flatMap(([x, z], ring) =>
    Array.from({ length: RING.spots }, (_, spot): Spot => {
      const angle = ring + (2 * Math.PI * spot) / RING.spots;
      const position = vec3.create(x + RING.radius * Math.sin(angle), 0, z + RING.radius * Math.cos(angle));
      return { position, heading: angle + Math.PI, group: `ring-${ring}`, isTaken: false };
    }),
  );
  const seats = SEATS.filter((_, at) => at % 2 === 0)
    .slice(0, Math.ceil(bots / BOTS_A_SEAT))
    .map((seat): Spot => ({
      position: vec3.from(seat.position),
      heading: seat.heading,
      group: seat.id.split('-')[0],
      seat,
      isTaken: false,
    }));
  return [...rings, ...seats];
}
