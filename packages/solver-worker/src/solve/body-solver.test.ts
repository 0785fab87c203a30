import {
  DEFAULT_SHAPE,
  DEGREE,
  Joint,
  Joints,
  allFinite,
  quat,
  smoothstep,
  vec3,
  wrapAngle,
} from '@kinroom/core';
import { describe, expect, test } from 'vitest';
import {
  Rehearsal,
  engine,
  kneeBend,
  largestStep,
  placed,
  soleHeight,
  standing,
  travel,
} from '../../../../tests/support/person.ts';
import { LateLatch, Placement, TrackerKind, TrackingSample } from '../index.ts';

const BODY = ['hips', 'upperChest', 'leftLowerArm', 'leftHand', 'leftLowerLeg', 'leftToes', 'rightToes'];

/** Reaches, turns, bobs and paces about. */
function lively(t) {
  const person = standing({
    yaw: 30 * Math.sin(1.3 * t),
    pitch: 15 * Math.sin(t),
    drop: 0.06 * (1 - Math.cos(2 * t)),
  });
  person.left[1] += 0.3 * Math.sin(1.7 * t);
  person.right[2] -= 0.2 * Math.sin(2.3 * t);
  return moved(person, placed([0.5 * (1 - Math.cos(t)), 0, 0], 25 * Math.sin(0.7 * t)));
}

function moved(person, by) {
  const of = (values) =>
    Object.assign(new Placement(), { position: values.slice(0, 3), rotation: values.slice(3) });
  const move = (values) => [...new Placement().compose(of(by), of(values)).data];
  return { head: move(person.head), left: move(person.left), right: move(person.right) };
}

const headingOf = (frame, bone) => quat.heading(frame.turn(bone)) / DEGREE;
const turnOf = (frames, bone) =>
  Math.max(
    ...frames.map((frame) =>
      Math.abs(wrapAngle((headingOf(frame, bone) - headingOf(frames[0], bone)) * DEGREE)),
    ),
  ) / DEGREE;

describe.each([
  ['learned', {}],
  ['analytic', { engine: undefined }],
])('the %s solver', (_, options) => {
  const settled = (more = {}) => {
    const rehearsal = new Rehearsal({ ...options, ...more });
    return { rehearsal, before: rehearsal.run(3, () => standing()).at(-1) };
  };

  test('puts head and wrists exactly where they are tracked', () => {
    new Rehearsal(options).run(6, lively).forEach((frame, index) => {
      const { head, left, right } = lively(index / 72);
      expect(vec3.distance(frame.eyes, head)).toBeLessThan(1e-6);
      expect(
        vec3.distance(frame.at('leftHand'), left) + vec3.distance(frame.at('rightHand'), right),
      ).toBeLessThan(1e-6);
    });
  });

  test('stands with its soles on the floor', () => {
    const { before } = settled();
    for (const side of ['left', 'right']) expect(Math.abs(soleHeight(before, side))).toBeLessThan(0.01);
    expect(kneeBend(before)).toBeLessThan(30);
  });

  test('does not shuffle or sway for someone who only looks around', () => {
    const frames = settled().rehearsal.run(20, (t) =>
      standing({ yaw: 60 * Math.sin(t), pitch: 30 * Math.sin(0.63 * t) }),
    );
    expect(Math.max(travel(frames, 'leftToes'), travel(frames, 'rightToes'))).toBeLessThan(0.01);
    expect(travel(frames, 'hips')).toBeLessThan(0.02);
  });

  test('keeps the torso facing ahead as the head pitches 100° down', () => {
    const frames = settled().rehearsal.run(4, (t) => standing({ pitch: -25 * t }));
    expect(Math.max(turnOf(frames, 'hips'), turnOf(frames, 'upperChest'))).toBeLessThan(10);
  });

  test('eases a lost hand down and back, while the torso stays put', () => {
    const { rehearsal, before } = settled();
    const frames = [before, ...rehearsal.run(2, (t) => ({ ...standing(), ...(t < 1 && { left: null }) }))];
    expect(Math.min(...frames.map((frame) => frame.at('leftHand')[1]))).toBeGreaterThan(0.7);
    expect(largestStep(frames, 'leftHand')).toBeLessThan(0.045);
    expect(travel(frames, 'upperChest')).toBeLessThan(0.04);
    expect(vec3.distance(frames[72 + 25].at('leftHand'), standing().left)).toBeLessThan(1e-6);
    const gone = rehearsal.run(5, () => ({ ...standing(), left: null })).at(-1);
    expect(gone.at('leftHand')[1]).toBeLessThan(0.95);
  });

  test('swaps controllers for hands with no jump', () => {
    const { rehearsal, before } = settled();
    const bare = { ...standing(), left: placed([-0.26, 1.13, -0.3], 0, 0, 20), kind: TrackerKind.hand };
    const frames = [before, ...rehearsal.run(0.5, () => bare)];
    expect(largestStep(frames, 'leftHand')).toBeLessThan(0.02);
    expect(vec3.distance(frames.at(-1).at('leftHand'), bare.left)).toBeLessThan(1e-6);
  });

  test('gives a straight, steady arm for a reach 15 cm too long', () => {
    const { rehearsal } = settled({ shape: DEFAULT_SHAPE });
    const frames = rehearsal
      .run(3, (t) => ({ ...standing(), right: placed([0.18, 1.38, -0.25 - 0.47 * Math.min(1, t)]) }))
      .slice(-72);
    const { at } = frames.at(-1);
    const bend =
      vec3.distance(at('rightLowerArm'), at('rightUpperArm')) +
      vec3.distance(at('rightLowerArm'), at('rightHand'));
    expect(bend - vec3.distance(at('rightUpperArm'), at('rightHand'))).toBeLessThan(0.002);
    expect(largestStep(frames, 'rightLowerArm')).toBeLessThan(0.002);
  });

  test('never flips an elbow as the arm circles and the wrist spins', () => {
    const frames = settled().rehearsal.run(8, (t) => {
      const circling = placed(
        [0.25 + 0.1 * Math.sin(3 * t), 1.38 - 0.4 * Math.cos(2 * t + 0.7), -0.4 * Math.sin(2 * t + 0.7)],
        0,
        0,
        140 * t - 80,
      );
      return { ...standing(), right: circling };
    });
    expect(largestStep(frames, 'rightLowerArm')).toBeLessThan(0.06);
  });

  test('is the same anywhere in the world, facing any way', () => {
    const by = placed([9000, 0, -4000], 130);
    const here = new Rehearsal(options).run(4, lively).at(-1);
    const there = new Rehearsal(options).run(4, (t) => moved(lively(t), by)).at(-1);
    for (const joint of BODY) {
      expect(
        vec3.distance(vec3.transform(vec3.create(), by, by.slice(3), here.at(joint)), there.at(joint)),
      ).toBeLessThan(0.001);
    }
  });

  test.each([true, false])('is not disturbed by a recentre (announced: %s)', (announced) => {
    const { rehearsal, before } = settled();
    const by = announced ? placed([0.05, 0, 0], 20) : placed([2, 0, 1], 90);
    rehearsal.sample.recentres += Number(announced);
    for (const frame of rehearsal.run(1, () => moved(standing(), by))) {
      expect(frame.pose.cuts).toBe(before.pose.cuts + 1);
      for (const joint of BODY) {
        expect(
          vec3.distance(vec3.transform(vec3.create(), by, by.slice(3), before.at(joint)), frame.at(joint)),
        ).toBeLessThan(0.01);
      }
    }
  });

  test('steps when the rig is moved, with planted feet still on the ground, and then stands again', () => {
    const { rehearsal, before } = settled();
    const frames = rehearsal.run(4, (t, sample) => ((sample.rigOnGround.position[2] = -1.2 * t), standing()));
    const toe = frames.map((frame, i) => frame.at('leftToes')[2] - (1.2 * i) / 72);
    const stillShare = toe.slice(1).filter((z, i) => Math.abs(z - toe[i]) * 72 < 0.1).length / toe.length;
    expect(stillShare).toBeGreaterThan(0.35);
    expect(Math.max(...frames.map((frame) => soleHeight(frame)))).toBeGreaterThan(0.03);
    expect(
      Math.max(...frames.map((frame) => vec3.flatDistance(frame.at('hips'), before.at('hips')))),
    ).toBeLessThan(0.02);
    expect(
      Math.max(...frames.map((frame) => vec3.distance(frame.at('leftHand'), standing().left))),
    ).toBeLessThan(1e-6);
    const after = rehearsal.run(3, () => standing());
    expect(largestStep([before, ...frames, ...after], 'leftToes') * 72).toBeLessThan(5.5);
    expect(travel(after.slice(-72), 'leftToes')).toBeLessThan(0.002);
    expect(vec3.distance(after.at(-1).eyes, standing().head)).toBeLessThan(1e-6);
  });

  test.each([
    ['a teleport', (_, { rigOnGround }) => rigOnGround.position.set([10, 0, -5]), 1],
    [
      'a snap turn',
      (_, { rigOnGround }) => quat.fromYawPitchRoll(rigOnGround.rotation, 30 * DEGREE, 0, 0),
      1,
    ],
    [
      'a ride that tilts',
      (t, sample) => (
        (sample.riding = true),
        sample.rigOnGround.data.set(placed([4 * t, t, 0], 40 * t, 20 * t))
      ),
      0,
    ],
  ])('takes no step on %s', (_, moveRig, cuts) => {
    const { rehearsal, before } = settled();
    const frames = [
      before,
      ...rehearsal.run(
        1,
        (t, sample) => (moveRig(t, sample), sample.rig.copy(sample.rigOnGround), standing()),
      ),
    ];
    expect(travel(frames, 'leftToes')).toBeLessThan(0.003);
    expect(frames.at(-1).pose.cuts - before.pose.cuts).toBe(cuts);
  });

  test.each([
    ["a teleport of the rig's parent", (t) => (t > 0.5 ? 10 : 0)],
    ['the start of a flight at 30 m/s, and no other frame of it', (t) => 30 * t],
  ])('marks as a cut %s', (_, x) => {
    const { rehearsal, before } = settled();
    const frames = rehearsal.run(1, (t, sample) => ((sample.rig.position[0] = x(t)), standing()));
    expect(frames.at(-1).pose.cuts - before.pose.cuts).toBe(1);
  });

  test('with a known shape, stands on the floor', () => {
    expect(Math.abs(soleHeight(settled({ shape: DEFAULT_SHAPE }).before))).toBeLessThan(0.01);
  });

  test.each([NaN, 0.2])('stands on a floor that is 0.2 m up, with the ground at %d', (ground) => {
    const rehearsal = new Rehearsal({ settings: { floorOffset: 0.2 } });
    rehearsal.sample.groundHeights.fill(ground);
    const frame = rehearsal.run(2, () => ({ head: [0, 1.78, 0, 0, 0, 0, 1] })).at(-1);
    expect(soleHeight(frame)).toBeCloseTo(0.2, 1.7);
  });

  test("stands on the app's ground", () => {
    const { rehearsal } = settled();
    rehearsal.sample.groundHeights.set([0.15, 0]);
    const frame = rehearsal.run(1, () => standing()).at(-1);
    expect(soleHeight(frame, 'left')).toBeCloseTo(0.15, 2);
    expect(Math.abs(soleHeight(frame, 'right'))).toBeLessThan(0.01);
  });

  test.each([
    [
      'NaN',
      () => ({ head: Array(7).fill(NaN), left: [0, Infinity, 0, 0, 0, 0, 1], right: Array(7).fill(NaN) }),
    ],
    ['zero quaternions', () => ({ head: Array(7).fill(0), left: Array(7).fill(0), right: Array(7).fill(0) })],
    [
      'huge numbers',
      () => ({
        head: [1e300, 0, 0, 0, 0, 0, 1],
        left: [5e4, 0, 0, 1e200, 0, 0, 1],
        right: placed([900, 0, 0]),
      }),
    ],
    ['time running backwards', (_, sample) => ((sample.time -= 500), standing())],
    ['time that is no number', (t, sample) => ((sample.time = t < 0.4 ? NaN : 9000), standing())],
    [
      'a broken rig',
      (t, sample) => (
        sample.rigOnGround.data.set(t < 0.4 ? Array(7).fill(NaN) : placed([0, 0, 0])),
        standing()
      ),
    ],
  ])('is not poisoned by %s', (_, fault) => {
    const { rehearsal, before } = settled();
    const frames = [...rehearsal.run(0.5, fault), ...rehearsal.run(4, () => standing())];
    expect(frames.every(({ pose }) => allFinite(pose.data))).toBe(true);
    for (const joint of ['hips', 'leftLowerArm', 'leftHand'])
      expect(vec3.distance(frames.at(-1).at(joint), before.at(joint))).toBeLessThan(0.06);
  });

  test('follows trackers strapped to the hips and a foot at any angle', () => {
    const { rehearsal, before } = settled();
    const strap = (bone, shift) =>
      rehearsal.sample.body[Joint[bone]].set(
        placed([...vec3.add(vec3.create(), before.at(bone), shift)], 70, 20, 45),
        TrackerKind.strapped,
      );
    const script = (amount) => {
      strap('hips', [0.07 * amount, -0.04 * amount, 0.1]);
      strap('leftFoot', [0.03, 0.05 + 0.25 * amount, -0.3 * amount]);
      return standing({ drop: 0.05 * amount });
    };
    const frames = rehearsal.run(2, (t) => script(smoothstep(0.5, 1.5, t)));
    expect(travel([before, ...frames.slice(0, 30)], 'leftFoot')).toBeLessThan(0.01);
    const shift = (bone) => vec3.subtract(vec3.create(), frames.at(-1).at(bone), before.at(bone));
    expect(vec3.distance(shift('leftFoot'), [0, 0.25, -0.3])).toBeLessThan(0.005);
    expect(vec3.distance(shift('hips'), [0.07, -0.04, 0])).toBeLessThan(0.015);
  });

  test('takes the stance from foot trackers that come on while one foot is ahead', () => {
    const { rehearsal } = settled();
    const { body } = rehearsal.sample;
    body[Joint.leftFoot].set(placed([-0.2, 0.1, -0.1], 70, 20, 45), TrackerKind.strapped);
    body[Joint.rightFoot].set(placed([0.2, 0.1, 0.15], -30, 50, 0), TrackerKind.strapped);
    const { at } = rehearsal.run(1, () => standing({ drop: 0.03 })).at(-1);
    const gap = vec3.subtract(vec3.create(), at('rightFoot'), at('leftFoot'));
    expect(vec3.distance(gap, [0.4, 0, 0.25])).toBeLessThan(0.05);
  });
});

test('the result is the same at any frame rate', () => {
  const [reference, ...others] = [120, 30, 72, 90].map((rate) =>
    new Rehearsal({ rate, shape: DEFAULT_SHAPE })
      .run(6, lively)
      .filter((_, frame) => frame % (rate / 6) === 0),
  );
  for (const frames of others) {
    const gaps = frames.flatMap((frame, i) =>
      BODY.map((joint) => vec3.distance(frame.at(joint), reference[i].at(joint))),
    );
    expect(Math.max(...gaps)).toBeLessThan(0.01);
  }
});

test('the learned prior takes over from the analytic one with no pop', () => {
  const rehearsal = new Rehearsal({ engine: undefined });
  const before = rehearsal.run(1, () => standing()).at(-1);
  rehearsal.solver.useEngine(engine);
  const frames = [before, ...rehearsal.run(2, () => standing())];
  expect(Math.max(...BODY.map((joint) => largestStep(frames, joint)))).toBeLessThan(0.01);
  expect(Math.max(...BODY.map((joint) => travel(frames, joint)))).toBeGreaterThan(0.005);
});

test("the late latch shows this frame's head, wrists and fingers on a pose from half a second ago", () => {
  const rehearsal = new Rehearsal({ shape: DEFAULT_SHAPE });
  const old = rehearsal.run(2, lively).at(-1);
  const earlier = new TrackingSample();
  earlier.data.set(rehearsal.sample.data);
  rehearsal.run(0.5, (t) => lively(2 + t));
  const { head, hands } = rehearsal.sample;
  quat.fromAxisAngle(hands[0].fingers[3], vec3.Z, -1);
  const pose = new LateLatch().apply(old.pose, earlier, rehearsal.sample);
  const { positions } = new Joints().update(pose);
  expect(
    vec3.distance(
      vec3.lerp(vec3.create(), positions[Joint.leftEye], positions[Joint.rightEye], 0.5),
      head.position,
    ),
  ).toBeLessThan(1e-6);
  expect(vec3.distance(positions[Joint.leftHand], hands[0].wrist.position)).toBeLessThan(1e-6);
  expect(quat.angle(pose.rotations[Joint.leftIndexProximal], hands[0].fingers[3])).toBeLessThan(1e-6);
});
