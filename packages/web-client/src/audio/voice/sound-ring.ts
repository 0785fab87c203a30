import type { ReceivedSound } from '@kinroom/solver-worker';
import { SOUND_MS, SOUND_RATE, SOUND_SAMPLES } from '../sound-format.ts';

export const SAMPLES_A_MS = SOUND_RATE / 1000;
const SOUNDS = 64;
/** The power of two that holds them. */
const MASK = 2 ** 16 - 1;
/** The limit on a sound's root mean square. Speech is softer, and a packet of garbage can decode to far more. */
const LOUDEST = 0.35;
const LIMITING_SAMPLES = 4 * SAMPLES_A_MS;
/** A sound under this share of the speaker's recent peak is between words. It is −36 dB, softer than an f or an h. */
const QUIET_SHARE = 0.016;
/** The share of that peak which is left after each sound. */
const PEAK_KEPT = 0.995;
/** Waveforms are compared over this many samples, at every `STRIDE`th. */
const COMPARED = 8 * SAMPLES_A_MS;
const STRIDE = 4;

const slotOf = (position: number): number => Math.floor(position / SOUND_SAMPLES) % SOUNDS;
const endOfSound = (position: number): number => (Math.floor(position / SOUND_SAMPLES) + 1) * SOUND_SAMPLES;

/** The latest sounds of one voice, end to end. A position counts samples from the first that was added. */
export class SoundRing {
  end = 0;
  private readonly samples = new Float32Array(MASK + 1);
  private readonly sounds = Array.from({ length: SOUNDS }, () => ({
    at: -Infinity,
    loudness: 0,
    followsGap: true,
    isConcealed: false,
  }));
  private peak = 0;
  private ceiling = 1;

  /** Whether a sound can be added, and leave what is at `position` and a little before it. */
  hasRoom(position: number): boolean {
    return this.end - position < (SOUNDS - 4) * SOUND_SAMPLES;
  }

  add({ samples, at, isConcealed }: ReceivedSound): void {
    let energy = 0;
    for (let i = 0; i < SOUND_SAMPLES; i++)
      energy += (samples[i] = Math.max(-1, Math.min(1, samples[i] || 0))) ** 2;
    const loudness = Math.sqrt(energy / SOUND_SAMPLES);
    const ceiling = Math.min(1, LOUDEST / loudness);
    for (let i = 0; i < SOUND_SAMPLES; i++)
      this.samples[(this.end + i) & MASK] =
        samples[i] * (this.ceiling + (ceiling - this.ceiling) * Math.min(1, i / LIMITING_SAMPLES));
    this.ceiling = ceiling;
    this.peak = Math.max(loudness, this.peak * PEAK_KEPT);
    const before = this.sounds[(slotOf(this.end) + SOUNDS - 1) % SOUNDS];
    const sound = this.sounds[slotOf(this.end)];
    sound.at = at;
    sound.loudness = loudness;
    sound.followsGap = Math.abs(at - before.at - SOUND_MS) > SOUND_MS / 2;
    sound.isConcealed = isConcealed;
    this.end += SOUND_SAMPLES;
  }

  /** When the sample was captured. */
  timeAt(position: number): number {
    return this.sounds[slotOf(position)].at + (position % SOUND_SAMPLES) / SAMPLES_A_MS;
  }

  isConcealedAt(position: number): boolean {
    return this.sounds[slotOf(position)].isConcealed;
  }

  /** Where the sound that goes on without a gap from `position` ends. */
  unbrokenEnd(position: number): number {
    let end = endOfSound(position);
    while (end < this.end && !this.sounds[slotOf(end)].followsGap) end += SOUND_SAMPLES;
    return end;
  }

  /** How far back from `position` the sound is without a gap, looking no further than the sound before. */
  unbrokenBefore(position: number): number {
    return (position % SOUND_SAMPLES) + (this.sounds[slotOf(position)].followsGap ? 0 : SOUND_SAMPLES);
  }

  /** Where the next speech starts, at or after `position`. What is quiet or made up is no speech. */
  speechFrom(position: number): number {
    const quiet = QUIET_SHARE * this.peak;
    for (; position < this.end; position = endOfSound(position)) {
      const { loudness, isConcealed } = this.sounds[slotOf(position)];
      if (loudness > quiet && !isConcealed) break;
    }
    while (position < this.end && Math.abs(this.samples[position & MASK]) <= quiet) position++;
    return position;
  }

  /** The whole offset from `least` to `most` at which the waveform is most like that just before `position`. */
  bestOffset(position: number, least: number, most: number): number {
    const { samples } = this;
    const start = Math.floor(position) - COMPARED;
    let best = Math.floor(most);
    let bestScore = 0;
    for (let offset = best; offset >= least; offset -= 2) {
      let product = 0;
      let energy = 1e-9;
      for (let i = start; i < start + COMPARED; i += STRIDE) {
        const other = samples[(i + offset) & MASK];
        product += samples[i & MASK] * other;
        energy += other * other;
      }
      const score = product / Math.sqrt(energy);
      if (score <= bestScore) continue;
      bestScore = score;
      best = offset;
    }
    return best;
  }

  /** Catmull-Rom interpolation, for a context that is not at the sounds' rate. */
  read(position: number): number {
    const { samples } = this;
    const index = Math.floor(position);
    const t = position - index;
    const a = samples[(index - 1) & MASK];
    const b = samples[index & MASK];
    const c = samples[(index + 1) & MASK];
    const d = samples[(index + 2) & MASK];
    return b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
  }
}
