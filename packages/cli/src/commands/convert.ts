import { NEAR, writeBvh, writeJoints, writeKin, type Motion } from '@kinroom/core';
import type { Command } from '../command.ts';
import { about, writeWhole } from '../files.ts';
import { INPUT_ENDINGS, SCALE_FLAG, endingOf, readMotion } from '../motion-files.ts';

const WRITERS: Record<string, (motion: Motion) => Uint8Array | Iterable<string>> = {
  '.kin': (motion) => writeKin(motion, NEAR),
  '.joints.jsonl': (motion) => writeJoints(motion),
  '.bvh': (motion) => writeBvh(motion, motion.seconds > 0 ? (motion.length - 1) / motion.seconds : 30),
};
const OUTPUT_ENDINGS = Object.keys(WRITERS);

export const convert: Command = {
  summary: `Converts a motion file. IN is ${INPUT_ENDINGS.join(', ')}; OUT is ${OUTPUT_ENDINGS.join(', ')}.`,
  operands: ['IN', 'OUT'],
  flags: {
    tier: { value: 'near', help: 'the quality of a .kin' },
    scale: SCALE_FLAG,
  },
  async run(args) {
    const [input, output] = args.operands;
    args.choice('tier', ['near']);
    const ending = endingOf(output, OUTPUT_ENDINGS);
    if (!ending)
      throw new Error(`${output}: a motion file to write must end in ${OUTPUT_ENDINGS.join(', ')}`);
    const motion = await readMotion(input, args.positive('scale'));
    await about(output, () => writeWhole(output, WRITERS[ending](motion)));
  },
};
