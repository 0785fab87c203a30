import { BundleReader, ByteReader, ByteWriter, MotionSample, readMotionRecord, vec3 } from '@kinroom/core';
import { expect, test } from 'vitest';
import { MovingObject, ObjectRelay, ObjectSelection } from './object-relay.ts';

const BUDGET = 29_000;
const TICKS = 300;
const listener = { id: 1, hasPose: true, platform: 0, position: vec3.ZERO, worldPosition: vec3.ZERO };

/** What a listener at the origin gets in a second, of objects at these distances. */
function listen(distances: number[], mover = 2, ticksARecord = 1) {
  const relay = new ObjectRelay();
  const selection = new ObjectSelection();
  const objects = distances.map((_, number) => new MovingObject(number));
  const sample = new MotionSample();
  const rates = distances.map(() => 0);
  let bytes = 0;
  for (let tick = 0; tick < TICKS; tick++) {
    objects.forEach((object, index) => {
      sample.position[0] = distances[index];
      if (tick % ticksARecord === 0) relay.add(object, sample, 0, mover);
    });
    const out = new ByteWriter().whole(0);
    selection.write(out, relay.fresh, listener, BUDGET, 1000 / 30);
    relay.clear();
    bytes += out.length - 1;
    for (const entry = new BundleReader(out.view()); entry.next();)
      for (const reader = new ByteReader(entry.bytes.subarray(entry.from, entry.end)); !reader.done;)
        rates[readMotionRecord(reader, sample)]++;
  }
  const aSecond = (count: number): number => Math.round((30 * count) / TICKS);
  return { rates: rates.map(aSecond), bytes: aSecond(bytes), cost: selection.cost };
}

test('a moving object is sent less often the farther it is, and never back to its mover', () => {
  expect(listen([1, 6, 12, 60, 5000]).rates).toEqual([30, 30, 15, 3, 1]);
  expect(listen([1], listener.id).bytes).toBe(0);
});

test('an object at hand keeps its full rate when those across the room fill the budget', () => {
  const { rates, bytes } = listen([0.7, ...Array.from({ length: 100 }, (_, index) => 5 + index / 10)]);
  expect(rates[0]).toBe(30);
  expect(bytes / (BUDGET / 4)).toBeCloseTo(1, 1);
});

test('most of the budget of a tick with no records goes to the next', () => {
  const { bytes } = listen(
    Array.from({ length: 200 }, (_, index) => 1 + index / 10),
    2,
    2,
  );
  expect(bytes / (BUDGET / 4)).toBeGreaterThan(0.85);
});

test('many moving objects share a quarter of the budget, nearest most, and none is left out', () => {
  const { rates, bytes, cost } = listen(Array.from({ length: 200 }, (_, index) => 1 + index / 10));
  expect(bytes).toBeLessThan(1.02 * (BUDGET / 4));
  expect(cost / bytes).toBeCloseTo(1, 0);
  expect(Math.min(...rates)).toBeGreaterThan(0);
  expect(rates[0]).toBeGreaterThanOrEqual(15);
});
