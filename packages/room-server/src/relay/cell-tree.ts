import type { Vec3 } from '@kinroom/core';

const CELL_SENDERS = 8;
/** In metres. Senders who are closer together than this are shared out in any order. */
const SMALLEST_CELL = 0.05;

/** A sender's place. Their distance counts `weight` times. */
export interface Placed {
  slot: number;
  point: Vec3;
  weight: number;
}

/** A box round some senders. One that has too many is split into two halves. */
class Cell {
  readonly least = [Infinity, Infinity, Infinity];
  readonly most = [-Infinity, -Infinity, -Infinity];
  readonly slots: number[] | undefined;
  readonly halves: Cell[] | undefined;
  /** The least of its senders' weights. */
  weight = Infinity;
  /** In the search that is under way: no sender's weighted distance is less. */
  distance = 0;

  constructor(placed: readonly Placed[]) {
    const { least, most } = this;
    for (const { point, weight } of placed) {
      this.weight = Math.min(this.weight, weight);
      for (let axis = 0; axis < 3; axis++) {
        least[axis] = Math.min(least[axis], point[axis]);
        most[axis] = Math.max(most[axis], point[axis]);
      }
    }
    if (placed.length <= CELL_SENDERS) this.slots = placed.map(({ slot }) => slot);
    else this.halves = this.split(placed).map((half) => new Cell(half));
  }

  measureFrom(point: Vec3): void {
    let square = 0;
    for (let axis = 0; axis < 3; axis++) {
      const gap = Math.max(0, this.least[axis] - point[axis], point[axis] - this.most[axis]);
      square += gap * gap;
    }
    this.distance = this.weight * Math.sqrt(square);
  }

  private split(placed: readonly Placed[]): Placed[][] {
    const { least, most } = this;
    let axis = 0;
    for (let other = 1; other < 3; other++)
      if (most[other] - least[other] > most[axis] - least[axis]) axis = other;
    if (!(most[axis] - least[axis] > SMALLEST_CELL))
      return [placed.slice(0, placed.length >> 1), placed.slice(placed.length >> 1)];
    const middle = (least[axis] + most[axis]) / 2;
    const halves: Placed[][] = [[], []];
    for (const one of placed) halves[Number(one.point[axis] > middle)].push(one);
    return halves;
  }
}

/** A k-d tree. Its cells are smaller where people stand closer, so a search costs the same in any crowd. */
export class CellTree {
  private readonly root: Cell;
  /** The cells that a search has yet to open, the nearest last. */
  private readonly waiting: Cell[] = [];

  constructor(placed: readonly Placed[]) {
    this.root = new Cell(placed);
  }

  /** Visits the senders of the nearest cells first, until `visit` has returned true for `count` of them. */
  visitNearest(point: Vec3, count: number, visit: (slot: number) => boolean): void {
    const { waiting } = this;
    waiting.push(this.root);
    for (let left = count; left > 0 && waiting.length > 0;) {
      const { slots, halves } = waiting.pop()!;
      if (slots) for (const slot of slots) left -= Number(visit(slot));
      else for (const half of halves!) this.enqueue(half, point);
    }
    waiting.length = 0;
  }

  private enqueue(cell: Cell, point: Vec3): void {
    const { waiting } = this;
    cell.measureFrom(point);
    let at = waiting.length;
    for (; at > 0 && waiting[at - 1].distance < cell.distance; at--) waiting[at] = waiting[at - 1];
    waiting[at] = cell;
  }
}
