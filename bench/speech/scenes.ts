import type { Sound } from '../../scripts/speech.ts';

export const STEP_MS = 10;
/** Speech is what lies within this of a recording's loud parts. */
const SPEECH_DB = 25;
/** A vowel is what lies within this of them, below 1 kHz. */
const VOWEL_DB = 8;
const PHRASE_GAP_STEPS = 12;
/** A phrase that starts this near the end of a recording is cut off in its first sound. */
const CUT_OFF_STEPS = 15;
/** Long enough that each phrase finds the gate as it is after a long silence. */
const SILENCE_STEPS = 250;

/** A sound, and what its clean speech has in each 10 ms. */
export interface Scene extends Sound {
  isSpeech: boolean[];
  isVowel: boolean[];
  /** The steps at which phrases start. */
  starts: number[];
}

const sampleAt = (step: number, rate: number): number => Math.round((step * STEP_MS * rate) / 1000);

function powers({ rate, samples }: Sound): number[] {
  return Array.from({ length: Math.floor((1000 * samples.length) / rate / STEP_MS) }, (_, step) => {
    const part = samples.subarray(sampleAt(step, rate), sampleAt(step + 1, rate));
    return part.reduce((sum, sample) => sum + sample * sample, 0) / part.length;
  });
}

function within(decibels: number, sound: Sound): boolean[] {
  const all = powers(sound);
  const loud = all.toSorted((a, b) => a - b)[Math.floor(0.95 * all.length)];
  return all.map((power) => power > loud * 10 ** (-decibels / 10));
}

function lowPassed({ rate, samples }: Sound): Sound {
  const share = 1 - Math.exp((-2 * Math.PI * 1000) / rate);
  let [once, twice] = [0, 0];
  return {
    rate,
    samples: samples.map((sample) => (twice += share * ((once += share * (sample - once)) - twice))),
  };
}

/** Clean speech as it is. Its labels come from its loudness alone. */
export function labelled(speech: Sound): Scene {
  const isSpeech = within(SPEECH_DB, speech);
  const starts = [...isSpeech.keys()].filter(
    (step) =>
      step < isSpeech.length - CUT_OFF_STEPS &&
      !isSpeech.slice(Math.max(0, step - PHRASE_GAP_STEPS), step).includes(true) &&
      !isSpeech.slice(step, step + 3).includes(false),
  );
  return { ...speech, isSpeech, isVowel: within(VOWEL_DB, lowPassed(speech)), starts };
}

/** Clean speech with a long silence before each phrase. */
export function spacedOut(speech: Sound): Scene {
  const { rate, samples, isSpeech, isVowel, starts } = labelled(speech);
  const steps = isSpeech.length + (starts.length + 1) * SILENCE_STEPS;
  const scene: Scene = {
    rate,
    samples: new Float32Array(sampleAt(steps, rate)),
    isSpeech: Array<boolean>(steps).fill(false),
    isVowel: Array<boolean>(steps).fill(false),
    starts: starts.map((start, i) => start + (i + 1) * SILENCE_STEPS),
  };
  const cuts = [...starts.map((start) => Math.max(0, start - PHRASE_GAP_STEPS / 2)), isSpeech.length];
  for (let i = 0; i < starts.length; i++) {
    const shift = (i + 1) * SILENCE_STEPS;
    const phrase = samples.subarray(sampleAt(cuts[i], rate), sampleAt(cuts[i + 1], rate));
    scene.samples.set(phrase, sampleAt(cuts[i] + shift, rate));
    for (let step = cuts[i]; step < cuts[i + 1]; step++) {
      scene.isSpeech[step + shift] = isSpeech[step];
      scene.isVowel[step + shift] = isVowel[step];
    }
  }
  return scene;
}

export function scaled(scene: Scene, decibels: number): Scene {
  return { ...scene, samples: scene.samples.map((sample) => sample * 10 ** (decibels / 20)) };
}

/** With a looped noise whose mean power is `decibels` below the speech's. */
export function mixed(scene: Scene, noise: Sound, decibels: number): Scene {
  const mean = (values: number[]): number => values.reduce((a, b) => a + b) / values.length;
  const speechPower = mean(powers(scene).filter((_, step) => scene.isSpeech[step]));
  const gain = Math.sqrt(speechPower / mean(powers(noise))) * 10 ** (-decibels / 20);
  const samples = scene.samples.map((sample, i) => {
    const at = ((i * noise.rate) / scene.rate) % (noise.samples.length - 1);
    const [before, after] = [noise.samples[Math.floor(at)], noise.samples[Math.floor(at) + 1]];
    return sample + gain * (before + (after - before) * (at % 1));
  });
  return { ...scene, samples };
}
