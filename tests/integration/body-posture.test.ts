import { BODY_BONE_COUNT, DEFAULT_SHAPE, Joint, Joints, smoothstep, vec3 } from '@kinroom/core';
import { describe, expect, test } from 'vitest';
import { gaitOf, walkByRig } from '../../bench/body/walks.ts';
import { Rehearsal, engine, kneeBend, largestStep, placed, standing, travel } from '../support/person.ts';
import { LateLatch, TrackerKind } from '@kinroom/solver-worker';
import { depthInTrunk } from '../../packages/solver-worker/src/solve/ik/clearance.ts';

test('someone at ease stands with straight legs', () => {
  expect(kneeBend(new Rehearsal().run(3, () => standing()).at(-1))).toBeLessThan(15);
});

describe('someone who stands still', () => {
  test('shifts their weight slowly from leg to leg, over planted toes and under a still head', () => {
    const frames = new Rehearsal({ rate: 30 }).run(22, () => standing()).slice(90);
    const across = frames.map(({ at }) => at('hips')[0] - frames[0].at('hips')[0]);
    for (const reach of [Math.max(...across), -Math.min(...across)])
      expect(reach).toSatisfy((metres) => metres > 0.01 && metres < 0.02);
    expect(30 * largestStep(frames, 'hips')).toBeLessThan(0.04);
    expect(Math.max(travel(frames, 'leftToes'), travel(frames, 'rightToes'))).toBeLessThan(0.004);
    expect(travel(frames, 'head')).toBeLessThan(1e-6);
    // They face -Z, so their left is -X.
    expect(kneeBend(frames[across.indexOf(Math.min(...across))])).toBeLessThan(12);
    expect(kneeBend(frames[across.indexOf(Math.max(...across))])).toBeGreaterThan(15);
  });

  test.each([5.9, 6.5, 15.8, 16.3])(
    'keeps their hips when they start to look around after %d s',
    (seconds) => {
      const rehearsal = new Rehearsal({ rate: 30 });
      rehearsal.run(seconds, () => standing());
      const frames = rehearsal.run(10, (t) =>
        standing({ yaw: 60 * Math.sin(t), pitch: 30 * Math.sin(0.63 * t) }),
      );
      expect(travel(frames, 'hips')).toBeLessThan(0.02);
    },
  );
});

test('an elbow and its forearm stay out of the trunk as its hand crosses the belly', () => {
  const frames = new Rehearsal({ shape: DEFAULT_SHAPE }).run(2, (t) => ({
    ...standing(),
    right: placed([0.2 - 0.16 * t, 1.1, -0.2], 0, 0, -80),
  }));
  for (const { pose, at } of frames) {
    for (const along of [0, 0.3, 0.6]) {
      const point = vec3.lerp(vec3.create(), at('rightLowerArm'), at('rightHand'), along);
      expect(depthInTrunk(point, pose, new Joints().update(pose))).toBeLessThan(0.1);
    }
  }
});

test.each([
  ['kneels', 1.15, 0],
  ['sits on the floor', 0.75, 0],
  ['lies on their back', 0.2, 85],
  ['lies face down', 0.2, -70],
])('no joint is under the floor for someone who %s', (_, height, pitch) => {
  const frames = new Rehearsal({ shape: DEFAULT_SHAPE, rate: 30 }).run(4, (t) => {
    const down = smoothstep(0.5, 2.5, t);
    return { head: placed([0, 1.59 + down * (height - 1.59), 0], 0, down * pitch), left: null, right: null };
  });
  const lowest = (first, { positions }) =>
    Math.min(...positions.slice(first, BODY_BONE_COUNT).map(([, y]) => y));
  expect(lowest(0, frames.at(-1))).toBeGreaterThan(-0.01);
  expect(Math.min(...frames.map((frame) => lowest(Joint.leftUpperLeg, frame)))).toBeGreaterThan(-0.02);
});

test.each([
  ['keys', TrackerKind.camera],
  ['thumbstick', TrackerKind.device],
])('a walk by %s has the stride, the bob, the knees and the arms of a real one', (_, kind) => {
  const gait = gaitOf(walkByRig(engine, 1.4, 0, kind));
  expect(gait.stepsPerMinute).toSatisfy((steps) => steps > 100 && steps < 125);
  expect(gait.hipBobCm).toSatisfy((cm) => cm > 3 && cm < 7);
  expect(gait.mostKneeDegrees).toBeGreaterThan(55);
  expect(gait.armSwingCm).toBeGreaterThan(20);
  expect(gait.slowerToeCmPerSecond).toBeLessThan(6);
});

test("a walk by thumbstick leaves the wearer's own head and hips where they were", () => {
  const rehearsal = new Rehearsal({ rate: 30 });
  const latch = new LateLatch();
  const before = rehearsal.run(2, () => standing()).at(-1);
  const walk = (_, { rigOnGround }) => ((rigOnGround.position[2] -= 2.4 / 30), standing());
  for (let frame = 0; frame < 60; frame++) {
    const [{ pose }] = rehearsal.run(1 / 30, walk);
    const { positions } = new Joints().update(latch.apply(pose, rehearsal.sample, rehearsal.sample));
    for (const joint of ['hips', 'head'])
      expect(vec3.distance(positions[Joint[joint]], before.at(joint))).toBeLessThan(0.004);
  }
});

test('a walk by thumbstick does not lower someone whose feet are tracked', () => {
  const rehearsal = new Rehearsal({ rate: 30 });
  const before = rehearsal.run(1, () => standing()).at(-1);
  for (const foot of ['leftFoot', 'rightFoot'])
    rehearsal.sample.body[Joint[foot]].set(placed(before.at(foot)), TrackerKind.strapped);
  rehearsal.run(1, () => standing());
  const frames = rehearsal.run(2, (t, { rigOnGround }) => ((rigOnGround.position[2] = -1.4 * t), standing()));
  expect(travel([before, ...frames], 'head')).toBeLessThan(0.001);
});

test.each([45, 90, 135, 180, 270])('feet pass clear of each other in a walk at %d° from ahead', (degrees) => {
  const gaps = walkByRig(engine, 1.4, degrees, TrackerKind.device).map(({ positions }) =>
    Math.hypot(...positions[Joint.leftFoot].map((value, axis) => value - positions[Joint.rightFoot][axis])),
  );
  expect(Math.min(...gaps)).toBeGreaterThan(0.1);
});
