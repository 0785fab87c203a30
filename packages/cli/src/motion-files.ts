import { readBvh, readKin, readTracking, type Motion } from '@kinroom/core';
import { createEngine, loadWeights, solveTracking } from '@kinroom/solver-worker';
import type { Flag } from './command.ts';
import { about, decodeText, readBytes } from './files.ts';
import { warn } from './terminal.ts';

export const SCALE_FLAG: Flag = {
  value: 'N',
  help: "metres per unit of a .bvh; by default guessed from the figure's height",
};

const READERS: Record<string, (bytes: Uint8Array, metresPerUnit?: number) => Motion | Promise<Motion>> = {
  '.bvh': (bytes, metresPerUnit) => readBvh(decodeText(bytes), { metresPerUnit }),
  '.tracking.jsonl': async (bytes) =>
    solveTracking(readTracking(decodeText(bytes)), { engine: createEngine(await loadWeights()) }),
  '.kin': (bytes) => {
    const { motion, warning } = readKin(bytes);
    if (warning) warn(warning);
    return motion;
  },
};

export const INPUT_ENDINGS = Object.keys(READERS);

/** Which of `endings` a path has, in any letter case. */
export function endingOf(path: string, endings: readonly string[]): string | undefined {
  return endings.find((ending) => path.toLowerCase().endsWith(ending));
}

export function inputEndingOf(path: string): string | undefined {
  return endingOf(path.replace(/\.gz$/i, ''), INPUT_ENDINGS);
}

export function readMotion(path: string, metresPerUnit?: number): Promise<Motion> {
  return about(path, async () => {
    const ending = inputEndingOf(path);
    if (!ending)
      throw new Error(
        `a motion file to read must end in ${INPUT_ENDINGS.join(', ')}, or one of those and .gz`,
      );
    return READERS[ending](await readBytes(path), metresPerUnit);
  });
}
