// How long a ban, a mute or a lock lasts. An end is in milliseconds since 1970, and undefined if there is none.

/** About 3,000 years. What is longer is permanent, as no date could show its end. */
const PERMANENT_MS = 1e14;

export const finiteEnd = (end: number): number | undefined =>
  end - Date.now() < PERMANENT_MS ? end : undefined;

/** Throws for a bad length. `whose` names it, like "a ban's". */
export function endAfter(length: number | undefined, whose: string): number | undefined {
  const seconds = length ?? Infinity;
  if (!(typeof seconds === 'number' && seconds > 0))
    throw new RangeError(`${whose} seconds must be a number above 0`);
  return finiteEnd(Math.ceil(Date.now() + 1000 * seconds));
}
