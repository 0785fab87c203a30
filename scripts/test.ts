// `npm test`: formatting, lint, imports, types and the tests, but for the slow ones. Arguments go to Vitest.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, setPriority } from 'node:os';
import { resolve } from 'node:path';
import { CHROMIUM } from './chromium.ts';
import { FFMPEG, USES_FFMPEG } from './video.ts';
import { ensurePrograms } from './programs.ts';
import { REDIS } from './redis.ts';
import { SEAWEEDFS, USES_SEAWEEDFS } from './seaweedfs.ts';
import { ESPEAK } from './speech.ts';

const CHECKS = [
  'prettier --check --log-level warn .',
  'oxlint --type-aware --deny-warnings',
  'node scripts/check-imports.ts',
  'node scripts/build-wasm.ts --check',
  'tsc -p packages/core',
  'tsc -p .',
  'tsc -p scripts/api',
];
const BUILD = 'node scripts/build.ts';
const tests = (project: string): string => `vitest run --project ${project}`;

// Hundreds of processes load the same sources, and each would spend a second on stripping their types.
process.env.NODE_COMPILE_CACHE ??= resolve(import.meta.dirname, '../.cache/node');

const failures: string[] = [];

/** A step in the background gets the time that others leave, and prints when it ends. */
async function run(step: string, inBackground = false): Promise<void> {
  const start = performance.now();
  const child = spawn(step, { shell: true, stdio: inBackground ? ['ignore', 'pipe', 'pipe'] : 'inherit' });
  if (inBackground && child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
  const output: Buffer[] = [];
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (data: Buffer) => output.push(data));
  const [status] = (await once(child, 'close')) as [number | null];
  process.stdout.write(Buffer.concat(output));
  console.log(
    `${status === 0 ? 'passed' : 'FAILED'} in ${Math.round((performance.now() - start) / 1000)} s: ${step}`,
  );
  if (status !== 0) failures.push(step);
}

async function runInTurn(steps: string[], inBackground = false): Promise<void> {
  for (const step of steps) await run(step, inBackground);
}

const words = process.argv.slice(2).map((word) => JSON.stringify(word));
// The checks need no programs, and go on while those are installed.
const checking = Promise.all([run(CHECKS.join(' && '), true), run(BUILD, true)]);
ensurePrograms(
  CHROMIUM,
  REDIS,
  ESPEAK,
  ...(USES_FFMPEG ? [FFMPEG] : []),
  ...(USES_SEAWEEDFS ? [SEAWEEDFS] : []),
);
await checking;
if (failures.length === 0 && words.length > 0) await run(['vitest run', ...words].join(' '));
else if (failures.length === 0) {
  await Promise.all([
    runInTurn(['server', 'browser', 'realtime'].map(tests)),
    runInTurn(['package', 'unit'].map(tests), true),
  ]);
}
if (failures.length > 0) {
  console.error(`Failed: ${failures.join('; ')}`);
  process.exitCode = 1;
}
