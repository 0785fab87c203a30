// `npm run test-interop`: kinroom with other browsers, renderers, frameworks and bundlers. `npm test` has no time for these.
import { spawnSync } from 'node:child_process';
import { CHROMIUM } from './chromium.ts';
import { FIREFOX, GECKODRIVER, PULSEAUDIO, WEBKIT_DRIVER, XVFB } from './engines.ts';
import { ensurePrograms } from './programs.ts';
import { ESPEAK } from './speech.ts';

ensurePrograms(CHROMIUM, ESPEAK, FIREFOX, GECKODRIVER, WEBKIT_DRIVER, XVFB, PULSEAUDIO);
const words = process.argv.slice(2).map((word) => JSON.stringify(word));
const { status } = spawnSync(['node scripts/build.ts && vitest run --project interop', ...words].join(' '), {
  shell: true,
  stdio: 'inherit',
  env: { ...process.env, KINROOM_INTEROP: '1' },
});
process.exitCode = status ?? 1;
