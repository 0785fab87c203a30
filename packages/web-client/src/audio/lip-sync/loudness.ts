import { BLOCK, HOP_SECONDS } from './framer.ts';

/** Decibels of full scale below which nothing is speech. */
const QUIETEST_DB = -66;
/** How far speech must stand above the noise. */
const MARGIN_DB = 7;
/** A sound this far below the speaker's loudest moves nothing. */
const RANGE_DB = 36;
/** Keeps a rustle just above the noise from counting as the speaker's loudest. */
const LEAST_RANGE_DB = 12;
const PEAK_FALL_DB = 3 * HOP_SECONDS;
/** Sound that goes on without a dip for this long is noise. Sound with no pitch is noise after the shorter time. */
const STEADY_BLOCKS = Math.round(3 / HOP_SECONDS);
const PITCHLESS_BLOCKS = Math.round(0.5 / HOP_SECONDS);

/** How loud a voice is between the room's noise and its own recent peak, so that the gain does not matter. */
export class Loudness {
  /** Whether the last block stood out from the noise. */
  isAboveNoise = false;
  private readonly history = new Float32Array(STEADY_BLOCKS).fill(QUIETEST_DB - MARGIN_DB);
  private head = 0;
  private peak = QUIETEST_DB;
  private pitchless = 0;

  /** From 0 to 1. Only speech raises the peak, so that a crash does not make the next words seem quiet. */
  measure(block: Float32Array, isSpeech: boolean, isPitched: boolean): number {
    const { history } = this;
    let energy = 0;
    for (let i = 0; i < BLOCK; i++) energy += block[i] * block[i];
    const decibels = 10 * Math.log10(energy / BLOCK + 1e-12);
    history[(this.head = (this.head + 1) % STEADY_BLOCKS)] = decibels;
    const gate = Math.max(QUIETEST_DB, this.quietestOf(STEADY_BLOCKS) + MARGIN_DB);
    this.peak = Math.max(isSpeech ? decibels : gate, this.peak - PEAK_FALL_DB, gate + LEAST_RANGE_DB);
    this.isAboveNoise = decibels > gate;
    this.pitchless = this.isAboveNoise && !isPitched ? this.pitchless + 1 : 0;
    if (this.pitchless >= PITCHLESS_BLOCKS) history.fill(this.quietestOf(PITCHLESS_BLOCKS - 2));
    // Its pitch tells a vowel from the noise, so it needs no margin.
    const bottom = Math.max(isPitched ? gate - MARGIN_DB : gate, this.peak - RANGE_DB);
    return Math.max(0, (decibels - bottom) / (this.peak - bottom));
  }

  private quietestOf(blocks: number): number {
    let least = Infinity;
    for (let age = 0; age < blocks; age++)
      least = Math.min(least, this.history[(this.head - age + STEADY_BLOCKS) % STEADY_BLOCKS]);
    return least;
  }
}
