import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  ARMS,
  BODY_BONE_COUNT,
  BONE_NAMES,
  DEFAULT_SHAPE,
  DEGREE,
  Joint,
  Joints,
  LIMBS,
  Pose,
  Shape,
  allFinite,
  readJoints,
  vec3,
  writeTracking,
} from '@kinroom/core';
import { solveTracking } from '@kinroom/solver-worker';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { kneeBend } from '../../bench/body/measures.ts';
import { Score } from '../../bench/solver/score.ts';
import { trackingOf } from '../../tools/data/simulated-tracking.ts';
import { readXrBody } from '../../packages/web-client/src/input/xr/xr-body.ts';
import { listTakes, readTakeAtWrists } from '../../tools/data/corpus.ts';
import { readTraces } from '../../tools/data/traces.ts';
import { kinroom, scratchFolder } from '../support/cli.ts';
import { dataPath, describeWithData } from '../support/data.ts';
import { Rehearsal, engine, largestStep, soleHeight } from '../support/person.ts';

const take = (name) => readTakeAtWrists(listTakes().find(({ file }) => file.includes(name)));
let traces;
const recordings = () => (traces ??= readTraces());

describeWithData('the solver on real input', () => {
  test("solves every recording with no non-finite value, no pop beyond the input's own, and straight legs when upright", () => {
    expect(recordings().length).toBe(15);
    for (const { name, frames } of recordings()) {
      const motion = solveTracking({ frames }, { engine });
      const [pose, joints] = [new Pose(), [new Joints(), new Joints()]];
      // One recording has its origin at the head.
      const floor = frames[0].head?.[1] < 0.05 ? frames[0].head[1] - DEFAULT_SHAPE.eyeHeight : 0;
      const found = {};
      let [worst, finite] = [{ excess: 0 }, true];
      let [upright, bent, lowest] = [0, 0, 0];
      frames.forEach((frame, at) => {
        finite &&= allFinite(motion.frame(at, pose).data);
        const [now, before] = [joints[at % 2].update(pose), joints[(at + 1) % 2]];
        for (const { lower } of LIMBS.slice(2)) lowest = Math.min(lowest, now.positions[lower][1] - floor);
        if (now.positions[Joint.hips][1] - floor > pose.shape.rest[Joint.hips][1] - 0.01) {
          upright++;
          bent += Number(LIMBS.slice(2).every((leg) => kneeBend(now, leg) > 20 * DEGREE));
        }
        if (at === 0 || !frames[at - 1].head) return;
        const moves = ['head', 'leftWrist', 'rightWrist'].map((key) => {
          if (!frame[key]) return 0;
          if (frames[at - 1][key])
            return Math.max(
              vec3.distance(frame[key], frames[at - 1][key]),
              frame.t < found[key]?.until ? found[key].pace : 0,
            );
          // A hand that is found far away has 0.3 s to get there.
          const gap = vec3.distance(frame[key], before.positions[Joint[key.replace('Wrist', 'Hand')]]);
          return (found[key] = { until: frame.t + 0.3, pace: gap / 25 }).pace;
        });
        // A running foot does about 6 m/s.
        const allowed = 2 * Math.max(...moves) + 6 * (frame.t - frames[at - 1].t) + 0.02;
        for (let joint = 0; joint < BODY_BONE_COUNT; joint++) {
          // A wrist inside its own shoulder, as when the headset is taken off, leaves the elbow no steady place.
          if (
            ARMS.some(
              ({ upper, lower, end }) =>
                joint === lower && vec3.distance(now.positions[upper], now.positions[end]) < 0.12,
            )
          )
            continue;
          const excess = vec3.distance(now.positions[joint], before.positions[joint]) - allowed;
          if (excess > worst.excess) worst = { excess, joint: BONE_NAMES[joint], t: frame.t - frames[0].t };
        }
      });
      expect.soft({ name, finite, ...worst }).toEqual({ name, finite: true, excess: 0 });
      expect.soft(lowest, `${name}: the lowest knee`).toBeGreaterThan(-0.01);
      expect.soft(bent, `${name}: upright frames with both knees bent`).toBeLessThanOrEqual(0.15 * upright);
    }
  });

  test('shows the seated wearer of a Quest as a seated adult throughout, from wrists alone', () => {
    const { frames } = recordings().find(({ name }) => name === 'quest');
    const motion = solveTracking({ frames });
    const pose = new Pose();
    const heights = frames.map((_, at) => motion.frame(at, pose).shape.height);
    expect(Math.min(...heights)).toBeGreaterThan(1.55);
  });

  // A headset has no skeleton to give, so it takes the first path.
  test.each([
    ['calibrating itself', ({ frames }) => ({ frames }), 7.5, 0.75],
    ['given the true skeleton', (tracking) => tracking, 5.5, 0.75],
  ])(
    '%s, is far nearer the truth than the analytic solver on people it was not trained on',
    (_, input, mostCm, mostShare) => {
      const [learned, analytic] = [new Score(), new Score()];
      for (const truth of ['02_01', '02_04', '08_03', '38_01', '91_02'].map(take)) {
        learned.add(truth, solveTracking(input(trackingOf(truth)), { engine }));
        analytic.add(truth, solveTracking(input(trackingOf(truth))));
      }
      console.log(learned.report(), analytic.report());
      expect(learned.report().meanErrorCm).toBeLessThan(
        Math.min(mostCm, mostShare * analytic.report().meanErrorCm),
      );
    },
  );

  test('runs in convert, where no frame depends on a later line', async () => {
    const folder = scratchFolder();
    const truth = take('02_01');
    const { shape, frames } = trackingOf(truth);
    const convert = async (count) => {
      writeFileSync(
        join(folder, `${count}.tracking.jsonl`),
        writeTracking({ shape, frames: frames.slice(0, count) }),
      );
      await kinroom(
        'convert',
        join(folder, `${count}.tracking.jsonl`),
        join(folder, `${count}.joints.jsonl`),
      );
      return readJoints(readFileSync(join(folder, `${count}.joints.jsonl`), 'utf8'));
    };
    const [whole, part, one] = await Promise.all([frames.length, 80, 1].map(convert));
    expect([part, one]).toEqual([whole.slice(0, 80), whole.slice(0, 1)]);
    const real = new Joints().update(truth.frame(100, new Pose()));
    expect(vec3.distance(whole[100].joints.leftHand, real.positions[Joint.leftHand])).toBeLessThan(1e-4);
    expect(vec3.distance(whole[100].joints.hips, real.positions[Joint.hips])).toBeLessThan(0.06);
  });
});

/** An XRFrame that holds a captured body. */
function bodyFrame(change = (joints) => joints) {
  const { jointNames, matrices } = JSON.parse(readFileSync(dataPath('body/quest3-frame.json'), 'utf8'));
  const joints = new Map(
    jointNames.map((name, i) => {
      const transform = { position: new Vector3(), orientation: new Quaternion() };
      new Matrix4()
        .fromArray(matrices[i])
        .decompose(transform.position, transform.orientation, new Vector3());
      return [name, { transform }];
    }),
  );
  return { body: change(joints), getPose: (joint) => joint, joints };
}

describeWithData("a Quest's body tracking", () => {
  function track(rehearsal, frame, set, seconds = 1) {
    return rehearsal.run(seconds, (_, sample) => {
      for (const joint of sample.body) joint.set(null);
      readXrBody(frame, null, 'upper', sample.body);
      const { position, rotation } = sample.body[Joint.head];
      const [x, y, z, w] = rotation;
      const head = [...vec3.transform(vec3.create(), position, rotation, [0, 0.06, 0.07]), -z, w, x, -y];
      if (set === 'none') for (const joint of sample.body) joint.set(null);
      else readXrBody(frame, null, set, sample.body);
      return { head, left: null, right: null };
    });
  }
  const miss = (frame, solved, bone, name) =>
    vec3.distance(solved.at(bone), frame.joints.get(name).transform.position.toArray());
  const UPPER = [
    ['hips', 'hips'],
    ['upperChest', 'chest'],
    ['leftLowerArm', 'left-arm-lower'],
    ['rightHand', 'right-hand-wrist'],
  ];
  const LEGS = [
    ['leftLowerLeg', 'left-lower-leg'],
    ['rightFoot', 'right-foot-ankle'],
    ['leftToes', 'left-foot-ball'],
  ];

  test("its T-pose is the humanoid's, turned to face -Z", () => {
    const { sample } = new Rehearsal();
    const { joints } = JSON.parse(readFileSync(dataPath('body/tpose-derived.json'), 'utf8'));
    const poses = joints.map(({ name, position, rotation }) => [
      name,
      { transform: { position: new Vector3(...position), orientation: new Quaternion(...rotation) } },
    ]);
    readXrBody({ body: new Map(poses), getPose: (joint) => joint }, null, 'full', sample.body);
    for (const { rotation } of sample.body) expect(Math.abs(rotation[1])).toBeGreaterThan(0.9995);
  });

  test.each([
    ['83 joints', (joints) => joints],
    ['84 joints in another order', (joints) => new Map([['root', {}], ...[...joints].toReversed()])],
  ])('a real frame of %s overrides the prior, joint by joint', (_, change) => {
    const frame = bodyFrame(change);
    const solved = track(new Rehearsal(), frame, 'full').at(-1);
    for (const [bone, name] of [...UPPER, ...LEGS])
      expect(miss(frame, solved, bone, name), bone).toBeLessThan(0.015);
    expect(LIMBS.every(({ lower }) => solved.pose.rotations[lower][3] !== 1)).toBe(true);
  });

  test('the joint set and the fidelity switch while running, with no pop', () => {
    const frame = bodyFrame();
    const rehearsal = new Rehearsal();
    const [full, upper, none] = ['full', 'upper', 'none'].map((set) => track(rehearsal, frame, set));
    for (const [bone, name] of UPPER) expect(miss(frame, upper.at(-1), bone, name), bone).toBeLessThan(0.015);
    expect(miss(frame, upper.at(-1), ...LEGS[1])).toBeGreaterThan(0.015);
    expect(Math.abs(soleHeight(upper.at(-1)))).toBeLessThan(0.02);
    for (const joint of ['hips', 'leftFoot', 'leftHand'])
      expect(largestStep([...full, ...upper, ...none], joint), joint).toBeLessThan(0.03);
  });

  test('an absent or partial body falls back to head and hands', () => {
    const { sample } = new Rehearsal();
    expect(readXrBody({ body: null }, null, 'full', sample.body)).toBe(false);
    const frame = bodyFrame((joints) => new Map([...joints].slice(0, 25)));
    const solved = track(new Rehearsal(), frame, 'full').at(-1);
    expect(allFinite(solved.pose.data)).toBe(true);
    expect(Math.abs(soleHeight(solved))).toBeLessThan(0.02);
  });
});

describeWithData('a rest line with the floor at the toe joint', () => {
  test('gives as good a body as one with real soles', () => {
    const truth = take('08_03');
    const { shape, frames } = trackingOf(truth);
    const soleless = new Shape(shape.data.with(1, shape.data[1] - shape.rest[Joint.leftToes][1]));
    const [usual, other] = [shape, soleless].map(
      (given) =>
        new Score().add(truth, solveTracking({ shape: given, frames }, { engine })).report().meanErrorCm,
    );
    expect(other).toBeLessThan(usual + 0.4);
  });
});
