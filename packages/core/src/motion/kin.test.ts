import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { jointGaps, standingAt, wavingMotion } from '../../../../tests/support/poses.ts';
import { KinWriter, Motion, NEAR, Pose, StreamEncoder, readKin, writeKin } from '../index.ts';

const motion = wavingMotion();
motion.name = 'Åsa 山田 🙂';
const file = writeKin(motion).slice();

test('keeps the name and a frame for each tick', () => {
  const read = readKin(file);
  expect(read.motion.name).toBe('Åsa 山田 🙂');
  expect(read.warning).toBeUndefined();
  expect(read.motion.times).toEqual(motion.times);
  expect(
    Math.max(...jointGaps(read.motion.frame(60, new Pose()), motion.frame(60, new Pose()))),
  ).toBeLessThan(0.02);
});

test('a gap repeats the last pose and leaves the stream whole', () => {
  const [writer, encoder] = [new KinWriter('', NEAR), new StreamEncoder(NEAR)];
  for (let tick = 0; tick < 6; tick++) {
    if (tick === 3) writer.gap();
    writer.frame(encoder.encode(motion.frame(tick, new Pose())));
  }
  const read = readKin(writer.bytes()).motion;
  expect(read.frame(3, new Pose()).data).toEqual(read.frame(2, new Pose()).data);
  expect(read.frame(6, new Pose()).data).toEqual(readKin(file).motion.frame(5, new Pose()).data);
});

test('a truncated file gives its whole frames and a warning', () => {
  const read = readKin(file.subarray(0, file.length - 3));
  expect(read.motion.length).toBe(60);
  expect(read.warning).toMatch('cut short after 60 whole frames');
});

test.each([
  ['another kind of file', Buffer.from('HIERARCHY'), 'not a .kin file'],
  ['a cut header', file.subarray(0, 50), 'header is damaged'],
  ['a later version', file.with(4, 9), 'version 9'],
])('%s is refused', (_, bytes, cause) => {
  expect(() => readKin(bytes)).toThrow(cause);
});

test.each(['near', 'mid', 'far'])(
  'a jump that a file does not mark arrives as a cut, with nothing in between',
  (tier) => {
    const jumping = new Motion();
    for (let frame = 0; frame < 100; frame++) jumping.push(frame * 0.0213, standingAt(frame < 47 ? 0 : 5));
    const read = readKin(writeKin(jumping, tier)).motion;
    const places = read.times
      .map((_, index) => read.frame(index, new Pose()))
      .map(({ hips, cuts }) => `${Math.round(10 * hips[0])} ${cuts}`);
    expect([...new Set(places)]).toEqual(['0 0', '50 1']);
  },
);

test('a fast ride is no jump', () => {
  const ride = new Motion();
  for (let frame = 0; frame < 60; frame++) ride.push(frame / 30, standingAt(0.05 * frame * frame));
  expect(ride.frame(59, new Pose()).cuts).toBe(0);
});

test('a file of version 1 still decodes to the same values', () => {
  const fixture = readFileSync(new URL('../../../../tests/fixtures/waving-v1.kin', import.meta.url));
  const { motion: read, warning } = readKin(fixture);
  const last = read.frame(read.length - 1, new Pose());
  expect([read.name, read.length, warning]).toEqual(['waving', 31, undefined]);
  expect([last.faceSet, last.cuts, last.platform, last.speaking]).toEqual(['arkit', 1, 7, true]);
  expect([
    ...last.hips,
    ...last.rotations[7],
    ...last.rotations[40],
    last.face[2],
    last.shape.data[1],
  ]).toEqual([
    0.76171875, 0.921142578125, 1.001953125, -0.21227334857838787, 0.08528839898238799, 0.2501793036816714,
    0.9407849012881178, -0.2831724178433879, 0.12311844254060345, -0.14774213104872413, 0.9395890024858142,
    0.84375, 1.1222,
  ]);
});
