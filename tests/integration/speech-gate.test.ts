import { expect, test } from 'vitest';
import { NOISE_NAMES, makeNoise } from '../../bench/speech/noises.ts';
import { READERS, readRecording, synthetic } from '../../bench/speech/recordings.ts';
import { labelled, mixed, scaled, spacedOut } from '../../bench/speech/scenes.ts';
import { scoreNoise, scoreSpeech } from '../../bench/speech/score.ts';
import { describeWithData } from '../support/data.ts';

const SHUT = { sentPercent: 0, mouthOpenPercent: 0 };

test.for(NOISE_NAMES)('%s: nothing is sent, and the mouth stays shut', (name) => {
  expect(scoreNoise(makeNoise(name, 8, 3))).toEqual(SHUT);
});

test.for([
  ['a low voice', 'en-gb+m3', (scene) => scene],
  ['a quiet high voice', 'en-us+f3', (scene) => scaled(scene, -30)],
  ['a voice over typing', 'en-us', (scene) => mixed(scene, makeNoise('typing', 5), 15)],
])('%s keeps the consonants that start its words', ([, voice, alter]) => {
  const score = scoreSpeech([alter(spacedOut(synthetic(voice)))]);
  expect(score.starts).toBeGreaterThanOrEqual(6);
  expect(score.startsKept).toBe(score.starts);
  expect(score.sentPercent).toBeGreaterThan(99);
  expect(score.medianWaitMs).toBeLessThan(120);
});

describeWithData('recorded sound', () => {
  test('washing-up is not sent, and moves no lips', () => {
    expect(scoreNoise(readRecording('noise_dishes'))).toEqual(SHUT);
  });

  test.for(READERS)('%s is sent over washing-up, and the mouth opens with its vowels', (name) => {
    const score = scoreSpeech([mixed(labelled(readRecording(name)), readRecording('noise_dishes'), 15)]);
    expect(score.sentPercent).toBeGreaterThan(98);
    expect(score.vowelsOpenPercent).toBeGreaterThan(95);
    expect(score.pausesShutPercent).toBeGreaterThan(75);
  });
});
