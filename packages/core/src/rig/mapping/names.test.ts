import { expect, test } from 'vitest';
import { readName } from './names.ts';

test.each([
  ['mixamorig1:LeftForeArm', 'lowerArm', 'left'],
  ['mixamorig1RightUpLeg', 'upperLeg', 'right'],
  ['Bip001 L UpperArm', 'upperArm', 'left'],
  ['upper_armR', 'upperArm', 'right'],
  ['lfemur', 'upperLeg', 'left'],
  ['righthand', 'hand', 'right'],
  ['rShldr', 'shoulder', 'right'],
  ['LeftHip', 'upperLeg', 'left'],
  ['LeftHandRing2', 'finger', 'left'],
  ['index_metacarpal_r', 'palm', 'right'],
  ['SpineMid', 'spine', undefined],
  ['左足首', 'foot', 'left'],
  ['右人指１', 'finger', 'right'],
  ['Armature', undefined, undefined],
])('%s is a %s', (name, part, side) => {
  const meaning = readName(name);
  expect([meaning.parts[0], meaning.side, meaning.kind]).toEqual([part, side, undefined]);
});

test.each([
  ['HeadTop_End', 'end'],
  ['lowerarm_twist_01_l', 'twist'],
  ['左足ＩＫ', 'control'],
  ['Bip01 LEyeBlinkTop', 'accessory'],
  ['CC_Base_NeckTwist01', undefined],
])('%s is of kind %s', (name, kind) => {
  expect(readName(name).kind).toBe(kind);
});
