import { vec3, type Vec3 } from '@kinroom/core';
import { Outline } from './outline.ts';

/** A point in the world: `[x, y, z]` in metres. */
export type BotPoint = ArrayLike<number>;

/**
 * Something that a bot walks round, as seen from above: a rectangle or a circle. A wall is a long rectangle.
 * @example
 * ```ts
 * bot.obstacles = [
 *   { position: [0, 0, -2], size: [1.6, 0.8] },
 *   { position: [2, 0, 1], radius: 0.4 },
 * ];
 * ```
 */
export interface Obstacle {
  /** Its middle. The height is ignored. */
  position: BotPoint;
  /** A rectangle's metres along x and z. */
  size?: readonly [width: number, depth: number];
  /** Radians by which the rectangle is turned about Y. @default 0 */
  heading?: number;
  /** A circle's metres, in place of `size`. */
  radius?: number;
}

/** Metres from a walker's middle to whatever it passes. */
export const BODY_RADIUS = 0.25;
/** The search for a path takes the square of their number. */
const MAX_OBSTACLES = 500;

export function checkedPoint(point: unknown, name: string): Vec3 {
  const values = typeof point === 'object' && point ? Array.from(point as ArrayLike<number>) : [];
  if (values.length !== 3 || !values.every(Number.isFinite))
    throw new TypeError(`${name} must be [x, y, z] in metres`);
  return vec3.from(values);
}

function outlineOf(obstacle: Obstacle | undefined, name: string, margin: number): Outline {
  const middle = checkedPoint(obstacle?.position, `${name}.position`);
  const { size, radius, heading = 0 } = obstacle!;
  const lengths = size ?? [radius!, radius!];
  if (lengths.length !== 2 || !lengths.every((metres) => Number.isFinite(metres) && metres >= 0))
    throw new TypeError(`${name} needs a size of [width, depth] or a radius, in metres`);
  if (!Number.isFinite(heading)) throw new TypeError(`${name}.heading must be a number of radians`);
  if (!size) return Outline.round(middle, radius! + margin);
  const [x, z] = size.map((metres) => metres / 2 + margin);
  return new Outline(middle, [x, z, x, z], heading);
}

/** Where a walker can stand and go. Paths are the shortest in the graph of corners that see each other. */
export class FloorMap {
  private readonly outlines: Outline[];

  /** Throws, naming it, for a bad obstacle. */
  constructor(obstacles: readonly Obstacle[] = [], bodyRadius = BODY_RADIUS) {
    if (!Array.isArray(obstacles) || obstacles.length > MAX_OBSTACLES)
      throw new TypeError(`obstacles must be a list of at most ${MAX_OBSTACLES}`);
    this.outlines = obstacles.map((obstacle: Obstacle, at) =>
      outlineOf(obstacle, `obstacles[${at}]`, bodyRadius),
    );
  }

  isFree(point: Vec3): boolean {
    return isOutside(this.outlines, point);
  }

  isClear(from: Vec3, to: Vec3): boolean {
    return isClearOf(this.outlines, from, to);
  }

  /** Slides a point that has just strayed into an obstacle back out. */
  pushOut(point: Vec3): void {
    for (const outline of this.outlines) outline.pushOut(point);
  }

  /** The point itself if it is free, or else the free places round it, nearest first. */
  freePlacesNear(point: Vec3): Vec3[] {
    const exitsFrom = (from: Vec3): Vec3[] =>
      this.outlines.flatMap((outline) => (outline.contains(from) ? outline.exitsFrom(from) : []));
    if (this.isFree(point)) return [vec3.from(point)];
    const exits = exitsFrom(point);
    const near = [...exits, ...exits.flatMap(exitsFrom)].filter((place) => this.isFree(place));
    const places =
      near.length > 0
        ? near
        : this.outlines.flatMap(({ corners }) => corners).filter((place) => this.isFree(place));
    return places.sort((a, b) => vec3.flatDistance(a, point) - vec3.flatDistance(b, point));
  }

  /** The points to walk through, ending at `to`, or undefined if there is no way. Both ends must be free. */
  findPath(from: Vec3, to: Vec3, people: readonly Outline[] = []): Vec3[] | undefined {
    const outlines = [...people, ...this.outlines];
    if (isClearOf(outlines, from, to)) return [to];
    const corners = outlines
      .flatMap((outline) => outline.corners)
      .filter((point) => isOutside(outlines, point));
    const open = new Set(
      [to, ...corners].map((point): Step => ({ point, cost: Infinity, left: vec3.flatDistance(point, to) })),
    );
    // A*, which tests a line only if it would shorten the way to its end.
    let current: Step | undefined = { point: from, cost: 0, left: 0 };
    while (current && current.point !== to) {
      open.delete(current);
      let best: Step | undefined;
      for (const step of open) {
        const cost = current.cost + vec3.flatDistance(current.point, step.point);
        if (cost < step.cost && isClearOf(outlines, current.point, step.point)) {
          step.cost = cost;
          step.previous = current;
        }
        if (step.cost + step.left < (best ? best.cost + best.left : Infinity)) best = step;
      }
      current = best;
    }
    if (!current) return undefined;
    const path: Vec3[] = [];
    for (let step: Step = current; step.previous; step = step.previous) path.unshift(step.point);
    return path;
  }
}

interface Step {
  point: Vec3;
  cost: number;
  left: number;
  previous?: Step;
}

function isOutside(outlines: readonly Outline[], point: Vec3): boolean {
  for (const outline of outlines) if (outline.contains(point)) return false;
  return true;
}

export function isClearOf(outlines: readonly Outline[], from: Vec3, to: Vec3): boolean {
  for (const outline of outlines) if (outline.blocks(from, to)) return false;
  return true;
}
