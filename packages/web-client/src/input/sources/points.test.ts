import { DEGREE, Joint, quat, vec3 } from '@kinroom/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { placed } from '../../../../../tests/support/person.ts';
import { SourcedWearer, sourceOf } from '../../../../../tests/support/sourced-wearer.ts';

function wearerWith(points, has = [], share) {
  const wearer = new SourcedWearer(share);
  const source = {
    ...sourceOf('tracker', has, 'arkit'),
    points,
    supports: (subject) => source.has.includes(subject),
  };
  wearer.after(0.5);
  wearer.sources.add(source);
  return { wearer, source };
}

test('a hand is taken when its source is confident, kept while it doubts, and gives way to a controller', () => {
  const leftHand = { position: [0.25, -0.15, 0.3], confidence: 0.5 };
  const { wearer } = wearerWith({ leftHand });
  // The camera looks along -Z, so its left is -X.
  const gap = (to = [-0.25, 1.43, -0.3]) => vec3.distance(wearer.after(1.5).at('leftHand'), vec3.from(to));
  expect(gap()).toBeGreaterThan(0.4);
  leftHand.confidence = 0.7;
  expect(gap()).toBeLessThan(0.01);
  leftHand.confidence = 0.5;
  expect(gap()).toBeLessThan(0.01);
  leftHand.confidence = 0.3;
  expect(gap()).toBeGreaterThan(0.4);
  leftHand.confidence = 1;
  wearer.xr = { head: wearer.camera, left: placed([-0.2, 1.1, -0.3]) };
  expect(gap([-0.2, 1.1, -0.3])).toBeLessThan(0.01);
});

test('the head leans by its confidence from the waist, and eases back when the face is lost', () => {
  const head = { position: [0.08, 0, 0.08], confidence: 0 };
  const { wearer, source } = wearerWith({ head }, ['face']);
  const before = wearer.after(1);
  head.confidence = 0.5;
  expect(wearer.after(1).eyes[0]).toBeCloseTo(-0.04, 2);
  head.confidence = 1;
  const leaning = wearer.after(2);
  expect([leaning.eyes[0], leaning.eyes[2]]).toEqual([expect.closeTo(-0.08, 2), expect.closeTo(-0.08, 2)]);
  for (const joint of ['hips', 'leftToes', 'rightToes'])
    expect(vec3.distance(leaning.at(joint), before.at(joint))).toBeLessThan(0.03);
  source.has = [];
  const sideways = wearer.run(0.6).map(({ eyes }) => eyes[0]);
  expect(sideways[0]).toBeLessThan(-0.06);
  expect(sideways.at(-1)).toBeCloseTo(0, 2);
});

test('the head turns and leans over a body that walks', () => {
  const { wearer, source } = wearerWith({ head: { position: [0.1, 0, 0], confidence: 1 } }, ['face']);
  quat.fromAxisAngle(source.pose.rotations[Joint.head], vec3.Y, 30 * DEGREE);
  const frames = Array.from({ length: 150 }, () => {
    wearer.sample.rigOnGround.position[2] = wearer.sample.rig.position[2] -= 1.3 / 60;
    return wearer.after(0);
  }).slice(60);
  for (const { turn, eyes } of frames) {
    expect(quat.heading(turn('head')) / DEGREE).toBeCloseTo(-150, 0);
    expect(eyes[0]).toBeCloseTo(-0.1, 1);
  }
  expect(Math.max(...frames.map(({ at }) => at('leftFoot')[2] - at('rightFoot')[2]))).toBeGreaterThan(0.3);
});

test('a point that is not finite skips its source, with one error', () => {
  const { wearer } = wearerWith({ head: { position: [NaN, 0, 0], confidence: 1 } }, ['face']);
  expect(wearer.after(0.2).eyes[0]).toBeCloseTo(0, 2);
  expect(wearer.errors).toEqual([
    'the source "tracker" is skipped: its point "head" has a number that is not finite',
  ]);
});

test('a source that was never shared says so once, and its lean does not show', () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { wearer } = wearerWith({ head: { position: [0.1, 0, 0], confidence: 1 } }, ['face', 'eye'], {
    gaze: true,
  });
  expect(wearer.after(0.3).eyes[0]).toBeCloseTo(0, 2);
  wearer.mixer.share.gaze = false;
  wearer.after(0.1);
  expect(warn.mock.calls).toEqual([
    ['kinroom: the face from "tracker" does not show until share.face is true'],
  ]);
});
