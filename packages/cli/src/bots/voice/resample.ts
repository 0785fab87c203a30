import type { MonoSound } from './sound.ts';

/** The filter is a sinc under a Hann window, with this many zero crossings on each side. */
const CROSSINGS = 12;
const STEPS = 512;
const FILTER = Float32Array.from({ length: CROSSINGS * STEPS + 1 }, (_, step) => {
  const x = (Math.PI * step) / STEPS;
  return step === 0 ? 1 : (Math.sin(x) / x) * (0.5 + 0.5 * Math.cos(x / CROSSINGS));
});

/** Fills `out` with a sound at another `rate`, from sample `first` at that rate. Past the end it is silent. */
export function resample<Out extends Float32Array>(
  out: Out,
  sound: MonoSound,
  rate: number,
  first: number,
): Out {
  const { samples, sampleRate } = sound;
  const step = sampleRate / rate;
  const cutoff = Math.min(1, 1 / step);
  for (let i = 0; i < out.length; i++) {
    const centre = (first + i) * step;
    const last = Math.min(samples.length - 1, centre + CROSSINGS / cutoff);
    let sum = 0;
    for (let at = Math.max(0, Math.ceil(centre - CROSSINGS / cutoff)); at <= last; at++)
      sum += samples[at] * FILTER[Math.round(Math.abs(at - centre) * cutoff * STEPS)];
    out[i] = sum * cutoff;
  }
  return out;
}
