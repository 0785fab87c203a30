import {
  ARMS,
  DEFAULT_SHAPE,
  DEGREE,
  FACE_CHANNELS,
  Joint,
  Joints,
  Pose,
  getGaze,
  quat,
  seededRandom,
  vec3,
} from '@kinroom/core';
import { curlFingers } from '@kinroom/solver-worker';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { SourcedWearer, sourceOf, weightOf } from '../../../../tests/support/sourced-wearer.ts';
import { ArmFollower } from './arm-follower.ts';
import { FaceFollower } from './face-follower.ts';
import { PUBLISHED_MODEL, fetchFaceModel } from './face-model.ts';
import { FaceSearch } from './face-search.ts';
import { Pacer } from './pacer.ts';

const FRAME_MS = 1000 / 60;
const spread = (values) => Math.max(...values) - Math.min(...values);
const turned = (yaw, pitch, roll) =>
  quat.fromYawPitchRoll(quat.create(), yaw * DEGREE, pitch * DEGREE, roll * DEGREE);

/** Someone with heavy lids and low brows, before a camera that is beside and below them. */
class Sitter {
  follower = new FaceFollower();
  pose = new Pose();
  time = 0;
  noise = 0;
  random = seededRandom(1);

  /** Gives what `read` makes of each frame. The camera has a picture for every other one. */
  run(
    seconds,
    { weights = {}, turn = quat.IDENTITY, shift = [0, 0, 0], isSeen = true } = {},
    read = () => {},
  ) {
    const jitter = (size) => this.noise * size * (2 * this.random() - 1);
    const face = {
      eyeBlinkLeft: 0.2,
      eyeBlinkRight: 0.15,
      browDownLeft: 0.3,
      jawOpen: 0.04,
      eyeLookUpLeft: 0.2,
      ...weights,
    };
    const aside = new Quaternion(...turned(20, -15, 0));
    return Array.from({ length: Math.round(60 * seconds) }, (_, frame) => {
      this.time += FRAME_MS;
      const rotation = new Quaternion(...turn).multiply(new Quaternion(...turned(jitter(0.5), 0, 0)));
      const origin = new Vector3(...DEFAULT_SHAPE.eyes)
        .sub(new Vector3(0, 0.026, 0.035))
        .applyQuaternion(rotation);
      origin
        .add(new Vector3(...shift))
        .applyQuaternion(aside)
        .multiplyScalar(100)
        .add(new Vector3(5, 0, -50));
      const matrix = new Matrix4().compose(
        origin,
        aside.clone().multiply(rotation),
        new Vector3(1, 1, 1),
      ).elements;
      const reading = {
        weights: FACE_CHANNELS.arkit.map((name) => (face[name] ?? 0.02) + jitter(0.015)),
        matrix,
        crop: 0,
      };
      if (frame % 2 === 0) this.follower.add(isSeen ? reading : undefined, this.time);
      this.follower.update(this.time, this.pose);
      return read(this.pose);
    });
  }
}

function settled(noise = 0) {
  const sitter = Object.assign(new Sitter(), { noise });
  sitter.run(2);
  return sitter;
}

describe('a face', () => {
  test('at rest shows as neutral and still, through noise', () => {
    const sitter = settled(1);
    const frames = sitter.run(5, {}, (pose) => [
      Math.max(...pose.face),
      quat.heading(pose.rotations[Joint.head]),
    ]);
    expect(Math.max(...frames.map(([most]) => most))).toBeLessThan(0.04);
    expect(spread(frames.map(([, yaw]) => yaw))).toBeLessThan(0.55 * DEGREE);
    expect(vec3.length(sitter.follower.lean)).toBeLessThan(0.002);
  });

  test('keeps a smile that is held, and unlearns one that it began with', () => {
    const smile = { weights: { mouthSmileLeft: 0.8 } };
    const sitter = settled();
    sitter.run(20, smile);
    expect(weightOf(sitter.pose, 'mouthSmileLeft')).toBeGreaterThan(0.7);
    const early = new Sitter();
    early.run(2, smile);
    early.run(7);
    early.run(1, { weights: { mouthSmileLeft: 0.4 } });
    expect(weightOf(early.pose, 'mouthSmileLeft')).toBeGreaterThan(0.35);
  });

  test('shuts both lids in a blink of 100 ms, with no look down, and one in a wink', () => {
    const sitter = settled();
    const weights = { eyeBlinkLeft: 0.72, eyeBlinkRight: 0.62, eyeLookDownLeft: 0.6, eyeLookDownRight: 0.6 };
    sitter.run(0.1, { weights });
    expect(
      Math.min(weightOf(sitter.pose, 'eyeBlinkLeft'), weightOf(sitter.pose, 'eyeBlinkRight')),
    ).toBeGreaterThan(0.95);
    expect(getGaze(sitter.pose, 0, {}).pitch).toBeCloseTo(0);
    sitter.run(0.1);
    expect(weightOf(sitter.pose, 'eyeBlinkLeft')).toBeLessThan(0.05);
    sitter.run(0.2, { weights: { eyeBlinkRight: 0.7 } });
    expect(['Left', 'Right'].map((side) => weightOf(sitter.pose, `eyeBlink${side}`))).toEqual([0, 1]);
  });

  test('looks, turns and leans in its own axes, and a turn is no lean', () => {
    const sitter = settled();
    const turn = turned(30, 10, -8);
    sitter.run(1, { turn, weights: { eyeLookOutLeft: 0.5, eyeLookInRight: 0.5 } });
    expect(quat.angle(sitter.pose.rotations[Joint.head], turn)).toBeLessThan(1.5 * DEGREE);
    expect(vec3.length(sitter.follower.lean)).toBeLessThan(0.005);
    expect(getGaze(sitter.pose, 1, {}).yaw / DEGREE).toBeCloseTo(16.5, 0);
    sitter.run(1, { shift: [0.05, -0.1, 0.08] });
    expect([...sitter.follower.lean].map((metres) => Math.round(100 * metres) + 0)).toEqual([5, 0, 8]);
    sitter.run(1, { shift: [0.1, 0, 0.5] });
    expect(vec3.length(sitter.follower.lean)).toBeCloseTo(0.11, 2);
    sitter.follower.recalibrate();
    sitter.run(1, { shift: [0.1, 0, 0.5] });
    expect(vec3.length(sitter.follower.lean)).toBeLessThan(0.005);
  });

  test('outlasts a missed picture or a bad one, and is lost within 200 ms', () => {
    const sitter = settled();
    const isTracked = () => sitter.follower.isTracked;
    expect(sitter.run(0.1, { isSeen: false }, isTracked)).not.toContain(false);
    sitter.run(0.1);
    expect(sitter.run(0.1, { weights: { jawOpen: NaN } }, isTracked)).not.toContain(false);
    expect(Math.max(...sitter.run(0.1, {}, (pose) => Math.max(...pose.face)))).toBeLessThan(0.03);
    expect(sitter.run(0.2, { isSeen: false }, isTracked).at(-1)).toBe(false);
  });
});

test.each([
  ['near face in the whole picture', [0, 1, 2], 0],
  ['far face in its part of the picture', [3], 3],
])('a search finds a %s, whenever it comes back', (_, showsIn, wanted) => {
  const search = new FaceSearch();
  for (let lostFor = 0; lostFor < 14; lostFor++) {
    for (let picture = 0; picture < lostFor; picture++) search.miss();
    const used = new Set();
    for (let picture = 0; picture < 15; picture++) {
      const { crop } = search;
      if (!showsIn.includes(crop)) search.miss();
      else if (search.hit()) used.add(crop);
    }
    expect([...used]).toEqual([wanted]);
  }
});

test('pictures are fewer for a slow worker or late frames, and come back', () => {
  const pacer = new Pacer();
  let time = 0;
  let doneAt = Infinity;
  const rate = (seconds, workMs, frameMs = () => FRAME_MS) => {
    let count = 0;
    for (let frame = 0, end = time + 1000 * seconds; time < end; frame++) {
      time += frameMs(frame);
      if (doneAt <= time) pacer.answered(doneAt);
      if (doneAt <= time) doneAt = Infinity;
      if (!pacer.frame(time)) continue;
      pacer.sent(time);
      doneAt = time + workMs;
      count++;
    }
    return count / seconds;
  };
  expect(rate(4, 10)).toBeCloseTo(30, 0);
  expect(rate(10, 60)).toBeLessThan(13);
  expect(rate(10, 10, (frame) => FRAME_MS * (frame % 5 ? 1 : 2))).toBeLessThan(8);
  rate(10, 10);
  expect(rate(4, 10)).toBeCloseTo(30, 0);
});

test.each([0, 1])('the arm and fingers of side %i come out as they were in the picture', (side) => {
  const { upper, lower, end, firstFinger, firstTip } = ARMS[side];
  const sign = 1 - 2 * side;
  const real = new Pose();
  quat.copy(real.rotations[upper], turned(-30 * sign, 0, -60 * sign));
  quat.copy(real.rotations[lower], turned(-110 * sign, 0, 0));
  curlFingers(
    real.rotations.slice(firstFinger, firstFinger + 15),
    side,
    Float64Array.of(0.3, 0, 0.9, 0.9, 0.5),
  );
  const truth = new Joints().update(real);
  const landmark = (joint) => ({
    x: 0.8 * truth.positions[joint][0],
    y: -0.8 * truth.positions[joint][1],
    z: -0.8 * truth.positions[joint][2],
  });
  const fingers = [0, 1, 2, 3, 4].flatMap((finger) => [
    ...[0, 1, 2].map((bone) => firstFinger + 3 * finger + bone),
    firstTip + finger,
  ]);
  const [shoulder, elbow, wrist] = [upper, lower, end].map(landmark);
  const arm = new ArmFollower(side);
  const source = { ...sourceOf('webcam', []), points: { [side ? 'rightHand' : 'leftHand']: arm } };
  const wearer = new SourcedWearer();
  wearer.sources.add(source);
  arm.add({ shoulder, elbow, wrist, confidence: 0.9, hand: [end, ...fingers].map(landmark) }, 0);
  arm.update(0, source.pose);

  const { pose, eyes } = wearer.after(1);
  const shown = new Joints().update(pose);
  const trueEyes = vec3.add(vec3.create(), truth.positions[Joint.head], DEFAULT_SHAPE.eyes);
  for (const joint of [end, ...fingers]) {
    // The camera looks along -Z.
    const at = vec3.untransform(vec3.create(), eyes, quat.HALF_TURN_Y, shown.positions[joint]);
    expect(vec3.distance(vec3.add(at, at, trueEyes), truth.positions[joint])).toBeLessThan(0.025);
  }
  arm.add({ shoulder, elbow, wrist, confidence: 0.9 }, 500);
  arm.update(700, source.pose);
  expect(arm.confidence).toBe(0.9);
  arm.add({ shoulder, elbow, wrist, confidence: 0.1 }, 700);
  arm.update(900, source.pose);
  expect(arm.confidence).toBe(0);
});

test("the model comes from the option, the server's copy or the makers, and a failing server is not passed over", async () => {
  const model = () => new Response('\0\0PK\x03\x04');
  const own = 'https://example.com/app/models/face_landmarker.task?optional';
  onTestFinished(() => void vi.unstubAllGlobals());
  const askedFor = async (url, serverAnswer) => {
    const asked = [];
    vi.stubGlobal(
      'fetch',
      async (address) => (asked.push(address), address === own ? serverAnswer : model()),
    );
    await fetchFaceModel(url, 'wss://example.com/app/', new AbortController().signal);
    return asked;
  };
  expect(await askedFor('/mine.task')).toEqual(['/mine.task']);
  expect(await askedFor(undefined, model())).toEqual([own]);
  expect(await askedFor(undefined, new Response(null, { status: 204 }))).toEqual([own, PUBLISHED_MODEL]);
  await expect(askedFor(undefined, new Response('', { status: 502 }))).rejects.toThrow('answered 502');
});
