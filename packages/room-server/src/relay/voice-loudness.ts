import { SILENT_LEVEL } from '@kinroom/core';

/**
 * Ordinary speech, in decibels below full scale (ITU-T P.56's nominal level). Nothing counts as louder, so a sender
 * who lies gains no more than one who talks.
 */
const SPEECH_LEVEL = 26;
/** The loudest packet counts for one to two times this long, which covers the gaps between words. */
const WINDOW_MS = 400;

/** How loud a speaker has lately been, by the levels that their packets state. */
export class VoiceLoudness {
  /** How many times farther away they count as for being quiet. It is 1 for ordinary speech. */
  faintness = 1;
  private loudest = Infinity;
  private loudestBefore = Infinity;
  private windowStart = -Infinity;

  /** A packet that states no level counts as ordinary speech. */
  add(time: number, level = SPEECH_LEVEL): void {
    if (time - this.windowStart >= WINDOW_MS) {
      this.loudestBefore = time - this.windowStart < 3 * WINDOW_MS ? this.loudest : Infinity;
      this.loudest = Infinity;
      this.windowStart = time;
    }
    this.loudest = Math.min(this.loudest, level, SILENT_LEVEL);
    this.faintness = 10 ** (Math.max(0, Math.min(this.loudest, this.loudestBefore) - SPEECH_LEVEL) / 20);
  }
}
