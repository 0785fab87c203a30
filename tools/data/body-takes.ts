// All the motion that the body solver is trained and scored on, by activity and by performer.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { DEFAULT_SHAPE, Joint, Pose, Shape, readBvh } from '@kinroom/core';
import { Capture } from './capture.ts';
import { cmuBones, dataFile, listTakes, splitOf, type Split } from './corpus.ts';

export type Activity = 'talking' | 'waiting' | 'sitting' | 'moving' | 'floor';

export interface BodyTake {
  /** From the data folder. */
  file: string;
  set: string;
  performer: string;
  seconds: number;
  description: string;
  activity: Activity;
  /** If not, the hand points along the forearm and gives the elbow away. */
  hasWristBend: boolean;
  split: Split;
}

const SOCIAL_SETS = ['rocketbox', 'cmu-fbx', 'cmu-salsa', 'reactidle'];
const ACTIVITY_OF_KIND: Record<string, Activity> = {
  conversation: 'talking',
  gesture: 'talking',
  idle: 'waiting',
  sitting: 'sitting',
  floor: 'floor',
  lying: 'floor',
};
const ACTIVITY_OF_DESCRIPTION: [RegExp, Activity][] = [
  [/^sit on/i, 'sitting'],
  [/crawl|_A07_|lie(to|t2|\.)/i, 'floor'],
  [/conversation|laugh|signals|rhyme|vacation|direct traffic/i, 'talking'],
  [/_(stand\.|sway|look|wait)/i, 'waiting'],
];
/** On a default body, the head joint is this many metres under the ears. */
const EARS_ABOVE_HEAD = 0.06;

/** Leaves out takes on ladders, high stools and the like. */
export function listBodyTakes(): BodyTake[] {
  const first = listTakes()
    // ACCAD's test takes are of a woman who is trained on.
    .filter(({ offFloor, set, split }) => !offFloor && (set === 'cmu' || split === 'fit'))
    .map(({ file, set, subject, seconds, description }) => ({
      file: `motion/${file}`,
      set,
      performer: subject,
      seconds,
      description,
      activity:
        ACTIVITY_OF_DESCRIPTION.find(([words]) => words.test(set === 'cmu' ? description : file))?.[1] ??
        'moving',
      hasWristBend: true,
      split: splitOf(subject),
    }));
  return [...first, ...SOCIAL_SETS.flatMap(listSocialTakes)];
}

function listSocialTakes(set: string): BodyTake[] {
  const index = readFileSync(dataFile('motion-social', set, 'index.tsv'), 'utf8');
  return index
    .split(/\r?\n/)
    .slice(1)
    .map((row) => row.split('\t'))
    .filter(([file, , , , , , notes]) => file && !/off-floor|sinks/.test(notes))
    .map(([file, performer, seconds, kind, , description]) => ({
      file: `motion-social/${set}/${file}`,
      set,
      performer,
      seconds: Number(seconds),
      description,
      activity: ACTIVITY_OF_KIND[kind] ?? 'moving',
      hasWristBend: set === 'rocketbox',
      split: splitOf(performer),
    }));
}

/** `neck` names which of CMU's two neck joints is the neck. */
export function readBodyTake({ file, set }: BodyTake, neck?: string): Capture {
  const text = gunzipSync(readFileSync(dataFile(file))).toString();
  const motion = readBvh(text, set.startsWith('cmu') ? { bones: cmuBones(neck) } : {});
  const { shape } = motion.frame(0, new Pose());
  if (set !== 'reactidle') return new Capture(motion, shape);

  // These adults' sizes are not true, and their head joint is at the ears. Both would mislead calibration.
  const scale = (DEFAULT_SHAPE.rest[Joint.head][1] + EARS_ABOVE_HEAD) / shape.rest[Joint.head][1];
  const { data } = shape.scaled(scale);
  data[3 * Joint.head + 1] -= EARS_ABOVE_HEAD;
  return new Capture(motion, new Shape(data), scale);
}
