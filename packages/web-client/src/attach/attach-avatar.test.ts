import { setGaze } from '@kinroom/core';
import { Float32BufferAttribute, Group, PerspectiveCamera } from 'three';
import { expect, test } from 'vitest';
import { attachAvatar } from './attach-avatar.ts';
import { modelOf, placeOf } from '../../../../tests/support/models.ts';
import { standingAt } from '../../../../tests/support/poses.ts';
import { sourceOf } from '../../../../tests/support/sourced-wearer.ts';

function modelWithFace() {
  const model = modelOf();
  const mesh = model.getObjectByProperty('isSkinnedMesh', true);
  const names = ['jawOpen', 'eyeBlinkLeft', 'eyeBlinkRight', 'eyeLookOutLeft'];
  mesh.geometry.morphAttributes.position = names.map((name) =>
    Object.assign(new Float32BufferAttribute([], 3), { name }),
  );
  mesh.updateMorphTargets();
  return { model, morph: (name) => mesh.morphTargetInfluences[names.indexOf(name)] };
}

function phone() {
  const source = sourceOf('phone', ['face', 'eye'], 'arkit', { jawOpen: 0.6 });
  source.pose.tracksLids = source.pose.tracksGaze = true;
  setGaze(source.pose, 0, 0.3, 0);
  return source;
}

test('with no room, a model follows the sources that are shared, and blinks by itself', () => {
  const { model, morph } = modelWithFace();
  const camera = new PerspectiveCamera();
  camera.position.set(2, 1.6, -1);
  const avatar = attachAvatar(model, { renderer: {}, camera, desktopControls: false });
  const events = [];
  avatar.on('source', ({ subject, name }) => events.push(`${subject} ${name}`));
  avatar.sources.add(phone());
  let time = 0;
  const blinks = Array.from({ length: 900 }, () => (avatar.update((time += 16)), morph('eyeBlinkLeft')));
  expect(Math.max(...blinks)).toBeGreaterThan(0.8);
  expect(morph('jawOpen')).toBe(0);
  expect(placeOf(avatar.nodes.body.bone('head')).distanceTo(camera.position)).toBeLessThan(0.15);

  avatar.share.face = avatar.share.gaze = true;
  for (let frame = 0; frame < 30; frame++) avatar.update((time += 16));
  expect(morph('jawOpen')).toBeCloseTo(0.6);
  expect(morph('eyeLookOutLeft')).toBeGreaterThan(0.4);
  expect(events).toEqual(['body desktop', 'face phone', 'eye phone']);
  avatar.dispose();
  avatar.update((time += 16));
  expect([morph('jawOpen'), morph('eyeLookOutLeft')]).toEqual([0, 0]);
});

test('with no room, a model takes the scale of the player rig', () => {
  const camera = new PerspectiveCamera();
  camera.position.y = 1.6;
  new Group().add(camera).scale.setScalar(3);
  const avatar = attachAvatar(modelWithFace().model, { renderer: {}, camera, desktopControls: false });
  for (let frame = 1; frame < 30; frame++) avatar.update(16 * frame);
  expect(placeOf(avatar.nodes.body.bone('head')).distanceTo(placeOf(camera))).toBeLessThan(0.45);
  expect(placeOf(avatar.nodes.body.bone('leftFoot')).y).toBeLessThan(0.45);
  avatar.dispose();
});

test('a model follows a member once they have a pose', () => {
  const { model, morph } = modelWithFace();
  const { pose } = phone();
  pose.hips.set(standingAt(3).hips);
  const member = { pose, hasPose: false };
  const avatar = attachAvatar(model, { member });
  avatar.update();
  expect(morph('jawOpen')).toBe(0);
  member.hasPose = true;
  avatar.update();
  expect([morph('jawOpen'), placeOf(avatar.nodes.body.bone('hips')).x]).toEqual(
    [0.6, 3].map((value) => expect.closeTo(value)),
  );
  expect(() => attachAvatar(model, { member: undefined })).toThrow(/needs a "member"/);
});
