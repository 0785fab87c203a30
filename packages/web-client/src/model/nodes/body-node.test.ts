import { Pose, RETARGET_MODES } from '@kinroom/core';
import {
  AnimationClip,
  AnimationMixer,
  Group,
  Object3D,
  Quaternion,
  QuaternionKeyframeTrack,
  Vector3,
} from 'three';
import { expect, test } from 'vitest';
import { FIGURES, PLAIN } from '../../../../../tests/support/figures.ts';
import { jointOf, modelOf, placeOf, reshape } from '../../../../../tests/support/models.ts';
import { scramble } from '../../../../../tests/support/rigs.ts';
import { SHEET_POSES, poseFrom } from '../../../../../tests/support/sheet-poses.ts';
import { BodyNode } from './body-node.ts';
import { describeRig } from '../load/describe-model.ts';

const { crouch, fist } = SHEET_POSES;
const turnOf = (object) => object.getWorldQuaternion(new Quaternion());
const nod = (radians) => new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), radians);
const locals = (model) =>
  describeRig(model).objects.map(({ position, quaternion, scale }) => [...position, ...quaternion, ...scale]);

test("the pose is in the model's parent's space, wherever the model and its root bone are", () => {
  const body = new BodyNode(modelOf());
  const parent = new Group().add(body.model);
  parent.position.set(3, 1, 0);
  parent.rotation.y = 1;
  body.model.position.set(5, 0, 2);
  body.model.rotation.set(0.3, 2, 0);
  body.model.scale.setScalar(0.2);
  body.model.getObjectByName('Root').position.z = 40;
  body.update(crouch);
  const wrist = parent.localToWorld(jointOf(crouch, 'leftHand'));
  expect(placeOf(body.bone('leftHand')).distanceTo(wrist)).toBeLessThan(1e-6);
  expect(placeOf(body.ikBones.leftHand).distanceTo(wrist)).toBeLessThan(1e-6);
  expect(body.bone('head').getWorldScale(new Vector3()).x).toBeCloseTo(0.01, 2);
});

test('a bone can be the model, and a mirrored armature works', () => {
  const mirrored = reshape(PLAIN.rig, ([x, y, z]) => [-x, y, z]);
  mirrored.nodes[0].scale = [-1, 1, 1];
  for (const model of [modelOf().getObjectByName('Hips').removeFromParent(), modelOf(mirrored)]) {
    const body = new BodyNode(model);
    body.update(crouch);
    expect(body.bone('leftHand').name).toBe('Hand.L');
    expect(placeOf(body.bone('leftHand')).distanceTo(jointOf(crouch, 'leftHand'))).toBeLessThan(1e-6);
  }
});

test('a scale that the app gave the model is its own size', () => {
  const model = modelOf();
  model.scale.setScalar(0.005);
  const body = new BodyNode(model, { mode: 'rotations' });
  body.update(new Pose());
  expect(placeOf(body.bone('head')).y).toBeCloseTo(0.8, 2);
});

test('it leaves other bones alone, and restores its own', () => {
  const body = new BodyNode(modelOf(FIGURES['wings, tail, skirt and long hair'].rig));
  const tail = body.model.getObjectByName('Tail1');
  const mesh = body.model.getObjectByProperty('isSkinnedMesh', true);
  tail.rotation.x = 0.5;
  const before = locals(body.model);
  const { rig } = describeRig(body.model);
  body.update(crouch);
  expect(tail.rotation.x).toBe(0.5);
  expect(mesh.frustumCulled).toBe(false);
  expect(describeRig(body.model).rig).toEqual(rig);
  body.restore();
  expect(locals(body.model)).toEqual(before);
  expect(mesh.frustumCulled).toBe(true);
});

test('a partial weight does not creep, and no weight gives the limb back', () => {
  const body = new BodyNode(modelOf());
  const pose = poseFrom({ head: [40, 0, 0] });
  body.weights.head = 0.5;
  for (let frame = 0; frame < 50; frame++) body.update(pose);
  expect(body.bone('head').rotation.x).toBeCloseTo((20 * Math.PI) / 180, 5);
  body.weights.head = 0;
  body.update(pose);
  expect(body.bone('head').quaternion.toArray()).toEqual([0, 0, 0, 1]);
});

test.each([0.4, 0.8])('it blends with a mixer whose track goes from 0.4 to %f', (end) => {
  const body = new BodyNode(modelOf());
  const mixer = new AnimationMixer(body.model);
  const track = new QuaternionKeyframeTrack('Head.quaternion', [0, 1], [...nod(0.4), ...nod(end)]);
  mixer.clipAction(new AnimationClip('nod', 1, [track])).play();
  body.weights.head = 0.25;
  for (let frame = 0; frame < 5; frame++) {
    mixer.update(0.1);
    body.update(new Pose());
  }
  expect(body.bone('head').rotation.x).toBeCloseTo((0.75 * (0.4 + end)) / 2, 4);
});

test('separate copies of the skeleton all move', () => {
  const model = new Group().add(modelOf(), modelOf(), modelOf(scramble(PLAIN.rig, 1).rig).translateY(900));
  new BodyNode(model).update(crouch);
  const wrists = model.getObjectsByProperty('name', 'Hand.L');
  expect(wrists).toHaveLength(2);
  for (const wrist of wrists)
    expect(placeOf(wrist).distanceTo(jointOf(crouch, 'leftHand'))).toBeLessThan(1e-6);
});

test('a virtual bone hangs from one bone and follows another', () => {
  const body = new BodyNode(modelOf(), {
    virtualBones: [{ name: 'grip', parent: 'rightHand', target: 'Hand.L' }],
  });
  const gaze = body.addVirtualBone({ name: 'gaze', parent: 'hips', target: 'head' });
  body.update(crouch);
  expect(body.bone('grip').parent).toBe(body.bone('rightHand'));
  expect(placeOf(body.bone('grip')).distanceTo(placeOf(body.bone('leftHand')))).toBeLessThan(1e-6);
  expect(turnOf(gaze).angleTo(turnOf(body.bone('head')))).toBeLessThan(1e-6);
  expect(() => body.addVirtualBone({ name: 'x', parent: 'hips', target: 'Antenna' })).toThrow(/Antenna/);
  expect(() => body.addVirtualBone({ name: 'gaze', parent: 'hips', target: 'head' })).toThrow(/taken/);
  body.dispose();
  expect(gaze.parent).toBe(null);
});

test('a short and a tall avatar hold one two-handed prop', () => {
  const pose = poseFrom({ leftUpperArm: [0, -20, -70], leftLowerArm: [0, -115, 0] });
  for (const size of [0.75, 1.15]) {
    const rig = reshape(PLAIN.rig, (place) => place.map((value) => value * size));
    const body = new BodyNode(modelOf(rig), { mode: 'rotations' });
    const miss = (end) => placeOf(body.bone(end)).distanceTo(jointOf(pose, end));
    body.update(pose);
    const [free, turn] = [miss('leftHand'), turnOf(body.bone('leftHand'))];
    expect(free).toBeGreaterThan(0.1);

    body.ik = { leftHand: { position: 1, rotation: 1 }, rightHand: { position: 1 } };
    body.update(pose);
    for (const end of ['leftHand', 'rightHand']) expect(miss(end)).toBeLessThan(1e-4);
    expect(turnOf(body.bone('leftHand')).angleTo(turn)).toBeLessThan(1e-4);

    body.ik.leftHand = { position: 0.5 };
    body.update(pose);
    expect(miss('leftHand')).toBeCloseTo(free / 2, 4);
    expect(turnOf(body.bone('leftHand')).angleTo(turn)).toBeGreaterThan(0.05);
  }
});

test.each(RETARGET_MODES)("in %s a hand reaches the app's own target, fingers and all", (mode) => {
  const body = new BodyNode(modelOf(), { mode });
  body.update(fist);
  const knuckle = () => body.bone('leftHand').worldToLocal(placeOf(body.bone('leftIndexDistal')));
  const before = knuckle();
  const grip = new Object3D();
  grip.position.set(0.05, -0.35, 0);
  grip.rotation.x = 0.5;
  body.ikBones.rightHand.add(grip);
  body.ikTargets.leftHand = grip;
  body.ik.leftHand = { position: 1, rotation: 1 };
  body.update(fist);
  expect(placeOf(body.bone('leftHand')).distanceTo(placeOf(grip))).toBeLessThan(1e-4);
  expect(turnOf(body.bone('leftHand')).angleTo(turnOf(grip))).toBeLessThan(0.15);
  expect(knuckle().distanceTo(before)).toBeLessThan(1e-4);
});

test("foot IK keeps the source's footprints", () => {
  const wide = reshape(PLAIN.rig, ([x, y, z]) => [1.8 * x, y, z]);
  const body = new BodyNode(modelOf(wide), {
    mode: 'rotations',
    ik: { leftFoot: { position: 1, rotation: 1 } },
  });
  body.update(crouch);
  expect(placeOf(body.bone('leftFoot')).distanceTo(placeOf(body.ikBones.leftFoot))).toBeLessThan(0.02);
  expect(placeOf(body.bone('rightFoot')).distanceTo(placeOf(body.ikBones.rightFoot))).toBeGreaterThan(0.05);
});

test('corrections turn and move one bone', () => {
  const plain = new BodyNode(modelOf());
  const body = new BodyNode(modelOf(), {
    corrections: { head: { rotation: [0, 30, 0], position: [0, 0.02, 0] } },
  });
  for (const each of [plain, body]) each.update(new Pose());
  expect(turnOf(body.bone('head')).angleTo(turnOf(plain.bone('head')))).toBeCloseTo(Math.PI / 6, 4);
  expect(placeOf(body.bone('head')).y - placeOf(plain.bone('head')).y).toBeCloseTo(0.02, 6);
});

test('what cannot be driven is refused, saying why', () => {
  expect(() => new BodyNode(new Group().add(new Object3D()))).toThrow(/skeleton|skin|joint|bone/);
  expect(() => new BodyNode({ scene: modelOf() })).toThrow(/Object3D/);
  expect(() => (new BodyNode(modelOf()).mode = 'fast')).toThrow(/positions/);
});

test('a scaled pose resizes the model about its place, until it is restored', () => {
  const body = new BodyNode(modelOf());
  body.model.position.set(5, 0, 2);
  const pose = new Pose();
  pose.hips[0] = 3;
  const placesAt = (scale) => {
    body.update(new Pose().copy(pose).resize(scale));
    return [body.bone('leftHand'), body.bone('leftFoot'), body.ikBones.leftHand].flatMap((object) =>
      object.getWorldPosition(new Vector3()).divideScalar(scale).toArray(),
    );
  };
  const ordinary = placesAt(1).map((metres) => expect.closeTo(metres, 6));
  for (const scale of [0.1, 10]) expect(placesAt(scale)).toEqual(ordinary);
  body.restore();
  expect([...body.model.position, body.model.scale.x]).toEqual(
    [5, 0, 2, 1].map((each) => expect.closeTo(each, 9)),
  );
});
