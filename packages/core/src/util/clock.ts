// Browsers, workers and Node all have these, but core is checked against none of their types.
declare const performance: { readonly timeOrigin: number; now(): number };
declare function setTimeout(callback: () => void, ms: number): unknown;
declare function clearTimeout(timer: unknown): void;
declare function setInterval(callback: () => void, ms: number): unknown;
declare function clearInterval(timer: unknown): void;

/** Time and timers, in milliseconds. It is passed in so that tests need not wait. */
export interface Clock {
  /** Never goes back. On some devices it stands still during sleep. */
  now(): number;
  /** Wall-clock time, which runs during sleep and can be set. */
  date(): number;
  /** Calls back once. Returns a function that cancels it. */
  after(ms: number, callback: () => void): () => void;
  /** Calls back repeatedly. Returns a function that cancels it. */
  every(ms: number, callback: () => void): () => void;
}

let shift = 0;

/** Milliseconds on a clock that a page and its workers share. Their `performance.now()` origins differ. */
export function sharedNow(): number {
  return performance.timeOrigin + performance.now() + shift;
}

/**
 * Sets a worker's clock to its page's. Each `timeOrigin` is read from the wall clock when its thread starts, so they
 * disagree by however long the device slept, or its time was changed, between the two.
 */
export function shiftSharedNow(ms: number): void {
  shift += ms;
}

/** A timer with a longer delay overflows, and fires at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: sharedNow,
  date: () => Date.now(),
  after(ms, callback) {
    const timer = ms > LONGEST_DELAY_MS ? undefined : setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },
  every(ms, callback) {
    const timer = setInterval(callback, ms);
    return () => clearInterval(timer);
  },
};
