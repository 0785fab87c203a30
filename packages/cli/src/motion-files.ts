import {
  readBvh,
  readKin,
  readLiveLinkCsv,
  readTracking,
  type HeadGain,
  type Motion,
  type MotionFile,
} from '@kinroom/core';
import { createEngine, loadWeights, solveTracking } from '@kinroom/solver-worker';
import type { Args, Flag } from './command.ts';
import { about, decodeText, readBytes } from './files.ts';
import { note, warn } from './terminal.ts';

/** The options of `readMotion`. */
export interface ReadOptions {
  /** The unit of a .bvh or a clip. By default it is guessed from the figure's height, as the motion's `notes` say. */
  metresPerUnit?: number;
  /** The name of the clip to read from a .vrma, .glb or .gltf. By default it is the first. */
  clip?: string;
  /** Scales or flips the head's angles in a Live Link Face .csv. @default [1, 1, 1] */
  headGain?: HeadGain;
  /** Reads a Live Link Face .csv's sideways mouth and jaw as the app's packets have them, and not by name. @default true */
  swapMouth?: boolean;
}

const CLIP_ENDINGS = ['.vrma', '.glb', '.gltf'];

export const HEAD_GAIN_FLAG: Flag = {
  value: 'Y,P,R',
  help: "factors on Live Link Face's head yaw, pitch and roll; 1,1,1 by default, and a negative one flips",
};

export const READ_FLAGS = {
  scale: {
    value: 'N',
    help: "metres per unit of a .bvh or a clip; by default guessed from the figure's height",
  },
  clip: { value: 'NAME', help: 'the clip to read from a .vrma, .glb or .gltf; by default the first' },
  'head-gain': HEAD_GAIN_FLAG,
  'no-swap-mouth': { help: "read a Live Link Face take's sideways mouth and jaw by their columns' names" },
} satisfies Record<string, Flag>;

export function headGainOf(args: Args): HeadGain | undefined {
  const text = args.text('head-gain');
  if (text === undefined) return undefined;
  const factors = text.split(',').map((part) => (part.trim() === '' ? NaN : Number(part)));
  if (factors.length === 3 && factors.every(Number.isFinite)) return [factors[0], factors[1], factors[2]];
  throw new Error(`--head-gain must be three numbers like 1,-1,1, not ${JSON.stringify(text)}`);
}

export function readOptionsOf(args: Args, path: string): ReadOptions {
  const onlyFor = (flag: string, endings: readonly string[]): void => {
    if (args.has(flag) && !endings.includes(inputEndingOf(path) ?? ''))
      throw new Error(`--${flag} is for a ${endings.join(' or ')} input`);
  };
  const options = {
    metresPerUnit: args.positive('scale'),
    clip: args.text('clip'),
    headGain: headGainOf(args),
    swapMouth: !args.has('no-swap-mouth'),
  };
  onlyFor('scale', ['.bvh', ...CLIP_ENDINGS]);
  onlyFor('clip', CLIP_ENDINGS);
  onlyFor('head-gain', ['.csv']);
  onlyFor('no-swap-mouth', ['.csv']);
  return options;
}

/** Call it once the command has succeeded, since a failure prints only its cause. */
export function printNotes(path: string, { notes }: Motion): void {
  for (const text of notes) note(`${path}: ${text}`);
}

function warned({ motion, warning }: MotionFile): Motion {
  if (warning) warn(warning);
  return motion;
}

type Reader = (bytes: Buffer<ArrayBuffer>, options: ReadOptions, path: string) => Motion | Promise<Motion>;

// Loaded on use, so that other files do not wait for the glTF library.
const readClip: Reader = async (bytes, options, path) =>
  (await import('./avatar/gltf-clip.ts')).readGltfClip(path, bytes, options);

const READERS: Record<string, Reader> = {
  '.bvh': (bytes, { metresPerUnit }) => readBvh(decodeText(bytes), { metresPerUnit }),
  '.csv': (bytes, options) => warned(readLiveLinkCsv(decodeText(bytes), options)),
  '.tracking.jsonl': async (bytes) =>
    solveTracking(readTracking(decodeText(bytes)), { engine: createEngine(await loadWeights()) }),
  '.kin': (bytes) => warned(readKin(bytes)),
  ...Object.fromEntries(CLIP_ENDINGS.map((ending) => [ending, readClip])),
};

export const INPUT_ENDINGS = Object.keys(READERS);

/** Which of `endings` a path has, in any letter case. */
export function endingOf(path: string, endings: readonly string[]): string | undefined {
  return endings.find((ending) => path.toLowerCase().endsWith(ending));
}

export function inputEndingOf(path: string): string | undefined {
  return endingOf(path.replace(/\.gz$/i, ''), INPUT_ENDINGS);
}

/**
 * Reads a .bvh, .kin, .tracking.jsonl or Live Link Face .csv file, or a clip of a .vrma, .glb or .gltf. Any
 * may be gzipped. A tracking file is solved into a whole body. Rejects with the path and the cause.
 * @example
 * ```ts
 * import { readMotion } from 'kinroom/bot';
 *
 * const dance = await readMotion('dance.bvh.gz'); // once, for any number of bots
 * await bot.play(dance, { loop: true, seconds: 60 });
 * ```
 */
export function readMotion(path: string, options: ReadOptions = {}): Promise<Motion> {
  return about(path, async () => {
    const ending = inputEndingOf(path);
    if (!ending)
      throw new Error(
        `a motion file to read must end in ${INPUT_ENDINGS.join(', ')}, or one of those and .gz`,
      );
    return READERS[ending](await readBytes(path), options, path);
  });
}
