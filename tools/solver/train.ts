// `node tools/solver/train.ts [--from WEIGHTS] [--steps N] [--examples N] [--reuse] [--out FILE]` retrains the body
// prior, from nothing or from earlier weights. `--reuse` keeps the last run's examples. With `--seated` it fits the
// guess between a seated adult and a standing child instead. PYTHON names a Python that has PyTorch and NumPy.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { seededRandom } from '@kinroom/core';
import { COLUMNS, ROW_SIZE, exampleRows } from './examples.ts';
import { Motions, adultEyeHeight, type Shares } from './motions.ts';
import { Random } from './random.ts';
import { seatedExample, type SeatedExample } from './seated-examples.ts';

const SEED = 1;
const ROOT = resolve(import.meta.dirname, '../..');
const WORK = resolve(ROOT, '.cache/solver-training');
const SOLVER = resolve(ROOT, 'packages/solver-worker/src/solve');
const FEWEST_TICKS = 20;
/** Fewer would not fill a batch of fit.py. */
const FEWEST_EXAMPLES = 24;
const CHILD_SHARE = 0.08;

/** In percent: the captured activities, and then the stances that are made up. */
const SHARES: Shares = {
  talking: 19,
  waiting: 15,
  sitting: 11,
  moving: 34,
  floor: 2,
  still: 6.5,
  'on a chair': 7,
  'cross-legged': 2.2,
  'on the heels': 1.3,
  lying: 1.2,
  kneeling: 0.4,
  'legs out': 0.4,
};

function writePriorExamples(split: string, motions: Motions, count: number, random: Random): void {
  const file = openSync(resolve(WORK, `${split}.f32`), 'w');
  const lengths: number[] = [];
  while (lengths.length < count) {
    const eyeHeight = random.chance(CHILD_SHARE) ? random.between(1.05, 1.4) : adultEyeHeight(random);
    const rows = exampleRows(motions.draw(SHARES, eyeHeight, random), random);
    if (rows.length < FEWEST_TICKS * ROW_SIZE) continue;
    writeSync(file, rows);
    lengths.push(rows.length / ROW_SIZE);
  }
  closeSync(file);
  writeFileSync(resolve(WORK, `${split}.json`), JSON.stringify({ columns: COLUMNS, lengths }));
}

function writeSeatedExamples(split: string, motions: Motions, count: number, random: Random): void {
  const examples: SeatedExample[] = [];
  while (examples.length < count) {
    const example = seatedExample(motions, examples.length % 2 === 0, random);
    if (example) examples.push(example);
  }
  writeFileSync(resolve(WORK, `seated-${split}.json`), JSON.stringify(examples));
}

function wholeNumber(flag: string, text: string, least: number): number {
  if (Number.isInteger(Number(text)) && Number(text) >= least) return Number(text);
  console.error(`--${flag} must be a whole number of at least ${least}, not ${text}`);
  process.exit(2);
}

const PRIOR = {
  write: writePriorExamples,
  fitter: 'fit.py',
  out: 'prior/body-prior.bin',
  steps: '8000',
  tuneExamples: 240,
};
const SEATED_GUESS = {
  write: writeSeatedExamples,
  fitter: 'fit_seated.py',
  out: 'calibration/seated-guess.generated.ts',
  steps: '3000',
  tuneExamples: 2000,
};

const { values } = parseArgs({
  options: {
    seated: { type: 'boolean' },
    from: { type: 'string' },
    out: { type: 'string' },
    steps: { type: 'string' },
    examples: { type: 'string', default: '12000' },
    reuse: { type: 'boolean' },
  },
});
const model = values.seated ? SEATED_GUESS : PRIOR;
const steps = wholeNumber('steps', values.steps ?? model.steps, 1);
const examples = wholeNumber('examples', values.examples, FEWEST_EXAMPLES);
mkdirSync(WORK, { recursive: true });
if (!values.reuse) {
  model.write(
    'tune',
    new Motions('tune'),
    Math.min(examples, model.tuneExamples),
    new Random(seededRandom(SEED)),
  );
  model.write('fit', new Motions('fit'), examples, new Random(seededRandom(SEED)));
}
const out = values.out ?? resolve(SOLVER, model.out);
const fitter = [resolve(import.meta.dirname, model.fitter), WORK, out, String(steps), String(SEED)];
if (values.from) fitter.push(values.from);
const { status, error } = spawnSync(process.env.PYTHON ?? 'python3', fitter, { stdio: 'inherit' });
if (error) console.error(`Python did not start: ${error.message}`);
process.exitCode = status ?? 1;
