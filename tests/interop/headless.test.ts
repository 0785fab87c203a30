// `kinroom/headless` as it is installed: alone in a page, and in the Babylon.js example.
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Bot } from '@kinroom/cli';
import { Joint, Joints, addExpression, quat, vec3 } from '@kinroom/core';
import { AvatarRoom, createServer } from '@kinroom/room-server';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { importMapPage } from '../../bench/load/pages.ts';
import { serveFolder } from '../../bench/load/site.ts';
import { speak, toWav } from '../../scripts/speech.ts';
import { standingAt } from '../support/poses.ts';
import { startProxy } from '../support/proxy.ts';
import { SOON, launchWithMicrophone, openPage, photograph } from '../package/pages.ts';
import { ROOT, run, start } from '../package/programs.ts';

const app = inject('app');
const HUM = {
  samples: Float32Array.from({ length: 48_000 }, (_, at) => 0.3 * Math.sin(at / 12)),
  sampleRate: 16_000,
};

/** It runs frames from `view`, and keeps each event in `told`. */
const BARE_PAGE = `<!doctype html><link rel="icon" href="data:,"><script type="module">
  import { joinHeadless } from '/node_modules/kinroom/dist/web/headless.js';
  const Panner = PannerNode;
  window.PannerNode = class extends Panner { constructor(...values) { super(...values); window.panner = this; } };
  window.view = { camera: { position: [2, 1.6, 0], rotation: [0, 0, 0, 1] } };
  window.told = [];
  const room = await joinHeadless(JSON.parse(new URLSearchParams(location.search).get('options')));
  for (const type of ['move', 'scale', 'connection']) room.on(type, (value) => told.push([type, value]));
  for (const type of ['leave', 'seat']) room.on(type, ({ name }) => told.push([type, name]));
  room.on('error', ({ message }) => told.push(['error', message]));
  window.named = (name) => [...room.members.values()].find((member) => member.name === name);
  Object.assign(window, { room, joinHeadless });
  setInterval(() => room.update(view), 30);
</script>`;

const rooms = new Map();
class EchoingRoom extends AvatarRoom {
  onCreate({ room }) {
    rooms.set(room, this);
    this.onMessage('echo', (_, payload) => payload);
  }
}

const server = createServer({
  room: EchoingRoom,
  authenticate: ({ name }) => ({
    identity: `person ${name}`,
    name,
    role: name === 'Mod' ? 'moderator' : 'member',
  }),
});
let url, site, browser;
beforeAll(async () => {
  writeFileSync(join(app, 'headless.html'), BARE_PAGE);
  const speech = join(app, 'headless.wav');
  writeFileSync(speech, toWav(speak('Hello, can you hear me over there?')));
  [url, site, browser] = await Promise.all([
    server.listen(0),
    serveFolder(app, { gzips: /^$/ }),
    launchWithMicrophone(`--use-file-for-fake-audio-capture=${speech}`),
  ]);
});
afterAll(() => Promise.all([browser.close(), server.close(), site.close()]));

const soon = (read) => expect.poll(read, SOON);
const gap = (a, b) => (a ? Math.hypot(...b.map((value, axis) => value - a[axis])) : Infinity);

async function botIn(room, options) {
  const bot = await Bot.join({ url, room, name: 'Bo', ...options });
  onTestFinished(() => bot.leave());
  return { bot, named: (name) => bot.members.find((member) => member.name === name) };
}

async function barePage(options) {
  const query = new URLSearchParams({ options: JSON.stringify({ url, ...options }) });
  const { page } = await openPage(browser, `${site.url}/headless.html?${query}`);
  await page.waitForFunction('window.room', undefined, SOON);
  return { page, read: (code) => soon(() => page.evaluate(code)) };
}

test('neither its code nor its types import three.js', async () => {
  const folder = join(app, 'node_modules/kinroom/dist/web');
  const files = new Set(['headless.js', 'core.js']);
  for (const file of files) {
    const code = readFileSync(join(folder, file), 'utf8');
    for (const [, name] of code.matchAll(/\b(?:from|import)\(?["'`]([\w@./-]+)["'`]/g)) {
      expect(name, file).toMatch(/^\.\//);
      files.add(name.slice(2));
    }
  }
  expect([...files]).toEqual(expect.arrayContaining(globSync('headless-*.js', { cwd: folder })));

  const source = `import { joinHeadless } from 'kinroom/headless';
    export { ModelRetargeter } from 'kinroom/core';
    const room = await joinHeadless({ url: '', room: '' });
    // @ts-expect-error
    room.on('join', (member) => member.object);`;
  const compilerOptions = { module: 'nodenext', target: 'es2022', strict: true, noEmit: true, types: [] };
  writeFileSync(join(app, 'headless.mts'), source);
  writeFileSync(join(app, 'headless.json'), JSON.stringify({ compilerOptions, files: ['headless.mts'] }));
  const tsc = [join(ROOT, 'node_modules/typescript/bin/tsc'), '-p', 'headless.json', '--listFiles'];
  const lines = (await start('node', tsc, { cwd: app }).done).stdout.split('\n');
  expect(lines).toContainEqual(expect.stringMatching(/src\/headless\/room\.d\.ts/));
  expect(lines.filter((line) => /\/three\/|^(headless|\S*kinroom\/dist).*error TS/.test(line))).toEqual([]);
});

test('it and a three.js page see each other', async () => {
  const { page } = await barePage({ room: 'mixed', name: 'Ann' });
  const { path } = importMapPage(app, 'beside');
  const { page: three } = await openPage(browser, `${site.url}${path}?url=${url}&room=mixed`);
  const seen = (code) =>
    soon(() =>
      three.evaluate(`((ann) => ann?.hasPose && ${code})([...(window.room?.members.values() ?? [])][0])`),
    );
  await seen(`ann.jointPosition('eyes').distanceTo({ x: 2, y: 1.6, z: 0 }) < 0.05`).toBe(true);
  await page.evaluate(() => (room.face.set('jawOpen'), room.wear({ tints: { top: '#ee6f5c' } })));
  await seen(`Math.max(...ann.pose.face) > 0.9 && ann.appearance.tints.top`).toBe('#ee6f5c');
  const hips = await three.evaluate(() => [...room.me.pose.hips]);
  const hipsSeen = () => page.evaluate(() => [...[...room.members.values()][0].pose.hips]);
  await expect.poll(async () => gap(await hipsSeen(), hips), SOON).toBeLessThan(0.1);
});

test('its microphone is heard, and leaving frees that and the worker', async () => {
  const { bot, named } = await botIn('spoken', { voice: true });
  bot.moveTo([0, 0, 0]);
  const heard = new Set();
  bot.on('voice', ({ name }) => heard.add(name));
  const { page, read } = await barePage({ room: 'spoken', name: 'Ann', voice: true, datagrams: false });
  await page.evaluate(() => room.microphone.start());
  await soon(() => [named('Ann')?.microphone, ...heard]).toEqual(['on', 'Ann']);
  await page.evaluate(() => room.leave());
  await read(`[room.connection, room.microphone.state, room.members.size]`).toEqual(['left', 'off', 0]);
  await soon(() => bot.members).toEqual([]);
  await expect.poll(() => page.workers(), SOON).toEqual([]);
});

test('a spectator sees people, is listed, and has no body', async () => {
  const { bot } = await botIn('watched');
  bot.moveTo([1, 0, -2]);
  const { read } = await barePage({ room: 'watched', name: 'Ann', spectator: true });
  await read(`named('Bo')?.joints.positions[${Joint.hips}][2]`).toBeCloseTo(-2, 0);
  await soon(() => bot.spectators.map(({ name }) => name)).toEqual(['Ann']);
  await read(`[room.me.hasPose, told]`).toEqual([false, []]);
  expect(bot.members).toEqual([]);
});

test('it has voices from where people stand, data, messages, seats, platforms and moderation, and comes back from a drop', async () => {
  const proxy = await startProxy(url);
  const { bot, named } = await botIn('bare', { voice: true });
  bot.moveTo([5, 0, 0]);
  await bot.data.set('team', 'red');
  const { page, read } = await barePage({
    url: proxy.url,
    room: 'bare',
    name: 'Mod',
    voice: true,
    datagrams: false,
  });
  const room = rooms.get('bare');
  const eyes = () => named('Mod')?.joints()?.leftEye;

  // The bot is 3 m to the right of a camera that looks along -Z.
  await read(`room.voice.state`).toBe('on');
  await soon(
    async () => (await bot.say(HUM), page.evaluate(`room.voice.secondsHeard(named('Bo'))`)),
  ).toBeGreaterThan(0);
  expect(await page.evaluate(`panner.positionX.value`)).toBeCloseTo(3, 0);

  expect(await page.evaluate(`named('Bo').data.get('team')`)).toBe('red');
  await page.evaluate(() => room.data.set('team', 'blue'));
  await soon(() => named('Mod').data.get('team')).toBe('blue');
  expect(await page.evaluate(() => room.request('echo', 7))).toBe(7);

  const { sessionId } = named('Mod');
  room.moveMember(sessionId, { position: { x: 1, y: 0, z: 3 }, heading: 0.5 });
  await read(`told.splice(0)`).toEqual([['move', { position: [1, 0, 3], heading: 0.5, platform: 0 }]]);
  room.setScale(sessionId, 2);
  await read(`told.splice(0)`).toEqual([['scale', 2]]);
  await page.evaluate(() => void Object.assign(view, { scale: 2 }).camera.position.splice(1, 1, 3.2));
  await soon(() => room.scaleOf(sessionId)).toBe(2);
  await soon(() => gap(eyes(), [1.94, 3.2, 0])).toBeLessThan(0.1);
  room.setScale(sessionId, 1);
  await read(`told.splice(0)`).toEqual([['scale', 1]]);
  await page.evaluate(() => void (view.scale = 1));
  room.seat(bot.sessionId, { id: 'stool', position: [5, 0.45, 0], heading: 0 });
  await read(`named('Bo').pose.seated`).toBeGreaterThan(0.9);
  await read(`told.splice(0)`).toEqual([['seat', 'Bo']]);

  await page.evaluate(() => void (view.camera.position = [NaN, 0, 0]));
  await read(`told.splice(0)`).toEqual([
    ['error', expect.stringContaining("the camera's position must be three numbers")],
  ]);
  await page.evaluate(() => {
    const rig = { position: [0, 10, 0], rotation: [0, 1, 0, 0] };
    room.platforms.set(7, rig);
    room.body.platform = 7;
    window.view = { rig, camera: { position: { x: 1, y: 11.6, z: 0 }, rotation: rig.rotation } };
  });
  // A bot takes a platform's space for the world's.
  await soon(() => gap(eyes(), [-1, 1.6, 0])).toBeLessThan(0.1);
  await read(`room.me.joints.positions[${Joint.leftEye}][1]`).toBeCloseTo(11.6, 1);

  proxy.cut();
  proxy.restore();
  await read(`told.filter(([type]) => type !== 'seat')`).toEqual([
    ['connection', 'reconnecting'],
    ['connection', 'connected'],
  ]);
  await page.evaluate(() => void (view.camera.position.x = 2));
  await soon(() => gap(eyes(), [-2, 1.6, 0])).toBeLessThan(0.1);
  await page.evaluate(() => room.block(named('Bo')));
  await read(`named('Bo').hasPose`).toBe(false);
  await page.evaluate(() => room.unblock(named('Bo')));
  await read(`named('Bo').hasPose`).toBe(true);
  await page.evaluate(() => room.moderation.kick(named('Bo')));
  await read(`told`).toContainEqual(['leave', 'Bo']);
  await expect(page.evaluate(() => joinHeadless({ url: location.origin }))).rejects.toThrow(
    'needs the option "room"',
  );
});

function prepareForBabylon() {
  // It draws a table for its materials once, at the start.
  window.drawsAlways = true;
  // The emulator takes a matrix here, where WebXR has a transform.
  const { prototype } = IWER.XRReferenceSpace;
  const offset = prototype.getOffsetReferenceSpace;
  prototype.getOffsetReferenceSpace = function ({ matrix }) {
    return offset.call(this, matrix);
  };
}

test('the Babylon.js example poses its glTF avatar, and is seen on a desktop and in a headset', async () => {
  await run(join(app, 'node_modules/.bin/vite'), ['build', 'babylon', '--base', './', '--minify', 'false'], {
    cwd: app,
  });
  const { bot, named } = await botIn('lobby');
  // It faces the camera with its left arm up and its right down, a smile, and its left eye shut.
  const pose = standingAt(0, 2.9);
  quat.fromAxisAngle(pose.rotations[Joint.leftUpperArm], vec3.Z, 0.9);
  quat.fromAxisAngle(pose.rotations[Joint.rightUpperArm], vec3.Z, 1.3);
  pose.faceSet = 'arkit';
  for (const name of ['happy', 'eyeBlinkLeft']) addExpression(name, 1, 'arkit', pose.face);
  addExpression('jawOpen', 0.5, 'arkit', pose.face);
  pose.tracksLids = true;
  void bot.perform(() => pose);
  const { positions } = new Joints().update(pose);

  const { page } = await openPage(browser, `${site.url}/babylon/dist/?server=${url}`, {
    isHeadset: true,
    viewport: { width: 560, height: 420 },
    prepare: prepareForBabylon,
  });
  await page.waitForFunction('window.scene?.environmentBRDFTexture?.isReady()', undefined, SOON);
  await page.evaluate(() => ((window.drawsAlways = false), scene.whenReadyAsync()));
  const ofBot = (code) => page.evaluate(`((avatar) => ${code})(avatars.get([...room.members.values()][0]))`);
  const nodeAt = (name) =>
    ofBot(
      `avatar.nodes.find(({ name }) => name === '${name}').computeWorldMatrix(true).getTranslation().asArray()`,
    );
  const weightOf = (name) => ofBot(`avatar.targets.flat().find(({ name }) => name === '${name}').influence`);
  for (const hand of ['leftHand', 'rightHand'])
    await soon(async () => gap(await nodeAt(hand), [...positions[Joint[hand]]])).toBeLessThan(0.02);
  await soon(() => weightOf('eyeBlinkLeft')).toBeGreaterThan(0.9);
  expect(await weightOf('eyeBlinkRight')).toBeLessThan(0.3);
  expect(await weightOf('mouthSmileLeft')).toBeGreaterThan(0.5);

  const ballAt = () => page.evaluate(() => scene.getMeshByName('ball').position.asArray());
  await soon(() => bot.objects.get('ball')).toBeDefined();
  const ball = bot.objects.get('ball');
  await ball.grab('leftHand');
  await soon(async () => gap(await ballAt(), [...positions[Joint.leftHand]])).toBeLessThan(0.15);
  await photograph(page, 'babylon');
  await ball.release();

  const joint = (name) => named('Visitor').joints()?.[name];
  await soon(() => gap(joint('leftEye'), [-0.03, 1.6, 4])).toBeLessThan(0.02);
  await page.click('#hold');
  await soon(() => ball.holder?.name).toBe('Visitor');
  await soon(async () => gap(await ballAt(), ball.position)).toBeLessThan(0.03);
  await page.click('#hold');
  await soon(() => !ball.isMoving && ball.position[1]).toBeCloseTo(0.06, 2);
  expect(ball.position[2]).toBeLessThan(2);

  await page.click('#vr');
  await page.waitForFunction(() => scene.activeCamera.getClassName() === 'WebXRCamera', undefined, SOON);
  await page.evaluate(() => void device.controllers.left.position.set(-0.4, 1.8, -0.2));
  await soon(() => gap(joint('leftHand'), [-0.4, 1.8, 3.8])).toBeLessThan(0.15);
  await page.evaluate(() => device.controllers.left.updateButtonValue('squeeze', 1));
  await soon(() => ball.hands).toEqual(['leftHand']);
});
