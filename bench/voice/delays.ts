// How much later one series of levels is than another.
import { percentile } from '@kinroom/core';

export type Series = [time: number, value: number][];

const STEP_MS = 2;
const WINDOW_MS = 500;
/** A window with less of the series' peak has no speech. */
const LEAST_LEVEL = 0.15;
const LEAST_CORRELATION = 0.7;

export function spread(delays: number[]) {
  const found = Float64Array.from(delays.filter(Number.isFinite));
  const [p5, median, p95] = [0.05, 0.5, 0.95].map((share) => Math.round(percentile(found, share)));
  return { count: found.length, p5, median, p95 };
}

export const between = (series: Series, from: number, to: number): Series =>
  series.filter(([time]) => time >= from && time < to);

const peakOf = (series: Series): number => series.reduce((most, [, value]) => Math.max(most, value), 0);

/** When each word first reaches a third of the series' peak. */
function onsets(series: Series, everyMs: number): number[] {
  const peak = peakOf(series);
  const times: number[] = [];
  for (const [time, value] of series)
    if (value > peak / 3 && !(time - times.at(-1)! < 0.7 * everyMs)) times.push(time);
  return times;
}

/** For single words, `everyMs` apart. */
export function onsetDelays(from: Series, to: Series, everyMs: number): number[] {
  const later = onsets(to, everyMs);
  return onsets(from, everyMs).map((time) => later.find((at) => Math.abs(at - time) < everyMs / 2)! - time);
}

/** Evenly spaced from `start`, each the mean of what lies within 10 ms, so that pitch does not show. */
function envelope(series: Series, start: number, length: number): Float64Array {
  const [sums, counts] = [new Float64Array(length), new Float64Array(length)];
  for (const [time, value] of series)
    for (let ms = -10; ms <= 10; ms += STEP_MS) {
      const index = Math.round((time + ms - start) / STEP_MS);
      sums[index] += value;
      counts[index]++;
    }
  for (let i = 0; i < length; i++) sums[i] = counts[i] ? sums[i] / counts[i] : (sums[i - 1] ?? 0);
  return sums;
}

function correlation(a: Float64Array, b: Float64Array): number {
  let [sumA, sumB, squaresA, squaresB, products] = [0, 0, 0, 0, 0];
  for (let i = 0; i < a.length; i++) {
    sumA += a[i];
    sumB += b[i];
    squaresA += a[i] ** 2;
    squaresB += b[i] ** 2;
    products += a[i] * b[i];
  }
  const n = a.length;
  return (n * products - sumA * sumB) / Math.sqrt((n * squaresA - sumA ** 2) * (n * squaresB - sumB ** 2));
}

/** For running speech: the shift at which each half second of `from` best matches `to`. */
export function runningDelays(from: Series, to: Series, leastMs: number, mostMs: number): number[] {
  const start = from[0][0];
  const length = Math.floor((from.at(-1)![0] - start) / STEP_MS);
  const [window, shifts] = [WINDOW_MS / STEP_MS, (mostMs - leastMs) / STEP_MS];
  const [a, b] = [envelope(from, start, length), envelope(to, start + leastMs, length + shifts)];
  const floor = LEAST_LEVEL * peakOf(from);
  const delays: number[] = [];
  for (let at = 0; at + window <= length; at += window / 2) {
    const part = a.subarray(at, at + window);
    if (Math.max(...part) < floor) continue;
    let [best, delay] = [LEAST_CORRELATION, NaN];
    for (let shift = 0; shift <= shifts; shift++) {
      const score = correlation(part, b.subarray(at + shift, at + shift + window));
      if (score > best) [best, delay] = [score, leastMs + shift * STEP_MS];
    }
    delays.push(delay);
  }
  return delays;
}
