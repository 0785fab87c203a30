import { expect, test } from 'vitest';
import {
  ALL_FACE_CHANNELS,
  DEGREE,
  FACE_CHANNELS,
  FaceReader,
  Pose,
  addExpression,
  convertFace,
  describeFace,
  expressionNamed,
  faceSettings,
  faceRegion,
  gazeFromFace,
  getGaze,
  readProfile,
  setGaze,
} from '../index.ts';
import * as recipes from './recipes.ts';

function poseOf(faceSet, weights = {}) {
  const pose = Object.assign(new Pose(), { faceSet });
  for (const [name, weight] of Object.entries(weights))
    pose.face[FACE_CHANNELS[faceSet].indexOf(name)] = weight;
  return pose;
}

const named = (set, weights) =>
  Object.fromEntries(
    FACE_CHANNELS[set].flatMap((name, at) => (weights[at] ? [[name, +weights[at].toFixed(3)]] : [])),
  );

function read(pose, profile) {
  const reader = new FaceReader(faceSettings(profile));
  reader.read(pose);
  const channels = [...reader.channels.subarray(0, reader.count)];
  return Object.fromEntries(
    channels.map((channel, at) => [ALL_FACE_CHANNELS[channel], +reader.weights[at].toFixed(3)]),
  );
}

test('every name in a recipe is an expression', () => {
  const { ALIASES, FALLBACKS, table: _, ...others } = recipes;
  const rows = [
    ...Object.values(others).flatMap((table) => [...table]),
    ...[...FALLBACKS].map(([name, ways]) => [name, ways.flat()]),
  ];
  const names = [
    ...ALIASES.keys(),
    ...rows.flatMap(([name, recipe]) => [name, ...recipe.map(([part]) => part)]),
  ];
  expect(names.filter((name) => expressionNamed(name) !== name)).toEqual([]);
});

test.for([
  [
    'eyeBlinkLeft',
    'blendShape1.EyeBlink_L eyeBlink.L Eye_Blink_L AK_09_EyeBlinkLeft Blink_L h_expressions.LeyeClose_h ウィンク Fcl_EYE_Close_L',
  ],
  ['eyeBlinkRight', 'blinkRight blink_right ウィンク右 ｳｨﾝｸ２右'],
  [
    'aa',
    'viseme_aa vrc.v_aa blendShape1.vrc_v_aa AA_VI_10_aa A あ Face.M_F00_000_Fcl_MTH_A h_teeth.t_AE_AA_h',
  ],
  ['E', 'ee viseme_E e v_ee'],
  ['RR', 'viseme_RR v_rr'],
  [
    'lipFunnelerLeftBottom',
    'LIP_FUNNELER_LB XR_FACE_EXPRESSION2_LIP_FUNNELER_LB_FB lip_funneler_left_bottom',
  ],
  ['jawOpen', 'JawOpen jawOpen.001 CC:Jaw_Open'],
  ['happy', 'Joy'],
  [undefined, 'male constructor __proto__ 0 mouthSmileLeftish'],
])('%s is known by its spellings', ([name, spellings]) => {
  for (const spelling of spellings.split(' ')) expect(expressionNamed(spelling), spelling).toBe(name);
});

test('ARKit passes through Meta unchanged, even in place', () => {
  const { face } = poseOf('arkit');
  FACE_CHANNELS.arkit.forEach((_, at) => (face[at] = (at + 1) / 60));
  const before = named('arkit', face);
  convertFace('arkit', face, 'meta', face);
  convertFace('meta', face, 'arkit', face);
  expect(named('arkit', face)).toEqual(before);
  expect(face.subarray(52).some(Boolean)).toBe(false);
});

test('expressions add up to 1 in any set, and mouthOpen is jawOpen', () => {
  const { face } = poseOf('meta');
  const known = ['Blink_L', 'mouthOpen', 'jawOpen', 'nonsense'].map((name) =>
    addExpression(name, 0.7, 'meta', face),
  );
  addExpression('happy', NaN, 'meta', face);
  expect(known).toEqual([true, true, true, false]);
  expect(named('meta', face)).toEqual({ eyesClosedLeft: 0.7, jawDrop: 1 });
});

test('channels have regions', () => {
  const regions = [
    'eyesClosedLeft',
    'eyesLookUpLeft',
    'lidTightenerLeft',
    'jawDrop',
    'tongueOut',
    'innerBrowRaiserLeft',
  ];
  expect(regions.map((name) => faceRegion('meta', FACE_CHANNELS.meta.indexOf(name))).join()).toBe(
    'lids,look,other,mouth,mouth,other',
  );
});

test('look weights become a gaze, and only the gaze is shown', () => {
  const pose = poseOf('meta', { eyesLookLeftLeft: 0.4, eyesLookUpRight: 0.2 });
  expect(read(pose)).toEqual({});
  gazeFromFace(pose);
  expect(getGaze(pose, 0, {}).yaw).toBeCloseTo(14 * DEGREE);
  expect(getGaze(pose, 1, {}).pitch).toBeCloseTo(-7 * DEGREE);
  pose.faceSet = 'none';
  expect(read(pose)).toEqual({ eyeLookOutLeft: 0.4, eyeLookUpRight: 0.2 });
  setGaze(pose, 1, 1, 0);
  expect(read(pose, { eyes: { limits: { in: 7, out: 0 } } })).toEqual({ eyeLookInRight: 0.2 });
});

test('a made-up blink closes each lid by the greater weight, under every set', () => {
  const poses = [
    poseOf('none'),
    poseOf('visemes', { oh: 1 }),
    poseOf('meta', { eyesClosedLeft: 0.9, eyesClosedRight: 0.1 }),
  ];
  for (const { blink } of poses) blink.fill(0.5);
  expect(poses.map((pose) => read(pose))).toEqual([
    { eyeBlinkLeft: 0.5, eyeBlinkRight: 0.5 },
    { eyeBlinkLeft: 0.5, eyeBlinkRight: 0.5, oh: 1 },
    { eyesClosedLeft: 0.9, eyesClosedRight: 0.5 },
  ]);
});

test('modifiers hold for the same movement in the other set, and a minimum with no face at all', () => {
  const face = { modifiers: { jawOpen: { multiplier: 2, max: 0.7 }, mouthSmileLeft: { min: 0.2 } } };
  expect(read(poseOf('arkit', { jawOpen: 0.3 }), { face })).toEqual({ jawOpen: 0.6, mouthSmileLeft: 0.2 });
  expect(read(poseOf('meta', { jawDrop: 0.5 }), { face })).toEqual({
    jawDrop: 0.7,
    lipCornerPullerLeft: 0.2,
  });
  expect(read(poseOf('none'), { face })).toEqual({ mouthSmileLeft: 0.2 });
});

test('a face with several sets shows each input by its own set alone', () => {
  const { sets, unused } = describeFace({
    meshes: [[...ALL_FACE_CHANNELS, 'mouthOpen', 'JawOpen', 'blink']],
    hasJaw: true,
  });
  for (const [set, { driven }] of Object.entries(sets)) {
    expect(driven).toEqual(Object.fromEntries(FACE_CHANNELS[set].map((name) => [name, [name]])));
  }
  expect(unused).toEqual(['mouthOpen', 'JawOpen', 'blink']);
});

test('a face with no shapes is reported', () => {
  const report = describeFace({ meshes: [['belly']], hasJaw: true }, { face: { shapes: { blink: 'shut' } } });
  expect(report).toMatchObject({
    mouth: 'jaw',
    blink: 'none',
    gaze: 'none',
    unused: ['belly'],
    absent: ['shut'],
  });
  expect(report.warnings[0]).toMatch(/no shapes/);
  expect(report.sets.arkit.missing).toHaveLength(52);
});

test.for([
  [{ face: { shapes: { grin: 'A' } } }, '"face.shapes.grin" is not a known name'],
  [{ face: { shapes: { jawOpen: [3] } } }, 'face.shapes.jawOpen must be'],
  [{ face: { modifiers: { aa: { min: 0.6, max: 0.5 } } } }, 'face.modifiers.aa.min must be at most'],
  [{ face: { modifiers: { aa: { multiplier: -1 } } } }, 'face.modifiers.aa.multiplier must be'],
  [{ eyes: { limits: { up: '5' } } }, 'eyes.limits.up must be'],
  [{ eyes: { drive: 'magic' } }, 'eyes.drive must be one of'],
])('a bad profile is told its field: %j', ([profile, message]) => {
  expect(() => readProfile(JSON.stringify(profile))).toThrow(message);
});
