// A page's project with the client alone, built by esbuild and by webpack. A proxy puts it at /app/, and the rooms at /rooms/.
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Bot } from '@kinroom/cli';
import { createToken } from '@kinroom/room-server';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { SMALLEST_APP } from '../../bench/load/pages.ts';
import { serveFolder } from '../../bench/load/site.ts';
import { scratchFolder } from '../support/cli.ts';
import { compressedAvatar } from '../support/compressed-avatar.ts';
import { startPathProxy } from '../support/path-proxy.ts';
import { filledStore, storedAvatar } from '../support/uploads.ts';
import { binOf, expectExports, expectTypes, serve } from '../package/checks.ts';
import { SOON, expectMoving, expectOptionalParts, launchWithMicrophone, openPage } from '../package/pages.ts';
import { ROOT, npmInstall, run, start } from '../package/programs.ts';

const secret = 'a secret that is long enough for this test';
const project = scratchFolder(afterAll);
const at = (...path) => join(project, ...path);
const inProject = (command, ...args) => run(command, args, { cwd: project, node: 20 });
const packagesIn = (folder) =>
  Object.keys(JSON.parse(readFileSync(join(folder, 'node_modules/.package-lock.json'), 'utf8')).packages);

let clientPackages, server, site, proxy, browser, bot, url, token;
beforeAll(async () => {
  writeFileSync(at('package.json'), '{ "type": "module" }');
  const tarball = await run('node', ['scripts/pack-client.ts', project], { cwd: ROOT });
  await npmInstall([tarball.trim()], { cwd: project });
  clientPackages = packagesIn(project);
  await npmInstall(['esbuild@0.28.2', 'webpack@5.114.5'], { cwd: project });
  for (const name of ['three', '@types/three'])
    symlinkSync(join(inject('app'), 'node_modules', name), at('node_modules', name), 'junction');
  writeFileSync(at('main.js'), SMALLEST_APP);

  mkdirSync(at('wardrobe'));
  writeFileSync(at('wardrobe/blocks.glb'), await compressedAvatar());
  writeFileSync(
    at('wardrobe/wardrobe.json'),
    JSON.stringify({ version: 1, avatars: [{ id: 'blocks', file: 'blocks.glb' }] }),
  );
  const flags = ['--secret', secret, '--wardrobe', at('wardrobe'), '--data', filledStore(at('data'))];
  [server, site, browser] = await Promise.all([
    serve(inject('app'), 24, ...flags, '--no-datagrams', '--drain-seconds', 0),
    serveFolder(project, { gzips: /^$/ }),
    launchWithMicrophone(),
  ]);
  proxy = await startPathProxy({ '/app/': site.url, '/rooms/': server.url });
  url = `${proxy.url}/rooms`;
  token = await createToken({ secret, room: 'lobby', name: 'Ann', role: 'moderator' });
  bot = await Bot.join({ url, room: 'lobby', token: await createToken({ secret, room: 'lobby' }) });
  await bot.wear({ avatar: 'blocks' });
  void bot.wander();
});
afterAll(async () => {
  await Promise.all([bot?.leave(), browser?.close()]);
  await Promise.all([proxy?.close(), site?.close(), server?.stop()]);
});

/** Gives the address of a page for the bundle in a folder. */
function pageFor(folder, type) {
  const html = `<!doctype html><link rel="icon" href="data:,"><body><script ${type} src="main.js"></script>`;
  writeFileSync(at(folder, 'index.html'), html);
  return `${proxy.url}/app/${folder}/?url=${url}&token=${token}`;
}

async function esbuildPage(folder) {
  await inProject(
    'node_modules/.bin/esbuild',
    'main.js',
    '--bundle',
    '--format=esm',
    '--splitting',
    `--outdir=${folder}`,
  );
  await inProject(binOf(project), 'copy-files', folder);
  return pageFor(folder, 'type="module"');
}

/** Voice, an upload, and a model of the server's wardrobe that needs both of three.js's decoders. */
async function expectEveryKindOfFile(address) {
  const page = await expectMoving(browser, address);
  await expect
    .poll(() => page.evaluate('[...room.members.values()].some((one) => one.figure)'), SOON)
    .toBe(true);
  await page.evaluate(
    (bytes) => room.wear(new File([Uint8Array.from(bytes)], 'me.glb')).then(() => {}),
    [...storedAvatar().bytes],
  );
  await expectOptionalParts(page);
}

test("the client alone installs none of the server's packages, and has its types", async () => {
  expect(
    clientPackages.filter((path) =>
      /sharp|ktx2|draco|gltf|redis|express|rwebtransport|colyseus.core/.test(path),
    ),
  ).toEqual([]);
  expect(clientPackages.length).toBeLessThan(20);
  const [alone, whole] = [project, inject('app')].map((folder) =>
    readdirSync(join(folder, 'node_modules/kinroom/dist/web')),
  );
  expect(alone).toEqual(whole);
  const typed = `import { joinRoom } from 'kinroom/client';
    export * as core from 'kinroom/core';
    export * as solver from 'kinroom/solver';
    export * as webcam from 'kinroom/webcam';
    export * as aframe from 'kinroom/aframe';
    // @ts-expect-error
    (await joinRoom(null!)).me.jointPosition('head').w;`;
  await Promise.all([
    expectExports(project, 20, ['client', 'core', 'solver']),
    expectTypes(project, 'bundler', typed),
  ]);
});

test('esbuild needs only `kinroom copy-files`', async () =>
  expectEveryKindOfFile(await esbuildPage('esbuild')));

test('webpack needs no configuration, and has no warning', async () => {
  // Minifying is its default, and takes five times as long.
  const script = `require('webpack')(
    { entry: './main.js', mode: 'production', performance: false, optimization: { minimize: false } },
    (error, stats) => console.log(error ?? stats.toString('errors-warnings')),
  )`;
  expect((await inProject('node', '--input-type=commonjs', '-e', script)).trim()).toBe(
    'webpack compiled successfully',
  );
  await expectEveryKindOfFile(pageFor('dist', 'defer'));
});

test('the error for a missing file names its URL and the command', async () => {
  const address = await esbuildPage('partial');
  const page = await browser.newPage({ viewport: { width: 32, height: 32 } });
  onTestFinished(() => page.close());
  const errors = [];
  page.on('pageerror', ({ message }) => errors.push(message));
  page.on('console', (line) => line.type() === 'error' && errors.push(line.text()));
  const expectNamed = async (...files) => {
    for (const file of files) {
      const advice = new RegExp(`${proxy.url}/app/partial/${file}.*npx kinroom copy-files`);
      await expect.poll(() => errors.join('\n'), SOON).toMatch(advice);
    }
  };
  const remove = (...files) => files.forEach((file) => rmSync(at('partial', file)));

  remove(
    'body-prior.bin',
    'voice-script.js',
    'capture-worklet.js',
    'decoder-worker.js',
    'draco_decoder.wasm',
  );
  await page.goto(address);
  await page.waitForFunction('window.room');
  await page.evaluate((reference) => {
    room.voice.enabled = true;
    for (const call of [room.microphone.start(), room.wear(reference)]) call.catch(console.error);
  }, storedAvatar().reference);
  await expectNamed(
    'body-prior.bin',
    'voice-script.js',
    'capture-worklet.js',
    'decoder-worker.js',
    'draco_decoder.wasm',
  );
  for (const file of ['wardrobe.glb', 'worker.js']) {
    remove(file);
    await page.reload();
    await expectNamed(file);
  }
});

test("copy-files replaces its own earlier copy, but not an app's worker.js", async () => {
  const copy = () => start(binOf(project), ['copy-files', 'own'], { cwd: project }).done;
  mkdirSync(at('own'));
  writeFileSync(at('own/worker.js'), 'mine');
  expect(await copy()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('worker.js would be overwritten'),
  });
  expect([readdirSync(at('own')), readFileSync(at('own/worker.js'), 'utf8')]).toEqual([
    ['worker.js'],
    'mine',
  ]);
  rmSync(at('own/worker.js'));
  await copy();
  writeFileSync(at('own/worker.js'), 'an older version');
  expect((await copy()).code).toBe(0);
  expect(readFileSync(at('own/worker.js'), 'utf8')).toBe(
    readFileSync(at('node_modules/kinroom/dist/web/worker.js'), 'utf8'),
  );
  expect(existsSync(at('own/kinroom-notices.txt'))).toBe(true);
});

test('the lobby at /rooms/ joins, uploads and invites', async () => {
  const { page, loaded } = await openPage(browser, `${url}/?token=${token}`, {
    viewport: { width: 480, height: 420 },
  });
  await page.waitForFunction('window.lobby');
  await page.evaluate('lobby.world.scene.visible = false');
  await page.setInputFiles('#welcome-upload input[type=file]', {
    name: 'me.glb',
    mimeType: 'model/gltf-binary',
    buffer: storedAvatar().bytes,
  });
  await page.getByRole('button', { name: 'Accept and share' }).click();
  await expect.poll(() => loaded.join(), SOON).toMatch(/\/rooms\/avatars\/\w+\/\w+\.glb/);
  await page.click('#join');
  await page.click('#hud .invite');
  await page.getByRole('button', { name: 'Make a link' }).click();
  const invitation = await page.getByRole('dialog').getByRole('textbox').inputValue();
  expect(invitation).toContain(`${url}/?room=lobby&token=`);
  const guest = await Bot.join({ url, room: 'lobby', token: new URL(invitation).searchParams.get('token') });
  onTestFinished(() => guest.leave());
  expect(guest.members.map(({ appearance }) => appearance.upload)).toContain(storedAvatar().id);
  expect(loaded).toEqual(
    expect.arrayContaining([`${url}/matchmake/access`, `${url}/wardrobe/wardrobe.json`]),
  );
});
