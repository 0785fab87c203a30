// Judges what was shown by its positions alone, and so takes no figure from the jitter buffer on trust.
import { percentile, rounded } from '@kinroom/core';
import { FIRST_ANKLE, POINTS, ROW_SIZE, type Routine } from './routine.ts';

/** What one member was shown of another: a row of joint positions for each display time. */
export interface Recording {
  routine: Routine;
  times: number[];
  rows: number[];
}

/** The delay is found for each run of this many display frames. */
const WINDOW_FRAMES = 18;
const LONGEST_DELAY_MS = 1600;
const SEARCH_STEPS_MS = [16, 4, 1, 0.25];
/** In metres a second. The delay of a body that is slower cannot be told, and neither can a freeze. */
const MOVING_SPEED = 0.15;
const PLANTED_SPEED = 0.05;
/** A body is frozen while it moves at less than this share of its true speed. */
const FROZEN_SHARE = 0.2;
const JERK_METRES = 0.01;
/** Jerks that are closer together count as one. */
const JERK_MS = 100;
const JERK_SHIFTS_MS = [-28, -21, -14, -7, 0, 7, 14, 21, 28];

const [before, truth, other] = Array.from({ length: 3 }, () => new Float64Array(ROW_SIZE));
const POINT_STARTS = POINTS.map((_, point) => 3 * point);

const length = (at: number, read: (index: number) => number): number =>
  Math.hypot(read(at), read(at + 1), read(at + 2));
const longest = (read: (index: number) => number): number =>
  Math.max(...POINT_STARTS.map((at) => length(at, read)));

/** The lag at which the true motion best fits the frames from `first`. */
function findDelay({ routine, times, rows }: Recording, first: number): number {
  let [best, least, reach] = [LONGEST_DELAY_MS / 2, Infinity, LONGEST_DELAY_MS / 2];
  for (const step of SEARCH_STEPS_MS) {
    for (let lag = best - reach, last = best + reach; lag <= last; lag += step) {
      let sum = 0;
      for (let frame = first; frame < first + WINDOW_FRAMES && sum < least; frame++) {
        routine.rowAt(times[frame] - lag, truth);
        for (let i = 0; i < ROW_SIZE; i++) sum += (rows[frame * ROW_SIZE + i] - truth[i]) ** 2;
      }
      if (sum < least) [best, least] = [lag, sum];
    }
    reach = step;
  }
  return best;
}

/** Whether a joint's step changes at this frame by `JERK_METRES` more than it truly did at about that time. */
function isJerk({ routine, times, rows }: Recording, frame: number, delay: number): boolean {
  const change = (at: number, read: (i: number, offset: number) => number): number =>
    length(at, (i) => read(i, 1) - 2 * read(i, 0) + read(i, -1));
  return POINT_STARTS.some((at) => {
    const excess = change(at, (i, offset) => rows[(frame + offset) * ROW_SIZE + i]) - JERK_METRES;
    const isUnder = (shift: number): boolean =>
      change(at, (i, offset) => routine.rowAt(times[frame + offset] - delay + shift, other)[i]) < excess;
    return excess > 0 && JERK_SHIFTS_MS.every(isUnder);
  });
}

/** `networkMs` is the part of the delay that the link itself takes. */
export function score(recordings: Recording[], networkMs: number) {
  const delays: number[] = [];
  const errors: number[] = [];
  const plantedErrors: number[] = [];
  let [jerks, longestFreeze, shownMs] = [0, 0, 0];
  for (const recording of recordings) {
    const { routine, times, rows } = recording;
    let [jerkedAt, movedAt] = [-Infinity, NaN];
    for (let first = 1; first + WINDOW_FRAMES < times.length; first += WINDOW_FRAMES) {
      const delay = findDelay(recording, first);
      let travel = 0;
      for (let frame = first; frame < first + WINDOW_FRAMES; frame++) {
        const time = times[frame];
        const seconds = (time - times[frame - 1]) / 1000;
        const shown = (i: number, offset = 0): number => rows[(frame + offset) * ROW_SIZE + i];
        routine.rowAt(times[frame - 1] - delay, before);
        routine.rowAt(time - delay, truth);
        const trueStep = (i: number): number => truth[i] - before[i];
        POINT_STARTS.forEach((at, point) => {
          const error = 1000 * length(at, (i) => shown(i) - truth[i]);
          errors.push(error);
          if (point >= FIRST_ANKLE && length(at, trueStep) < PLANTED_SPEED * seconds)
            plantedErrors.push(error);
        });

        if (isJerk(recording, frame, delay)) {
          if (time - jerkedAt > JERK_MS) jerks++;
          jerkedAt = time;
        }

        // A fit to a frozen body finds a moment when it was still, so a freeze is judged by the motion now.
        const step = longest(trueStep);
        routine.rowAt(times[frame - 1] - networkMs, before);
        routine.rowAt(time - networkMs, truth);
        const dueStep = longest(trueStep);
        const shownStep = longest((i) => shown(i) - shown(i, -1));
        if (shownStep > Math.min(FROZEN_SHARE * dueStep, MOVING_SPEED * seconds)) movedAt = time;
        else if (dueStep > MOVING_SPEED * seconds)
          longestFreeze = Math.max(longestFreeze, time - movedAt || 0);
        travel += step;
      }
      const windowMs = times[first + WINDOW_FRAMES] - times[first];
      shownMs += windowMs;
      if (travel > (MOVING_SPEED * windowMs) / 1000) delays.push(delay);
    }
  }
  const median = percentile(delays, 0.5);
  return {
    delayP50Ms: Math.round(median),
    delayP99Ms: Math.round(percentile(delays, 0.99)),
    ownP50Ms: Math.round(median - networkMs),
    jerksAMinute: rounded((60_000 * jerks) / shownMs),
    longestFreezeMs: Math.round(longestFreeze),
    errorP50Mm: rounded(percentile(errors, 0.5)),
    errorP99Mm: rounded(percentile(errors, 0.99)),
    plantedErrorP99Mm: rounded(percentile(plantedErrors, 0.99)),
  };
}
