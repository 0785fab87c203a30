import { Pose, Tier, percentile, seededRandom } from '@kinroom/core';
import { expect, test } from 'vitest';
import { standingAt } from '../../../../tests/support/poses.ts';
import { Playout } from './playout.ts';

const FRAME_MS = 1000 / 30;

/** Sends `poseAt(ms)` at 30 Hz over an ordered link, and shows it at 90 Hz. `lateness` may be Infinity for never. */
function watch(seconds, poseAt, lateness = () => 20, lead = 0) {
  const playout = new Playout();
  const shown = [];
  let [frame, arrival] = [0, lateness(0)];
  for (let now = 0; now < seconds * 1000; now += 1000 / 90) {
    for (; arrival <= now; arrival = Math.max(arrival, ++frame * FRAME_MS + lateness(frame * FRAME_MS))) {
      playout.add(poseAt(frame * FRAME_MS), Tier.near, FRAME_MS, frame * FRAME_MS, arrival);
    }
    const pose = new Pose();
    if (playout.sample(now + lead, lead, pose)) {
      shown.push({
        now,
        x: pose.hips[0],
        delay: playout.delay,
        error: Math.abs(pose.hips[0] - poseAt(now + lead - playout.delay).hips[0]),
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

const kinks = (shown) => steps(steps(shown).map((x) => ({ x }))).map(Math.abs);

test("half a page's lead is extrapolated over, and a dead stop is overshot by under a centimetre", () => {
  const lead = 1000 / 90;
  const shown = watch(3, swaying, () => 20, lead).slice(30);
  expect(shown.at(-1).delay).toBeCloseTo(20 + FRAME_MS + lead / 2, 0);
  expect(Math.max(...shown.map(({ error }) => error))).toBeLessThan(0.002);
  for (let stop = 1000; stop < 1034; stop += 3) {
    const xs = watch(
      2,
      (ms) => walking(Math.min(ms, stop)),
      () => 20,
      lead,
    ).map(({ x }) => x);
    expect(Math.max(...xs) - stop / 1000).toBeLessThan(0.01);
    expect(xs.at(-1)).toBeCloseTo(stop / 1000, 6);
  }
});

test('motion returns to its speed gradually after a few late frames', () => {
  const shown = watch(3, (ms) => walking(2 * ms), stalled(2000, 130)).slice(30);
  expect(Math.max(...kinks(shown))).toBeLessThan(0.01);
  expect(Math.min(...steps(shown))).toBeGreaterThan(0);
});

test('a jump among late frames is not taken for a velocity', () => {
  for (const cuts of [0, 1]) {
    const poseAt = (ms) => (ms < 2010 ? standingAt(0) : Object.assign(standingAt(3), { cuts }));
    // Each frame comes too late to be moved toward.
    const shown = watch(3, poseAt, (ms) => (ms > 2010 && ms < 2200 ? 90 : 20)).filter(
      ({ now }) => now > 2160,
    );
    expect(Math.max(...shown.map(({ x }) => Math.abs(x - 3)))).toBeLessThan(cuts ? 1e-6 : 0.75);
  }
});

test('two outages close together leave the delay alone, and a bad spell is forgotten in three seconds', () => {
  const outages = (ms) => Math.max(stalled(12_000, 120)(ms), stalled(13_000, 120)(ms));
  expect(Math.max(...watch(15, walking, outages).map(({ delay }) => delay))).toBeLessThan(55);
  const random = seededRandom(2);
  expect(watch(14.5, walking, (ms) => 20 + (ms < 10_000 ? 80 * random() : 0)).at(-1).delay).toBeLessThan(60);
});
