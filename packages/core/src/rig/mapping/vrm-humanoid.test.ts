import { expect, test } from 'vitest';
import { vrmHumanoid } from './vrm-humanoid.ts';

const nodes = [{}, {}, {}];
const version0 = (humanBones) => ({ nodes, extensions: { VRM: { humanoid: { humanBones } } } });
const version1 = (humanBones) => ({ nodes, extensions: { VRMC_vrm: { humanoid: { humanBones } } } });
const listed = (...bones) => bones.map((bone, node) => ({ bone, node }));
const keyed = (...bones) => Object.fromEntries(bones.map((bone, node) => [bone, { node }]));

test('every version gives the thumbs their 1.0 names', () => {
  const old = ['leftThumbProximal', 'leftThumbIntermediate', 'leftThumbDistal'];
  const expected = { leftThumbMetacarpal: 0, leftThumbProximal: 1, leftThumbDistal: 2 };
  expect(vrmHumanoid(version0(listed(...old)))).toEqual(expected);
  expect(vrmHumanoid(version1(keyed(...old)))).toEqual(expected);
  expect(vrmHumanoid(version1(keyed(...Object.keys(expected))))).toEqual(expected);
});

test('skips unknown bones and nodes that do not exist', () => {
  const bones = [...listed('hips', 'tail'), { bone: 'jaw', node: -1 }, { bone: 'head', node: 3 }, null];
  expect(vrmHumanoid(version0(bones))).toEqual({ hips: 0 });
});

test.each([[null], [{}], [version0('none')], [version1(null)]])('finds nothing in %j', (json) => {
  expect(vrmHumanoid(json)).toBeUndefined();
});
