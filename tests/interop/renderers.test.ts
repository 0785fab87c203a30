import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { optimizeAvatar } from '@kinroom/avatar-pipeline';
import { DEFAULT_MANIFEST, FACE_CHANNELS, checkAppearance } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { SphereGeometry } from 'three';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WEBGPU_FLAGS } from '../../scripts/chromium.ts';
import { createHeavyAvatar } from '../../tools/heavy-avatar/heavy-avatar.ts';
import { blockAvatar, pngOf } from '../support/block-avatar.ts';
import { savePhoto, servePage } from '../support/browser.ts';
import { joinAs } from '../support/clients.ts';
import { poseFrom } from '../support/sheet-poses.ts';
import { filledStore, storedAvatar } from '../support/uploads.ts';

const BACKENDS = { webgl: 'WebGL', webgpu: 'WebGPU', forceWebGL: 'WebGL' };
/** From left to right. */
const PEOPLE = ['plain', 'outfit', 'figure', 'toon', 'pbr', 'whole'];
const APART = 0.68;

const endings = [];
const problems = [];
const taken = {};
let page;

/** A chequered head and chest on a body of blocks. `edit` changes each material. */
async function chequered(edit) {
  const png = await pngOf(32, (x, y) =>
    ((x >> 2) + (y >> 2)) % 2 ? [230, 120, 255, 255] : [90, 150, 220, 255],
  );
  const pieces = [
    { on: 'Head', geometry: new SphereGeometry(14, 16, 12), png, morphs: { jawOpen: [0, -4, 0] } },
    { on: 'Spine', geometry: new SphereGeometry(24, 16, 12), png },
  ];
  return blockAvatar({ pieces, edit: (json) => json.materials.forEach((material) => edit(material, json)) });
}

function makeToon(material, json) {
  json.extensionsUsed = ['VRMC_materials_mtoon'];
  material.extensions = { VRMC_materials_mtoon: { specVersion: '1.0', shadeColorFactor: [0.5, 0.2, 0.1] } };
}

function makeBumpy(material) {
  material.normalTexture = material.pbrMetallicRoughness.baseColorTexture;
  material.pbrMetallicRoughness.roughnessFactor = 0.4;
}

beforeAll(async () => {
  const site = await servePage('renderers', {}, WEBGPU_FLAGS);
  // The store only admits the two ids. Their files are made here, which spares four runs of the optimiser's process.
  const dataDir = filledStore(mkdtempSync(join(tmpdir(), 'kinroom-')));
  const [toon, pbr] = [storedAvatar().id, 'a'.repeat(32)];
  cpSync(join(dataDir, 'avatars', toon), join(dataDir, 'avatars', pbr), { recursive: true });
  const server = createServer({ dataDir, avatarOrigins: [site.url] });
  const url = await server.listen(0);
  endings.push(
    () => rmSync(dataDir, { recursive: true }),
    site.stop,
    () => server.close(),
  );
  const hoodie = (tint) =>
    checkAppearance(DEFAULT_MANIFEST, {
      parts: { top: 'hoodie' },
      tints: { top: DEFAULT_MANIFEST.tints.top[tint] },
    });
  const wishes = {
    plain: hoodie(0),
    outfit: hoodie(1),
    figure: hoodie(2),
    toon: { upload: toon },
    pbr: { upload: pbr },
    whole: { url: `${site.url}/whole.vrm` },
  };
  for (const [at, name] of PEOPLE.entries()) {
    const pose = poseFrom({ head: [0, 15, 0], leftUpperArm: [0, -10, -75], leftLowerArm: [0, -80, 0] });
    Object.assign(pose.hips, { 0: APART * (at - 2.5), 2: -3 });
    pose.faceSet = 'arkit';
    for (const channel of ['jawOpen', 'eyeBlinkLeft']) pose.face[FACE_CHANNELS.arkit.indexOf(channel)] = 1;
    const member = await joinAs(url, 'pictures', name, { appearance: wishes[name] }, (end) =>
      endings.push(end),
    );
    const timer = setInterval(() => member.send(pose), 100);
    endings.push(() => clearInterval(timer));
  }

  page = await site.browser.newPage();
  const failure = new Promise((_, reject) => page.on('pageerror', reject));
  page.on('console', (line) => {
    const isFault =
      line.type() === 'error' ||
      (line.type() === 'warning' && /THREE|TSL|WGSL|Invalid|GL_INVALID/.test(line.text()));
    if (isFault) problems.push(line.text());
  });
  const body = Buffer.from(await createHeavyAvatar({ textureSize: 64 }));
  await page.route('**/whole.vrm', (route) => route.fulfill({ body }));
  for (const [id, edit] of Object.entries({ [toon]: makeToon, [pbr]: makeBumpy })) {
    const { manifest, files } = await optimizeAvatar(await chequered(edit));
    files.set('avatar.json', JSON.stringify(manifest));
    await page.route(`${url}/avatars/${id}/*`, (route) =>
      route.fulfill({ body: Buffer.from(files.get(route.request().url().split('/').at(-1))) }),
    );
  }
  await page.goto(site.url);
  for (const kind of Object.keys(BACKENDS))
    taken[kind] = await Promise.race([
      page.evaluate((given) => take(...given), [kind, url, PEOPLE.length, hoodie(3), `upload:${toon}`]),
      failure,
    ]);
  savePhoto('renderers.png', await page.evaluate(() => sheet()));
}, 240_000);
afterAll(async () => {
  for (const end of endings.toReversed()) await end();
});

const difference = (...given) => page.evaluate((all) => window.difference(...all), given);

test('each renderer draws with what it is meant to, and complains of nothing', () => {
  expect(Object.values(taken).map(({ backend }) => backend)).toEqual(Object.values(BACKENDS));
  expect(problems).toEqual([]);
});

test.each(['webgpu', 'forceWebGL'])(
  "%s's pictures differ from WebGL's by over 12 of 255 levels in under 1% of their pixels",
  async (kind) => {
    for (const name of taken.webgl.names) {
      // The renderers count pixels from opposite edges, so they leave out different ones.
      const side = name.startsWith('faded') ? 8 : 1;
      const share = await difference([kind, name], ['webgl', name], { side });
      expect.soft(share, name).toBeLessThan(0.01);
    }
  },
);

describe.each(Object.keys(BACKENDS))('with %s', (kind) => {
  /** In the strip of the picture that one person is in. */
  const change = (name, other, person) => {
    const middle = 0.5 + 0.168 * (PEOPLE.indexOf(person) - 2.5);
    return difference([kind, name], [kind, other], { from: middle - 0.03, to: middle + 0.03 });
  };

  test.each([0, 2])(
    'at level %i, a tint colours a member, and at half opacity half of them is left',
    async (level) => {
      for (const person of PEOPLE.slice(1)) {
        const whole = await change(`level ${level}`, 'gone', person);
        expect(whole, person).toBeGreaterThan(0.15);
        expect((await change(`tinted ${level}`, `level ${level}`, person)) / whole, person).toBeGreaterThan(
          0.4,
        );
        expect((await change(`faded ${level}`, 'gone', person)) / whole, person).toSatisfy(
          (left) => left > 0.4 && left < 0.7,
        );
      }
    },
  );

  test('someone in the same parts stays as they are, and nobody is left of those at no opacity', async () => {
    expect(await change('level 0', 'tinted 0', 'plain')).toBe(0);
    expect(await change('level 0', 'faded 0', 'plain')).toBeLessThan(0.02);
    expect(await difference([kind, 'gone'], [kind, 'empty'], { from: 0.25 })).toBe(0);
  });

  test.each(['outfit', 'upload'])("the head of the wearer's %s shows only in a mirror", async (worn) => {
    expect(await difference([kind, `own ${worn}`], [kind, `mirrored ${worn}`])).toBeGreaterThan(0.01);
  });
});
