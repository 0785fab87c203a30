import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { SpeechGate } from '../../packages/web-client/src/audio/capture/speech-gate.ts';
import { LipReader } from '../../packages/web-client/src/audio/lip-sync/lip-reader.ts';
import type { Sound } from '../../scripts/speech.ts';
import { STEP_MS, type Scene } from './scenes.ts';

const MODEL_PATH = createRequire(import.meta.url).resolve('@met4citizen/headaudio/dist/model-en-mixed.bin');
const LIP_MODEL = new Uint8Array(readFileSync(MODEL_PATH)).buffer;
const BLOCK = 128;
/** The lips' analysis takes this long, and sound is delayed to match. */
const LIP_LAG_STEPS = 3;
const OPEN_LEVEL = 0.3;
const SHUT_LEVEL = 0.1;
/** A pause is silence that has lasted this long, and goes on for a little. */
const PAUSE_STEPS = 15;
/** Steady noise is learnt in the first seconds after the microphone starts, which are left out of the scores for silence. */
const LEARNING_STEPS = 350;
/** A start counts as kept if none of its first 100 ms is lost. */
const START_STEPS = 10;

/** For each 10 ms: how long after it the gate sent it, if it did, and how far the mouth was open. */
function listen({ rate, samples }: Sound): { waitsMs: (number | undefined)[]; levels: number[] } {
  const steps = Math.floor((1000 * samples.length) / rate / STEP_MS);
  const waitsMs = Array<number | undefined>(steps).fill(undefined);
  const levels = Array<number>(steps).fill(0);
  let [now, level] = [0, 0];
  const reader = new LipReader(LIP_MODEL, rate, (frame) => (level = frame.level));
  const gate = new SpeechGate(rate, ({ at }) => {
    const step = Math.round(at / STEP_MS);
    waitsMs.fill(Math.max(0, now - at - 2 * STEP_MS), step, step + 2);
  });
  for (let at = 0; at + BLOCK <= samples.length; at += BLOCK) {
    const block = samples.subarray(at, at + BLOCK);
    now = (1000 * (at + BLOCK)) / rate;
    reader.push(block);
    gate.push(block, now, reader.speechMs);
    levels[Math.min(steps - 1, Math.floor(now / STEP_MS))] = level;
  }
  return { waitsMs, levels };
}

const percent = (flags: boolean[]): number =>
  Math.round((1000 * flags.filter(Boolean).length) / flags.length) / 10;

/** What the gate and the lips make of a sound with no speech in it. */
export function scoreNoise(noise: Sound) {
  const { waitsMs, levels } = listen(noise);
  return {
    sentPercent: percent(waitsMs.slice(LEARNING_STEPS).map((wait) => wait !== undefined)),
    mouthOpenPercent: percent(levels.slice(LEARNING_STEPS).map((level) => level > SHUT_LEVEL)),
  };
}

/** What they make of speech, over all the scenes together. */
export function scoreSpeech(scenes: Scene[]) {
  const [sent, kept, open, shut]: boolean[][] = [[], [], [], []];
  const waits: number[] = [];
  for (const { isSpeech, isVowel, starts, ...sound } of scenes) {
    const { waitsMs, levels } = listen(sound);
    for (let step = 0; step + LIP_LAG_STEPS < levels.length; step++) {
      if (isSpeech[step]) sent.push(waitsMs[step] !== undefined);
      if (isVowel[step]) open.push(levels[step + LIP_LAG_STEPS] > OPEN_LEVEL);
      if (step > LEARNING_STEPS && !isSpeech.slice(step - PAUSE_STEPS, step + LIP_LAG_STEPS).includes(true))
        shut.push(levels[step] <= SHUT_LEVEL);
    }
    for (const start of starts) {
      const first = waitsMs.slice(start, start + START_STEPS);
      kept.push(first.every((wait, i) => wait !== undefined || !isSpeech[start + i]));
      if (first[0] !== undefined) waits.push(first[0]);
    }
  }
  return {
    sentPercent: percent(sent),
    starts: kept.length,
    startsKept: kept.filter(Boolean).length,
    medianWaitMs: Math.round(waits.sort((a, b) => a - b)[waits.length >> 1]),
    vowelsOpenPercent: percent(open),
    pausesShutPercent: percent(shut),
  };
}
