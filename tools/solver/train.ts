// `node tools/solver/train.ts [--from WEIGHTS] [--steps N] [--reuse]` retrains the body prior, from nothing or from
// earlier weights. `--reuse` keeps the last run's examples. PYTHON names a Python that has PyTorch and NumPy.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { seededRandom } from '@kinroom/core';
import { listBodyTakes, readBodyTake, type Activity } from '../data/body-takes.ts';
import { augment, type Stance } from './augmentation.ts';
import { describeClip, type Clip } from './clip.ts';
import { COLUMNS, ROW_SIZE, exampleRows } from './examples.ts';
import { Random } from './random.ts';

const SEED = 1;
const ROOT = resolve(import.meta.dirname, '../..');
const WORK = resolve(ROOT, '.cache/solver-training');
const EXAMPLES = { fit: 10_000, tune: 240 };
/** A clip whose soles are this far off the floor was captured badly. */
const MAX_FLOOR_ERROR = 0.07;
const FEWEST_TICKS = 20;

/** In percent: the captured activities, and then the stances that are made up. */
const CAPTURED_SHARES: Record<Activity, number> = {
  talking: 19,
  waiting: 13,
  sitting: 8,
  moving: 36,
  floor: 2.5,
};
const MADE_UP_SHARES: Partial<Record<Stance, number>> = {
  still: 8,
  'on a chair': 7.5,
  'cross-legged': 2.5,
  'on the heels': 1.5,
  lying: 1.2,
  kneeling: 0.4,
  'legs out': 0.4,
};
/** These sets have each performer's own skeleton and wrists, at 30 Hz or more, so their clips count for more. */
const SET_WEIGHTS: Record<string, number> = { cmu: 2.5, accad: 2, rocketbox: 1.5 };

function loadClips(split: 'fit' | 'tune'): Clip[] {
  return (
    listBodyTakes()
      .filter((take) => take.split === split && take.seconds > 1)
      // Either of CMU's two neck joints may be called the neck.
      .map((take, index) => describeClip(take, readBodyTake(take, index % 3 === 0 ? 'Neck1' : 'Neck')))
      .filter(({ floor }) => Math.abs(floor) < MAX_FLOOR_ERROR)
  );
}

/** Within an activity a performer counts by the square root of their minutes, so that a few do not outweigh the rest. */
function weighClips(clips: readonly Clip[]): { clip: Clip; weight: number }[] {
  return [...new Set(clips.map(({ take }) => take.activity))].flatMap((activity) => {
    const ofActivity = clips.filter(({ take }) => take.activity === activity);
    const weights = ofActivity.map(({ take: { performer, set, seconds } }) => {
      const own = ofActivity.filter(({ take }) => take.performer === performer && take.set === set);
      const total = own.reduce((sum, { take }) => sum + take.seconds, 0);
      return ((SET_WEIGHTS[set] ?? 1) * Math.max(seconds, 3)) / Math.sqrt(total);
    });
    const scale = CAPTURED_SHARES[activity] / weights.reduce((sum, weight) => sum + weight);
    return ofActivity.map((clip, i) => ({ clip, weight: weights[i] * scale }));
  });
}

function writeExamples(split: 'fit' | 'tune'): void {
  const random = new Random(seededRandom(SEED));
  const clips = loadClips(split);
  const weighted = weighClips(clips);
  const gestures = clips.filter(
    ({ take, standing }) => take.activity !== 'sitting' && standing.length > 5 * take.seconds,
  );
  const captured = Object.values(CAPTURED_SHARES).reduce((sum, share) => sum + share);
  const file = openSync(resolve(WORK, `${split}.f32`), 'w');
  const lengths: number[] = [];
  while (lengths.length < EXAMPLES[split]) {
    const stance = random.choose<Stance>({ 'as captured': captured, ...MADE_UP_SHARES });
    const clip =
      stance === 'as captured'
        ? random.pickWeighted(weighted, ({ weight }) => weight).clip
        : random.pick(gestures);
    const rows = exampleRows(augment(clip, stance, gestures, random), random);
    if (rows.length < FEWEST_TICKS * ROW_SIZE) continue;
    writeSync(file, rows);
    lengths.push(rows.length / ROW_SIZE);
  }
  closeSync(file);
  writeFileSync(resolve(WORK, `${split}.json`), JSON.stringify({ columns: COLUMNS, lengths }));
}

const { values } = parseArgs({
  options: {
    from: { type: 'string' },
    steps: { type: 'string', default: '7600' },
    reuse: { type: 'boolean' },
  },
});
mkdirSync(WORK, { recursive: true });
if (!values.reuse) for (const split of ['tune', 'fit'] as const) writeExamples(split);
const weights = resolve(ROOT, 'packages/solver-worker/src/solve/prior/body-prior.bin');
const trainer = [resolve(import.meta.dirname, 'fit.py'), WORK, weights, values.steps, String(SEED)];
if (values.from) trainer.push(values.from);
const { status, error } = spawnSync(process.env.PYTHON ?? 'python3', trainer, { stdio: 'inherit' });
if (error) console.error(`Python did not start: ${error.message}`);
process.exitCode = status ?? 1;
