import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jointGaps, standingAt, wavingMotion } from '../../../../tests/support/poses.ts';
import {
  DEFAULT_SHAPE,
  Joint,
  NEAR,
  Pose,
  StreamDecoder,
  StreamEncoder,
  allFinite,
  quat,
  writeSnapshot,
} from '../index.ts';

function link(book = NEAR) {
  const [encoder, decoder] = [new StreamEncoder(book), new StreamDecoder(book)];
  return (pose) => {
    const { isKey, bytes } = encoder.encode(pose);
    expect(decoder.decode(isKey, bytes)).toBe(true);
    return { isKey, bytes: bytes.slice(), decoder, pose: decoder.state.toPose(new Pose()) };
  };
}

const frames = (motion) => motion.times.map((_, index) => motion.frame(index, new Pose()));
const anyMotion = fc.record({
  seed: fc.nat(),
  wildness: fc.double({ min: 0, max: 3.2, noNaN: true }),
  faceSet: fc.constantFrom('none', 'arkit', 'meta', 'visemes'),
  origin: fc.constantFrom([0, 0, 0], [10_000, -30, -10_000]),
});

test('any motion round-trips within its bound: body, fingers, gaze and face', () => {
  const property = fc.property(anyMotion, (options) => {
    const send = link();
    for (const pose of frames(wavingMotion(options))) {
      const heard = send(pose).pose;
      const gaps = jointGaps(pose, heard);
      expect(Math.max(gaps[Joint.head], gaps[Joint.leftHand], gaps[Joint.rightHand])).toBeLessThan(0.005);
      expect(Math.max(...gaps)).toBeLessThan(0.02);
      expect(quat.angle(pose.rotations[Joint.leftEye], heard.rotations[Joint.leftEye])).toBeLessThan(0.03);
      expect(heard.faceSet).toBe(options.faceSet);
      expect(Math.max(...pose.face.map((weight, i) => Math.abs(weight - heard.face[i])))).toBeLessThan(0.02);
    }
  });
  fc.assert(property, { seed: 2, numRuns: 25 });
});

test('a listener who enters by snapshot at any frame decodes the same bits', () => {
  const property = fc.property(anyMotion, fc.nat(59), (options, entry) => {
    const send = link();
    const late = new StreamDecoder(NEAR);
    frames(wavingMotion(options)).forEach((pose, index) => {
      const { isKey, bytes, decoder } = send(pose);
      if (index < entry) return;
      expect(
        index === entry ? late.decode(true, writeSnapshot(decoder.state)) : late.decode(isKey, bytes),
      ).toBe(true);
      expect(Buffer.from(late.state.numbers.buffer).equals(Buffer.from(decoder.state.numbers.buffer))).toBe(
        true,
      );
      expect(late.state.shape.data.join()).toBe(decoder.state.shape.data.join());
    });
  });
  fc.assert(property, { seed: 3, numRuns: 20 });
});

test('arbitrary bytes give a finite pose or change nothing', () => {
  const { decoder } = link()(wavingMotion().frame(0, new Pose()));
  const property = fc.property(
    fc.boolean(),
    fc.uint8Array({ maxLength: 600, size: 'max' }),
    fc.nat(600),
    (isKey, bytes, cut) => {
      const before = decoder.state.numbers.join();
      const accepted = decoder.decode(isKey, bytes.subarray(0, cut));
      const pose = decoder.state.toPose(new Pose());
      expect(allFinite(pose.data) && allFinite(pose.shape.data)).toBe(true);
      expect(accepted || decoder.state.numbers.join() === before).toBe(true);
    },
  );
  fc.assert(property, { seed: 4, numRuns: 2000 });
});

test('a still person sends empty frames', () => {
  const send = link();
  const pose = wavingMotion().frame(20, new Pose());
  expect(Array.from({ length: 5 }, () => send(pose).bytes.length).slice(1)).toEqual([0, 0, 0, 0]);
});

test('a teleport arrives in one frame, marked as a cut', () => {
  const send = link();
  const before = send(standingAt(0)).pose;
  const far = standingAt(10_000, -7);
  far.cuts = 1;
  const after = send(far);
  expect(after.isKey).toBe(false);
  expect(after.pose.cuts).not.toBe(before.cuts);
  expect(Math.max(...jointGaps(far, after.pose))).toBeLessThan(0.001);
  expect(send(far).bytes.length).toBe(0);
});

test('a new shape arrives with the pose that uses it', () => {
  const send = link();
  send(new Pose());
  const child = new Pose(DEFAULT_SHAPE.scaled(0.7));
  expect(Math.max(...jointGaps(child, send(child).pose))).toBeLessThan(0.002);
});

test('a pose that cannot travel is refused with the cause, and the stream goes on', () => {
  const send = link();
  send(standingAt(1));
  expect(() => send(standingAt(NaN))).toThrow('not finite');
  expect(() => send(standingAt(1e6))).toThrow('100 km');
  expect(send(standingAt(2)).pose.hips[0]).toBeCloseTo(2, 3);
});
