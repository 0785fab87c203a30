import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_KIN_FRAMES, NEAR, Pose, StreamEncoder, readKin } from '@kinroom/core';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../../tests/support/cli.ts';
import { standingAt } from '../../../../tests/support/poses.ts';
import { Recorder } from './recorder.ts';
import { RecordingFolder, checkWritable } from './recording-folder.ts';

/** Gives a recorder the next frame of one stream. */
function sender() {
  const encoder = new StreamEncoder(NEAR);
  return (recorder, tick, pose) => {
    const { isKeyframe, bytes, scaling } = encoder.encode(pose);
    const entry = {
      time: tick * NEAR.frameMs,
      isKeyframe,
      bytes: bytes.slice(),
      from: 0,
      end: bytes.length,
      scaling,
    };
    return recorder.add(entry, pose, 0);
  };
}

test('a file is whole after each write, and becomes version 2 only with its first scaling', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'ANN.kin'), 'mine');
  const [files, recorder, send] = [new RecordingFolder(folder), new Recorder('ann', NEAR), sender()];
  files.add(recorder);
  const written = async (isOver) => {
    await files.write(() => isOver);
    const bytes = readFileSync(join(folder, 'ann-2.kin'));
    const { motion, warning } = readKin(bytes);
    return [bytes[4], motion.length, motion.frame(motion.length - 1, new Pose()).scale, warning];
  };
  send(recorder, 0, standingAt(0));
  expect(await written(false)).toEqual([1, 1, 1, undefined]);
  send(recorder, 3, standingAt(0.1));
  expect(await written(false)).toEqual([1, 4, 1, undefined]);
  send(recorder, 4, standingAt(0.1).resize(2));
  expect(await written(true)).toEqual([2, 5, expect.closeTo(2, 2), undefined]);
  expect(readFileSync(join(folder, 'ANN.kin'), 'utf8')).toBe('mine');
});

test('a recording stops short of what readers refuse, and the next starts in mid-stream', () => {
  const [first, next, send] = [new Recorder('', NEAR), new Recorder('', NEAR), sender()];
  expect([0, MAX_KIN_FRAMES - 1, MAX_KIN_FRAMES].map((tick) => send(first, tick, standingAt(0)))).toEqual([
    true,
    true,
    false,
  ]);
  for (const tick of [1, 2]) send(next, MAX_KIN_FRAMES + tick, standingAt(tick / 10));
  expect(readKin(next.writer.bytes()).motion.frame(1, new Pose()).hips[0]).toBeCloseTo(0.2, 2);
});

test('checking a folder makes nothing, and finds a file in its way', async () => {
  const folder = scratchFolder();
  await checkWritable(join(folder, 'a/b'));
  expect(readdirSync(folder)).toEqual([]);
  writeFileSync(join(folder, 'a'), '');
  await expect(checkWritable(join(folder, 'a'))).rejects.toThrow('in the way');
  await expect(checkWritable(join(folder, 'a/b'))).rejects.toThrow('ENOTDIR');
});
