import { vec3, type Vec3 } from '@kinroom/core';
import { isClearOf, type FloorMap } from './floor-map.ts';
import { Outline } from './outline.ts';

/** Metres between the middles of two people who pass each other. */
const PERSONAL_SPACE = 0.6;
/** A route bends round at most this many people, within these metres. */
const NOTICED = { people: 8, metres: 3.5 };
/** People count as this much farther to the left than they are, so that two who meet head-on both go right. */
const KEEP_RIGHT = 0.08;
/** How many free places round a goal that is inside an obstacle are tried. */
const GOALS_TRIED = 6;

/** The way from a walker to its goal, round obstacles and, where there is room, round people. */
export class Route {
  /** The last is where the walk ends. */
  points: Vec3[] = [];
  private people: Outline[] = [];

  /** Returns false if there is no way. A goal in an obstacle, or where someone stands, is moved to the edge. */
  plan(map: FloorMap, from: Vec3, goal: Vec3, people: readonly Vec3[], scale: number): boolean {
    const [start] = map.freePlacesNear(from);
    let points: Vec3[] | undefined;
    for (const end of map.freePlacesNear(goal).slice(0, GOALS_TRIED))
      if ((points = map.findPath(start, end))) break;
    if (!points) return false;
    const end = besidePeople(
      map,
      points.at(-1)!,
      points.at(-2) ?? start,
      people,
      0.8 * PERSONAL_SPACE * scale,
    );
    this.people = outlinesOf(people, start, points[0], end, scale);
    const round = map.findPath(start, end, this.people);
    if (!round) this.people = [];
    this.points = round ?? points;
    if (!map.isFree(from)) this.points.unshift(start);
    return true;
  }

  /** Drops the points that are no longer in the way. */
  advance(map: FloorMap, position: Vec3, reached: number): void {
    const { points } = this;
    while (
      points.length > 1 &&
      (vec3.flatDistance(position, points[0]) < reached ||
        (map.isClear(position, points[1]) && isClearOf(this.people, position, points[1])))
    )
      points.shift();
  }

  lengthFrom(position: Vec3): number {
    const { points } = this;
    let metres = vec3.flatDistance(position, points[0]);
    for (let at = 1; at < points.length; at++) metres += vec3.flatDistance(points[at - 1], points[at]);
    return metres;
  }
}

/** The end of a walk, drawn back along its last stretch until nobody stands there. */
function besidePeople(map: FloorMap, end: Vec3, before: Vec3, people: readonly Vec3[], space: number): Vec3 {
  const length = vec3.flatDistance(end, before);
  for (let back = 0; back <= 4 * space && length > 0; back += space / 4) {
    const place = vec3.lerp(vec3.create(), end, before, Math.min(1, back / length));
    if (map.isFree(place) && people.every((other) => vec3.flatDistance(other, place) >= space)) return place;
  }
  return end;
}

function outlinesOf(people: readonly Vec3[], start: Vec3, next: Vec3, end: Vec3, scale: number): Outline[] {
  const left = vec3.normalize(vec3.create(), vec3.create(next[2] - start[2], 0, start[0] - next[0]));
  const distance = (other: Vec3): number => vec3.flatDistance(other, start);
  return people
    .filter((other) => distance(other) < NOTICED.metres * scale)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, NOTICED.people)
    .map((other) => {
      const middle = vec3.addScaled(vec3.create(), other, left, KEEP_RIGHT * scale);
      // An outline that held either end would leave no way at all. Its corners are 8% farther out than its sides.
      const room = 0.9 * Math.min(vec3.flatDistance(middle, start), vec3.flatDistance(middle, end));
      return Outline.round(middle, Math.min(PERSONAL_SPACE * scale, room));
    });
}
