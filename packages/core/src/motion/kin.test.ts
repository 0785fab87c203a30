import { expect, test } from 'vitest';
import { jointGaps, wavingMotion } from '../../../../tests/support/poses.ts';
import { KinWriter, NEAR, Pose, StreamEncoder, readKin, writeKin } from '../index.ts';

const motion = wavingMotion();
motion.name = 'Åsa 山田 🙂';
const file = writeKin(motion, NEAR).slice();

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
