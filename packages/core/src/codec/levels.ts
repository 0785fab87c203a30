// A channel's level is a running mean of its residuals on a log scale. It picks the channel's frequency table.
import { CLASS_COUNT, classStart } from './integers.ts';

export const LEVEL_COUNT = 32;

/** By level, in 256ths of a step. */
export const LEVEL_MEANS = [
  0, 8, 12, 16, 21, 27, 34, 43, 54, 68, 85, 106, 133, 166, 208, 260, 325, 406, 508, 635, 794, 992, 1240, 1550,
  1938, 2422, 3028, 4000, 5500, 8000, 12_000, 20_000,
];

/** By level × 64 + the residual's size class: the level that follows. */
export const NEXT_LEVELS = new Uint8Array(LEVEL_COUNT << 6);

LEVEL_MEANS.forEach((mean, level) => {
  NEXT_LEVELS[level << 6] = Math.max(0, level - 1);
  for (let size = 1; size < CLASS_COUNT; size++) {
    const target = 4 * mean + 128 * (classStart(size) + classStart(size + 1) - 1);
    const next = LEVEL_MEANS.findIndex(
      (low, at) => 2 * target < 5 * (low + (LEVEL_MEANS[at + 1] ?? Infinity)),
    );
    NEXT_LEVELS[(level << 6) + size] = next;
  }
});
