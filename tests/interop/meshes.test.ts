import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { uploadAvatar } from '@kinroom/cli';
import { DEFAULT_MANIFEST, Joint, Joints, checkAppearance } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { SphereGeometry } from 'three';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { blockAvatar, pngOf } from '../support/block-avatar.ts';
import { builtPage, savePhoto, servePage } from '../support/browser.ts';
import { startServer } from '../support/cli.ts';
import { joinAs } from '../support/clients.ts';
import { poseFrom } from '../support/sheet-poses.ts';

/** `front` and `back` wear the same parts, and so share every draw. */
const PLACES = { front: [-0.6, -2.6], back: [-0.3, -3.4], upload: [0.8, -3] };
const FLAGS = ['--enable-features=Vulkan', '--use-vulkan=swiftshader'];

const endings = [];
const problems = new Set();
let site, url, watcher, page;

async function open(address) {
  await page?.evaluate(() => window.stage?.room.leave());
  await page?.close();
  page = await site.browser.newPage();
  page.on('pageerror', ({ message }) => problems.add(message));
  page.on('console', (line) => {
    if (line.type() === 'error' || /THREE|GL_INVALID|WebGL: /.test(line.text())) problems.add(line.text());
  });
  // The server adds KTX2 copies in its own time, which would change textures between two pictures.
  await page.route('**/avatar.json', async (route) => {
    const response = await route.fetch();
    const json = await response.json();
    for (const level of json.levels) delete level.compressed;
    await route.fulfill({ response, json });
  });
  await page.goto(address);
}

const difference = (...given) => page.evaluate((all) => window.difference(...all), given);
const near = (values, digits = 2) => values.map((value) => expect.closeTo(value, digits));

beforeAll(async () => {
  const data = mkdtempSync(join(tmpdir(), 'kinroom-'));
  const png = await pngOf(16, (x, y) =>
    ((x >> 2) + (y >> 2)) % 2 ? [230, 120, 255, 255] : [90, 150, 220, 255],
  );
  const file = await blockAvatar({
    pieces: ['Head', 'Spine'].map((on) => ({ on, geometry: new SphereGeometry(22, 16, 12), png })),
  });
  const server = await startServer('--data', data);
  ({ url } = server);
  const uploading = uploadAvatar(file, { url });
  site = await servePage('meshes', {}, FLAGS);
  endings.push(() => rmSync(data, { recursive: true }), server.stop, site.stop);
  const outfit = checkAppearance(DEFAULT_MANIFEST, { parts: { top: 'hoodie' } });
  const upload = { upload: (await uploading).reference.split(':')[1] };
  for (const [name, [x, z]] of Object.entries(PLACES)) {
    const pose = poseFrom({ leftUpperArm: [0, -10, -60], leftLowerArm: [0, -80, 0] });
    Object.assign(pose.hips, { 0: x, 2: z });
    const appearance = name === 'upload' ? upload : outfit;
    const member = (watcher = await joinAs(url, 'meshes', name, { appearance }, (end) => endings.push(end)));
    const timer = setInterval(() => member.send(pose), 100);
    endings.push(() => clearInterval(timer));
  }
}, 240_000);
afterAll(async () => {
  for (const end of endings.toReversed()) await end();
});

describe('in passes', () => {
  let effects;
  beforeAll(async () => {
    await open(site.url);
    effects = await page.evaluate((given) => takePasses(given), url);
    savePhoto('passes.png', await page.evaluate(() => sheet(6)));
  }, 240_000);

  test("each effect shows, and gives the crowd the picture that it gives three.js's own skinned meshes", async () => {
    expect([...problems]).toEqual([]);
    for (const effect of effects.slice(1)) {
      expect.soft(await difference(`${effect} crowd`, 'plain crowd'), effect).toBeGreaterThan(250);
      expect.soft(await difference(`${effect} crowd`, `${effect} figures`), effect).toBeLessThan(40);
    }
  });

  test("a member's mesh outlines their figure or their upload, and nobody else", async () => {
    for (const effect of ['OutlinePass', 'Outline'])
      expect(await difference(`${effect} of a figure`, `${effect} figures`), effect).toBeLessThan(10);
    for (const name of ['OutlinePass of an upload', 'OutlinePass of a far upload'])
      expect(await difference(name, 'OutlinePass of nobody', 0.55, 1), name).toBeGreaterThan(500);
    expect(await difference('OutlinePass of an upload', 'OutlinePass of nobody', 0, 0.5)).toBe(0);
  });

  test.each(['near', 'far'])(
    'at a %s level, any shader covers what is drawn, and rays hit it',
    async (level) => {
      for (const strip of [
        [0, 0.55],
        [0.55, 1],
      ]) {
        const area = await difference('black', `${level} drawn`, ...strip);
        const overridden = await difference(`${level} overridden`, `${level} drawn`, ...strip);
        const hit = 4 * (await difference(`${level} hit`, `${level} sampled`, ...strip));
        expect(area).toBeGreaterThan(1000);
        expect(overridden / area).toBeLessThan(0.02);
        expect(hit / area).toBeLessThan(0.25);
      }
    },
  );
});

describe('a pose hook', () => {
  test.each(['front', 'upload', 'back'])(
    "pins a hand of %s's avatar to something that moves, until it is removed",
    async (name) => {
      const { gaps, before, after } = await page.evaluate(async (who) => {
        const { room, scene, named, until, frame } = stage;
        const member = named(who);
        if (who === 'back') await room.showAsSkeleton(member);
        const grip = () => member.anchor('leftGrip').getWorldPosition(new THREE.Vector3());
        const rim = new THREE.Object3D();
        scene.add(rim);
        rim.position.copy(member.jointPosition('head')).add(new THREE.Vector3(0.4, 0, 0.2));
        const result = { gaps: [], before: grip().toArray() };
        takePlain(`${who} free`);
        let calls = 0;
        const stop = room.beforeDraw(member, (_, ik) => (calls++, ik.placeHand('leftHand', rim)));
        await until(() => calls > 0);
        for (let i = 0; i < 3; i++) {
          rim.position.y += 0.04;
          await frame();
          result.gaps.push(
            [member.jointPosition('leftHand'), grip()].map((at) => at.distanceTo(rim.position)),
          );
        }
        takePlain(`${who} pinned`);
        stop();
        await until(() => grip().distanceTo(rim.position) > 0.3);
        return { ...result, after: grip().toArray() };
      }, name);
      for (const [wrist, grip] of gaps) expect([wrist < 0.001, grip < 0.15]).toEqual([true, true]);
      expect(after).toEqual(near(before));
      expect(await difference(`${name} free`, `${name} pinned`)).toBeGreaterThan(100);
    },
  );

  test('changes what others get, on a platform too, and neither a throw nor a bad pose harms that', async () => {
    const target = [0.3, 1.5, -0.35];
    const wristOf = (pose) => [...new Joints().update(pose).positions[Joint.rightHand]];
    const isSent = (at, platform) =>
      vi.waitFor(
        async () => {
          await page.evaluate(() => stage.frame());
          const pose = watcher.poses.page.at(-1);
          expect([pose.platform, wristOf(pose)]).toEqual([platform, near(at, 1.5)]);
        },
        { timeout: 30_000, interval: 10 },
      );
    await page.evaluate((at) => {
      const { room } = stage;
      room.beforeSend((pose) => {
        pose.hips[0] = 50;
        throw new Error('oops');
      });
      room.beforeSend((_, ik) => ik.placeHand('rightHand', new THREE.Vector3(...at)));
      room.beforeSend((pose) => (pose.rotations[3][0] = NaN));
      room.beforeSend((pose) => Object.assign(pose, { scale: 99, platform: -1 }));
      room.beforeDraw(room.me, (pose) => pose.rotations[0].fill(0));
      room.beforeDraw(room.me, (_, ik) => ik.placeHand('rightHand', new THREE.Vector3(...at).setY(1.2)));
    }, target);
    await isSent(target, 0);
    expect(await page.evaluate(() => stage.room.me.jointPosition('rightHand').toArray())).toEqual(
      near(target.with(1, 1.2)),
    );

    await page.evaluate(() => {
      stage.room.platforms.set(7, new THREE.Object3D().translateX(1).rotateY(Math.PI));
      stage.room.body.platform = 7;
    });
    await isSent([1 - target[0], target[1], -target[2]], 7);
    expect(await page.evaluate(() => stage.errors)).toEqual([
      'a beforeSend hook failed: oops',
      'a beforeSend hook failed: it left a number in the pose that is not finite',
      'a beforeDraw hook failed: it left a quaternion that is no rotation',
    ]);
    savePhoto('passes.png', await page.evaluate(() => sheet(6)));
  });
});

test("in super-three's multiview, each eye's first picture of a frame is the one that it would get alone", async () => {
  const server = createServer({ staticDir: await builtPage('multiview', { three: 'super-three' }) });
  endings.push(() => server.close());
  await open(await server.listen(0));
  const errors = await page.evaluate((given) => takeMultiview(given), url);
  savePhoto('multiview.png', await page.evaluate(() => sheet(4)));
  expect([...errors, ...problems]).toEqual([]);
  for (const name of ['far', 'near', 'own']) {
    expect(await difference(`${name} 0`, `${name} 1`), name).toBeGreaterThan(1000);
    for (const side of [0, 1])
      expect(await difference(`${name} ${side}`, `${name} ${side} alone`), name).toBeLessThan(10);
  }
}, 120_000);
