import { seededRandom } from '@kinroom/core';
import type { Sound } from '../../scripts/speech.ts';

const RATE = 16_000;
const TURN = 2 * Math.PI;

type Range = readonly [low: number, high: number];

interface Impacts {
  gapSeconds: Range;
  /** Of each of the four modes that an impact rings at. */
  hertz: Range;
  /** The time in which a mode falls by 60 dB. */
  ringSeconds: Range;
}

function impacts(
  { gapSeconds, hertz, ringSeconds }: Impacts,
  samples: Float32Array,
  random: () => number,
): void {
  const pick = ([low, high]: Range): number => low * (high / low) ** random();
  for (let at = RATE / 2; at < samples.length; at += Math.round(RATE * pick(gapSeconds))) {
    const force = pick([0.03, 0.3]);
    for (let i = 0; i < 160 && at + i < samples.length; i++)
      samples[at + i] += force * (2 * random() - 1) * Math.exp(-i / 30);
    for (let mode = 0; mode < 4; mode++) {
      const [step, length, gain] = [(TURN * pick(hertz)) / RATE, RATE * pick(ringSeconds), pick([0.1, 1])];
      for (let i = 0; i < length && at + i < samples.length; i++)
        samples[at + i] += force * gain * Math.sin(step * i) * Math.exp((-6.9 * i) / length);
    }
  }
}

const MAKERS = {
  knocks: (samples, random) =>
    impacts({ gapSeconds: [0.15, 0.9], hertz: [90, 900], ringSeconds: [0.05, 0.3] }, samples, random),
  typing: (samples, random) =>
    impacts({ gapSeconds: [0.04, 0.3], hertz: [250, 6000], ringSeconds: [0.01, 0.06] }, samples, random),
  clinks: (samples, random) =>
    impacts({ gapSeconds: [0.1, 1], hertz: [700, 6000], ringSeconds: [0.1, 1] }, samples, random),
  /** Rumble that swells and fades, and the tone of its blades. */
  fan(samples, random) {
    for (let i = 0, rumble = 0; i < samples.length; i++) {
      rumble += 0.1 * (random() - 0.5 - rumble);
      const swell = 1 + 0.3 * Math.sin((TURN * 0.4 * i) / RATE);
      samples[i] = 0.2 * swell * rumble + 0.006 * Math.sin((TURN * 173 * i) / RATE);
    }
  },
  /** Mains hum with its harmonics. */
  hum(samples) {
    for (let i = 0; i < samples.length; i++)
      for (const harmonic of [1, 2, 3, 4, 6, 8])
        samples[i] += (0.03 / harmonic) * Math.sin((TURN * 60 * harmonic * i) / RATE + harmonic);
  },
} satisfies Record<string, (samples: Float32Array, random: () => number) => void>;

export type NoiseName = keyof typeof MAKERS;
export const NOISE_NAMES = Object.keys(MAKERS) as NoiseName[];

/** A household noise, over the hiss of a quiet room. */
export function makeNoise(name: NoiseName, seconds: number, seed = 7): Sound {
  const random = seededRandom(seed);
  const samples = new Float32Array(seconds * RATE);
  MAKERS[name](samples, random);
  return { rate: RATE, samples: samples.map((sample) => sample + 0.001 * (random() - 0.5)) };
}
