import { existsSync, readFileSync, readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { Figure, Pose, Wardrobe } from '@kinroom/web-client';
import { MeshoptDecoder } from 'meshoptimizer';
import { Vector3 } from 'three';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { Args } from '../../packages/cli/src/command.ts';
import { pack } from '../../packages/cli/src/commands/pack.ts';
import { MasterSkeleton, bakeMeshes } from '../../packages/web-client/src/wardrobe/bake/bake.ts';
import { kinroom, scratchFolder } from '../support/cli.ts';
import { dataPath, describeWithData } from '../support/data.ts';
import { PLAIN_RIG, boundsOf, writeGarment } from '../support/garments.ts';
import { editedGlb, parseGlb } from '../support/glb.ts';

afterEach(() => void vi.unstubAllGlobals());

async function packed(...argv) {
  const out = join(scratchFolder(), 'out');
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await pack.run(new Args(pack, ['--out', out, '--json', ...argv]));
  vi.stubGlobal('fetch', (url) => Promise.resolve(new Response(readFileSync(new URL(url)))));
  return {
    out,
    report: JSON.parse(log.mock.lastCall[0]),
    load: () => Wardrobe.load(`file://${out}/wardrobe.json`),
  };
}

const slotsOf = ({ parts }) => Object.fromEntries(parts.map(({ id, slot }) => [id, slot]));
const centreOf = (meshes) => boundsOf(meshes).getCenter(new Vector3()).toArray();
const near = (numbers) => numbers.map((number) => expect.closeTo(number, 3));
const BODY = [{ name: 'Mesh', bones: ['Head', 'Chest', 'Shin.L', 'Shin.R'] }];

async function folderWith(files, description) {
  const folder = scratchFolder();
  for (const [file, meshes] of Object.entries(files)) await writeGarment(join(folder, file), meshes);
  if (description) writeFileSync(join(folder, 'pack.json'), JSON.stringify(description));
  return folder;
}

test('a part of 300 MB is left out as too large', async () => {
  const folder = await folderWith({ 'body.glb': BODY, 'hat.glb': [{ bones: ['Head'] }] });
  truncateSync(join(folder, 'hat.glb'), 300 << 20);
  const cause = 'the file is too large: it has 300 MB of data, and the limit is 256 MB';
  expect((await packed(folder)).report.misfits).toEqual([{ file: join(folder, 'hat.glb'), cause }]);
});

test('a part that pages would refuse for its size once packed is left out', async () => {
  const texture = Buffer.concat([pngOf(4), Buffer.alloc(26e6)]);
  const folder = await folderWith({ 'body.glb': BODY, 'hat.glb': [{ bones: ['Head'], texture }] });
  expect((await packed(folder)).report.misfits).toMatchObject([
    { part: 'hat', cause: expect.stringMatching(/^it has 27 MB once it is packed, and the limit is 25/) },
  ]);
});

test('parts that were saved in mid-jump are packed as the standing ones are', async () => {
  const files = { 'hat.glb': [{ bones: ['Head'] }], 'shoes.glb': [{ bones: ['Foot.L', 'Foot.R'] }] };
  const [standing, jumping] = [await folderWith(files), await folderWith(files)];
  for (const file of Object.keys(files)) {
    const [io, path] = [new NodeIO(), join(jumping, file)];
    const document = await io.read(path);
    for (const node of document.getRoot().listNodes()) {
      if (/^(Spine|Shin\.L|Foot\.R)$/.test(node.getName())) node.setRotation([0.28, 0, 0, 0.96]);
      if (node.getName() === 'Hips') node.setTranslation([0, 1.3, 0.2]);
    }
    await io.write(path, document);
  }
  const placesIn = async (folder) => {
    const wardrobe = await (await packed(folder)).load();
    const parts = await Promise.all(['hat', 'shoes'].map((id) => wardrobe.part(id)));
    return parts.flatMap(({ levels }) => centreOf(levels[0]));
  };
  expect(await placesIn(jumping)).toEqual(near(await placesIn(standing)));
});

test("parts keep their VRM springs, though two files' bones have the same names", async () => {
  const folder = await folderWith({ 'body.glb': BODY }, { skeleton: 'body.glb' });
  const head = PLAIN_RIG.nodes.findIndex(({ name }) => name === 'Head');
  const count = PLAIN_RIG.nodes.length;
  const bone = (name, parent, position) => ({
    name,
    parent,
    position,
    rotation: [0, 0, 0, 1],
    scale: [1, 1, 1],
  });
  for (const [file, x] of [
    ['hair-left.glb', 0.2],
    ['hair-right.glb', -0.2],
  ]) {
    const nodes = [...PLAIN_RIG.nodes, bone('Plait', head, [x, 0, 0]), bone('Tip', count, [0, -0.3, 0])];
    const path = await writeGarment(join(folder, file), [{ bones: ['Tip'] }], { nodes });
    const withSprings = editedGlb(readFileSync(path), (json) => {
      const joints = [count, count + 1].map((node) => ({ node, stiffness: 0.5 }));
      const colliders = [{ node: head, shape: { sphere: { radius: 0.1 } } }];
      const springs = [{ joints, colliderGroups: [0] }];
      json.extensions = { VRMC_springBone: { colliders, colliderGroups: [{ colliders: [0] }], springs } };
    });
    writeFileSync(path, Buffer.from(withSprings));
  }
  const { report, load } = await packed(folder);
  expect(report.misfits).toEqual([]);
  const wardrobe = await load();
  expect(wardrobe.master.springs.chains.map(({ colliders }) => colliders)).toEqual([[0], [1]]);
  for (const [id, x] of [
    ['hair-left', 0.2],
    ['hair-right', -0.2],
  ]) {
    const [meshes] = (await wardrobe.part(id)).levels;
    expect(centreOf(meshes)[0]).toBeCloseTo(x, 3);
    const [figure, pose] = [new Figure(wardrobe.master), new Pose()];
    const [mesh] = figure.wear('hair', meshes).children;
    const [still, walking] = [0, 0.02].map((step) => {
      for (let frame = 0; frame < 40; frame++, pose.hips[2] += step) figure.update(pose, 1 / 60);
      figure.updateMatrixWorld(true);
      return mesh.getVertexPosition(0, new Vector3()).z - pose.hips[2] + step;
    });
    expect(still - walking).toBeGreaterThan(0.05);
  }
});

function pngOf(width) {
  const chunk = (type, data) => {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    bytes.writeUInt32BE(data.length);
    bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
    return bytes;
  };
  const header = Buffer.from([0, 0, width >> 8, width & 255, 0, 0, 0, 1, 8, 0, 0, 0, 0]);
  const chunks = [
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(Buffer.alloc(1 + width))),
    chunk('IEND', Buffer.alloc(0)),
  ];
  return new Uint8Array(Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...chunks]));
}

test('guesses slots from files, folders, nodes and places, and puts rigid parts on their bones', async () => {
  const { report, load } = await packed(
    await folderWith({
      'base.glb': BODY,
      'Top Hat.GLB': [{ bones: ['Head'], loose: true }],
      'hair/bob.glb': [{ bones: ['Head'], morph: 'sway' }],
      'other/bob.glb': [{ bones: ['Foot.L'], carried: true }],
      'chef.glb': [
        { name: 'Head', bones: ['Head'] },
        { name: 'EyeLeft', bones: ['Head'] },
        { name: 'ChefPants', bones: ['Shin.L'] },
      ],
      'statue.glb': BODY,
    }),
  );
  expect(slotsOf(report)).toEqual({
    base: 'body',
    'top-hat': 'hat',
    bob: 'hair',
    'bob-2': 'shoes',
    'chef-head': 'head',
    'chef-bottom': 'bottom',
  });
  expect(report).toMatchObject({ avatars: [{ id: 'statue' }], misfits: [] });

  const wardrobe = await load();
  for (const [id, bone, centre] of [
    ['top-hat', 'Head', [0, 1.6, 0]],
    ['bob-2', 'Foot.L', [0.09, 0.14, -0.02]],
    ['chef-head', 'Head', [0, 1.6, 0]],
  ]) {
    const [finest] = (await wardrobe.part(id)).levels;
    expect(centreOf(finest)).toEqual(near(centre));
    expect(finest[0].geometry.attributes.skinIndex.getX(0)).toBe(wardrobe.master.indexOf(bone));
  }
  const [[{ geometry }]] = (await wardrobe.part('bob')).levels;
  expect(geometry.userData.morphNames).toEqual(['sway']);
  expect(geometry.morphAttributes.position[0].getY(5)).toBeCloseTo(0.02, 3);
  expect(await wardrobe.part('bob')).toBe(await wardrobe.part('bob'));
  await expect(wardrobe.part('wig')).rejects.toThrow(/no part "wig"/);
  expect(wardrobe.avatarUrl({ avatar: 'statue' }).pathname).toMatch(/out\/avatars\/statue.glb$/);
  expect(() => wardrobe.avatarUrl({ url: 'https://example.com/a.vrm' })).toThrow(/allows no avatars by URL/);
});

test('takes slots, hiding, tints, builds and attachments from a description', async () => {
  const description = {
    slots: [{ name: 'held', optional: true }],
    tints: { skin: ['#aa8866'] },
    builds: { stout: { chest: 1.2 } },
    parts: [
      { file: 'base', tint: 'skin', tintMaterials: ['Shin*'] },
      { file: 'props.glb', node: 'Lamp', id: 'Lámpara 1', slot: 'held', attach: 'leftHand', hides: ['body'] },
      { node: 'Stand', skip: true },
    ],
  };
  const props = [
    { name: 'Lamp', bones: ['Hand.L'], loose: true },
    { name: 'Stand', bones: ['Hips'], loose: true },
  ];
  const wardrobe = await (
    await packed(await folderWith({ 'base.glb': BODY, 'props.glb': props }, description))
  ).load();
  expect(wardrobe.manifest).toMatchObject({
    slots: [{ name: 'held', optional: true }, { name: 'body' }],
    tints: description.tints,
    builds: description.builds,
    parts: [
      { id: 'base', tint: 'skin' },
      { id: 'Lámpara 1', attach: 'leftHand', hides: ['body'] },
    ],
  });
  expect(centreOf((await wardrobe.part('Lámpara 1')).levels[0])).toEqual(near([0.7, 1.45, 0]));

  const [finest] = (await wardrobe.part('base')).levels;
  expect(finest).toHaveLength(1);
  const { position, color, _tint: tint } = finest[0].geometry.attributes;
  for (let at = 0; at < position.count; at += 17) {
    const height = position.getY(at);
    expect([tint.getX(at), color.getX(at)]).toEqual(
      near(height < 1 ? [1, 1] : [0, height > 1.45 ? 1 / 2 : 1 / 3]),
    );
  }
});

test('leaves out and reports what does not fit, and keeps textures', async () => {
  const folder = await folderWith({
    'base.glb': BODY,
    'cap.glb': [{ bones: ['Head'], texture: pngOf(8) }],
    'crown.glb': [{ bones: ['Head'], texture: pngOf(4096) }],
    'coat.glb': [{ bones: ['Chest', 'Spine', 'UpperArm.L', 'UpperArm.R', 'Hips'] }],
    'helmet.glb': [{ bones: ['Foot.L'], loose: true }],
    'thing.glb': [{ bones: ['Head'], loose: true }],
  });
  const foreign = { nodes: PLAIN_RIG.nodes.map((node) => ({ ...node, name: `Other${node.name}` })) };
  await writeGarment(join(folder, 'shirt.glb'), [{ bones: ['OtherChest', 'OtherSpine'] }], foreign);
  writeFileSync(join(folder, 'cut.glb'), readFileSync(join(folder, 'base.glb')).subarray(0, 500));
  const { out, report } = await packed(folder, '--max-triangles', '1500');
  expect(slotsOf(report)).toEqual({ base: 'body', cap: 'hat' });
  expect(report.misfits).toMatchObject([
    { file: join(folder, 'cut.glb'), cause: expect.stringMatching(/^the file is truncated/) },
    { part: 'coat', cause: 'it has 1760 triangles, and the limit is 1500' },
    { part: 'crown', cause: expect.stringMatching(/4096 pixels.*limit is 2048/) },
    { part: 'helmet', cause: expect.stringMatching(/1.41 m from the bone head/) },
    { part: 'shirt', cause: expect.stringMatching(/another skeleton/), lacks: ['OtherSpine', 'OtherChest'] },
    { part: 'thing', cause: expect.stringMatching(/do not tell its slot/) },
  ]);
  const io = new NodeIO()
    .registerExtensions(ALL_EXTENSIONS)
    .registerDependencies({ 'meshopt.decoder': MeshoptDecoder });
  const [texture] = (await io.read(join(out, 'parts/cap.glb'))).getRoot().listTextures();
  expect([...texture.getImage()]).toEqual([...pngOf(8)]);
});

test('replaces only an earlier wardrobe, and changes nothing when it fails', async () => {
  const folder = await folderWith({ 'base.glb': BODY, 'cap.glb': [{ bones: ['Head'] }] });
  const out = join(folder, 'out');
  const run = (...argv) => pack.run(new Args(pack, ['--out', out, ...argv]));
  const listing = () => new Set(readdirSync(folder, { recursive: true }));
  await packed(folder);
  await run(folder);
  const first = listing();
  await run(folder);
  expect(listing()).toEqual(first);
  await run(join(folder, 'base.glb'));
  expect(existsSync(join(out, 'parts/cap.glb'))).toBe(false);

  const description = join(scratchFolder(), 'description.json');
  const before = listing();
  for (const [fields, cause] of [
    [{ parts: [{ file: 'cup' }] }, /parts\[0\] matches no mesh/],
    [{ parts: [{ file: 'cap', hides: ['wig'] }] }, /hides "wig"/],
    [
      { parts: [{ file: 'cap', colour: 'red' }] },
      /description.json: .*"parts\[0\].colour" is not a known name/,
    ],
    [{ skeleton: 'rig.glb' }, /rig.glb is not among/],
  ]) {
    writeFileSync(description, JSON.stringify(fields));
    await expect(run(folder, '--description', description)).rejects.toThrow(cause);
  }
  await expect(run(folder, '--strict', '--max-triangles', '400')).rejects.toThrow(
    /base.glb \(base\): .*limit is 400/,
  );
  await expect(run(folder, '--max-triangles', '1')).rejects.toThrow(/nothing could be packed/);
  await expect(run(out)).rejects.toThrow(/holds the input/);
  expect(listing()).toEqual(before);
  writeFileSync(join(out, 'notes.txt'), 'mine');
  expect(await kinroom('pack', folder, '--out', out)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^kinroom: .*holds notes.txt.*\n$/),
  });
});

describeWithData('real wardrobes', () => {
  /** The furthest that a vertex of one is from the nearest vertex of the other, over a sample. */
  function gap(meshes, others) {
    const arrays = others.map(({ geometry }) => geometry.attributes.position.array);
    let worst = 0;
    for (const { array } of meshes.map(({ geometry }) => geometry.attributes.position)) {
      for (let at = 0; at < array.length; at += 3 * 97) {
        let nearest = Infinity;
        for (const other of arrays)
          for (let i = 0; i < other.length; i += 3)
            nearest = Math.min(
              nearest,
              (other[i] - array[at]) ** 2 +
                (other[i + 1] - array[at + 1]) ** 2 +
                (other[i + 2] - array[at + 2]) ** 2,
            );
        worst = Math.max(worst, Math.sqrt(nearest));
      }
    }
    return worst;
  }

  test.each([
    ['mml-outfits', { body: 1, hat: 2, top: 3, bottom: 2, shoes: 2 }],
    ['quaternius', { body: 10, head: 10, bottom: 10, shoes: 10 }],
  ])('%s packs with no set-up, and each part loads as its source would', async (set, counts) => {
    const { report, load } = await packed(dataPath('wardrobe', set));
    expect(report.misfits).toEqual([]);
    const bySlot = Object.entries(Object.groupBy(report.parts, ({ slot }) => slot));
    expect(Object.fromEntries(bySlot.map(([slot, parts]) => [slot, parts.length]))).toEqual(counts);

    const wardrobe = await load();
    const original = new MasterSkeleton((await parseGlb(readFileSync(report.skeleton))).scene);
    expect([...wardrobe.master.binding.nodes]).toEqual([...original.binding.nodes]);
    expect(wardrobe.master.binding.shape.eyeHeight).toBeCloseTo(original.binding.shape.eyeHeight, 2);
    for (const { id, source, triangles } of report.parts) {
      const { levels } = await wardrobe.part(id);
      expect(
        levels.map((meshes) => meshes.reduce((sum, { geometry }) => sum + geometry.index.count / 3, 0)),
      ).toEqual(triangles);
      expect(triangles[2], id).toBeLessThan(0.15 * triangles[0]);
      const { scene } = await parseGlb(readFileSync(source));
      expect(gap(levels[0], bakeMeshes(scene, original)), id).toBeLessThan(0.0001);
    }
  });

  test('a part from the other set is refused with the bones that the skeleton lacks', async () => {
    const files = ['quaternius/men-suit.glb', 'mml-outfits/legs-jeans.glb'];
    const { report } = await packed(...files.map((file) => dataPath('wardrobe', file)));
    expect(report.parts).toHaveLength(4);
    expect(report.misfits).toMatchObject([
      { part: 'legs-jeans', lacks: expect.arrayContaining(['thigh_l', 'calf_r']) },
    ]);
  });

  test('whole avatars are copied intact, or made one file', async () => {
    const files = [
      'vrm0-cryptovoxels.vrm',
      'khronos-rigged-figure-draco/RiggedFigure.gltf',
      'nonhumanoid-khronos-fox.glb',
    ];
    const { out, report } = await packed(...files.map((file) => dataPath('avatars', file)));
    expect(report).toMatchObject({
      skeleton: null,
      avatars: [{}, {}],
      misfits: [{ file: dataPath('avatars', files[2]) }],
    });
    expect(
      readFileSync(join(out, 'avatars', files[0])).equals(readFileSync(dataPath('avatars', files[0]))),
    ).toBe(true);
    expect(JSON.parse(readFileSync(join(out, 'avatars/rigged-figure.gltf'), 'utf8')).buffers[0].uri).toMatch(
      /^data:/,
    );
  });
});
