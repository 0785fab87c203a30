import { NEAR, StreamDecoder, Pose, percentile, readPoseMessage } from '@kinroom/core';
import { expect, test } from 'vitest';
import { standingAt } from '../../../../tests/support/poses.ts';
import { PoseSender } from './pose-sender.ts';

/** Pushes a steady walk at `rate`, over a link of 20 ms each way. */
function walk(rate, start, seconds, pace = 1, poseAt = (ms) => standingAt(ms / 1000)) {
  const sent = [];
  const decoder = new StreamDecoder(NEAR);
  let now = start;
  const sender = new PoseSender({
    books: [NEAR],
    clock: { now: () => now, roundTrip: 40, jitter: 0 },
    link: { pace, takeAck: () => 0 },
    sendPose(bytes) {
      const { isKeyframe, bytes: frame, time } = readPoseMessage(bytes);
      decoder.decode(isKeyframe, frame);
      sent.push({ time, arrival: now + 20, x: decoder.state.toPose(new Pose()).hips[0] });
    },
  });
  for (; now < start + 1000 * seconds; now += 1000 / rate) sender.push(poseAt(now), now);
  return sent;
}

test.each([12, 60, 72, 90])('poses at %d Hz leave as 30 frames a second, each true to its time', (rate) => {
  const sent = walk(rate, 1000, 10);
  expect(Math.abs(sent.length - 300)).toBeLessThanOrEqual(3);
  expect(Math.max(...sent.map(({ time, x }) => Math.abs(x - time / 1000)))).toBeLessThan(0.005);
});

test.each([0, 8, 16, 25])("from phase %d, frames soon arrive just before the server's tick", (phase) => {
  const sent = walk(90, 1000 + phase, 2).slice(2);
  const ages = sent.map(({ time, arrival }) => Math.ceil(arrival / NEAR.frameMs) * NEAR.frameMs - time - 20);
  expect(percentile(ages, 0.95)).toBeLessThan(13);
});

test('a jump is never overshot, and a dead stop by at most half a display frame', () => {
  for (let at = 2000; at < 2170; at += 1000 / 72) {
    const farthest = (poseAt) => Math.max(...walk(72, 1000, 1.5, 1, poseAt).map(({ x }) => x));
    expect(farthest((ms) => standingAt(ms < at ? 0 : 0.5))).toBeLessThan(0.502);
    expect(
      farthest((ms) => Object.assign(standingAt(ms < at ? ms / 1000 : 3), { cuts: Number(ms >= at) })),
    ).toBeLessThan(3.004);
    expect(farthest((ms) => standingAt(Math.min(ms, at) / 1000)) - at / 1000).toBeLessThan(0.008);
  }
});

test('an overloaded room gets fewer frames', () => {
  expect(Math.abs(walk(72, 1000, 10, 3).length - 100)).toBeLessThanOrEqual(1);
});

test('a reconnection sends the last body again, but no face, gaze or speech', () => {
  const decoder = new StreamDecoder(NEAR);
  const seen = new Pose();
  const sender = new PoseSender({
    books: [NEAR],
    clock: { now: () => 1000 },
    link: { takeAck: () => 0 },
    sendPose(bytes) {
      const { isKeyframe, bytes: frame } = readPoseMessage(bytes);
      decoder.decode(isKeyframe, frame);
      decoder.state.toPose(seen);
    },
  });
  const pose = Object.assign(standingAt(2), { faceSet: 'arkit', tracksGaze: true, speaking: true });
  pose.face.fill(0.5, 0, 52);
  sender.send(pose, 0);
  expect([seen.faceSet, seen.tracksGaze, seen.speaking]).toEqual(['arkit', true, true]);
  sender.begin();
  expect([seen.faceSet, seen.tracksGaze, seen.speaking]).toEqual(['none', false, false]);
  expect(seen.hips[0]).toBeCloseTo(2);
});
