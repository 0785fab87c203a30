// `npm run test-slow`: the benchmarks' tests, and kinroom with other browsers, renderers, frameworks and bundlers.
import { spawnSync } from 'node:child_process';
import { CHROMIUM } from './chromium.ts';
import { FIREFOX, GECKODRIVER, PULSEAUDIO, WEBKIT_DRIVER, XVFB } from './engines.ts';
import { ensurePrograms } from './programs.ts';
import { ESPEAK } from './speech.ts';

ensurePrograms(CHROMIUM, ESPEAK, FIREFOX, GECKODRIVER, WEBKIT_DRIVER, XVFB, PULSEAUDIO);
const words = process.argv.slice(2).map((word) => JSON.stringify(word));
const { status } = spawnSync(
  ['node scripts/build.ts && vitest run --project bench --project interop', ...words].join(' '),
  {
    shell: true,
    stdio: 'inherit',
    env: { ...process.env, KINROOM_SLOW: '1' },
  },
);
process.exitCode = status ?? 1;
