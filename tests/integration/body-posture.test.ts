import { BODY_BONE_COUNT, DEFAULT_SHAPE, Joint, Joints, smoothstep } from '@kinroom/core';
import { expect, test } from 'vitest';
import { gaitOf, walkByRig } from '../../bench/body/walks.ts';
import { Rehearsal, engine, kneeBend, placed, standing } from '../support/person.ts';
import { TrackerKind } from '@kinroom/solver-worker';
import { depthInTrunk } from '../../packages/solver-worker/src/solve/ik/clearance.ts';

test('someone at ease stands with straight legs', () => {
  expect(kneeBend(new Rehearsal().run(3, () => standing()).at(-1))).toBeLessThan(15);
});

test('an elbow stays out of the trunk as its hand crosses the belly', () => {
  const frames = new Rehearsal({ shape: DEFAULT_SHAPE }).run(2, (t) => ({
    ...standing(),
    right: placed([0.2 - 0.16 * t, 1.1, -0.2], 0, 0, -80),
  }));
  for (const { pose, at } of frames)
    expect(depthInTrunk(at('rightLowerArm'), pose, new Joints().update(pose))).toBeLessThan(0.1);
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
  const lowest = Math.min(
    ...frames
      .at(-1)
      .positions.slice(0, BODY_BONE_COUNT)
      .map((position) => position[1]),
  );
  expect(lowest).toBeGreaterThan(-0.01);
});

test('a walk by keys has the stride, the bob, the knees and the arms of a real one', () => {
  const gait = gaitOf(walkByRig(engine, 1.4, 0, TrackerKind.camera));
  expect(gait.stepsPerMinute).toSatisfy((steps) => steps > 100 && steps < 125);
  expect(gait.hipBobCm).toSatisfy((cm) => cm > 3 && cm < 7);
  expect(gait.mostKneeDegrees).toBeGreaterThan(55);
  expect(gait.armSwingCm).toBeGreaterThan(20);
  expect(gait.slowerToeCmPerSecond).toBeLessThan(6);
});

test.each([45, 90, 135, 180, 270])('feet pass clear of each other in a walk at %d° from ahead', (degrees) => {
  const gaps = walkByRig(engine, 1.4, degrees, TrackerKind.device).map(({ positions }) =>
    Math.hypot(...positions[Joint.leftFoot].map((value, axis) => value - positions[Joint.rightFoot][axis])),
  );
  expect(Math.min(...gaps)).toBeGreaterThan(0.1);
});
