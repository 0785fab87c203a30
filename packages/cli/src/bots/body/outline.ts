import { vec3, type Vec3 } from '@kinroom/core';

/** Metres by which a path passes outside a corner, so that the lines between corners are clear of the outline. */
const CORNER_MARGIN = 0.04;
const TOLERANCE = 1e-4;

/** A convex area of floor that a walker's middle must stay out of. Heights are ignored. */
export class Outline {
  /** Just outside it. */
  readonly corners: Vec3[];
  /** Each side's outward normal, and its distance from the origin. */
  private readonly sides: { x: number; z: number; offset: number }[];

  /** Its sides are evenly spaced in direction, the first facing +X turned by `yaw`, and these far from the middle. */
  constructor(middle: ArrayLike<number>, distances: readonly number[], yaw = 0) {
    const step = (2 * Math.PI) / distances.length;
    this.sides = distances.map((distance, side) => {
      const [x, z] = [Math.cos(yaw + side * step), -Math.sin(yaw + side * step)];
      return { x, z, offset: distance + x * middle[0] + z * middle[2] };
    });
    this.corners = this.sides.map((a, side) => {
      const b = this.sides[(side + 1) % distances.length];
      const [first, second] = [a.offset + CORNER_MARGIN, b.offset + CORNER_MARGIN];
      const determinant = a.x * b.z - a.z * b.x;
      return vec3.create(
        (first * b.z - second * a.z) / determinant,
        0,
        (a.x * second - b.x * first) / determinant,
      );
    });
  }

  static round(middle: ArrayLike<number>, radius: number): Outline {
    return new Outline(middle, Array<number>(8).fill(radius));
  }

  contains(point: Vec3): boolean {
    for (const { x, z, offset } of this.sides)
      if (x * point[0] + z * point[2] > offset - TOLERANCE) return false;
    return true;
  }

  /** Whether the straight way between two points goes through it. */
  blocks(from: Vec3, to: Vec3): boolean {
    let enters = 0;
    let leaves = 1;
    for (const { x, z, offset } of this.sides) {
      const start = x * from[0] + z * from[2] - offset + TOLERANCE;
      const end = x * to[0] + z * to[2] - offset + TOLERANCE;
      if (start >= 0 && end >= 0) return false;
      if (start > 0) enters = Math.max(enters, start / (start - end));
      else if (end > 0) leaves = Math.min(leaves, start / (start - end));
    }
    return enters < leaves;
  }

  /** Moves a point that is inside onto the nearest side. */
  pushOut(point: Vec3): void {
    let nearest = this.sides[0];
    let least = Infinity;
    for (const side of this.sides) {
      const depth = side.offset - side.x * point[0] - side.z * point[2];
      if (depth <= 0) return;
      if (depth >= least) continue;
      least = depth;
      nearest = side;
    }
    point[0] += nearest.x * least;
    point[2] += nearest.z * least;
  }

  /** The point on each side's line that is nearest to this one. */
  exitsFrom(point: Vec3): Vec3[] {
    return this.sides.map(({ x, z, offset }) => {
      const depth = offset + 2 * TOLERANCE - x * point[0] - z * point[2];
      return vec3.create(point[0] + x * depth, point[1], point[2] + z * depth);
    });
  }
}
