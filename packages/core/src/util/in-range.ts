/** Returns `value`, or throws a `RangeError` that calls it `name`. */
export function inRange(name: string, value: unknown, low: number, high: number): number {
  if (typeof value === 'number' && value >= low && value <= high) return value;
  throw new RangeError(`${name} must be a number from ${low} to ${high}`);
}
