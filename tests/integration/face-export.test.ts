import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NodeIO } from '@gltf-transform/core';
import { joinGlb } from '@kinroom/avatar-pipeline/read';
import { DEGREE, FACE_CHANNELS, Motion, Pose, setGaze } from '@kinroom/core';
import { Figure, MasterSkeleton, bakeMeshes, loadAvatar } from '@kinroom/web-client';
import { Euler } from 'three';
import { expect, test } from 'vitest';
import { avatarWriters } from '../../packages/cli/src/avatar/avatar-writers.ts';
import { Crowd } from '../../packages/web-client/src/render/crowd/crowd.ts';
import { paletteSkeleton } from '../../packages/web-client/src/render/crowd/palette-skeleton.ts';
import { scratchFolder } from '../support/cli.ts';
import { ARMS, LEGS, TRUNK, figure } from '../support/figures.ts';
import { writeGarment } from '../support/garments.ts';
import { glbOf, parseGlb, play } from '../support/glb.ts';
import * as webgl from '../../packages/web-client/src/render/webgl/crowd.ts';

const FACE_BONES = 'Head > Jaw 0,161,2 jaw\nHead > Eye.* 3,167,8 *Eye';
const { rig, expected } = figure([TRUNK, ARMS, LEGS, FACE_BONES].join('\n'));
const near = (numbers) => numbers.map((value) => expect.closeTo(value, 2));

/** A VRM 1.0 whose expressions each bind one morph target, in order, at half its weight. */
async function vrm(presets, lookAt, targetNames) {
  const io = new NodeIO();
  const document = await io.readBinary(await glbOf(rig));
  const buffer = document.createBuffer();
  const points = () =>
    document.createAccessor().setType('VEC3').setArray(new Float32Array(9)).setBuffer(buffer);
  const primitive = document.createPrimitive().setAttribute('POSITION', points());
  const preset = {};
  Object.entries(presets).forEach(([name, rules], index) => {
    primitive.addTarget(document.createPrimitiveTarget().setAttribute('POSITION', points()));
    preset[name] = { ...rules, morphTargetBinds: [{ node: rig.nodes.length, index, weight: 0.5 }] };
  });
  const mesh = document.createMesh().addPrimitive(primitive);
  document.getRoot().listScenes()[0].addChild(document.createNode('Face').setMesh(mesh));
  const { json, resources } = await io.writeJSON(document);
  json.meshes[0].extras = { targetNames };
  delete json.buffers[0].uri;
  const humanBones = Object.fromEntries(
    Object.entries(expected).map(([bone, name]) => [
      bone,
      { node: rig.nodes.findIndex((node) => node.name === name) },
    ]),
  );
  json.extensionsUsed = ['VRMC_vrm'];
  json.extensions = {
    VRMC_vrm: { specVersion: '1.0', humanoid: { humanBones }, expressions: { preset }, lookAt },
  };
  return joinGlb(json, Object.values(resources)[0]);
}

/** Exports one held face, and gives what three.js then shows. The gaze is in degrees. */
async function exported(file, weights, { yaw = 0, pitch = 0, profile = {} } = {}) {
  const folder = scratchFolder();
  const [avatar, profilePath] = ['avatar.glb', 'profile.json'].map((name) => join(folder, name));
  writeFileSync(avatar, await file);
  writeFileSync(profilePath, JSON.stringify(profile));
  const [motion, pose] = [new Motion(), new Pose()];
  pose.faceSet = 'arkit';
  for (const [name, weight] of Object.entries(weights)) pose.face[FACE_CHANNELS.arkit.indexOf(name)] = weight;
  for (const side of [0, 1]) setGaze(pose, side, yaw * DEGREE, pitch * DEGREE);
  for (const seconds of [0, 0.2]) motion.push(seconds, pose);
  const writers = await avatarWriters(avatar, profilePath, undefined);
  const { scene, animations } = await parseGlb(await writers['.glb'](motion, 'face'));
  play(scene, animations[0])(0.1);
  const degrees = (name) => {
    const { x, y } = new Euler().setFromQuaternion(scene.getObjectByName(name).quaternion, 'YXZ');
    return [y / DEGREE, x / DEGREE];
  };
  return { degrees, morphs: scene.getObjectByProperty('isMesh', true)?.morphTargetInfluences };
}

test('a face that has only a jaw bone opens it, once', async () => {
  expect((await exported(glbOf(rig), { jawOpen: 0.5 })).degrees('Jaw')).toEqual(near([0, 9]));
});

test.for([
  ['stay behind', undefined, 18],
  ['open by their own shape', 'Jaw_Open', 0],
])('a clip, a figure and the crowd agree on the jaw bone where the teeth %s', async ([, morph, degrees]) => {
  const meshes = [
    { bones: Object.values(expected).filter((name) => name !== 'Jaw'), morph: 'Jaw_Open' },
    { bones: ['Jaw'], morph },
  ];
  const file = readFileSync(await writeGarment(join(scratchFolder(), 'head.glb'), meshes, rig));
  expect((await exported(file, { jawOpen: 1 })).degrees('Jaw')).toEqual(near([0, degrees]));

  const { scene } = await loadAvatar(new Uint8Array(file).buffer);
  const master = new MasterSkeleton(scene);
  const baked = bakeMeshes(scene, master);
  const pose = Object.assign(new Pose(), { faceSet: 'arkit' });
  pose.face[FACE_CHANNELS.arkit.indexOf('jawOpen')] = 1;
  const [whole, dressed, merged] = [
    await Figure.whole(new Uint8Array(file).buffer),
    new Figure(master),
    new Figure(master),
  ];
  for (const each of [dressed, merged]) each.wear('body', baked);
  merged.merge();
  for (const each of [whole, dressed, merged]) {
    each.update(pose);
    expect(each.body.bone('jaw').rotation.x / DEGREE).toBeCloseTo(degrees);
  }

  const crowd = new Crowd(paletteSkeleton(master), webgl);
  const avatar = crowd.createAvatar();
  crowd.dress(avatar, [{ entry: {}, levels: [baked] }]);
  expect(avatar.needsJaw).toBe(degrees > 0);
});

test('VRM 1.0 expressions keep their bind weights, sides and rules, and leave the jaw bone shut', async () => {
  const file = vrm({
    aa: {},
    blinkLeft: {},
    blinkRight: {},
    happy: { overrideBlink: 'blend' },
    sad: { isBinary: true, overrideMouth: 'block' },
  });
  const face = { jawOpen: 0.8, eyeBlinkLeft: 1, mouthSmileLeft: 0.5 };
  const smiling = await exported(file, face);
  expect(smiling.morphs).toEqual(near([0.4, 0.375, 0, 0.125, 0]));
  expect(smiling.degrees('Jaw')).toEqual(near([0, 0]));
  const frowning = await exported(file, { ...face, mouthFrownLeft: 0.6, mouthFrownRight: 0.6 });
  expect(frowning.morphs).toEqual(near([0, 0.375, 0, 0.125, 0.5]));
});

test('an override also holds back a morph that is driven by its own name', async () => {
  const file = vrm({ happy: { overrideBlink: 'blend' }, other: {} }, undefined, ['0', 'eyeBlinkLeft']);
  expect((await exported(file, { eyeBlinkLeft: 1, mouthSmileLeft: 0.5 })).morphs).toEqual(
    near([0.125, 0.75]),
  );
});

test("a VRM's eye bones turn through its range maps, after the profile's multiplier", async () => {
  const range = (outputScale) => ({ inputMaxValue: 90, outputScale });
  const file = vrm(
    { aa: {} },
    { type: 'bone', rangeMapHorizontalInner: range(6), rangeMapHorizontalOuter: range(12) },
  );
  const { degrees } = await exported(file, {}, { yaw: 15, pitch: 9, profile: { eyes: { multiplier: 2 } } });
  expect([...degrees('EyeL'), ...degrees('EyeR')]).toEqual(near([4, 2, 2, 2]));
  const direct = await exported(file, {}, { yaw: 15, profile: { eyes: { drive: 'bones' } } });
  expect(direct.degrees('EyeL')).toEqual(near([15, 0]));
});

test('a VRM that looks by expression keeps its eye bones still', async () => {
  const lookAt = { type: 'expression', rangeMapHorizontalOuter: { inputMaxValue: 40, outputScale: 1 } };
  const { degrees, morphs } = await exported(vrm({ lookLeft: {}, lookRight: {} }, lookAt), {}, { yaw: 20 });
  expect([...morphs, ...degrees('EyeL')]).toEqual(near([0.25, 0, 0, 0]));
});
