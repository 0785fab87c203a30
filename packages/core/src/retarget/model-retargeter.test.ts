import { Group, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { ARMS, LEGS, PLAIN, TRUNK, figure } from '../../../../tests/support/figures.ts';
import { standingAt } from '../../../../tests/support/poses.ts';
import { addExpression } from '../face/convert.ts';
import { setGaze } from '../face/gaze.ts';
import { Joint } from '../humanoid/bones.ts';
import { Joints } from '../humanoid/kinematics.ts';
import * as quat from '../math/quat.ts';
import * as vec3 from '../math/vec3.ts';
import { ModelRetargeter } from './model-retargeter.ts';

const { rig } = PLAIN;
const WITH_FACE = figure([TRUNK, ARMS, LEGS, 'Head > Jaw 0,162,3', 'Head > Eye.* 3,168,8'].join('\n')).rig;

function showing(expressions) {
  const pose = Object.assign(standingAt(0), { faceSet: 'arkit' });
  for (const [name, weight] of Object.entries(expressions)) addExpression(name, weight, 'arkit', pose.face);
  return pose;
}

test.for([1, 2.5])('a scene graph given its numbers has the hands of a person of scale %d', (scale) => {
  const pose = standingAt(3, -2).resize(scale);
  quat.fromAxisAngle(pose.rotations[Joint.hips], vec3.Y, 1);
  quat.fromAxisAngle(pose.rotations[Joint.leftUpperArm], vec3.Z, 0.9);
  const retargeter = new ModelRetargeter(rig, [], { mode: 'positions' });
  retargeter.apply(pose);
  const root = new Group();
  root.scale.setScalar(retargeter.rootScale);
  const objects = rig.nodes.map(({ name }) => Object.assign(new Group(), { name }));
  rig.nodes.forEach(({ parent, position }, node) => {
    objects[node].position.fromArray(position);
    (objects[parent] ?? root).add(objects[node]);
  });
  for (const posed of retargeter.nodes) {
    objects[posed.node].position.fromArray(posed.position);
    objects[posed.node].quaternion.fromArray(posed.rotation);
    objects[posed.node].scale.fromArray(posed.scale);
  }
  const { positions } = new Joints().update(pose);
  for (const [name, joint] of [
    ['Hand.L', Joint.leftHand],
    ['Hand.R', Joint.rightHand],
  ]) {
    const place = root.getObjectByName(name).getWorldPosition(new Vector3());
    expect(place.distanceTo(new Vector3().fromArray(positions[joint]))).toBeLessThan(0.002);
  }
});

test("morph targets are found by any tool's names, and return to rest", () => {
  const retargeter = new ModelRetargeter(rig, [[], ['hat', 'Eye_Blink_R', 'Eye_Blink_L', 'jawOpen']]);
  retargeter.apply(showing({ eyeBlinkLeft: 1, jawOpen: 0.5 }));
  expect(retargeter.weights.map((mesh) => [...mesh])).toEqual([[], [0, 0, 1, 0.5]]);
  retargeter.apply(showing({}));
  expect([...retargeter.weights[1]]).toEqual([0, 0, 0, 0]);
});

test('bones show the jaw where no shape does, and the gaze wherever there are any', () => {
  const pose = showing({ jawOpen: 1 });
  setGaze(pose, 0, 0.2, 0);
  const shown = (model, names) => {
    const retargeter = new ModelRetargeter(model, [names]);
    retargeter.apply(pose);
    const jaw = retargeter.nodes.find(({ node }) => model.nodes[node].name === 'Jaw');
    return { opens: jaw?.rotation[0] > 0.05, looks: retargeter.weights[0][0] > 0 };
  };
  expect(shown(WITH_FACE, ['eyeLookOutLeft'])).toEqual({ opens: true, looks: false });
  expect(shown(WITH_FACE, ['eyeLookOutLeft', 'jawOpen'])).toEqual({ opens: false, looks: false });
  expect(shown(rig, ['eyeLookOutLeft']).looks).toBe(true);
  expect([...pose.rotations[Joint.jaw]]).toEqual([0, 0, 0, 1]);
});

test('it names a node that comes before its parent, and a shape that is absent', () => {
  expect(() => new ModelRetargeter({ nodes: rig.nodes.toReversed() })).toThrow(
    'the parent of node 0 must be',
  );
  expect(() => new ModelRetargeter(rig, [['a']], { face: { shapes: { jawOpen: 'b' } } })).toThrow(
    'names "b"',
  );
});
