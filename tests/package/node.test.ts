import { createSocket } from 'node:dgram';
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { Client } from '@colyseus/sdk';
import { Bot } from '@kinroom/cli';
import { readKin } from '@kinroom/core';
import { loadAvatar } from '@kinroom/web-client';
import { AnimationClip, AnimationMixer, Vector3 } from 'three';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { startRedis } from '../../scripts/redis.ts';
import { fbxOf } from '../support/fbx.ts';
import { PLAIN } from '../support/figures.ts';
import { writeGarment } from '../support/garments.ts';
import { LEFT_ARM_UP, bundle, vmcBones } from '../support/udp.ts';
import {
  MAIN_EXPORTS,
  TYPED_APP,
  TYPED_REACT,
  binOf,
  expectExports,
  expectLobby,
  expectTypes,
  serve,
} from './checks.ts';
import { ROOT, run, start } from './programs.ts';

const app = inject('app');
const installed = (path) => join(app, 'node_modules/kinroom', path);
const manifest = JSON.parse(readFileSync(installed('package.json'), 'utf8'));
const ON_20 = { cwd: app, node: 20 };
const SOON = { timeout: 100_000 };

describe('the tarball', () => {
  test('holds the build and its notices, and one copy of the weights beside the lobby', () => {
    const paths = inject('packed').map(({ path }) => path);
    expect(paths.filter((path) => !path.startsWith('dist/')).sort()).toEqual([
      'LICENSE',
      'README.md',
      'package.json',
    ]);
    expect(paths.filter((path) => /^dist\/(?!lobby).*body-prior/.test(path))).toEqual([
      'dist/web/body-prior.bin',
    ]);
    const notices = readFileSync(installed('dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    for (const name of [
      '@colyseus/sdk',
      '@mediapipe/tasks-vision',
      '@met4citizen/headaudio',
      '@pixiv/three-vrm',
      'comlink',
      'msgpackr',
      'three',
    ])
      expect(notices).toContain(`-\n${name} `);
    expect(notices).toMatch(/body-prior.bin[^]*mocap.cs.cmu.edu[^]*Rocketbox[^]*ReActIdle/);
  });

  test('depends on what its Node code and its types import, and on nothing else', () => {
    const IMPORT =
      /(?:^(?:import|export) [^;'"]*?from |^import |import\()["']((?:@[\w-]+\/)?\w[\w:.-]*)|reference types="(\w+)"/gm;
    const imported = globSync(installed('dist/{node/*.js,types/**/*.d.ts}'))
      .flatMap((file) => [...readFileSync(file, 'utf8').matchAll(IMPORT)])
      .map(([, name, types]) => name ?? `@types/${types}`)
      .filter((name) => !isBuiltin(name) && !(name in manifest.peerDependencies));
    expect([...new Set(imported)].sort((a, b) => a.localeCompare(b))).toEqual(
      Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }).sort((a, b) =>
        a.localeCompare(b),
      ),
    );
  });

  test.for([20, 24])('has exports that load on Node %i', async (node) => {
    // That one needs A-Frame, which needs a browser.
    const typed = Object.keys(manifest.exports).filter(
      (key) => manifest.exports[key].types && key !== './aframe',
    );
    expect(typed).toEqual(Object.keys(MAIN_EXPORTS).map((entry) => `./${entry}`));
    await expectExports(app, node);
  });

  test.for(['bundler', 'nodenext'])('has types that resolve under %s', (mode) =>
    expectTypes(app, mode, TYPED_APP + TYPED_REACT),
  );
});

describe.concurrent('on Node 20', () => {
  let redis, server;
  beforeAll(async () => {
    redis = await startRedis();
    server = await serve(app, 20, '--redis', redis.url, '--bots', 1, '--drain-seconds', 0);
  });
  afterAll(async () => {
    await server?.stop();
    await redis?.stop();
  });
  const kinroom = (...args) => [binOf(app), [...args, '--url', server.url], ON_20];

  test('the bin serves the lobby, with Redis', () => expectLobby(server.url));

  test('play joins and performs', async ({ onTestFinished }) => {
    const witness = await Bot.join({ url: server.url, room: 'takes', observer: true });
    onTestFinished(() => witness.leave());
    const joined = new Promise((resolve) => witness.once('join', resolve));
    await run(
      ...kinroom('play', join(ROOT, 'tests/fixtures/waving-v1.kin'), '--room', 'takes', '--name', 'Ann'),
    );
    expect((await joined).name).toBe('Ann');
  });

  test("record keeps the server's bot", async () => {
    await run(...kinroom('record', 'takes', '--room', 'lobby', '--seconds', 5));
    expect(readKin(readFileSync(globSync(join(app, 'takes/*.kin'))[0])).motion.length).toBeGreaterThan(1);
  });

  test('loadtest fills a room', async () => {
    const report = JSON.parse(await run(...kinroom('loadtest', '--clients', 3, '--seconds', 1, '--json')));
    expect(report).toMatchObject({ joins: 3, failedJoins: 0, drops: 0 });
  });

  test('bridge performs what VMC sends', async ({ expect, onTestFinished }) => {
    const flags = ['--room', 'stage', '--host', '127.0.0.1', '--no-live-link', '--vmc-port', 0];
    const bridge = start(...kinroom('bridge', ...flags));
    onTestFinished(bridge.stop);
    const port = Number(await bridge.prints(/(?<=UDP port )\d+(?=\D)/));
    const [socket, witness] = [createSocket('udp4'), await Bot.join({ url: server.url, room: 'stage' })];
    onTestFinished(() => (socket.close(), witness.leave()));
    const handOverHead = () => {
      socket.send(bundle(...vmcBones(LEFT_ARM_UP)), port, '127.0.0.1');
      const joints = witness.members[0]?.joints();
      return joints ? joints.leftHand[1] - joints.head[1] : 0;
    };
    await expect.poll(handOverHead, SOON).toBeGreaterThan(0.1);
  });

  test('pack makes a wardrobe', async () => {
    await writeGarment(join(app, 'base.glb'), [
      { name: 'Mesh', bones: ['Head', 'Chest', 'Shin.L', 'Shin.R'] },
    ]);
    const report = JSON.parse(
      await run(binOf(app), ['pack', 'base.glb', '--out', 'packed', '--json'], ON_20),
    );
    expect(report.parts).toMatchObject([{ id: 'base', slot: 'body' }]);
  });

  test('the optimiser runs in its child process', async ({ onTestFinished }) => {
    const storing = await serve(app, 20, '--data', 'data', '--drain-seconds', 0);
    onTestFinished(() => storing.stop());
    writeFileSync(join(app, 'ann.fbx'), fbxOf(PLAIN.rig));
    expect(await run(binOf(app), ['upload', 'ann.fbx', '--url', storing.url], ON_20)).toMatch(/^upload:/);
  });

  test('the load-test example sees its bots move', async () => {
    const printed = await run('node', ['load-test/load-test.js', server.url, 3, 100], ON_20);
    expect(printed).toContain('6 of 6 pairs');
  });

  test("the Colyseus example hosts avatars beside the app's own room", async ({ expect, onTestFinished }) => {
    const example = start('node', ['colyseus/server.js', 0], ON_20);
    onTestFinished(example.stop);
    const url = await example.prints(/http\S+(?=\n)/);
    const bot = await Bot.join({ url, room: 'lobby', name: 'Ann' });
    expect(await new Promise((resolve) => bot.onMessage('greeting', resolve))).toBe('Ann is visitor 1');
    void bot.wander();
    await expect.poll(() => bot.request('headHeight'), SOON).toBeGreaterThan(1);
    const chat = await new Client(url).joinOrCreate('chat');
    chat.send('say', 'hello');
    expect(await new Promise((resolve) => chat.onMessage('said', resolve))).toMatchObject({ text: 'hello' });
    await Promise.all([bot.leave(), chat.leave()]);
  });

  test('the pub quiz gives a seated player a team, takes their answer, and serves the scores', async ({
    expect,
    onTestFinished,
  }) => {
    const example = start('node', ['pub-quiz/server.js', 0], ON_20);
    onTestFinished(example.stop);
    const url = await example.prints(/http\S+(?=\n)/);
    const bot = await Bot.join({ url, room: 'quiz' });
    expect(bot.members.map(({ name }) => name)).toEqual(['Quizmaster']);
    bot.moveTo([1.5, 0, 0.6]);
    await bot.sit({ id: 'Owls-1', position: [1.5, 0.46, 0.95], heading: Math.PI });
    bot.send('buzz');
    bot.send('answer', 'Mercury');
    await expect.poll(() => bot.sharedData.get('round'), SOON).toBe(1);
    expect(await (await fetch(`${url}/scores/quiz`)).json()).toEqual({ Foxes: 0, Owls: 2 });
    await bot.leave();
  });

  test("the retargeting example makes a clip that raises the avatar's hand", async () => {
    await run('node', ['retarget/retarget.js', 'wave.json'], ON_20);
    const { scene } = await loadAvatar(
      new Uint8Array(readFileSync(installed('dist/web/wardrobe.glb'))).buffer,
    );
    const mixer = new AnimationMixer(scene);
    mixer.clipAction(AnimationClip.parse(JSON.parse(readFileSync(join(app, 'wave.json'), 'utf8')))).play();
    const heightAt = (seconds) => (
      mixer.setTime(seconds),
      scene.getObjectByName('rightHand').getWorldPosition(new Vector3()).y
    );
    expect(heightAt(0)).toBeCloseTo(1, 1);
    expect(heightAt(1.5)).toBeCloseTo(1.6, 1);
  });
});

test('the plain example is under 30 lines, with its page', () => {
  const text = globSync(join(ROOT, 'examples/plain/*.*'))
    .map((file) => readFileSync(file, 'utf8'))
    .join('');
  expect(text.trimEnd().split('\n').length).toBeLessThan(30);
});
