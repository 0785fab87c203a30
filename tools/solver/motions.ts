// Draws augmented motions from the captures of one split.
import { listBodyTakes, readBodyTake, type Activity } from '../data/body-takes.ts';
import { augment, type AugmentedMotion, type Stance } from './augmentation.ts';
import { describeClip, type Clip } from './clip.ts';
import type { Random } from './random.ts';

/** How often each captured activity and each made-up stance is drawn. */
export type Shares = Partial<Record<Activity | Exclude<Stance, 'as captured'>, number>>;

/** A clip whose soles are this far off the floor was captured badly. */
const MAX_FLOOR_ERROR = 0.07;
/** These sets have each performer's own skeleton and wrists, at 30 Hz or more, so their clips count for more. */
const SET_WEIGHTS: Record<string, number> = { cmu: 2.5, accad: 5, rocketbox: 2 };

export const adultEyeHeight = (random: Random): number => 1.61 + random.spread(0.085);

export class Motions {
  private readonly clips: { clip: Clip; weight: number }[];
  private readonly gestures: Clip[];

  constructor(split: 'fit' | 'tune') {
    const clips = listBodyTakes()
      .filter((take) => take.split === split && take.seconds > 1)
      // Either of CMU's two neck joints may be called the neck.
      .map((take, index) => describeClip(take, readBodyTake(take, index % 3 === 0 ? 'Neck1' : 'Neck')))
      .filter(({ floor }) => Math.abs(floor) < MAX_FLOOR_ERROR);
    this.clips = clips.map((clip) => ({ clip, weight: weightOf(clip, clips) }));
    this.gestures = clips.filter(
      ({ take, standing }) => take.activity !== 'sitting' && standing.length > 5 * take.seconds,
    );
  }

  draw(shares: Shares, eyeHeight: number, random: Random): AugmentedMotion {
    const { clips, gestures } = this;
    const kind = random.choose(shares);
    if (!isActivity(kind)) return augment(random.pick(gestures), kind, eyeHeight, gestures, random);
    const own = clips.filter(({ clip }) => clip.take.activity === kind);
    if (own.length === 0) return this.draw(shares, eyeHeight, random);
    const { clip } = random.pickWeighted(own, ({ weight }) => weight);
    return augment(clip, 'as captured', eyeHeight, gestures, random);
  }
}

function isActivity(kind: string): kind is Activity {
  return ['talking', 'waiting', 'sitting', 'moving', 'floor'].includes(kind);
}

/** Within an activity a performer counts by the square root of their minutes, so that a few do not outweigh the rest. */
function weightOf({ take: { activity, performer, set, seconds } }: Clip, clips: readonly Clip[]): number {
  const total = clips
    .filter(({ take }) => take.activity === activity && take.performer === performer && take.set === set)
    .reduce((sum, { take }) => sum + take.seconds, 0);
  return ((SET_WEIGHTS[set] ?? 1) * Math.max(seconds, 3)) / Math.sqrt(total);
}
