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

const TEST_SUBJECTS = ['02', '08', '13', '38', '91', '131'];
const TUNE_SUBJECTS = ['01', '07', '43', '46', '55'];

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
    const number = subject.slice('cmu-'.length);
    const isTest = set === 'cmu' ? TEST_SUBJECTS.includes(number) : index % 4 === 0;
    const split = isTest ? 'test' : TUNE_SUBJECTS.includes(number) ? 'tune' : 'fit';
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

/** With the hand at the true wrist, which in CMU is `FingerBase`. `Hand` only twists, and would give the elbow away. */
export function readTakeAtWrists(take: Take, neck = 'Neck'): Motion {
  const bones = { leftHand: 'LeftFingerBase', rightHand: 'RightFingerBase', neck };
  return readBvh(takeText(take), take.set === 'cmu' ? { bones } : {});
}
