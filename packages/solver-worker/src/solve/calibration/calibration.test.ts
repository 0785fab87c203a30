import { readFileSync } from 'node:fs';
import { DEFAULT_SHAPE, Joint, smoothstep } from '@kinroom/core';
import { expect, test } from 'vitest';
import { TrackerKind } from '../../index.ts';
import {
  Rehearsal,
  kneeBend,
  largestStep,
  placed,
  soleHeight,
  standing,
  tPose,
  travel,
} from '../../../../../tests/support/person.ts';

const sizeOf = (frame) => frame.pose.shape.eyeHeight / DEFAULT_SHAPE.eyeHeight;
const SEAT_DROP = DEFAULT_SHAPE.eyeHeight - 1.15;

function expectStanding(frame, size) {
  expect(Math.abs(sizeOf(frame) - size)).toBeLessThan(0.02);
  expect(Math.abs(soleHeight(frame))).toBeLessThan(0.02);
  expect(kneeBend(frame)).toBeLessThan(32);
}

function expectSitting(frame) {
  expect(Math.abs(sizeOf(frame) - 1)).toBeLessThan(0.08);
  expect(Math.abs(frame.at('leftLowerLeg')[1] - frame.at('leftUpperLeg')[1])).toBeLessThan(0.16);
  expect(frame.at('leftLowerLeg')[2]).toBeLessThan(frame.at('hips')[2] - 0.25);
  expect(Math.abs(soleHeight(frame))).toBeLessThan(0.03);
}

test.each([0.6, 0.75, 1, 1.2])('a person of size %d stands right from the first frame', (size) => {
  const frames = new Rehearsal().run(4, (t) => (t < 2 ? standing({ size }) : tPose(size)));
  for (const frame of [frames[0], frames.at(-1)]) expectStanding(frame, size);
});

test('someone who starts seated and stands up is not left crouched or small', () => {
  const rehearsal = new Rehearsal();
  rehearsal.run(30, () => standing({ drop: SEAT_DROP }));
  expectStanding(rehearsal.run(5, (t) => standing({ drop: SEAT_DROP * smoothstep(1, 0, t) })).at(-1), 1);
});

test('a headset taken off seated and put on standing gives a standing body', () => {
  const rehearsal = new Rehearsal();
  rehearsal.run(5, () => standing({ drop: SEAT_DROP }));
  rehearsal.run(3, () => ({ head: null, left: null, right: null }));
  expectStanding(rehearsal.run(4, () => standing()).at(-1), 1);
});

test('jumps and a long crouch change nothing', () => {
  const rehearsal = new Rehearsal();
  rehearsal.run(8, () => standing());
  rehearsal.run(6, (t) => standing({ drop: t % 2 < 0.5 ? -0.3 * Math.sin(2 * Math.PI * t) : 0 }));
  const crouched = rehearsal.run(90, (t) => standing({ drop: 0.55 * smoothstep(0, 1, t) })).at(-1);
  expect(Math.abs(sizeOf(crouched) - 1)).toBeLessThan(0.02);
  expect(kneeBend(crouched)).toBeGreaterThan(80);
});

test('long arms are noticed as they are used', () => {
  const { pose } = new Rehearsal().run(5, () => tPose(1, 1.09)).at(-1);
  const arm = (shape) => shape.rest[Joint.leftHand][0] - shape.rest[Joint.leftUpperArm][0];
  expect(arm(pose.shape) / arm(DEFAULT_SHAPE)).toBeGreaterThan(1.07);
  expect(pose.stretch[0]).toBeLessThan(1.05);
});

test('seated mode gives an adult who sits, and rolls without stepping', () => {
  const rehearsal = new Rehearsal({ settings: { seated: true } });
  expectSitting(rehearsal.run(3, () => standing({ drop: SEAT_DROP - 0.05 })).at(-1));
  const rolling = rehearsal.run(
    2,
    (t, sample) => ((sample.rigOnGround.position[2] = -t), standing({ drop: SEAT_DROP - 0.05 })),
  );
  expect(travel(rolling, 'leftToes')).toBeLessThan(0.01);
});

test("a wheelchair user who says nothing is seated once their arms' length shows", () => {
  const lowered = (values) => values.with(1, values[1] - SEAT_DROP + 0.05);
  const { head, left, right } = tPose();
  expectSitting(
    new Rehearsal()
      .run(6, () => ({ head: lowered(head), left: lowered(left), right: lowered(right) }))
      .at(-1),
  );
});

test('a typed height, a T-pose and a recalibration give the same body every time', () => {
  const rehearsal = new Rehearsal();
  const { solver } = rehearsal;
  const ways = [
    () => solver.calibration.configure({ height: 1.87 }),
    () => solver.calibrateTPose(),
    () => (solver.calibration.configure({}), solver.recalibrate()),
  ];
  for (const calibrate of ways) {
    const [first, second] = [0.8, 1.2].map((sizeBefore) => {
      solver.calibration.configure({});
      rehearsal.run(3, () => standing({ size: sizeBefore }));
      rehearsal.run(0.1, () => tPose(1.1));
      calibrate();
      return rehearsal.run(0.1, () => tPose(1.1)).at(-1);
    });
    expect(sizeOf(first)).toBeCloseTo(1.1, 1);
    expect(first.pose.shape.data).toEqual(second.pose.shape.data);
  }
});

test('a T-pose is refused from someone who holds none', () => {
  const rehearsal = new Rehearsal();
  rehearsal.run(0.1, () => standing());
  expect(() => rehearsal.solver.calibrateTPose()).toThrow('arms straight out');
  rehearsal.run(0.1, () => ({ ...tPose(), left: null }));
  expect(() => rehearsal.solver.calibrateTPose()).toThrow('both hands');
});

test.each([
  ['a floor offset', { floorOffset: -1.6 }],
  ['a head at the origin', {}],
])('%s puts the feet on the real floor', (_, settings) => {
  const lowered = (values) => values.with(1, values[1] - 1.6);
  const { head, left, right } = standing();
  const frame = new Rehearsal({ settings })
    .run(2, () => ({ head: lowered(head), left: lowered(left), right: lowered(right) }))
    .at(-1);
  expect(frame.eyes[1]).toBeCloseTo(head[1] - 1.6, 6);
  expect(Math.abs(soleHeight(frame) + 1.6)).toBeLessThan(0.015);
});

test('a saved calibration gives the same body at once, even to someone who starts crouched', () => {
  const first = new Rehearsal();
  const { shape } = first.run(5, () => tPose(1.1, 1.08)).at(-1).pose;
  const settings = JSON.parse(JSON.stringify(first.solver.calibration.save()));
  const [restored] = new Rehearsal({ settings }).run(0.02, () => standing({ drop: 0.5 }));
  expect([...restored.pose.shape.data]).toEqual([...shape.data].map((value) => expect.closeTo(value, 9)));
});

test('a calibration of version 1 opens whole', () => {
  const settings = JSON.parse(readFileSync('tests/fixtures/calibration-v1.json', 'utf8'));
  const rehearsal = new Rehearsal({ settings });
  rehearsal.run(0.1, () => standing());
  expect(rehearsal.solver.calibration.save()).toEqual({
    ...settings,
    height: expect.closeTo(1.55, 9),
    armSpan: expect.closeTo(1.66, 9),
  });
});

test.each([
  [{ height: 175 }, 'height must be a number of metres from 0.8 to 2.4, not 175'],
  [{ armSpan: '1.7' }, 'armSpan must be'],
  [{ version: 7 }, 'version 7'],
])('the settings %j are refused', (settings, cause) => {
  expect(() => new Rehearsal({ settings })).toThrow(cause);
});

test('an estimate that drifts moves the body in steps too small to see', () => {
  const frames = new Rehearsal().run(12, (t) => ({
    ...standing({ size: 1 + 0.05 * smoothstep(1, 5, t) }),
    left: placed([-0.2, 1.1, -0.25]),
  }));
  expect(sizeOf(frames.at(-1))).toBeGreaterThan(1.04);
  expect(largestStep(frames.slice(36), 'hips')).toBeLessThan(0.012);
});

test.each([0, 10])('a headset lifted off the face after %d s leaves no crouch', (before) => {
  const rehearsal = new Rehearsal();
  rehearsal.run(before, () => standing());
  rehearsal.run(before ? 2 : 1, () => standing({ drop: -0.25 }));
  expectStanding(rehearsal.run(before ? 3 : 10, () => standing()).at(-1), 1);
});

test('a child who puts the controllers down stays a standing child', () => {
  const rehearsal = new Rehearsal();
  const child = (t) => standing({ size: 0.8, yaw: 20 * Math.sin(t) });
  rehearsal.run(6, child);
  rehearsal.run(5, (t) => ({
    ...child(t),
    left: placed([-0.2, 0.45, -0.4]),
    right: placed([0.2, 0.45, -0.4]),
  }));
  expectStanding(rehearsal.run(3, child).at(-1), 0.8);
});

test("recalibrating forgets the last wearer's hands", () => {
  const rehearsal = new Rehearsal();
  rehearsal.sample.hands[0].offsets.set(
    DEFAULT_SHAPE.data.subarray(3 * Joint.leftThumbMetacarpal, 3 * Joint.rightThumbMetacarpal),
  );
  rehearsal.run(2, () => ({ ...standing(), kind: TrackerKind.hand }));
  rehearsal.solver.recalibrate();
  expectStanding(rehearsal.run(3, () => standing({ size: 0.72 })).at(-1), 0.72);
});

test('a recentre of a space with its origin at the head keeps the floor', () => {
  const rehearsal = new Rehearsal();
  rehearsal.run(3, () => standing({ drop: 1.6 }));
  rehearsal.sample.recentres++;
  const frame = rehearsal.run(3, () => standing({ drop: 1.2 })).at(-1);
  expect(Math.abs(sizeOf(frame) - 1)).toBeLessThan(0.02);
  expect(Math.abs(soleHeight(frame) + 1.2)).toBeLessThan(0.02);
});

test('an adult who sits with controllers is seated at once, and keeps their size as they stand up', () => {
  const rehearsal = new Rehearsal();
  const seated = rehearsal.run(2, () => standing({ drop: 0.38 }));
  expect(rehearsal.solver.calibration.seated).toBe(true);
  const rising = rehearsal.run(3, (t) => standing({ drop: 0.38 * smoothstep(1, 0, t) }));
  for (const frame of [...seated, ...rising]) expect(Math.abs(sizeOf(frame) - 1)).toBeLessThan(0.05);
  expect(rehearsal.solver.calibration.seated).toBe(false);
  expectStanding(rising.at(-1), 1);
});

test('a large correction comes in small steps, and within two seconds', () => {
  const rehearsal = new Rehearsal();
  const headOnly = (drop) => ({ head: standing({ drop }).head, left: null, right: null });
  rehearsal.run(2, () => headOnly(0.4));
  const sizes = rehearsal.run(2, () => headOnly(0)).map(sizeOf);
  expect(Math.max(...sizes.slice(1).map((size, i) => size - sizes[i]))).toBeLessThan(0.013);
  expect(sizes.at(-1)).toBeCloseTo(1, 1);
});

/** Wrists that lie along `pitch` degrees of slope, placed from the eyes of a default body, at any size and eye height. */
function resting(eyes, size, [out, down, ahead], pitch) {
  const wrist = (sign) =>
    placed([sign * out * size, eyes - down * size, -ahead * size], 0, pitch, -sign * 45);
  return { head: placed([0, eyes, 0]), left: wrist(-1), right: wrist(1) };
}

test.each([
  ['an adult with their hands in their lap', true, resting(1.2, 1, [0.14, 0.58, 0.17], -20)],
  ['a tall adult at a table', true, resting(1.35, 1.08, [0.18, 0.49, 0.25], 0)],
  ['an adult who holds controllers before their chest', true, resting(1.22, 1, [0.15, 0.35, 0.3], 30)],
  ['a child whose arms hang', false, resting(1.2, 0.755, [0.21, 0.72, -0.07], -85)],
  ['a child who holds controllers low', false, resting(1.2, 0.755, [0.2, 0.64, 0.08], -45)],
  ['a short adult who holds controllers up', false, resting(1.38, 0.87, [0.18, 0.42, 0.2], 15)],
])('%s is taken as seated: %s', (_, seated, person) => {
  const rehearsal = new Rehearsal({ rate: 30, engine: undefined });
  rehearsal.run(3, () => person);
  expect(rehearsal.solver.calibration.seated).toBe(seated);
});

test('a child who gets up from the floor stands at their own size', () => {
  const rehearsal = new Rehearsal({ rate: 30 });
  rehearsal.run(10, () => standing({ size: 0.75, drop: 0.5 }));
  expectStanding(
    rehearsal.run(5, (t) => standing({ size: 0.75, drop: 0.5 * smoothstep(1, 0, t) })).at(-1),
    0.75,
  );
});

test("a child's bare hands outweigh a doubtful posture", () => {
  const [withControllers, withHands] = [TrackerKind.controller, TrackerKind.hand].map((kind) => {
    const rehearsal = new Rehearsal({ rate: 30, engine: undefined });
    const { data } = DEFAULT_SHAPE.scaled(0.75);
    for (const { offsets } of rehearsal.sample.hands)
      offsets.set(data.subarray(3 * Joint.leftThumbMetacarpal, 3 * Joint.rightThumbMetacarpal));
    rehearsal.run(1, () => ({ ...standing({ size: 0.9, drop: 0.23 }), kind }));
    return rehearsal.solver.calibration.seated;
  });
  expect([withControllers, withHands]).toEqual([true, false]);
});

test('someone who steps away as they get up does not shrink, or leave the floor', () => {
  const frames = new Rehearsal({ rate: 30 }).run(3, (t) => {
    const person = standing({ drop: 0.42 * smoothstep(1.7, 0.5, t) });
    for (const values of Object.values(person)) values[2] -= 1.2 * smoothstep(0.3, 1.5, t);
    return person;
  });
  expect(Math.min(...frames.map(sizeOf))).toBeGreaterThan(0.93);
  expect(
    Math.max(...frames.map((frame) => Math.min(soleHeight(frame), soleHeight(frame, 'right')))),
  ).toBeLessThan(0.08);
});

test('hands far from a head near the floor do not make a giant', () => {
  const frames = new Rehearsal({ rate: 30, engine: undefined }).run(5, () =>
    resting(0.85, 1, [0.3, 0.1, 0.6], 0),
  );
  expect(Math.max(...frames.map(sizeOf))).toBeLessThan(1.21);
});

test('a wrong first guess is put right by what follows, with no pop', () => {
  const rehearsal = new Rehearsal();
  const [lap, hanging] = [
    resting(1.2, 1, [0.14, 0.58, 0.17], -20),
    resting(1.2, 0.755, [0.21, 0.72, -0.07], -85),
  ];
  for (const [first, then] of [
    [lap, hanging],
    [hanging, lap],
  ]) {
    rehearsal.solver.recalibrate();
    rehearsal.run(1, () => first);
    expect(rehearsal.solver.calibration.seated).toBe(first === lap);
    const frames = rehearsal.run(6, () => then);
    expect(rehearsal.solver.calibration.seated).toBe(then === lap);
    expect(largestStep(frames, 'hips')).toBeLessThan(0.015);
    // A running foot does about 6 m/s.
    for (const joint of ['leftLowerLeg', 'leftFoot'])
      expect(largestStep(frames, joint) * rehearsal.rate).toBeLessThan(6);
  }
});
