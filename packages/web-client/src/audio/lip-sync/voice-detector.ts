import { BandLevel } from './band-level.ts';
import { BLOCK, HOP, RATE } from './framer.ts';

/** The low band, where a voice has its pitch: three poles at 1.4 kHz, kept at half the rate. */
const LOW_POLES = 3;
const LOW_PASS = 1 - Math.exp((-2 * Math.PI * 1400) / RATE);
const LOW_RATE = RATE / 2;
const SHORTEST_PERIOD = Math.round(LOW_RATE / 500);
const LONGEST_PERIOD = Math.round(LOW_RATE / 62);
const PITCH_WINDOW = 0.024 * LOW_RATE;
/** A sound is periodic if it correlates this well with itself a period earlier. */
const PERIODIC = 0.5;
/** It is a tone above any voice's pitch if it repeats nearly as well at a shorter period. */
const TONE_SHARE = 0.9;
/** In samples. A clink rings, and so repeats somewhere in this span. A hiss does not. */
const RING_PERIODS = [32, 96];

/** What each kind of speech sound must have: decibels above the floor, over the other band and of sag, and hops. */
const VOWEL = { aboveFloor: 7, overOther: -8, sag: 1, hops: 2 };
const HISS = { aboveFloor: 15, overOther: 6, sag: 2, hops: 3 };

/** Tells a voice from clatter: it is sustained, and either has a voice's pitch or is a hiss such as "s". */
export class VoiceDetector {
  private readonly lowSamples = new Float32Array(PITCH_WINDOW + LONGEST_PERIOD);
  private readonly poles = new Float64Array(LOW_POLES);
  private readonly low = new BandLevel();
  private readonly high = new BandLevel();
  private pitchedHops = 0;
  private hissHops = 0;

  /** Whether the last block had a voice's pitch, sustained or not. */
  get isPitched(): boolean {
    return this.pitchedHops > 0;
  }

  /** Call with each block in turn. It is true at some point early in nearly every syllable, and not all through it. */
  hears(block: Float32Array): boolean {
    const { low, high } = this;
    this.split(block);
    const isPitched = standsOut(low, high, VOWEL) && hasPitch(this.lowSamples);
    const isHiss = standsOut(high, low, HISS) && high.isSustained(HISS.sag) && !rings(block);
    this.pitchedHops = isPitched ? this.pitchedHops + 1 : 0;
    this.hissHops = isHiss ? this.hissHops + 1 : 0;
    return (this.pitchedHops >= VOWEL.hops && low.isSustained(VOWEL.sag)) || this.hissHops >= HISS.hops;
  }

  /** Takes the part of the block that is new. */
  private split(block: Float32Array): void {
    const { lowSamples, poles } = this;
    lowSamples.copyWithin(0, HOP / 2);
    let lowEnergy = 0;
    let highEnergy = 0;
    for (let i = BLOCK - HOP; i < BLOCK; i++) {
      // The offset keeps the poles from subnormal numbers, which are slow.
      let sample = block[i] + 1e-15;
      for (let pole = 0; pole < LOW_POLES; pole++) sample = poles[pole] += LOW_PASS * (sample - poles[pole]);
      lowSamples[lowSamples.length - ((BLOCK - i + 1) >> 1)] = sample;
      lowEnergy += sample * sample;
      highEnergy += ((block[i] - block[i - 1]) / 2) ** 2;
    }
    this.low.add(lowEnergy / HOP);
    this.high.add(highEnergy / HOP);
  }
}

function standsOut(band: BandLevel, other: BandLevel, kind: typeof VOWEL): boolean {
  return band.now - other.now > kind.overOther && band.aboveFloor > kind.aboveFloor;
}

function hasPitch(samples: Float32Array): boolean {
  let tone = 0;
  let pitch = 0;
  // Rumble is like itself a moment later without repeating, so only what follows a dip counts.
  let period = 1;
  while (period <= LONGEST_PERIOD && correlation(samples, PITCH_WINDOW, period) >= 0) period++;
  for (; period <= LONGEST_PERIOD; period++) {
    const likeness = correlation(samples, PITCH_WINDOW, period);
    if (period < SHORTEST_PERIOD) tone = Math.max(tone, likeness);
    else pitch = Math.max(pitch, likeness);
  }
  return pitch > PERIODIC && tone < TONE_SHARE * pitch;
}

function rings(block: Float32Array): boolean {
  for (let period = RING_PERIODS[0]; period < RING_PERIODS[1]; period++)
    if (correlation(block, HOP, period) > PERIODIC) return true;
  return false;
}

/** Of the last `count` samples with those a period earlier, from −1 to 1. */
function correlation(samples: Float32Array, count: number, period: number): number {
  let product = 0;
  let energy = 1e-20;
  for (let i = samples.length - count; i < samples.length; i++) {
    product += samples[i] * samples[i - period];
    energy += samples[i] * samples[i] + samples[i - period] * samples[i - period];
  }
  return (2 * product) / energy;
}
