import { DEGREE, lerp, seededRandom, vec3, type Vec3 } from '@kinroom/core';
import { ahead, type Head } from './gaze.ts';

/** A person whom an idle gaze may look at. */
export interface GazeTarget {
  readonly head: Head;
  readonly speaking: boolean;
  /** The platform that `head` is relative to; 0 for the world. NaN while the person is hidden. */
  readonly platform: number;
}

const REVIEW_SECONDS = 0.3;
/** Metres. People farther away than this are not looked at. */
const REACH = { silent: 5, speaking: 10 };
const IN_VIEW = Math.cos(45 * DEGREE);
const SPEAKING_FACTOR = 8;
/** Factors on the interest of the present target: high at first and low later, so that the gaze goes round a group. */
const FRESH_FACTOR = 2;
const STALE_FACTOR = 0.4;

/** Chooses whom one person looks at, a few times a second. */
export class Attention {
  private readonly random: () => number;
  private chosen: GazeTarget | undefined;
  private untilReview: number;
  private untilStale = 0;

  constructor(seed: number) {
    this.random = seededRandom(~seed);
    this.untilReview = this.random() * REVIEW_SECONDS;
  }

  /** The chosen person's eyes, in the space of the viewer's pose. */
  get target(): Vec3 | undefined {
    return this.chosen?.head.eyes;
  }

  /** Whether it is time to `choose` again. */
  advance(seconds: number): boolean {
    this.untilStale -= seconds;
    this.untilReview -= seconds;
    return this.untilReview <= 0;
  }

  choose(viewer: GazeTarget, others: readonly GazeTarget[]): void {
    const { head, platform } = viewer;
    let best: GazeTarget | undefined;
    let mostInterest = 0;
    for (let i = 0; i < others.length; i++) {
      const other = others[i];
      if (other === viewer || other.platform !== platform) continue;
      const distance = vec3.distance(head.eyes, other.head.eyes) / Math.max(head.scale, other.head.scale);
      if (distance > (other.speaking ? REACH.speaking : REACH.silent)) continue;
      const centrality = ahead(head, other.head.eyes) - IN_VIEW;
      if (centrality <= 0) continue;
      let interest = (0.3 + centrality) / (1 + distance);
      if (other.speaking) interest *= SPEAKING_FACTOR;
      if (other === this.chosen) interest *= this.untilStale > 0 ? FRESH_FACTOR : STALE_FACTOR;
      if (interest <= mostInterest) continue;
      mostInterest = interest;
      best = other;
    }
    if (best !== this.chosen) this.untilStale = lerp(2, 6, this.random());
    this.chosen = best;
    this.untilReview = REVIEW_SECONDS * lerp(0.8, 1.2, this.random());
  }
}
