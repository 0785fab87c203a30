// 100 moving avatars in Chromium: kinroom's crowd, beside stock three.js. `--frames N` sets how many frames of each
// path are timed, and naming paths runs only those beside kinroom. It leaves their pictures in artifacts/crowd.
import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { rounded } from '@kinroom/core';
import { build, preview } from 'vite';
import { WEBGPU_FLAGS, launchChromium } from '../scripts/chromium.ts';
import { AVATARS } from './crowd/people.ts';
import type { PathResult, Size } from './crowd/timed-scene.ts';
import { ISOLATION } from './load/site.ts';

/** A matched baseline has the crowd's levels of detail and posing rates. The others draw and pose everyone in full. */
const BASELINES: Record<string, { isMatched: boolean; isMerged: boolean }> = {
  matched: { isMatched: true, isMerged: false },
  matchedMerged: { isMatched: true, isMerged: true },
  stock: { isMatched: false, isMerged: false },
  merged: { isMatched: false, isMerged: true },
};
/** The crowd with `WebGPURenderer`, on each of its back ends. */
const NODE_PATHS = { webgpu: { forceWebGL: false }, forceWebGL: { forceWebGL: true } };
const PATHS = ['kinroom', ...Object.keys(NODE_PATHS), ...Object.keys(BASELINES)];
const FULL: Size = { avatars: AVATARS, joiners: 20, frames: 36, warmUpFrames: 300, heapFrames: 1000 };
const QUICK: Size = { avatars: 18, joiners: 2, frames: 2, warmUpFrames: 15, heapFrames: 5 };
const PICTURES = resolve(import.meta.dirname, '../artifacts/crowd');

export default async function crowd(args: string[], isQuick: boolean): Promise<object> {
  const usual = isQuick ? QUICK : FULL;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { frames: { type: 'string', default: String(usual.frames) } },
  });
  const frames = Number(values.frames);
  if (!Number.isInteger(frames) || frames < 1) throw new Error('--frames must be a whole number above 0');
  if (positionals.some((path) => !PATHS.includes(path))) throw new Error(`the paths are ${PATHS.join(', ')}`);

  const config = {
    configFile: false,
    root: resolve(import.meta.dirname, 'crowd'),
    logLevel: 'error',
    worker: { format: 'es' },
    build: {
      outDir: resolve(import.meta.dirname, '../.cache/bench-crowd'),
      emptyOutDir: true,
      minify: false,
    },
    preview: { host: '127.0.0.1', port: 0, headers: ISOLATION },
  } as const;
  await build(config);
  const server = await preview(config);
  const browser = await launchChromium(
    '--js-flags=--expose-gc',
    '--enable-precise-memory-info',
    ...WEBGPU_FLAGS,
  );
  const size = JSON.stringify({ ...usual, frames });
  const run = async (path: string, call: string): Promise<PathResult> => {
    const page = await browser.newPage();
    const failure = new Promise<never>((_, reject) => page.on('pageerror', reject));
    const loaded = page.goto(server.resolvedUrls!.local[0]);
    const result = await Promise.race([loaded.then(() => page.evaluate<PathResult>(call)), failure]);
    writeFileSync(resolve(PICTURES, `${path}.png`), Buffer.from(result.picture.split(',')[1], 'base64'));
    await page.close();
    return result;
  };
  try {
    mkdirSync(PICTURES, { recursive: true });
    const { report: kinroom, levels } = await run('kinroom', `paths.kinroom(${size})`);
    const reports: Record<string, object> = { kinroom };
    const isWanted = (path: string): boolean => positionals.length === 0 || positionals.includes(path);
    for (const [path, options] of Object.entries(NODE_PATHS))
      if (isWanted(path))
        reports[path] = (await run(path, `paths.kinroom(${size}, ${JSON.stringify(options)})`)).report;
    for (const [path, { isMatched, isMerged }] of Object.entries(BASELINES)) {
      if (!isWanted(path)) continue;
      const options = JSON.stringify({ isMerged, levels: isMatched ? levels : undefined });
      const { report } = await run(path, `paths.stock(${size}, ${options})`);
      reports[path] = {
        ...report,
        timesKinroomsMainThread: rounded(report.meanMs / kinroom.meanMs),
        timesKinroomsTotal: rounded(report.totalMs / kinroom.totalMs),
      };
    }
    return { avatars: usual.avatars, ...reports };
  } finally {
    await browser.close();
    await server.close();
  }
}
