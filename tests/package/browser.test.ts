import { appendFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Bot } from '@kinroom/cli';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { SMALLEST_APP, clientScripts, importMapPage, sumOf, vitePage } from '../../bench/load/pages.ts';
import { serveFolder } from '../../bench/load/site.ts';
import { freePort } from '../../scripts/redis.ts';
import { artifactPath } from '../support/browser.ts';
import { expectLobby, serve } from './checks.ts';
import { SOON, expectMoving, expectOptionalParts, launchWithMicrophone } from './pages.ts';
import { run, start } from './programs.ts';

const MAX_CLIENT_BYTES = 190_000;
const app = inject('app');
const vite = join(app, 'node_modules/.bin/vite');

let server, site, browser;
beforeAll(async () => {
  [server, site, browser] = await Promise.all([
    serve(app, 24, '--bots', 1, '--drain-seconds', 0),
    serveFolder(app),
    launchWithMicrophone(),
  ]);
});
afterAll(() => Promise.all([browser.close(), server.stop(), site.close()]));

const expectWorking = (address) => expectMoving(browser, address);

const servedWith = (text) =>
  [...site.served.keys()].filter((path) => readFileSync(join(app, path), 'utf8').includes(text));

/** The lobby's bot may sit down, which fetches the code for seats, so this one has a room of its own. */
async function expectSmall(built) {
  const bot = await Bot.join({ url: server.url, room: 'walking' });
  onTestFinished(() => bot.leave());
  void bot.wander();
  site.served.clear();
  const page = await expectWorking(`${site.url}${built.path}?url=${server.url}&room=walking`);
  const scripts = clientScripts(site.served, built);
  expect(scripts.map(([path]) => path)).toContainEqual(expect.stringMatching(/\/worker[\w-]*\.js$/));
  expect(servedWith('isWebGPUBackend')).toEqual([]);
  expect(sumOf(scripts)).toBeLessThanOrEqual(MAX_CLIENT_BYTES);
  return page;
}

test('the bin serves the lobby on Node 24', () => expectLobby(server.url));

test('a Vite build is within 190 kB, and loads the rest on use', async () => {
  await expectOptionalParts(await expectSmall(await vitePage(app, 'built', SMALLEST_APP)));
});

test('by import map it is within 190 kB', async () => {
  await expectSmall(importMapPage(app, 'mapped', { entry: 'join.js' }));
});

test('a Vite build on WebGPURenderer fetches no GLSL, and no WebGLRenderer', async () => {
  const script = SMALLEST_APP.replace("WebGLRenderer } from 'three'", "WebGPURenderer } from 'three/webgpu'");
  const { path } = await vitePage(app, 'nodes', script.replace('WebGLRenderer', 'WebGPURenderer'), false);
  site.served.clear();
  await expectWorking(`${site.url}${path}?url=${server.url}`);
  expect(['sampler2D crowdPalette', 'THREE.WebGLProgram'].flatMap(servedWith)).toEqual([]);
});

test("Vite's dev server pre-bundles it, with no configuration", async () => {
  const folder = join(app, 'developed');
  cpSync(join(app, 'plain'), folder, { recursive: true });
  appendFileSync(join(folder, 'main.js'), 'window.room = room;');
  const dev = start(vite, [folder, '--host', '127.0.0.1', '--port', await freePort()], {
    cwd: app,
    node: 20,
  });
  onTestFinished(dev.stop);
  const url = await dev.prints(/http:\S+\/(?=\s)/);
  const page = await expectWorking(`${url}?server=${server.url}`);
  expect(await (await fetch(`${url}main.js`)).text()).toContain('.vite/deps/kinroom_client.js');
  await page.screenshot({ path: artifactPath('examples/plain.png') });
  await expectOptionalParts(page);
});

test('the Rapier example builds, and its engine moves a block that someone leaves in the air', async () => {
  await run(vite, ['build', 'rapier', '--base', './'], { cwd: app });
  const bot = await Bot.join({ url: server.url, room: 'lobby' });
  onTestFinished(() => bot.leave());
  const block = await bot.objects.spawn({
    position: [0.6, 2, 2],
    data: { kind: 'block' },
    lifetime: 'maker',
  });
  await expectWorking(`${site.url}/rapier/dist/?server=${server.url}`);
  // Only the engine knows of the table.
  await expect.poll(() => !block.isMoving && block.position[1], SOON).toBeCloseTo(0.86, 1);
  for (const object of bot.objects) expect(object.position[1]).toBeGreaterThan(0.8);
});

test("the pub quiz's page builds, and shows its host", async () => {
  const quiz = start('node', ['pub-quiz/server.js', 0, 'quiz-page-data'], { cwd: app });
  onTestFinished(quiz.stop);
  await run(vite, ['build', 'pub-quiz', '--base', './'], { cwd: app });
  const page = await expectWorking(`${site.url}/pub-quiz/dist/?server=${await quiz.prints(/http\S+(?=\n)/)}`);
  await page.screenshot({ path: artifactPath('examples/pub-quiz.png') });
});

test("from another origin it needs no help, and the Colyseus example's state syncs", async () => {
  const [cdn, example] = [await serveFolder(app), start('node', ['colyseus/server.js', 0], { cwd: app })];
  onTestFinished(() => (cdn.close(), example.stop()));
  const url = await example.prints(/http\S+(?=\n)/);
  const bot = await Bot.join({ url, room: 'lobby' });
  onTestFinished(() => bot.leave());
  void bot.wander();
  const page = await expectWorking(
    `${site.url}${importMapPage(app, 'cdn', { origin: cdn.url }).path}?url=${url}`,
  );
  await expect.poll(() => page.evaluate('room.state.visits'), SOON).toBe(2);
  const sharesClasses = `Promise.all([import('kinroom/client'), import('kinroom/core')]).then(([a, b]) => a.Pose === b.Pose)`;
  expect(await page.evaluate(sharesClasses)).toBe(true);
  await expectOptionalParts(page);
});

test("under worker-src 'self' the app serves the worker itself", async () => {
  const cdn = await serveFolder(app);
  onTestFinished(() => cdn.close());
  for (const file of ['worker.js', 'body-prior.bin'])
    cpSync(join(app, 'node_modules/kinroom/dist/web', file), join(app, 'own', file));
  const policy = `worker-src 'self'; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' ${cdn.url}`;
  const head = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
  const { path } = importMapPage(app, 'strict', { origin: cdn.url, head });
  await expectOptionalParts(
    await expectWorking(`${site.url}${path}?url=${server.url}&workerUrl=/own/worker.js`),
  );
});
