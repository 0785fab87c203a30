// 100 moving avatars in Chromium: the crowd path, stock SkinnedMeshes and merged ones. `--frames N` sets how many
// frames of each are timed, and naming paths runs only those. It leaves their pictures in artifacts/crowd.
import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build, preview } from 'vite';
import { launchChromium } from '../scripts/chromium.ts';
import type { PathResult } from './crowd/page.ts';

const PATHS = ['kinroom', 'stock', 'merged'];
const PICTURES = resolve(import.meta.dirname, '../artifacts/crowd');
/** Isolation gives the page a clock of 5 µs, in place of 100. */
const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

export default async function crowd(args: string[]): Promise<object> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { frames: { type: 'string', default: '36' } },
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
  const browser = await launchChromium('--js-flags=--expose-gc', '--enable-precise-memory-info');
  const reports: Record<string, PathResult['report']> = {};
  try {
    mkdirSync(PICTURES, { recursive: true });
    for (const path of positionals.length > 0 ? positionals : PATHS) {
      const page = await browser.newPage();
      const failure = new Promise<never>((_, reject) => page.on('pageerror', reject));
      const run = async (): Promise<PathResult> => {
        await page.goto(server.resolvedUrls!.local[0]);
        return page.evaluate<PathResult>(`paths.${path}(${frames})`);
      };
      const { report, picture } = await Promise.race([run(), failure]);
      reports[path] = report;
      writeFileSync(resolve(PICTURES, `${path}.png`), Buffer.from(picture.split(',')[1], 'base64'));
      await page.close();
    }
  } finally {
    await browser.close();
    await server.close();
  }
  const { kinroom, stock } = reports;
  const ratio = kinroom &&
    stock && {
      timesLighter: Number((stock.mainThreadMs / kinroom.mainThreadMs).toFixed(1)),
      timesLighterByMean: Number((stock.meanMs / kinroom.meanMs).toFixed(1)),
    };
  return { avatars: 100, ...reports, ...ratio };
}
