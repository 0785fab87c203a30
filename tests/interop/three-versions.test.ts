// The two ends of the peer range. The old one is `super-three`, as the Immersive Web SDK has it.
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Bot } from '@kinroom/cli';
import { createServer } from '@kinroom/room-server';
import sharp from 'sharp';
import { parseSync } from 'vite';
import { expect, inject, onTestFinished, test } from 'vitest';
import { artifactPath } from '../support/browser.ts';
import { scratchFolder } from '../support/cli.ts';
import { compressedAvatar } from '../support/compressed-avatar.ts';
import { withJson } from '../support/glb.ts';
import { SHEET_POSES } from '../support/sheet-poses.ts';
import { SOON, launchWithMicrophone, openPage } from '../package/pages.ts';

const app = inject('app');
const ENDS = ['super-three', 'three'];
const [WIDTH, HEIGHT] = [640, 280];
const installed = (...path) => join(app, 'node_modules', ...path);
const manifestOf = (name) => JSON.parse(readFileSync(installed(name, 'package.json'), 'utf8'));

test('the peer range is from one of them to the other', () => {
  const [oldest, newest] = ENDS.map((name) => manifestOf(name).version);
  const next = `0.${Number(newest.split('.')[1]) + 1}.0`;
  expect(manifestOf('kinroom').peerDependencies.three).toBe(`>=${oldest} <${next}`);
});

test('the old one has all that any chunk imports', async () => {
  const BUILDS = { three: 'three.module.js', 'three/webgpu': 'three.webgpu.js', 'three/tsl': 'three.tsl.js' };
  const missing = [];
  for (const file of globSync(installed('kinroom/dist/web/*.js'))) {
    const code = readFileSync(file, 'utf8');
    if (!/from ?["']three/.test(code)) continue;
    for (const { moduleRequest, entries } of parseSync(file, code).module.staticImports) {
      const name = moduleRequest.value;
      if (!/^three($|\/)/.test(name)) continue;
      const path = name in BUILDS ? `build/${BUILDS[name]}` : name.replace('three/addons', 'examples/jsm');
      const module = await import(pathToFileURL(installed(ENDS[0], path)).href);
      const names = entries.flatMap(({ importName }) => importName.name ?? []);
      missing.push(...names.filter((one) => !(one in module)).map((one) => `${one} from ${name}`));
    }
  }
  expect(missing).toEqual([]);
});

const withToonMaterials = (vrm) =>
  withJson(vrm, (json) => {
    json.extensionsUsed.push('VRMC_materials_mtoon');
    for (const material of json.materials)
      material.extensions = {
        VRMC_materials_mtoon: { specVersion: '1.0', shadeColorFactor: [0.3, 0.3, 0.5] },
      };
  });

const PAGE = `
  import * as THREE from 'three';
  import * as kinroom from 'kinroom/client';
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(${WIDTH}, ${HEIGHT});
  renderer.shadowMap.enabled = true;
  const sun = Object.assign(new THREE.DirectionalLight('white', 2), { castShadow: true });
  sun.position.set(1, 3, -2);
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(9, 9).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial({ color: 'gray' }));
  floor.receiveShadow = true;
  const scene = new THREE.Scene().add(new THREE.AmbientLight('white', 2), sun, floor);
  const camera = new THREE.PerspectiveCamera(40, ${WIDTH / HEIGHT});
  camera.position.set(0, 1, 3.2);
  const options = { url: location.origin, room: 'ends', spectator: true, lively: false, desktopControls: false };
  const room = await kinroom.joinRoom({ ...options, renderer, scene, camera });
  room.on('error', console.error);
  renderer.setAnimationLoop((time) => room.update(time));
  Object.assign(window, { THREE, kinroom, renderer, scene, camera, room });`;

test('both draw an outfit, an upload, a toon VRM and a compressed model alike', async () => {
  const server = createServer({ staticDir: app, dataDir: scratchFolder() });
  const [url, browser] = await Promise.all([server.listen(0), launchWithMicrophone()]);
  onTestFinished(() => Promise.all([browser.close(), server.close()]));
  const outfit = { parts: { top: 'hoodie' }, tints: { top: '#ee6f5c' } };
  const model = join(app, 'ends/compressed.glb');
  mkdirSync(join(app, 'ends'), { recursive: true });
  writeFileSync(model, await compressedAvatar());
  for (const [avatar, x] of [
    [outfit, -1.8],
    [model, -0.6],
  ]) {
    const bot = await Bot.join({ url, room: 'ends' });
    onTestFinished(() => bot.leave());
    await bot.wear(avatar);
    void bot.perform(() => SHEET_POSES['arms overhead'], { at: [x, 0, 0] });
  }

  const pictures = [];
  for (const name of ENDS) {
    const imports = {
      three: `/node_modules/${name}/build/three.module.js`,
      'three/addons/': `/node_modules/${name}/examples/jsm/`,
      'kinroom/client': '/node_modules/kinroom/dist/web/client.js',
    };
    const scripts = `<script type="importmap">${JSON.stringify({ imports })}</script><script type="module">${PAGE}</script>`;
    writeFileSync(join(app, `ends/${name}.html`), `<!doctype html><link rel="icon" href="data:,">${scripts}`);
    const { page } = await openPage(browser, `${url}/ends/${name}.html`);
    const shown = () =>
      page.evaluate(() =>
        [...(window.room?.members.values() ?? [])].map((one) => one.hasPose && one.shownAs),
      );
    await expect.poll(shown, SOON).toEqual(['outfit', 'avatar']);
    const vrm = await page.evaluate(async () => {
      const file = await kinroom.outfitToVrm(room.wardrobe, [...room.members.values()][0].appearance);
      return new Uint8Array(await file.arrayBuffer()).toBase64();
    });
    writeFileSync(join(app, `ends/${name}.vrm`), withToonMaterials(Buffer.from(vrm, 'base64')));

    const photo = await page.evaluate(
      async (files) => {
        const [{ pose }] = room.members.values();
        for (const [at, file] of files.entries()) {
          const figure = await kinroom.Figure.whole(file, { renderer });
          figure.position.x = 2.4 + 1.2 * at;
          scene.add(figure);
          figure.update(pose, 0);
        }
        window.drawsAlways = true;
        renderer.render(scene, camera);
        return renderer.domElement.toDataURL();
      },
      [`${name}.vrm`, 'compressed.glb'],
    );
    const picture = sharp(Buffer.from(photo.split(',')[1], 'base64'));
    await picture.toFile(artifactPath(`examples/on-${name}.png`));
    pictures.push(await picture.removeAlpha().raw().toBuffer());
    await page.close();
  }

  // Of each person's quarter of the picture: the pixels above the horizon that show them, and all those that differ.
  const [drawn, different] = [
    [0, 0, 0, 0],
    [0, 0, 0, 0],
  ];
  let red = 0;
  for (let pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
    const [old, recent] = pictures.map((picture) => picture.subarray(3 * pixel, 3 * pixel + 3));
    const quarter = Math.floor((4 * (pixel % WIDTH)) / WIDTH);
    if (pixel < (WIDTH * HEIGHT) / 2 && old.some((value) => value > 20)) drawn[quarter]++;
    if (old.some((value, channel) => Math.abs(value - recent[channel]) > 40)) different[quarter]++;
    if (quarter === 3 && old[0] > 120 && old[1] < 60) red++;
  }
  expect(red).toBeGreaterThan(500);
  expect(Math.min(...drawn)).toBeGreaterThan(1000);
  // three.js's own lighting differs by about 50 pixels on the red head. A missing shadow is several times that.
  expect(Math.max(...different)).toBeLessThan(100);
});
