import {
  ByteReader,
  ByteWriter,
  ManualClock,
  MotionSample,
  quat,
  readMotionRecord,
  vec3,
  writeMotionRecord,
  type ObjectRequest,
  type ObjectState,
} from '@kinroom/core';
import { expect, test } from 'vitest';
import { ObjectModel } from './object-model.ts';

const THROWER = 1;
const DELAY_MS = 120;
const LATENCY_MS = 40;
const FRAME_MS = 10;
const HAND_SPEED = 3;

/** A thrower whose right hand moves along X, and a watcher who sees them late. The room between agrees to everything. */
function meet({ keptRecords = 1, seenLower = 0 } = {}) {
  const clock = new ManualClock();
  const start = clock.now();
  const now = () => clock.now() - start;
  const platform = { position: vec3.create(), rotation: quat.create() };
  const leftPalm = vec3.create();
  let records = 0;
  const deliver = (body: unknown) => clock.after(LATENCY_MS, () => watcher.handle(structuredClone(body)));
  const create = (id: number): ObjectModel<number> =>
    new ObjectModel<number>({
      clock,
      now,
      topics: {
        async request<Value>(_: string, body: unknown) {
          const { action: _action, ...change } = body as ObjectRequest;
          const notice = ['change', 'ball', { placement: { ...state.placement, ...change, by: THROWER } }];
          thrower.handle(notice);
          deliver(notice);
          return undefined as Value;
        },
        async send(_, bytes) {
          if (++records % keptRecords === 0) deliver(bytes);
        },
      },
      shownTime: () => now() - DELAY_MS,
      localId: () => id,
      localPlatform: () => 0,
      member: (member) => member,
      palm(_, hand, out) {
        const [time, drop] = id === THROWER ? [now(), 0] : [now() - DELAY_MS, seenLower];
        if (hand === 'leftHand') vec3.copy(out.position, leftPalm);
        else vec3.set(out.position, (HAND_SPEED * time) / 1000, 1.5 - drop, 0);
        quat.copy(out.rotation, quat.IDENTITY);
        return true;
      },
      platform(_, out) {
        vec3.copy(out.position, platform.position);
        quat.copy(out.rotation, platform.rotation);
        return true;
      },
      reportError: (error) => expect.unreachable(String(error)),
    });
  const placement = { position: [0, 1.5, 0], rotation: [0, 0, 0, 1], platform: 0, time: 0, by: 0 };
  const state: ObjectState = {
    id: 'ball',
    number: 1,
    settings: {},
    data: '',
    locked: false,
    offer: false,
    placement,
  };
  const [thrower, watcher] = [create(THROWER), create(2)];
  for (const model of [thrower, watcher]) model.reset([structuredClone(state)]);
  const [own, seen] = [thrower.get('ball')!, watcher.get('ball')!];
  const paths = { own: [] as number[][], seen: [] as number[][] };
  const run = async (ms: number, step = () => {}) => {
    for (let passed = 0; passed < ms; passed += FRAME_MS) {
      clock.advance(FRAME_MS);
      await Promise.resolve();
      step();
      paths.own.push(own.position);
      paths.seen.push(seen.position);
    }
  };
  return { state, own, seen, thrower, watcher, paths, run, now, platform, leftPalm, records: () => records };
}

const distance = (a: number[], b: number[]) => vec3.distance(vec3.from(a), vec3.from(b));
const near = (values: number[]) => values.map((value) => expect.closeTo(value, 5));

/** How far the watcher's path is from the thrower's, a playout delay earlier. */
function worstError({ own, seen }: ReturnType<typeof meet>['paths'], firstFrame: number): number {
  const late = DELAY_MS / FRAME_MS;
  return Math.max(...seen.slice(firstFrame).map((at, i) => distance(at, own[firstFrame + i - late])));
}

test.each([1, 6, 1000])(
  'a watcher who gets one record in %i sees the throw as it was, late',
  async (keptRecords) => {
    const { own, seen, paths, run, records } = meet({ keptRecords });
    await own.grab();
    await run(500);
    expect(records()).toBe(0);
    await own.release({ velocity: [HAND_SPEED, 2, 0] });
    await run(3000);
    expect(worstError(paths, 40)).toBeLessThan(0.04);
    expect(own.position[1]).toBe(0);
    expect(seen.position).toEqual(own.position);
    expect(seen.isMoving).toBe(false);
  },
);

test('an object leaves the hand of a shorter avatar with no jump', async () => {
  const { own, paths, run } = meet({ seenLower: 0.3 });
  await own.grab();
  await run(500);
  await own.release({ velocity: [HAND_SPEED, 0, 0] });
  await run(400);
  const steps = paths.seen.slice(40).map((at, i) => distance(at, paths.seen[39 + i]));
  expect(Math.max(...steps)).toBeLessThan(0.05);
  expect(worstError(paths, 80)).toBeLessThan(0.005);
});

test.each([0, 30, 90])(
  'a hand that jumps up %i ms into a handover does not lift the object past it',
  async (ms) => {
    const { own, seen, watcher, run, now, leftPalm } = meet();
    await own.grab();
    await run(200);
    vec3.set(leftPalm, 0.5, 0.4, 0);
    const grip = { hand: 'leftHand', position: [0, 0, 0], rotation: [0, 0, 0, 1] };
    watcher.handle([
      'change',
      'ball',
      { placement: { ...seen.placement, grip, by: 3, time: now() - DELAY_MS } },
    ]);
    expect(seen.position[1]).toBeCloseTo(1.5);
    await run(ms);
    leftPalm[1] = 1.4;
    expect(seen.position[1]).toBeLessThan(1.6);
    await run(200);
    expect(seen.position).toEqual(near([0.5, 1.4, 0]));
  },
);

test("an app's engine takes over a throw, and the object rests when the engine stops", async () => {
  const { own, seen, paths, run, now } = meet();
  await own.grab();
  await own.release({ velocity: [0, 0, 0] });
  await run(1000, () => own.move({ position: [Math.sin(now() / 300), 1.5, 0] }));
  expect(worstError(paths, 40)).toBeLessThan(0.01);
  expect(seen.move({ position: [0, 0, 0] })).toBe(false);
  await run(1500);
  expect([seen.isMoving, seen.position]).toEqual([false, own.position]);
});

test('a throw lands on the surface that the app gives, unless that is above it', async () => {
  const { own, thrower, run } = meet();
  thrower.floorHeight = (x) => (x < 5 ? 0.75 : undefined);
  await own.grab();
  await own.release({ velocity: [1, 1, 0] });
  await run(2000);
  expect(own.position[1]).toBeCloseTo(0.75);
  thrower.floorHeight = () => 3;
  await own.grab();
  await own.release({ velocity: [0, 0, 0] });
  await run(2000);
  expect(own.position[1]).toBe(0);
});

test("a throw bounces off the app's wall, and rests there for everyone", async () => {
  const { own, seen, thrower, run } = meet();
  thrower.collide = (position, velocity) => {
    if (position.x > 1) [position.x, velocity.x] = [1, -Math.abs(velocity.x)];
  };
  await own.grab();
  await own.release({ velocity: [6, 1, 0] });
  await run(5000);
  expect(own.position[0]).toBeLessThan(-1);
  expect(seen.position).toEqual(near(own.position));
});

test('an object put on a platform rides it', async () => {
  const { own, seen, run, platform } = meet();
  vec3.set(platform.position, 1, 0, 0);
  await own.grab();
  await own.release({ platform: 7 });
  await run(500);
  vec3.set(platform.position, 10, 2, 0);
  quat.copy(platform.rotation, quat.HALF_TURN_Y);
  expect(seen.position).toEqual(near([11, 3.5, 0]));
});

test("an app's reference to an object outlasts a restart that numbers it afresh", async () => {
  const { state, own, seen, thrower, watcher, paths, run } = meet();
  for (const model of [thrower, watcher]) model.reset([structuredClone({ ...state, number: 5 })]);
  expect(watcher.get('ball')).toBe(seen);
  await run(1000, () => own.move({ position: [paths.own.length / 100, 1.5, 0], velocity: [0, 0, 0] }));
  expect(seen.position[0]).toBeGreaterThan(0.8);
  watcher.reset([{ ...state, settings: { falls: true } }]);
  expect(watcher.get('ball')!.settings.falls).toBe(true);
});

test('a second hand aims an object, and keeps it when the first lets go', async () => {
  const { own, leftPalm } = meet();
  await own.grab('rightHand', { offset: { position: [0, 0, -0.25] } });
  vec3.set(leftPalm, 0, 1.5, -0.5);
  await own.grab('leftHand', { bothHands: true });
  expect(own.hands).toEqual(['rightHand', 'leftHand']);
  vec3.set(leftPalm, 0, 2, 0);
  expect(own.position).toEqual(near([0, 1.75, 0]));
  await own.release({ hand: 'rightHand' });
  expect(own.hands).toEqual(['leftHand']);
  expect(own.position).toEqual(near([0, 1.75, 0]));
});

test('a motion record keeps a millimetre and a third of a degree', () => {
  const [sample, read] = [new MotionSample(), new MotionSample()];
  for (let i = 0; i < 200; i++) {
    quat.fromYawPitchRoll(sample.rotation, i, 0.37 * i, -1.3 * i);
    vec3.set(sample.position, 13.3331 * i, -i, 0.0007 * i);
    const out = new ByteWriter();
    writeMotionRecord(out, i, sample);
    expect(readMotionRecord(new ByteReader(out.view()), read)).toBe(i);
    expect(vec3.distance(read.position, sample.position)).toBeLessThan(0.001);
    expect(quat.angle(read.rotation, sample.rotation)).toBeLessThan(Math.PI / 540);
  }
  expect(
    readMotionRecord(new ByteReader(Uint8Array.of(7, 100, 2, 1, 0, 100, 0, 0, 0, 2, 8, 224)), read),
  ).toBe(3);
  expect([read.falls, read.time, ...read.position, ...read.velocity, ...read.rotation]).toEqual([
    true,
    100,
    0.001,
    -0.001,
    0,
    1,
    0,
    0,
    0,
    0,
    0,
    1,
  ]);
});
