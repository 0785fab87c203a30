import type { Sound } from '@kinroom/solver-worker';
import { SOUND_MS, SOUND_RATE, SOUND_SAMPLES } from '../sound-format.ts';

/** The longest pre-roll, in sounds: what is sent from before the moment that speech is recognised. */
const PRE_ROLL_SOUNDS = 14;
/** How much is sent from before the sound rose above the noise, for a start that is softer than that. */
const LEAD_MS = 40;
/** Timestamps go up in even steps, and each is corrected toward the clock by at most this. */
const MAX_SLEW_MS = 0.2;
/** A larger error means that the clock has jumped, and timestamps start from it anew. */
const JUMP_MS = 60;

/**
 * Resamples the microphone's sound, cuts it into packet-sized `Sound`s, and passes on only speech and its pre-roll.
 * The pre-roll goes in one burst, stamped with the times of its capture, so a listener can tell it from the path's delay
 * and catch up. No later sound is held.
 */
export class SpeechGate {
  private readonly step: number;
  private readonly send: (sound: Sound) => void;
  private readonly held: Sound[] = [];
  private samples = new Float32Array(SOUND_SAMPLES);
  private filled = 0;
  private due = 1;
  private last = 0;
  private at = -Infinity;

  /** A sound is reused after `send`. */
  constructor(sampleRate: number, send: (sound: Sound) => void) {
    this.step = sampleRate / SOUND_RATE;
    this.send = send;
  }

  /** `now` is when the block ended, in ms on the wall clock. `speechMs` is how long ago speech began, or 0 for none. */
  push(block: Float32Array, now: number, speechMs: number): void {
    for (let i = 0; i < block.length; i++) {
      const sample = Number.isFinite(block[i]) ? block[i] : 0;
      for (; this.due <= 1; this.due += this.step) {
        this.samples[this.filled++] = this.last + (sample - this.last) * this.due;
        if (this.filled < SOUND_SAMPLES) continue;
        this.finish(now - (1000 * (block.length - 1 - i)) / (this.step * SOUND_RATE) - SOUND_MS, speechMs);
      }
      this.due--;
      this.last = sample;
    }
  }

  /** Drops the sound that is held, so that none of it is sent later. */
  clear(): void {
    this.held.length = this.filled = 0;
    this.at = -Infinity;
  }

  private finish(heardAt: number, speechMs: number): void {
    const { held } = this;
    const error = heardAt - this.at - SOUND_MS;
    if (Math.abs(error) > JUMP_MS) this.at = heardAt;
    else this.at += SOUND_MS + Math.max(-MAX_SLEW_MS, Math.min(MAX_SLEW_MS, error));
    held.push({ samples: this.samples, at: this.at });
    this.filled = 0;
    if (speechMs === 0) {
      this.samples = held.length > PRE_ROLL_SOUNDS ? held.shift()!.samples : new Float32Array(SOUND_SAMPLES);
      return;
    }
    const first = Math.max(0, held.length - 1 - Math.ceil((speechMs + LEAD_MS) / SOUND_MS));
    for (let i = first; i < held.length; i++) this.send(held[i]);
    held.length = 0;
  }
}
