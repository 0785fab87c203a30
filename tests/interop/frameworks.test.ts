// Each framework's example on a desktop and in an emulated headset, in one room. A bot that only watches tells what was sent.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Bot } from '@kinroom/cli';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { serveFolder } from '../../bench/load/site.ts';
import { freePort } from '../../scripts/redis.ts';
import { serve } from '../package/checks.ts';
import { SOON, launchWithMicrophone, openPage, photograph } from '../package/pages.ts';
import { run, start } from '../package/programs.ts';

const app = inject('app');
const vite = join(app, 'node_modules/.bin/vite');
const viewport = { width: 480, height: 300 };
/** Where each example has its player rig, its thing to hold, and its seat. */
const RIG = [0, 0, 4];
const THING = [0.6, 0.86, 2.8];
const SEAT = [-1, 0.45, 1.5];

let server, site, browser;
beforeAll(async () => {
  [server, site, browser] = await Promise.all([
    serve(app, 24, '--drain-seconds', 0),
    serveFolder(app, { gzips: /^$/ }),
    launchWithMicrophone(),
  ]);
});
afterAll(() => Promise.all([browser.close(), server.stop(), site.close()]));

const soon = (read) => expect.poll(read, SOON);
const gap = (a, b) => (a ? Math.hypot(...b.map((value, axis) => value - a[axis])) : Infinity);
const flatGap = (a, [x, , z]) => gap(a && [a[0], a[2]], [x, z]);
const inRig = (place) => place.map((value, axis) => value - RIG[axis]);

/** `log` has each join and leave. */
async function watch(room = 'lobby') {
  const bot = await Bot.join({ url: server.url, room, observer: true });
  onTestFinished(() => bot.leave());
  await soon(() => bot.members.length).toBe(0);
  const log = [];
  for (const type of ['join', 'leave']) bot.on(type, () => log.push(type));
  const jointOf = (member, joint) => member.joints()?.[joint];
  return { bot, log, jointOf, members: () => bot.members };
}

/** Where the page draws the other person's hips. */
const otherIn = (page) =>
  page.evaluate(() =>
    probe.scenes
      .flatMap(({ children }) => children)
      .find((child) => child.firstPerson === false)
      ?.position.toArray(),
  );

const placeIn = (page, find) =>
  page.evaluate(`(${find})?.getWorldPosition(probe.scenes[0].position.clone()).toArray()`);
const named = (name) => `probe.scenes.map((scene) => scene.getObjectByName('${name}')).find(Boolean)`;

const put = (page, part, place) =>
  page.evaluate(
    ([name, at]) => void (device.controllers[name] ?? device).position.set(...at),
    [part, inRig(place)],
  );
const squeeze = (page, value) =>
  page.evaluate((to) => device.controllers.right.updateButtonValue('squeeze', to), value);

/** A-Frame's controls stand still below 5 frames a second, so on a busy machine they are given time of their own. */
function stepAframeControls() {
  const controls = document.querySelector('[wasd-controls]')?.components['wasd-controls'];
  for (let step = 0; step < 5; step++) controls?.tick(0, 20);
}

async function walkUntil(page, key, hasArrived) {
  await page.keyboard.down(key);
  await soon(() => page.evaluate(stepAframeControls).then(hasArrived)).toBe(true);
  await page.keyboard.up(key);
}

/** Both have joined, the desktop first, and neither has joined twice. */
async function expectToMeet({ desktop, headset, witness, enterVr, thing, id, name }) {
  await soon(() => witness.log).toEqual(['join', 'join']);
  const [, wearer] = witness.members();
  await enterVr();
  await headset.waitForFunction(() => device.activeSession);

  const head = [0.3, 1.6, 2.3];
  await put(headset, 'head', head);
  await headset.evaluate(() => void device.quaternion.set(0, 1, 0, 0));
  await put(headset, 'left', [0.65, 1.75, 2.5]);
  await put(headset, 'right', THING);
  await soon(() => gap(witness.jointOf(wearer, 'head'), head)).toBeLessThan(0.2);
  await soon(() => gap(witness.jointOf(wearer, 'leftHand'), [0.65, 1.75, 2.5])).toBeLessThan(0.15);
  await soon(async () => flatGap(await otherIn(desktop), head)).toBeLessThan(0.35);

  await soon(async () => gap(await placeIn(desktop, thing), THING)).toBeLessThan(0.02);
  await put(headset, 'head', [0.6, 1.25, 2.45]);
  await soon(() => gap(witness.jointOf(wearer, 'rightHand'), THING)).toBeLessThan(0.15);
  await squeeze(headset, 1);
  await soon(() => witness.bot.objects.get(id)?.holder?.id).toBe(wearer.id);
  const lifted = [0.05, 1.4, 2.7];
  await put(headset, 'head', head);
  await put(headset, 'right', lifted);
  for (const page of [desktop, headset])
    await soon(async () => gap(await placeIn(page, thing), lifted)).toBeLessThan(0.15);
  await photograph(desktop, name);
  await squeeze(headset, 0);
  await soon(() => witness.bot.objects.get(id).holder).toBeUndefined();

  await soon(async () => flatGap(await otherIn(headset), RIG)).toBeLessThan(0.3);
  await walkUntil(desktop, 'KeyA', async () => (await otherIn(headset))[0] < -0.5);
  expect(witness.log).toEqual(['join', 'join']);
  for (const page of [desktop, headset]) expect(await page.evaluate('probe.copiesOfThree')).toBe(1);
}

test('A-Frame: by a script tag from the room server, and bundled', async () => {
  const witness = await watch();
  await run(vite, ['build', 'aframe', '--base', './'], { cwd: app });
  const tags = `<script src="/node_modules/aframe/dist/aframe-master.min.js"></script>
    <script type="module" src="${server.url}/client/aframe.js"></script>
    <script>
      events = [];
      for (const type of ['connection', 'join', 'leave'])
        addEventListener('kinroom-' + type, ({ detail }) => events.push(detail.status ?? type));
    </script>`;
  // The same scene, but with no url, and its camera and controller right in the scene.
  const html = readFileSync(join(app, 'aframe/index.html'), 'utf8')
    .replace(/<script.*<\/script>/, tags)
    .replace(/kinroom="[^"]*"/, 'kinroom')
    .replace(/<a-entity position="0 0 4">([^]*?\/a-entity>[^]*?\/a-entity>)\s*<\/a-entity>/, '$1')
    .replace('0 1.6 0', '0 1.6 4');
  mkdirSync(join(app, 'tagged'));
  writeFileSync(join(app, 'tagged/index.html'), html);
  const { page: desktop } = await openPage(browser, `${site.url}/tagged/`, { viewport });
  await soon(() => witness.log).toEqual(['join']);
  const bundled = `${site.url}/aframe/dist/?server=${server.url}`;
  const { page: headset } = await openPage(browser, bundled, { isHeadset: true });
  const enterVr = () => headset.evaluate(() => void AFRAME.scenes[0].enterVR());
  const thing = 'ball.object3D';
  await expectToMeet({ desktop, headset, witness, enterVr, thing, id: 'ball', name: 'aframe' });
  expect(await headset.evaluate('device.activeSession.enabledFeatures')).toContain('hand-tracking');
  await desktop.evaluate('scene = AFRAME.scenes[0], room = () => scene.components.kinroom.room');
  const [visitor, wearer] = witness.members();
  await soon(() => desktop.evaluate('room().voice.state')).toBe('on');
  await soon(() => [visitor.microphone, wearer.microphone]).toEqual(['on', 'on']);

  const seatedHips = [SEAT[0], SEAT[1] + 0.1, SEAT[2]];
  await headset.evaluate('stool.emit("click")');
  await soon(() => desktop.evaluate('stool.is("taken")')).toBe(true);
  await soon(async () => gap(await otherIn(desktop), seatedHips)).toBeLessThan(0.1);
  await headset.evaluate('stool.emit("click")');
  await soon(() => desktop.evaluate('stool.is("taken")')).toBe(false);
  await desktop.evaluate('stool.emit("click")');
  await soon(async () => gap(await otherIn(headset), seatedHips)).toBeLessThan(0.1);
  await walkUntil(desktop, 'KeyW', () => !visitor.seat);
  await headset.close();
  await soon(() => witness.log).toEqual(['join', 'join', 'leave']);

  // These change in place.
  await desktop.evaluate(
    `scene.setAttribute('kinroom', 'muted: true; avatar: {"parts": {"top": "hoodie"}}')`,
  );
  await soon(() => [visitor.microphone, visitor.appearance.parts.top]).toEqual(['muted', 'hoodie']);
  const failure = await desktop.evaluate(
    () =>
      new Promise((resolve) => {
        scene.addEventListener(
          'kinroom-error',
          (event) => (event.preventDefault(), resolve(event.detail.message)),
        );
        scene.setAttribute('kinroom', 'avatar', '{top}');
      }),
  );
  expect(failure).toMatch(/avatar is not valid JSON/);
  expect(witness.log).toHaveLength(3);

  const next = await watch('garden');
  await desktop.evaluate(`scene.setAttribute('kinroom', { room: 'garden', avatar: '' })`);
  await soon(() => [witness.bot.members.length, next.members()[0]?.identity]).toEqual([0, visitor.identity]);
  await soon(() => gap(next.bot.objects.get('ball')?.position, THING)).toBeLessThan(0.01);

  await desktop.evaluate(`scene.removeAttribute('kinroom')`);
  await soon(() => next.log).toEqual(['join', 'leave']);
  await soon(() => desktop.evaluate('scene.camera.el.object3D.parent === scene.object3D')).toBe(true);
  expect(await desktop.evaluate('events.join(" ")')).toBe(
    'joining connected join leave joining connected idle',
  );
});

test('React: under StrictMode, in and out of VR, and through hot reloads and Suspense', async () => {
  const witness = await watch();
  const folder = join(app, 'react-edited');
  cpSync(join(app, 'react'), folder, { recursive: true });
  // Another test's dev server has the project's own cache.
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  const dev = start(vite, [folder, '--host', '127.0.0.1', '--port', await freePort()], { cwd: app });
  onTestFinished(dev.stop);
  const address = `${await dev.prints(/http:\S+\/(?=\s)/)}?server=${server.url}`;
  const { page: desktop } = await openPage(browser, address, { viewport });
  await soon(() => witness.log).toEqual(['join']);
  const { page: headset } = await openPage(browser, address, { isHeadset: true, viewport });
  const enterVr = () => headset.click('text=Enter VR');
  await expectToMeet({ desktop, headset, witness, enterVr, thing: named('ball'), id: 'ball', name: 'react' });
  const [visitor, wearer] = witness.members();
  expect(await desktop.textContent('output')).toBe('connected, with 1 more');

  await desktop.click('text=Talk');
  await desktop.click('text=Offer help');
  await desktop.waitForSelector('text=Stop talking');
  await desktop.waitForSelector('text=Stop helping');
  await soon(() => visitor.microphone).toBe('on');
  await soon(() => headset.evaluate(`${named('halo')}.material.color.getHexString()`)).toBe('00ffff');
  await headset.evaluate(`${named('stool')}.__r3f.handlers.onClick()`);
  await soon(() => desktop.evaluate(`${named('stool')}.material.color.getHexString()`)).toBe('808080');
  await soon(() => flatGap(witness.jointOf(wearer, 'hips'), SEAT)).toBeLessThan(0.1);
  await headset.evaluate(`${named('stool')}.__r3f.handlers.onClick()`);
  await soon(() => wearer.seat).toBeUndefined();
  await headset.evaluate('device.activeSession.end()');
  const hips = witness.jointOf(wearer, 'hips');
  await walkUntil(headset, 'KeyS', () => flatGap(witness.jointOf(wearer, 'hips'), hips) > 3);
  expect(witness.log).toEqual(['join', 'join']);
  await headset.close();
  await soon(() => desktop.textContent('output')).toBe('connected, with 0 more');
  witness.log.length = 0;

  const edit = (from, to) => {
    const file = join(folder, 'app.jsx');
    writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
  };
  await desktop.evaluate('isSamePage = true');
  edit('Stop helping', 'Helping');
  await desktop.waitForSelector('text="Helping"');
  edit(
    /<Ball \/>([^]*)/,
    `<Ball /><Loading />$1
    function Loading() {
      if (!window.hasLoaded) throw (window.loading ??= new Promise((resolve) => (window.finish = resolve)));
      return <group name="loaded" />;
    }`,
  );
  await soon(() => desktop.evaluate(`${named('stool')}.parent.visible`)).toBe(false);
  await walkUntil(desktop, 'KeyD', () => witness.jointOf(visitor, 'hips')[0] > 0.5);
  await desktop.evaluate('hasLoaded = true, finish()');
  await soon(() => placeIn(desktop, named('loaded'))).toBeDefined();
  await walkUntil(desktop, 'KeyA', () => witness.jointOf(visitor, 'hips')[0] < 0);
  expect(witness.log).toEqual([]);

  // A component with other hooks is mounted anew, and with it the provider and the canvas.
  edit(/^([^]*?function App.*)/, `import { useId } from 'react';\n$1 useId();`);
  await soon(() => witness.log).toEqual(['leave', 'join']);
  edit('room="lobby"', 'room="garden"');
  await soon(() => witness.log).toEqual(['leave', 'join', 'leave']);
  await soon(() => desktop.textContent('output')).toBe('connected, with 0 more');
  expect(await desktop.evaluate('window.isSamePage')).toBe(true);
});

test('React: a server renders the provider and its hooks, and joins nothing', async () => {
  const script = `
    import { createElement as h } from 'react';
    import { renderToString } from 'react-dom/server';
    import * as kinroom from 'kinroom/react';
    import { Canvas } from '@react-three/fiber';
    const Status = () => [
      kinroom.useRoomStatus().status, kinroom.useMembers().length, kinroom.useMicrophone().state,
      kinroom.useData('team')[0] ?? 'none', kinroom.useSeat('stool').isMine, kinroom.useSharedObjects().length,
    ].join(' ');
    const canvas = h(Canvas, null, h(kinroom.Avatars));
    console.log(renderToString(h(kinroom.RoomProvider, { url: '${server.url}', room: 'lobby' }, h(Status), canvas)));`;
  const html = await run('node', ['--input-type=module', '-e', script], { cwd: app, node: 20 });
  expect(html).toMatch(/^idle 0 off none false 0<div.*<canvas/);
  const built = readFileSync(join(app, 'node_modules/kinroom/dist/web/react.js'), 'utf8');
  expect(built).toMatch(/^['"]use client['"]/);
});

test("the Immersive Web SDK: its grabs are the room's", async () => {
  const witness = await watch();
  await run(vite, ['build', 'iwsdk', '--base', './'], { cwd: app });
  const address = `${site.url}/iwsdk/dist/?server=${server.url}`;
  const { page: desktop } = await openPage(browser, address, { viewport });
  await soon(() => witness.log).toEqual(['join']);
  const { page: headset } = await openPage(browser, address, { isHeadset: true });
  const enterVr = async () => {
    await soon(() => placeIn(headset, named('block'))).toBeDefined();
    await headset.click('#enter');
  };
  await expectToMeet({
    desktop,
    headset,
    witness,
    enterVr,
    thing: named('block'),
    id: 'block',
    name: 'iwsdk',
  });
  expect(await desktop.evaluate('__THREE__')).toBe('181');
  await desktop.click('#talk');
  await soon(() => witness.members()[0].microphone).toBe('on');
});
