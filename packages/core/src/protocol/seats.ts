// The `seats` topic: who sits where.
import { MAX_PLATFORM } from '../humanoid/pose.ts';
import { inRange } from '../util/in-range.ts';
import { isObject } from '../util/is-object.ts';

/** A place to sit, as plain data. Lengths are metres, and angles are radians. */
export interface SeatOptions {
  /** The room gives each id to one person at a time. At most 100 characters. @default made from its place */
  id?: string;
  /** The point on its surface under the sitter's hips: in the world, or on `platform`. */
  position: readonly [x: number, y: number, z: number];
  /** The way that the sitter faces, about Y. 0 is +Z. @default 0 */
  heading?: number;
  /** From the floor up to `position`. 0 is sitting on the floor. @default from the wearer's floor, or else y = 0 */
  height?: number;
  /** From the floor up to a rest for the feet, such as a stool's rung. @default 0 */
  footRest?: number;
  /** How far the sitter leans back, from 0 to 0.7. About 0.25 suits a sofa. @default 0 */
  back?: number;
  /** The key in `room.platforms` of what it rides on. @default 0 */
  platform?: number;
}

/** A seat that someone sits on, with all its options filled in. */
export type Seat = Readonly<Required<SeatOptions>>;

export type SeatRequest = { sit: SeatOptions } | { stand: true };

/** A member's seat, or null when they have stood up. Only that member is told `locked`. */
export interface SeatNotice {
  member: number;
  seat: Seat | null;
  locked?: boolean;
}

const LONGEST_ID = 100;
const FARTHEST = 100_000;
const MOST_BACK = 0.7;

/** Fills in the defaults. `floor` is the floor's y, for a seat with no `height`. Throws for a bad value. */
export function checkedSeat(given: unknown, floor = 0): Seat {
  if (!isObject(given) || !Array.isArray(given.position) || given.position.length !== 3)
    throw new TypeError('a seat needs a position, as [x, y, z]');
  const [x, y, z] = Array.from(given.position, (value) =>
    inRange("a seat's position", value, -FARTHEST, FARTHEST),
  );
  const platform = inRange("a seat's platform", given.platform ?? 0, 0, MAX_PLATFORM);
  if (!Number.isInteger(platform)) throw new RangeError("a seat's platform must be a whole number");
  const id = given.id ?? `${platform}@${[x, y, z].map((metres) => Math.round(100 * metres)).join()}`;
  if (typeof id !== 'string' || id === '' || id.length > LONGEST_ID)
    throw new RangeError(`a seat's id must be text of 1 to ${LONGEST_ID} characters`);
  const height = inRange("a seat's height", given.height ?? Math.max(0, y - floor), 0, 2 * FARTHEST);
  return {
    id,
    position: [x, y, z],
    heading: inRange("a seat's heading", given.heading ?? 0, -FARTHEST, FARTHEST),
    height,
    footRest: inRange("a seat's footRest", given.footRest ?? 0, 0, height),
    back: inRange("a seat's back", given.back ?? 0, 0, MOST_BACK),
    platform,
  };
}
