/**
 * Left, top and size, as shares of the picture. The detector misses a person who stands a few metres off, unless it is
 * given only a part.
 */
export const CROPS = [
  [0, 0, 1],
  [0.25, 0, 0.5],
  [0.25, 0.25, 0.5],
  [0, 0.1, 0.5],
  [0.5, 0.1, 0.5],
];
const WHOLE = 0;
/** The crops to try in turn for a face that is lost. */
const SEARCH = [WHOLE, 1, WHOLE, 2, WHOLE, 1, WHOLE, 3, WHOLE, 4];
const MISSES_BEFORE_SEARCH = 2;

/** Chooses the part of each picture to look for a face in. */
export class FaceSearch {
  /** By place in `CROPS`. */
  crop = WHOLE;
  /** Where the face was last found, until a search has tried there. */
  private found = WHOLE;
  private misses = MISSES_BEFORE_SEARCH;

  miss(): void {
    const tries = ++this.misses - MISSES_BEFORE_SEARCH;
    if (tries < 0) return;
    if (tries > 0) this.found = WHOLE;
    this.crop = this.found || SEARCH[tries % SEARCH.length];
  }

  /**
   * Returns whether to use the face that was found. A part counts only once the whole picture has failed again: a
   * change of crop makes the neutral face be learnt afresh, and a near face may come back during any try.
   */
  hit(): boolean {
    const counts = this.crop === WHOLE || this.crop === this.found;
    this.found = this.crop;
    this.misses = 0;
    if (!counts) this.crop = WHOLE;
    return counts;
  }
}
