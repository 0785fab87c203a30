import {
  DEFAULT_SHAPE,
  DEGREE,
  Joint,
  Joints,
  Place,
  Pose,
  RETARGET_MODES,
  Retargeter,
  checkedSeat,
  quat,
  seatDepth,
  vec3,
} from '@kinroom/core';
import {
  LateLatch,
  LocalBody,
  RemoteSeat,
  SeatedBody,
  SeatsModel,
  TrackerKind,
  TrackingSample,
} from '@kinroom/solver-worker';
import { Group, Object3D, PerspectiveCamera, Scene, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { poseAtPlace } from '../../packages/solver-worker/src/playout/place-pose.ts';
import { SourceComposer } from '../../packages/web-client/src/input/sources/source-composer.ts';
import { Tracking } from '../../packages/web-client/src/input/tracking.ts';
import { OwnSeat } from '../../packages/web-client/src/room/seats/own-seat.ts';
import { readTraces } from '../../tools/data/traces.ts';
import { cartoon, gapBetween, placedBall } from '../support/cartoons.ts';
import { describeWithData } from '../support/data.ts';
import { largestStep, soleHeight, standing, travel } from '../support/person.ts';
import { sourceOf } from '../support/sourced-wearer.ts';

const RATE = 60;
const CHAIR = { position: [0.2, 0.45, -0.8], heading: 0 };
const STOOL = { ...CHAIR, position: [0.2, 0.76, -0.8] };

/** The page's tracking and seat, and the worker's solver, in made-up time. The room gives every seat that is asked for. */
function wearer({ isHeadset = false, hasRig = true, scale = 1, person = () => standing() } = {}) {
  const scene = new Scene();
  const camera = new PerspectiveCamera();
  const rig = new Group();
  scene.add(hasRig ? rig.add(camera) : camera);
  rig.scale.setScalar(scale);
  camera.position.y = DEFAULT_SHAPE.eyeHeight - 0.005;
  const options = { renderer: { xr: { isPresenting: isHeadset } }, camera, desktopControls: false };
  const tracking = new Tracking(options, () => {}, scene);
  tracking.space.scales = [0.1, 10];
  tracking.bodyOptions.settings = {};
  const local = { pose: new Pose() };
  const remote = new Map();
  const model = new SeatsModel({ request: async () => {} }, (_, seat) => own.change(seat));
  const own = new OwnSeat({ options, tracking, roster: { local, remote } }, model);
  const body = new LocalBody();
  body.seated = new SeatedBody();
  const solved = new TrackingSample();
  const view = () =>
    isHeadset
      ? rig.localToWorld(new Vector3(...solved.head.position))
      : camera.getWorldPosition(new Vector3());

  const run = (seconds, script = person) =>
    Array.from({ length: Math.round(seconds * RATE) }, (_, frame) => {
      const tracked = script(frame / RATE);
      own.prepare(isHeadset);
      const sample = tracking.read(tracking.sample.time + 1000 / RATE, undefined);
      if (isHeadset) {
        sample.head.set(tracked.head);
        sample.hands[0].wrist.set(tracked.left, TrackerKind.controller);
        sample.hands[1].wrist.set(tracked.right, TrackerKind.controller);
      }
      solved.data.set(sample.data);
      local.pose
        .copy(body.solve(solved))
        .resize(sample.scale)
        .transform(sample.rig.position, sample.rig.rotation);
      const pose = new Pose().copy(local.pose);
      const { positions, rotations } = new Joints().update(pose);
      return {
        pose,
        view: view().toArray(),
        rig: rig.position.toArray(),
        eyes: vec3.lerp(vec3.create(), positions[Joint.leftEye], positions[Joint.rightEye], 0.5),
        seat: vec3.lerp(vec3.create(), positions[Joint.leftUpperLeg], positions[Joint.rightUpperLeg], 0.5),
        at: (name) => positions[Joint[name]],
        turn: (name) => rotations[Joint[name]],
      };
    });
  const sit = (chair, more, locked = false) => model.handle({ seat: own.describe(chair, more), locked });
  run(0.5);
  return { scene, camera, rig, tracking, model, own, body, remote, solved, run, sit };
}

/** How far the hips are from their place on a seat. */
function offSeat({ seat, pose }, { position: [x, y, z] }) {
  return vec3.distance(seat, [x, y + pose.scale * seatDepth(pose.shape), z]);
}

/** How far the feet travel while they are on the floor. */
function slide(frames) {
  let metres = 0;
  for (const side of ['left', 'right'])
    for (let i = 1; i < frames.length; i++)
      if (Math.max(soleHeight(frames[i], side), soleHeight(frames[i - 1], side)) < 0.004)
        metres += vec3.flatDistance(frames[i].at(`${side}Foot`), frames[i - 1].at(`${side}Foot`));
  return metres;
}

const most = (frames, measure) => Math.max(...frames.map(measure));
const moved = (person, by) =>
  Object.fromEntries(
    Object.entries(person).map(([part, at]) => [part, at.map((value, i) => value + (by[i] ?? 0))]),
  );

test("a face source turns and leans a sitter's head, and their hips and view stay", () => {
  const { run, sit, tracking } = wearer();
  sit(CHAIR);
  const before = run(1.5).at(-1);
  const points = { head: { position: [0.08, 0, 0.05], confidence: 1 } };
  const source = { ...sourceOf('webcam', ['face'], 'arkit'), points };
  quat.fromAxisAngle(source.pose.rotations[Joint.head], vec3.Y, 0.4);
  tracking.mixer.composer = new SourceComposer(tracking.mixer);
  tracking.mixer.share.face = true;
  tracking.mixer.sources.add(source);
  const after = run(1).at(-1);
  expect(quat.angle(after.turn('head'), before.turn('head'))).toBeCloseTo(0.4, 1);
  expect(vec3.flatDistance(after.at('head'), before.at('head'))).toBeGreaterThan(0.07);
  expect(offSeat(after, CHAIR)).toBeLessThan(0.02);
  expect(after.view).toEqual(before.view.map((value) => expect.closeTo(value, 3)));
});

describe.each([
  ['a desktop', {}],
  ['a desktop with no player rig', { hasRig: false }],
  ['a headset, really standing', { isHeadset: true }],
  ['a headset, really sitting', { isHeadset: true, person: () => standing({ drop: 0.4 }) }],
])('on %s', (_, options) => {
  test('sitting down and standing up are smooth, and end on the seat and in front of it', () => {
    const { run, sit, model, body } = wearer(options);
    if (options.person) body.configure({ height: 1.7, seated: true });
    const before = run(0.3).at(-1);
    sit(CHAIR);
    const down = [before, ...run(1.5)];
    const seated = down.at(-1);
    expect(offSeat(seated, CHAIR)).toBeLessThan(0.001);
    expect(seated.view[1]).toBeCloseTo(1.23, 1);
    expect(vec3.distance(seated.eyes, seated.view)).toBeLessThan(0.01);
    expect(quat.heading(seated.turn('head'))).toBeCloseTo(0, 2);
    for (const side of ['left', 'right']) expect(soleHeight(seated, side)).toBeCloseTo(0, 2);

    void model.stand();
    const up = [seated, ...run(1.5)];
    const after = up.at(-1);
    expect(after.view[1]).toBeCloseTo(before.view[1], 3);
    expect(after.view[2] - CHAIR.position[2]).toBeCloseTo(0.5, 1);
    expect(after.pose.seated).toBe(0);
    expect(after.pose.cuts).toBe(before.pose.cuts);
    expect(after.pose.shape.height).toBeCloseTo(before.pose.shape.height, 2);
    for (const frames of [down, up]) {
      for (const joint of ['hips', 'head', 'leftLowerLeg', 'rightFoot', 'leftHand'])
        expect(largestStep(frames, joint), joint).toBeLessThan(0.075);
      expect(slide(frames)).toBeLessThan(0.03);
    }
    const jumps = down.filter(({ rig }, i) => i > 0 && vec3.distance(rig, down[i - 1].rig) > 1e-9);
    expect(jumps.length === 1).toBe(!!options.isHeadset);
  });
});

test.each([
  ['a stool', STOOL, 0.19],
  ['a stool with a rung', { ...STOOL, footRest: 0.3 }, 0.3],
  ['a sofa', { position: [0, 0.38, -1], heading: 2, back: 0.3 }, 0],
  ['the floor', { position: [0, 0, -1], heading: -1 }, 0],
])('the feet hang, rest or find the floor from %s, and the hands lie on the thighs', (_, seat, soles) => {
  const { run, sit } = wearer();
  sit(seat);
  const seated = run(1.5).at(-1);
  expect(offSeat(seated, seat)).toBeLessThan(0.001);
  expect(quat.heading(seated.turn('hips'))).toBeCloseTo(seat.heading, 3);
  expect(Math.abs(soleHeight(seated) - soles)).toBeLessThan(0.03);
  const thigh = vec3.lerp(vec3.create(), seated.at('leftUpperLeg'), seated.at('leftLowerLeg'), 0.5);
  expect(vec3.distance(seated.at('leftHand'), thigh)).toBeLessThan(0.15);
});

test('looking aside and leaning move the head and spine, and never the hips or legs', () => {
  const { run, sit } = wearer({ isHeadset: true });
  sit(CHAIR);
  run(1.2);
  const looking = run(3, (t) => standing({ yaw: 90 * Math.sin(2 * t), pitch: -15 * Math.sin(t) }));
  const leaning = run(2, (t) => {
    const lean = 0.5 * Math.sin((Math.PI * t) / 2);
    return moved(standing(), [0, 0.55 * (Math.cos(lean) - 1), -0.55 * Math.sin(lean)]);
  });
  const frames = [...looking, ...leaning];
  for (const joint of ['hips', 'leftLowerLeg', 'rightFoot'])
    expect(travel(frames, joint)).toBeLessThan(0.001);
  expect(most(frames, ({ eyes, view }) => vec3.distance(eyes, view))).toBeLessThan(0.03);
  expect(most(looking, ({ turn }) => quat.heading(turn('head')))).toBeCloseTo(90 * DEGREE, 1);
  expect(most(looking, ({ turn }) => quat.heading(turn('upperChest')))).toBeGreaterThan(20 * DEGREE);
  expect(travel(looking, 'leftHand')).toBeLessThan(0.001);
  expect(travel(leaning, 'leftHand')).toBeGreaterThan(0.25);
});

test('the late latch keeps the hips on the seat', () => {
  const { run, sit, body, solved } = wearer({ isHeadset: true });
  sit(CHAIR);
  run(1.2);
  const newer = new TrackingSample();
  newer.data.set(solved.data);
  newer.head.position[0] += 0.03;
  expect(vec3.distance(new LateLatch().apply(body.pose, solved, newer).hips, body.pose.hips)).toBeLessThan(
    1e-6,
  );
});

test('whoever walks off stands up where they are, unless the seat is locked', () => {
  for (const locked of [false, true]) {
    const { run, sit, model } = wearer({ isHeadset: true });
    sit(CHAIR, {}, locked);
    run(1.2);
    const frames = run(3, (t) => moved(standing(), [0, 0, -0.6 * Math.min(t, 1.8)]));
    expect(model.own !== undefined).toBe(locked);
    expect(offSeat(frames.at(-1), CHAIR) < 0.001).toBe(locked);
    expect(frames.at(-1).rig[1] > -1e-6).toBe(!locked);
    expect(largestStep(frames, 'hips')).toBeLessThan(0.05);
  }
});

test('someone who then really sits down has their view raised again, and stands up by really standing', () => {
  const { run, sit, model } = wearer({ isHeadset: true });
  sit(CHAIR);
  const { view } = run(1.2).at(-1);
  const sunk = run(2.5, (t) => standing({ drop: 0.4 * Math.min(t, 1) })).at(-1);
  expect(sunk.view[1]).toBeCloseTo(view[1], 2);
  const risen = run(2.5, (t) => standing({ drop: 0.4 * Math.max(1 - t, 0) })).at(-1);
  expect(model.own).toBeUndefined();
  expect(risen.rig[1]).toBeCloseTo(0, 6);
});

test('a teleport by the app stands someone up, and keeps the height that it gave', () => {
  const { run, sit, model, rig } = wearer();
  sit(CHAIR);
  const { pose } = run(1.2).at(-1);
  rig.position.set(8, 3, 0);
  const after = run(0.3).at(-1);
  expect(model.own).toBeUndefined();
  expect(vec3.distance(after.rig, [8, 3, 0])).toBeLessThan(1e-6);
  expect(after.pose.cuts).toBeGreaterThan(pose.cuts);
  expect(after.pose.seated).toBe(0);
});

test('an app that stands someone up and moves them away at once has its way', () => {
  const { run, sit, model, rig } = wearer();
  sit(CHAIR);
  run(1.2);
  void model.stand();
  rig.position.x = 8;
  const [x, y] = run(1).at(-1).rig;
  expect([x, y]).toEqual([expect.closeTo(8), expect.closeTo(0)]);
});

test.each([0, 0.2])('the view can be put back at once, %s s into standing up, as on leaving', (seconds) => {
  const { run, sit, model, own } = wearer();
  sit(CHAIR);
  const { cuts } = run(1.2).at(-1).pose;
  void model.stand();
  run(seconds);
  own.putBack();
  const [{ rig, pose }] = run(0.1);
  expect([rig[1], pose.seated, pose.cuts > cuts]).toEqual([expect.closeTo(0), 0, true]);
});

test('a far seat is reached by a teleport, and someone stands up beside whoever is in front', () => {
  const { run, sit, model, remote } = wearer();
  const seat = { position: [9, 0.45, 5] };
  const { cuts } = run(0.1).at(-1).pose;
  sit(seat);
  const frames = run(1.2);
  expect(frames.every(({ pose }) => pose.cuts === cuts + 1)).toBe(true);
  expect(largestStep(frames, 'hips')).toBeLessThan(0.03);
  const other = new Pose().transform(vec3.create(9, 0, 5.5), quat.IDENTITY);
  remote.set(2, { hasPose: true, pose: other });
  void model.stand();
  expect(vec3.flatDistance(run(1).at(-1).view, other.hips)).toBeGreaterThan(0.4);
});

test.each(['the seat', 'its parent', 'the app'])(
  'a seat rides a platform, with the rig carried by %s',
  (carrier) => {
    const { scene, rig, tracking, run, sit, model } = wearer({ isHeadset: true });
    const [boat, bench] = [new Group(), new Object3D()];
    scene.add(boat.add(bench));
    bench.position.set(0.3, 0.45, -0.5);
    tracking.platforms.set(7, boat);
    if (carrier === 'its parent') boat.add(rig);
    sit(bench);
    expect(model.own).toMatchObject({ id: '7@30,45,-50', platform: 7, height: 0.45 });
    run(1.2);
    const frames = run(2, (t) => {
      if (carrier === 'the app') boat.attach(rig);
      boat.position.set(3 * t, 0.5 * t, 0);
      boat.rotation.y = t;
      if (carrier === 'the app') scene.attach(rig);
      return standing();
    });
    const last = frames.at(-1);
    expect(offSeat(last, { position: bench.getWorldPosition(new Vector3()).toArray() })).toBeLessThan(0.001);
    expect(vec3.distance(last.eyes, last.view)).toBeLessThan(0.01);
    expect(tracking.sample.platform).toBe(7);
  },
);

test.each([0.2, 4])('someone at a scale of %s sits on a seat of their size', (scale) => {
  const { run, sit } = wearer({ scale });
  const seat = { position: CHAIR.position.map((metres) => metres * scale) };
  sit(seat);
  const seated = run(1.2).at(-1);
  expect(offSeat(seated, seat)).toBeLessThan(0.001 * scale);
  expect(seated.at('leftFoot')[1] / scale).toBeCloseTo(DEFAULT_SHAPE.rest[Joint.leftFoot][1], 2);
  expect(vec3.distance(seated.eyes, seated.view)).toBeLessThan(0.01 * scale);
});

test('an object is a seat by its name, place and facing, and a bad seat is named', () => {
  const { scene, own } = wearer();
  const chair = new Object3D();
  scene.add(chair);
  chair.position.set(1, 0.5, 2);
  chair.rotation.y = 2.5;
  expect(own.describe(chair)).toMatchObject({
    id: '0@100,50,200',
    height: 0.5,
    heading: expect.closeTo(2.5),
  });
  chair.name = 'throne';
  expect(own.describe(chair, { footRest: 0.1 })).toMatchObject({ id: 'throne', footRest: 0.1 });
  expect(() => own.describe(undefined)).toThrow('a seat needs a position');
  expect(() => own.describe({ position: [0, NaN, 0] })).toThrow("a seat's position must be a number");
  expect(() => own.describe(chair, { footRest: 1 })).toThrow('footRest must be a number from 0 to 0.5');
  expect(() => own.describe({ ...CHAIR, platform: 3 })).toThrow('no platform 3');
  expect(() => wearer({ isHeadset: true, hasRig: false }).own.describe(CHAIR)).toThrow('player rig');
});

describe('others', () => {
  const seat = checkedSeat({ ...CHAIR, heading: 1, back: 0.2 });
  const seatedFrame = () => {
    const { run, sit } = wearer();
    sit(seat);
    return run(1.5).at(-1);
  };

  test('know that a pose is on the seat, and seat one of the place tier', () => {
    const frame = seatedFrame();
    const remote = new RemoteSeat(seat);
    const pose = poseAtPlace(new Pose(), new Place().setFrom(frame.pose, new Joints().update(frame.pose)));
    remote.sitAtPlace(pose);
    remote.mark(pose);
    expect(pose.seated).toBe(1);
    const { positions } = new Joints().update(pose);
    for (const joint of ['hips', 'head', 'leftFoot', 'rightHand'])
      expect(vec3.distance(positions[Joint[joint]], frame.at(joint))).toBeLessThan(0.02);
    const standingBy = new Pose().transform(vec3.create(0.5, 0, -0.5), quat.IDENTITY);
    remote.sitAtPlace(standingBy);
    remote.mark(standingBy);
    expect([standingBy.seated, standingBy.hips[1]]).toEqual([0, DEFAULT_SHAPE.rest[0][1]]);
  });

  test.each([0.35, 1.5])("put on the seat an avatar with legs %s times a person's, in every mode", (legs) => {
    const { pose } = seatedFrame();
    const { binding } = cartoon({ legs, head: 0.15, belly: 0.12 });
    for (const mode of RETARGET_MODES)
      for (const firstPerson of [false, true]) {
        const retargeter = Object.assign(new Retargeter(binding, { mode }), { firstPerson });
        const { worldPositions } = retargeter.apply(pose);
        const above = worldPositions[Joint.leftUpperLeg][1] - seat.position[1];
        // A stouter body has more under its hip joints.
        expect(above / seatDepth(pose.shape), mode).toBeGreaterThan(0.7);
        expect(above / seatDepth(pose.shape), mode).toBeLessThan(1.51);
        expect(mode !== 'adaptive' || worldPositions[Joint.leftFoot][1] > 0.04).toBe(true);
      }
  });
});

test('an avatar whose feet stick out from the seat rests its hands on them, and not in them', () => {
  const { run, sit } = wearer();
  sit(CHAIR);
  const { binding, hands, feet } = cartoon({ legs: 0.3, head: 0.15, belly: 0.15 });
  const result = new Retargeter(binding).apply(run(1.5).at(-1).pose);
  for (const side of [0, 1])
    expect(gapBetween(placedBall(result, hands[side]), placedBall(result, feet[side]))).toBeGreaterThan(
      -0.02,
    );
});

test('a long-trunked avatar sits with its chest behind the eyes of its wearer', () => {
  const { run, sit } = wearer();
  sit(CHAIR);
  const { pose, eyes } = run(1.2).at(-1);
  const { binding, chest } = cartoon({ legs: 0.3, head: 0.1, belly: 0.15 });
  const retargeter = Object.assign(new Retargeter(binding), { firstPerson: true });
  const { centre, radius } = placedBall(retargeter.apply(pose), chest);
  expect(centre[1] + radius).toBeGreaterThan(eyes[1]);
  expect(centre[2] + radius).toBeLessThan(eyes[2] + 0.02);
});

test("someone stands up beside the seat if the app's collision hook blocks its front", () => {
  const { run, sit, model, tracking } = wearer();
  const table = CHAIR.position[2] + 0.25;
  tracking.bodyOptions.collide = (_, to) => void (to.z = Math.min(to.z, table));
  sit(CHAIR);
  run(1.2);
  void model.stand();
  expect(run(1).at(-1).view[2]).toBeLessThan(table);
});

describeWithData('with real head and hand recordings', () => {
  test('the hips and legs stay put, and the trunk follows the head with no jump', () => {
    for (const { name, frames } of readTraces()) {
      const usable = frames.filter(({ head }) => head);
      let next = 0;
      const play = (t) => {
        while (next < usable.length - 1 && usable[next + 1].t - usable[0].t <= t) next++;
        return { head: usable[next].head, left: usable[next].leftWrist, right: usable[next].rightWrist };
      };
      const { run, sit } = wearer({ isHeadset: true, person: () => play(0) });
      sit(CHAIR, {}, true);
      run(1.1);
      const shown = run(3, play);
      expect(
        most(shown, (frame) => offSeat(frame, CHAIR)),
        name,
      ).toBeLessThan(0.001);
      expect(
        shown.every(({ pose }) => pose.data.every(Number.isFinite)),
        name,
      ).toBe(true);
      const extra = shown
        .slice(1)
        .map(
          (frame, i) =>
            vec3.distance(frame.at('upperChest'), shown[i].at('upperChest')) -
            vec3.distance(frame.view, shown[i].view),
        );
      expect(Math.max(...extra), name).toBeLessThan(0.04);
    }
  });
});
