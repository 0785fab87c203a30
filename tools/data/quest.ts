// The real Quest recording, in the format of the IWER emulator, with its numbers given names.
import { readFileSync } from 'node:fs';
import { dataFile } from './corpus.ts';

/** `[x, y, z, qx, qy, qz, qw]`. */
type Numbers = number[];

export interface QuestInput {
  ray: Numbers;
  grip: Numbers;
  /** A bare hand's, by WebXR name, relative to the ray. */
  joints?: Record<string, Numbers>;
}

export interface QuestFrame {
  ms: number;
  head: Numbers;
  /** Left and right; undefined while lost. */
  hands: (QuestInput | undefined)[];
}

interface QuestFile {
  schema: [number, { handedness: string; hasHand: boolean; jointSequence: string[] }][];
  frames: unknown[][];
}

/** A pose, then a radius. */
const JOINT_SIZE = 8;

export const questText = (): string =>
  readFileSync(dataFile('tracking/quest-controllers-and-hands.json'), 'utf8');

export function readQuestFrames(): QuestFrame[] {
  const { schema, frames } = JSON.parse(questText()) as QuestFile;
  const sources = new Map(schema);
  return frames.map((frame) => {
    const hands: QuestFrame['hands'] = [undefined, undefined];
    for (const input of frame.slice(8) as unknown[][]) {
      const { handedness, hasHand, jointSequence } = sources.get(input[0] as number)!;
      const jointAt = (at: number): Numbers => (input[9] as Numbers).slice(at, at + 7);
      hands[handedness === 'left' ? 0 : 1] = {
        ray: input.slice(1, 8) as Numbers,
        grip: input[8] as Numbers,
        joints: hasHand
          ? Object.fromEntries(jointSequence.map((name, joint) => [name, jointAt(JOINT_SIZE * joint)]))
          : undefined,
      };
    }
    return { ms: frame[0] as number, head: frame.slice(1, 8) as Numbers, hands };
  });
}
