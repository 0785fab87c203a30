// `npm test`: formatting, lint, imports, types, then every test. Arguments go to Vitest.
import { spawnSync } from 'node:child_process';
import { CHROMIUM } from './chromium.ts';
import { ensurePrograms } from './programs.ts';
import { REDIS } from './redis.ts';
import { ESPEAK } from './speech.ts';

const STEPS = [
  'prettier --check --log-level warn .',
  'oxlint --type-aware --deny-warnings',
  'node scripts/check-imports.ts',
  'node scripts/build-wasm.ts --check',
  'tsc -p packages/core',
  'tsc -p .',
  'node scripts/build.ts',
  ['vitest run', ...process.argv.slice(2).map((word) => JSON.stringify(word))].join(' '),
];

ensurePrograms(CHROMIUM, REDIS, ESPEAK);
for (const step of STEPS) {
  console.log(`> ${step}`);
  const { status } = spawnSync(step, { shell: true, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
