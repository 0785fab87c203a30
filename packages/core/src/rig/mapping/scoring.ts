/** The cost of an error. It grows slowly past `tolerance`, so one odd proportion cannot veto a cartoon. */
export function misfit(error: number, tolerance: number): number {
  return Math.log1p((error / tolerance) ** 2);
}

/** As `misfit`, for the part of `value` above `limit`. */
export function excess(value: number, limit: number, tolerance: number): number {
  return misfit(Math.max(0, value - limit), tolerance);
}

/** The first item with the highest score. One that scores -Infinity is never picked. */
export function best<Item>(items: Iterable<Item>, score: (item: Item) => number): Item | undefined {
  let winner: Item | undefined;
  let highest = -Infinity;
  for (const item of items) {
    const value = score(item);
    if (value > highest + 1e-6) [winner, highest] = [item, value];
  }
  return winner;
}

export function highestFirst<Item extends { score: number }>(items: Item[], count: number): Item[] {
  return items.toSorted((a, b) => b.score - a.score).slice(0, count);
}

export function sum<Item>(items: readonly Item[], value: (item: Item) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}
