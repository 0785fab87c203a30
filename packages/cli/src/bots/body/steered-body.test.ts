import {
  DEGREE,
  Joint,
  Joints,
  getGaze,
  quat,
  seededRandom,
  vec3,
  wrapAngle,
  checkedSeat,
} from '@kinroom/core';
import { FURNITURE, MUGS, SEATS } from '@kinroom/core/lobby-plan';
import { expect, test } from 'vitest';
import { LOBBY_OBSTACLES, spotsFor } from '../lobby/spots.ts';
import { FloorMap } from './floor-map.ts';
import { SteeredBody } from './steered-body.ts';
import { Walker } from './walker.ts';

const STEP = 1 / 30;
const TABLE = { position: [0, 0, -2], size: [2, 1], heading: 0.3 };

/** The returned object gets an `outcome` when the walk ends. */
function send(walker, goal, options = {}) {
  const walk = {};
  walker.start({
    goal: () => vec3.from(goal),
    speed: 1.1,
    distance: 0,
    end: (outcome) => (walk.outcome = outcome),
    ...options,
  });
  return walk;
}

function frames(body, seconds) {
  let last;
  return Array.from({ length: seconds / STEP }, () => {
    const pose = body.advance(STEP);
    if (!pose) return { ...last, isAtRest: true };
    const { positions, rotations } = new Joints().update(pose);
    return (last = { positions, rotations, cuts: pose.cuts, gaze: getGaze(pose, 0, {}) });
  });
}

const steps = (all, joint) =>
  all.slice(1).map(({ positions }, at) => vec3.flatDistance(positions[joint], all[at].positions[joint]));

test.each([1, 0.2, 5])(
  'at scale %d it goes round a table with gradual starts and planted feet, and then rests',
  (scale) => {
    const body = new SteeredBody();
    const { walker } = body;
    const table = [{ ...TABLE, position: [0, 0, -2 * scale], size: [2 * scale, scale] }];
    walker.scale = scale;
    walker.map = new FloorMap(table, 0.25 * scale);
    body.teleport(vec3.ZERO, Math.PI);
    const walk = send(walker, [0, 0, -4 * scale], { speed: 1.1 * scale, heading: () => 1 });
    const all = frames(body, 13);
    expect(walk.outcome).toBe(true);
    expect(vec3.distance(walker.position, vec3.create(0, 0, -4 * scale))).toBeLessThan(0.05 * scale);
    expect(walker.heading).toBeCloseTo(1, 1);
    const near = new FloorMap(table, 0.12 * scale);
    expect(all.every(({ positions }) => near.isFree(positions[Joint.hips]))).toBe(true);
    expect(new Set(all.map(({ cuts }) => cuts)).size).toBe(1);
    const speeds = steps(all, Joint.head).map((metres) => metres / STEP / scale);
    expect(Math.max(...speeds.slice(1).map((speed, at) => Math.abs(speed - speeds[at]) / STEP))).toBeLessThan(
      4,
    );
    const [left, right] = [steps(all, Joint.leftToes), steps(all, Joint.rightToes)];
    const slides = left.map((metres, at) => Math.min(metres, right[at]) / scale);
    expect(slides.reduce((sum, metres) => sum + metres)).toBeLessThan(0.25);
    expect(all.at(-1).isAtRest).toBe(true);
  },
);

test('a look is taken up by the eyes, then the head, then the body', () => {
  const body = new SteeredBody();
  frames(body, 3);
  body.looker.target = () => vec3.create(-3, 1.6, 1);
  const all = frames(body, 5);
  const turned = (joint) => all.map(({ rotations }) => wrapAngle(quat.heading(rotations[joint]) - Math.PI));
  const starts = [all.map(({ gaze }) => gaze.yaw), turned(Joint.head), turned(Joint.hips)].map((angles) =>
    angles.findIndex((angle) => angle > 15 * DEGREE),
  );
  expect([starts[0], all.at(-1).isAtRest]).toEqual([0, true]);
  expect(starts[1]).toBeGreaterThan(0);
  expect(starts[2]).toBeGreaterThan(starts[1] + 3);
  expect(turned(Joint.head).at(-1) + all.at(-1).gaze.yaw).toBeCloseTo(Math.atan2(3, -1), 1);
});

test("it stoops to each of the lobby's mugs, and sits down and stands up with no jump", () => {
  const body = new SteeredBody();
  body.walker.map = new FloorMap(LOBBY_OBSTACLES);
  for (const { position } of [MUGS[0], MUGS[3]]) {
    const [place] = body.walker.map.freePlacesNear(vec3.create(position[0], 0, position[2]));
    body.teleport(place, position[2] > 0 ? Math.PI : 0);
    body.setHand('rightHand', { target: position });
    expect(
      vec3.distance(frames(body, 1.5).at(-1).positions[Joint.rightMiddleProximal], vec3.from(position)),
    ).toBeLessThan(0.08);
  }
  body.setHand('rightHand');
  const seat = checkedSeat(SEATS[0]);
  body.teleport(vec3.create(seat.position[0] + 0.42, 0, seat.position[2]), seat.heading + Math.PI);
  const before = frames(body, 2).slice(-1);
  body.sit(seat);
  body.looker.target = () => vec3.create(-4, 1.5, 3);
  const sitting = frames(body, 2);
  expect(vec3.distance(sitting.at(-1).positions[Joint.hips], vec3.from(seat.position))).toBeLessThan(0.2);
  expect(wrapAngle(quat.heading(sitting.at(-1).rotations[Joint.hips]) - seat.heading)).toBeCloseTo(0, 1);
  body.looker.target = undefined;
  body.stand();
  const all = [...before, ...sitting, ...frames(body, 2)];
  expect(Math.max(...steps(all, Joint.head))).toBeLessThan(0.07);
  expect(new Set(all.map(({ cuts }) => cuts)).size).toBe(1);
  expect(all.at(-1).positions[Joint.hips][1]).toBeGreaterThan(0.85);
});

test('a goal that is walled in is refused, and one inside a table is met at its edge', () => {
  const walker = new Walker();
  const walls = [-1, 1].flatMap((side) => [
    { position: [5 + side, 0, 0], size: [0.1, 2] },
    { position: [5, 0, side], size: [2, 0.1] },
  ]);
  walker.map = new FloorMap([...walls, { position: [0, 0, -2], radius: 0.5 }]);
  const refused = send(walker, [5, 0, 0]);
  walker.advance(STEP);
  expect(refused.outcome.message).toContain('no way');
  const walk = send(walker, [0, 0.7, -1.9]);
  for (let frame = 0; frame < 150; frame++) walker.advance(STEP);
  expect([walk.outcome, walker.position[1], walker.position[2]]).toEqual([true, 0, expect.closeTo(-1.25, 1)]);
  expect(() => new FloorMap([TABLE, { position: [0, 0, 0] }])).toThrow('obstacles[1] needs a size');
});

test('in a full lobby, everyone gets where they are going, round the furniture and each other', () => {
  const random = seededRandom(1);
  const map = new FloorMap(LOBBY_OBSTACLES);
  const furniture = new FloorMap(FURNITURE, 0.24);
  const places = spotsFor(50)
    .filter(({ seat }) => !seat)
    .map(({ position }) => position)
    .sort(() => random() - 0.5);
  expect(places.every((place) => map.isFree(place))).toBe(true);
  const walkers = places.slice(0, 36).map((place) => {
    const walker = Object.assign(new Walker(), {
      map,
      people: () => walkers.filter((other) => other !== walker).map(({ position }) => position),
    });
    walker.teleport(place);
    return walker;
  });
  const goals = [...places.slice(36, 46), [-2.9, 0, -5.1], [5, 0, -5]];
  const walks = goals.map((goal, at) => send(walkers[at], goal));
  let [closest, strays] = [Infinity, 0];
  for (let frame = 0; frame < 25 / STEP; frame++)
    for (const walker of walkers.slice(0, goals.length)) {
      walker.advance(STEP);
      strays += Number(!furniture.isFree(walker.position));
      closest = Math.min(closest, ...walker.people().map((other) => vec3.distance(other, walker.position)));
    }
  expect(walks.map(({ outcome }) => outcome)).toEqual(goals.map(() => true));
  expect(strays).toBe(0);
  expect(closest).toBeGreaterThan(0.3);
});
