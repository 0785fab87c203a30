// `node tools/solver/filmstrip.ts [--beside WEIGHTS]` draws solved motion into artifacts/solver: test takes and made-up
// postures under their truth, and real recordings. `--beside` adds a row by other weights under each.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { DEFAULT_SHAPE, Motion, Pose, seededRandom, type TrackingFrame } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { createEngine, loadWeights, parseWeights, solveTracking } from '@kinroom/solver-worker';
import { build } from 'vite';
import { launchChromium } from '../../scripts/chromium.ts';
import { listBodyTakes, readBodyTake } from '../data/body-takes.ts';
import { trackingOf } from '../data/simulated-tracking.ts';
import { readTraces } from '../data/traces.ts';
import { randomWristBend } from '../data/wrist-bend.ts';
import { augment } from './augmentation.ts';
import { describeClip, type Clip } from './clip.ts';
import type { Strip } from './filmstrip-page.ts';
import { Random } from './random.ts';

const COLUMNS = 10;
const ROWS = 6;
const TAKES = ['30_09', '008_', '13_04', 'm_sit_down_chair_02', '02_01', '13_29'];
const POSTURES = ['on a chair', 'cross-legged', 'on the heels', 'lying'] as const;
const WARDROBE = resolve(import.meta.dirname, '../../packages/web-client/src/wardrobe/default');
const OUT = resolve(import.meta.dirname, '../../artifacts/solver');

const { values } = parseArgs({ options: { beside: { type: 'string' } } });
const engines = new Map([['solved', createEngine(await loadWeights())]]);
if (values.beside)
  engines.set(basename(values.beside), createEngine(parseWeights(readFileSync(values.beside))));

function strip(label: string, motion: Motion): Strip {
  const poses = Array.from({ length: COLUMNS }, (_, column) =>
    motion.sample(((column + 0.5) * motion.seconds) / COLUMNS, new Pose()),
  );
  return { label, poses: poses.map(({ data, shape }) => ({ data: [...data], shape: [...shape.data] })) };
}

function solvedStrips(name: string, frames: TrackingFrame[], height?: number): Strip[] {
  return [...engines].map(([label, engine]) =>
    strip(`${name}: ${label}`, solveTracking({ frames }, { engine, settings: { height } })),
  );
}

function comparedStrips(
  name: string,
  seconds: number,
  poseAt: (seconds: number) => Pose,
  height?: number,
): Strip[] {
  const truth = new Motion();
  for (let time = 0; time < seconds; time += 1 / 30) truth.push(time, poseAt(time));
  return [strip(`${name}: truth`, truth), ...solvedStrips(name, trackingOf(truth).frames, height)];
}

function readClip(name: string): Clip {
  const take = listBodyTakes().find(({ file }) => basename(file).startsWith(name))!;
  return describeClip(take, readBodyTake(take));
}

const random = new Random(seededRandom(1));
const pose = new Pose();
const clips = TAKES.map(readClip);
const groups = {
  takes: clips.flatMap(({ take, capture }, index) => {
    const bendWrists = randomWristBend(random.next);
    return comparedStrips(TAKES[index], Math.min(30, capture.seconds), (time) => {
      capture.sample(time, pose);
      if (!take.hasWristBend) bendWrists(pose, time);
      return pose;
    });
  }),
  postures: POSTURES.flatMap((name) => {
    const motion = augment(clips[0], name, DEFAULT_SHAPE.eyeHeight, [clips[0]], random);
    return comparedStrips(name, motion.seconds, (time) => motion.poseAt(time, pose), motion.shape.height);
  }),
  recordings: readTraces().flatMap(({ name, frames }) => solvedStrips(name, frames)),
};

const entry = resolve(import.meta.dirname, 'filmstrip-page.ts');
const built = await build({
  configFile: false,
  logLevel: 'error',
  build: { write: false, lib: { entry, name: 'page', formats: ['iife'] } },
});
const browser = await launchChromium();
const page = await browser.newPage();
const server = createServer({ staticDir: WARDROBE });
await page.goto(`${await server.listen(0)}/wardrobe.json`);
await page.addScriptTag({ content: (built as { output: { code: string }[] }[])[0].output[0].code });
mkdirSync(OUT, { recursive: true });
for (const [name, strips] of Object.entries(groups)) {
  for (let first = 0; first < strips.length; first += ROWS) {
    const picture = await page.evaluate<string>(
      `page.draw(${JSON.stringify(strips.slice(first, first + ROWS))})`,
    );
    writeFileSync(resolve(OUT, `${name}-${first / ROWS}.png`), Buffer.from(picture.split(',')[1], 'base64'));
  }
}
await browser.close();
await server.close();
