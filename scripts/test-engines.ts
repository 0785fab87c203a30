// `npm run test-engines`: the tests in Firefox and WebKitGTK, which take too long to install for `npm test`.
import { spawnSync } from 'node:child_process';
import { CHROMIUM } from './chromium.ts';
import { FIREFOX, GECKODRIVER, PULSEAUDIO, WEBKIT_DRIVER, XVFB } from './engines.ts';
import { ensurePrograms } from './programs.ts';
import { ESPEAK } from './speech.ts';

ensurePrograms(CHROMIUM, ESPEAK, FIREFOX, GECKODRIVER, WEBKIT_DRIVER, XVFB, PULSEAUDIO);
const words = process.argv.slice(2).map((word) => JSON.stringify(word));
const { status } = spawnSync(['vitest run --project engines', ...words].join(' '), {
  shell: true,
  stdio: 'inherit',
  env: { ...process.env, KINROOM_ENGINES: '1' },
});
process.exitCode = status ?? 1;
