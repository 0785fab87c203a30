// The motion capture beside the checkout, and who is fitted to, tuned on and tested on.
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { readBvh, type Motion } from '@kinroom/core';

const DATA = resolve(import.meta.dirname, '../../../shared/data');

export function dataFile(...parts: string[]): string {
  if (!existsSync(DATA)) throw new Error('this needs the third-party data in ../shared/data');
  return resolve(DATA, ...parts);
}

export type Split = 'fit' | 'tune' | 'test';

export interface Take {
  file: string;
  set: 'cmu' | 'accad';
  subject: string;
  seconds: number;
  description: string;
  offFloor: boolean;
  split: Split;
}

const performers = (set: string, names: string): string[] => names.split(' ').map((name) => `${set}-${name}`);

const TEST_PERFORMERS = [
  ...performers('cmu', '02 08 13 30 38 91 131 139 140'),
  ...performers('reactidle', '002 008 013'),
  'rocketbox-m',
];
const TUNE_PERFORMERS = [
  ...performers('cmu', '01 07 18 19 20 21 22 23 31 43 46 55 82'),
  ...performers('reactidle', '003 010'),
];

export function splitOf(performer: string): Split {
  return TEST_PERFORMERS.includes(performer) ? 'test' : TUNE_PERFORMERS.includes(performer) ? 'tune' : 'fit';
}

/** CMU is split by subject. ACCAD is one woman, so every fourth of her takes is kept for testing. */
export function listTakes(): Take[] {
  const rows = readFileSync(dataFile('motion/index.csv'), 'utf8').trim().split(/\r?\n/).slice(1);
  return rows.flatMap((row, index) => {
    const [file, subject, seconds, , description, notes] = Array.from(
      row.matchAll(/(?:^|,)(?:"([^"]*)"|([^,]*))/g),
      (cell) => cell[1] ?? cell[2],
    );
    const set = file.split('/')[0];
    // The DAZ conversions repeat other takes on a stock figure, with feet far off the floor.
    if (set !== 'cmu' && set !== 'accad') return [];
    const split = set === 'accad' && index % 4 === 0 ? 'test' : splitOf(subject);
    return [
      { file, set, subject, seconds: Number(seconds), description, offFloor: /off-floor/.test(notes), split },
    ];
  });
}

function takeText(take: Take): string {
  return gunzipSync(readFileSync(dataFile('motion', take.file))).toString();
}

/** As `kinroom convert` reads it. */
export function readTake(take: Take): Motion {
  return readBvh(takeText(take));
}

/** Puts the hand at the true wrist, which in CMU is `FingerBase`. `Hand` only twists, and would give the elbow away. */
export function cmuBones(neck = 'Neck'): Record<'leftHand' | 'rightHand' | 'neck', string> {
  return { leftHand: 'LeftFingerBase', rightHand: 'RightFingerBase', neck };
}

export function readTakeAtWrists(take: Take, neck?: string): Motion {
  return readBvh(takeText(take), take.set === 'cmu' ? { bones: cmuBones(neck) } : {});
}
