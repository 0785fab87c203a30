import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Document, NodeIO } from '@gltf-transform/core';
import { EXTMeshoptCompression } from '@gltf-transform/extensions';
import { MeshoptEncoder } from 'meshoptimizer';
import { afterAll, expect, test, vi } from 'vitest';
import { readAvatar } from './read-avatar.ts';

const folder = mkdtempSync(join(tmpdir(), 'kinroom-avatar-'));
afterAll(() => rmSync(folder, { recursive: true }));

function write(name, content) {
  const path = join(folder, name);
  writeFileSync(path, content.asset ? JSON.stringify(content) : content);
  return path;
}

/** A triangle skinned to the first of three joints, the second of which holds a rigid one. */
function smallAvatar() {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, array) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const triangle = () =>
    document
      .createPrimitive()
      .setAttribute('POSITION', accessor('VEC3', Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0)));
  const meshNode = (name, primitive) =>
    document.createNode(name).setMesh(document.createMesh().addPrimitive(primitive));

  const end = document.createNode('End');
  const head = document.createNode('Head').addChild(end).addChild(meshNode('Hat', triangle()));
  const hips = document.createNode('Hips').setTranslation([0, 1, 0]).addChild(head);
  const skinned = triangle()
    .setAttribute('JOINTS_0', accessor('VEC4', new Uint8Array(12)))
    .setAttribute(
      'WEIGHTS_0',
      accessor(
        'VEC4',
        Float32Array.from({ length: 12 }, (_, i) => Number(i % 4 === 0)),
      ),
    );
  const body = meshNode('Body', skinned).setSkin(
    document.createSkin().addJoint(hips).addJoint(head).addJoint(end),
  );
  document
    .createScene()
    .addChild(document.createNode('Armature').setScale([2, 2, 2]).addChild(hips))
    .addChild(body);
  return document;
}

const glb = await new NodeIO().writeBinary(smallAvatar());
const { json, resources } = await new NodeIO().writeJSON(smallAvatar(), { basename: 'avatar' });
write('avatar.bin', resources['avatar.bin']);
write('short.bin', resources['avatar.bin'].subarray(0, 20));
const withBuffer = (uri) => ({ ...json, buffers: [{ ...json.buffers[0], uri }] });

test('describes joints, weights and bounds', async () => {
  const { rig, nodes } = await readAvatar(write('AVATAR.GLB', glb));
  expect(rig.nodes.map(({ name, parent, isJoint, deforms }) => [name, parent, isJoint, deforms])).toEqual([
    ['Armature', -1, false, false],
    ['Hips', 0, true, true],
    ['Head', 1, true, true],
    ['End', 2, true, false],
    ['Hat', 2, false, true],
    ['Body', -1, false, false],
  ]);
  expect(nodes.map((node) => node.getName())).toEqual(rig.nodes.map((node) => node.name));
  expect(rig.bounds).toEqual({ min: [0, 2, 0], max: [2, 4, 0] });
  expect(rig.declared).toBeUndefined();
});

test('reads VRM bones, KTX2, unknown extensions and missing textures without a word', async () => {
  const logs = ['log', 'info', 'warn', 'error', 'debug'].map((level) => vi.spyOn(console, level));
  const extensions = ['VRMC_vrm', 'KHR_texture_basisu', 'ACME_unknown'];
  const head = json.nodes.findIndex((node) => node.name === 'Head');
  const file = {
    ...json,
    extensionsUsed: extensions,
    extensionsRequired: extensions,
    extensions: { VRMC_vrm: { humanoid: { humanBones: { head: { node: head } } } } },
    images: [{ uri: 'absent.ktx2' }],
    textures: [{ extensions: { KHR_texture_basisu: { source: 0 } } }],
  };
  expect((await readAvatar(write('avatar.gltf', file))).rig.declared).toEqual({ head: 2 });
  for (const log of logs) expect(log).not.toHaveBeenCalled();
  vi.restoreAllMocks();
});

test('reads a buffer in a data URI', async () => {
  const uri = `data:application/octet-stream;base64,${Buffer.from(resources['avatar.bin']).toString('base64')}`;
  expect((await readAvatar(write('inline.gltf', withBuffer(uri)))).rig.bounds.max).toEqual([2, 4, 0]);
});

test.each([
  ['empty.glb', '', /is empty/],
  ['header.glb', glb.subarray(0, 8), /truncated/],
  ['cut.glb', glb.subarray(0, -10), /truncated/],
  ['cut.gltf', JSON.stringify(json).slice(0, 100), /truncated/],
  ['text.vrm', 'hello\nthere', /not a glTF/],
  ['other.gltf', '{"a":1}', /not a glTF/],
  ['old.gltf', { asset: { version: '1.0' } }, /only glTF 2.0/],
  ['model.FBX', 'Kaydara FBX Binary', /FBX files cannot be read/],
  ['no-bin.gltf', withBuffer('absent.bin'), /absent.bin is missing/],
  ['short-bin.gltf', withBuffer('short.bin'), /short.bin is truncated/],
  ['url.gltf', withBuffer('unused://avatar.bin'), /not fetched/],
  ['loop.gltf', { asset: json.asset, nodes: [{ children: [1] }, { children: [0] }] }, /damaged/],
])('refuses %s in one line', async (name, content, cause) => {
  const { message } = await readAvatar(write(name, content)).catch((error) => error);
  expect(message).toMatch(cause);
  expect(message).toContain(name);
  expect(message).not.toContain('\n');
});

test('refuses a path with no file', async () => {
  await expect(readAvatar(join(folder, 'absent.glb'))).rejects.toThrow(/no such file/);
  await expect(readAvatar(folder)).rejects.toThrow(/not a file/);
});

test('KHR_meshopt_compression is read, in the newer bitstream too', async () => {
  await MeshoptEncoder.ready;
  const document = new Document();
  const values = Float32Array.from({ length: 300 }, (_, index) => index / 4);
  const positions = document.createAccessor('', document.createBuffer()).setType('VEC3').setArray(values);
  const mesh = document
    .createMesh()
    .addPrimitive(document.createPrimitive().setAttribute('POSITION', positions));
  document.createScene().addChild(document.createNode().setMesh(mesh));
  document.createExtension(EXTMeshoptCompression).setRequired(true);
  const encoder = {
    ...MeshoptEncoder,
    encodeGltfBuffer: (source, count, size, mode) =>
      MeshoptEncoder.encodeGltfBuffer(source, count, size, mode, 1),
  };
  const io = new NodeIO()
    .registerExtensions([EXTMeshoptCompression])
    .registerDependencies({ 'meshopt.encoder': encoder });
  const text = Buffer.from(await io.writeBinary(document)).toString('latin1');
  const renamed = Buffer.from(text.replaceAll('EXT_meshopt', 'KHR_meshopt'), 'latin1');
  const { document: read } = await readAvatar(write('khr.glb', renamed));
  expect(read.getRoot().listAccessors()[0].getArray()).toEqual(values);
});

test('a limit on size counts buffers and textures, and JSON may not be endless', async () => {
  truncateSync(write('side.bin', ''), 300 << 20);
  const asset = { version: '2.0' };
  for (const list of ['buffers', 'images'])
    await expect(
      readAvatar(write('sides.gltf', { asset, [list]: [{ uri: 'side.bin' }] }), { maxMegabytes: 256 }),
    ).rejects.toThrow('too large: it has 301 MB of data, and the limit is 256 MB');
  await expect(readAvatar(write('endless.gltf', `{"extras":${'['.repeat(10_000_001)}`))).rejects.toThrow(
    'over 10 million values',
  );
});

test('a file of 3 GB is too large', async () => {
  const path = write('huge.glb', 'glTF');
  truncateSync(path, 3e9);
  await expect(readAvatar(path)).rejects.toThrow('the file is too large: the limit is 2 GB');
});
