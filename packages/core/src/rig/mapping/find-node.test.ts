import { expect, test } from 'vitest';
import { findNode, nodeLabel } from './find-node.ts';

const rigOf = (...names) => ({
  nodes: names.map((name) => ({ name: name.replace('mesh ', ''), isJoint: !name.startsWith('mesh ') })),
});

test.each([
  [['mixamorig:Hips'], 'mixamorigHips', 0],
  [['mixamorigHips'], 'mixamorig:Hips', 0],
  [['Left arm'], 'Left_arm', 0],
  [['handL', 'hand.L'], 'hand.L', 1],
  [['mesh Head', 'Head'], 'Head', 1],
  [['mesh Head', 'Head'], 'Head_1', 1],
  [['mesh Head', 'Head_1'], 'Head', 1],
  [['Bone', 'Bone', 'Bone'], 'Bone_2', 2],
  [['mesh Hat'], 'Hat', 0],
  [['', ''], '#1', 1],
  [['', ''], '#2', -1],
  [['', ''], '', -1],
  [['spine'], 'spine_01', -1],
  [['spine'], 'spine_7', -1],
  [['spine_01'], 'spine', -1],
])('among %j, %j is node %i', (names, name, index) => {
  expect(findNode(rigOf(...names), name)).toBe(index);
});

test('labels find their own nodes', () => {
  const rig = rigOf('hand.L', '', 'Bone', 'Bone', 'mesh Head', 'Head', '#0');
  const labels = rig.nodes.map((_, index) => nodeLabel(rig, index));
  expect(labels).toEqual(['hand.L', '#1', 'Bone', '#3', '#4', 'Head', '#6']);
  expect(labels.map((label) => findNode(rig, label))).toEqual([0, 1, 2, 3, 4, 5, 6]);
});
