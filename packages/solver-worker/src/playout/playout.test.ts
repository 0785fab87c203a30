import { Pose, Tier, percentile, seededRandom } from '@kinroom/core';
import { expect, test } from 'vitest';
import { standingAt } from '../../../../tests/support/poses.ts';
import { Playout } from './playout.ts';

const FRAME_MS = 1000 / 30;

/** Sends `poseAt(ms)` at 30 Hz over an ordered link, and shows it at 90 Hz. `lateness` may be Infinity for never. */
function watch(seconds, poseAt, lateness = () => 20) {
  const playout = new Playout();
  const shown = [];
  let [frame, arrival] = [0, lateness(0)];
  for (let now = 0; now < seconds * 1000; now += 1000 / 90) {
    for (; arrival <= now; arrival = Math.max(arrival, ++frame * FRAME_MS + lateness(frame * FRAME_MS))) {
      playout.add(poseAt(frame * FRAME_MS), Tier.near, FRAME_MS, frame * FRAME_MS, arrival);
    }
    const pose = new Pose();
    if (playout.sample(now, 0, pose)) {
      shown.push({
        now,
        x: pose.hips[0],
        delay: playout.delay,
        error: Math.abs(pose.hips[0] - poseAt(now - playout.delay).hips[0]),
      });
    }
  }
  return shown;
}

const swaying = (ms) => standingAt(0.3 * Math.sin(ms / 150));
const walking = (ms) => standingAt(ms / 1000);
const steps = (shown) => shown.slice(1).map(({ x }, i) => x - shown[i].x);
const stalled = (from, length) => (ms) => (ms >= from && ms < from + length ? from + length - ms : 0) + 20;

test('a curve follows fast motion far closer than straight lines would', () => {
  const shown = watch(3, swaying).slice(30);
  expect(Math.max(...shown.map(({ error }) => error))).toBeLessThan(0.0005);
  expect(shown.at(-1).delay).toBeCloseTo(20 + FRAME_MS, 0);
});

test('the delay grows to cover jitter, and shrinks when it has gone', () => {
  const random = seededRandom(1);
  const shown = watch(20, swaying, (ms) => (ms < 10_000 ? 50 + 60 * random() : 50));
  const jittery = shown.filter(({ now }) => now > 3000 && now < 10_000);
  expect(jittery.at(-1).delay).toBeGreaterThan(130);
  expect(
    percentile(
      jittery.map(({ error }) => error),
      0.99,
    ),
  ).toBeLessThan(0.002);
  expect(shown.at(-1).delay).toBeCloseTo(50 + FRAME_MS, 0);
});

test('when frames stop, motion coasts briefly and stops', () => {
  const shown = watch(4, walking, (ms) => (ms > 1000 ? Infinity : 20));
  expect(shown.at(-1).x).toBeGreaterThan(1.02);
  expect(shown.at(-1).x).toBeLessThan(1.1);
});

test('a short stall is mended smoothly and leaves the delay as it was', () => {
  const shown = watch(4, walking, stalled(2000, 500));
  expect(Math.max(...steps(shown))).toBeLessThan(0.06);
  expect(Math.min(...steps(shown))).toBeGreaterThan(-0.002);
  expect(shown.find(({ now }) => now > 3000).error).toBeLessThan(0.002);
  expect(shown.at(-1).delay).toBeLessThan(60);
});

test('after a long stall it is in the present at once, with no replay and no slide', () => {
  const shown = watch(8, walking, stalled(1000, 5000));
  expect(shown.filter(({ x }) => x > 1.2 && x < 5.8)).toEqual([]);
  expect(shown.find(({ now }) => now > 6100).error).toBeLessThan(0.002);
});

test.each(['cuts', 'platform'])('a change of %s is never blended across', (field) => {
  const shown = watch(2, (ms) =>
    ms < 1000 ? standingAt(0) : Object.assign(standingAt(0.5), { [field]: 1 }),
  );
  expect(new Set(shown.map(({ x }) => x.toFixed(6)))).toEqual(new Set(['0.000000', '0.500000']));
});
