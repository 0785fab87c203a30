import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, inject, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../support/cli.ts';
import { MAIN_EXPORTS, expectExports, expectLobby, expectTypes, serve } from '../package/checks.ts';
import { ROOT, npmInstall, run } from '../package/programs.ts';

test('npm on Node 20 installs the last commit from a git URL', { timeout: 600_000 }, async () => {
  const app = scratchFolder();
  writeFileSync(join(app, 'package.json'), '{}');
  const commit = (await run('git', ['rev-parse', 'HEAD'], { cwd: ROOT })).trim();
  await npmInstall([`git+${pathToFileURL(ROOT).href}#${commit}`], { cwd: app, node: 20 });

  // A server needs no three.js.
  expect(existsSync(join(app, 'node_modules/three'))).toBe(false);
  const server = await serve(app, 20);
  onTestFinished(server.stop);
  await expectLobby(server.url);
  await expectExports(app, 20, ['server', 'solver', 'core', 'bot']);

  mkdirSync(join(app, 'node_modules/@types'), { recursive: true });
  for (const name of ['three', '@types/three'])
    symlinkSync(join(inject('app'), 'node_modules', name), join(app, 'node_modules', name), 'junction');
  await Promise.all([
    expectExports(app, 20, ['client']),
    expectExports(
      app,
      24,
      Object.keys(MAIN_EXPORTS).filter((entry) => entry !== 'react'),
    ),
    expectTypes(app, 'nodenext'),
  ]);
});
