import { Group, Vector3 } from 'three';
import { describe, expect, test, vi } from 'vitest';
import { Locomotion } from './locomotion.ts';
import { XrInputs } from './xr-inputs.ts';

const FRAME = 1 / 72;

/** Someone who stands off the middle of their play space, on a floor that ends at z = -6. */
function visitor(kind, movement = 'teleport', room = { me: {}, body: {} }) {
  const rig = new Group();
  const inputs = Object.assign(new XrInputs({}), { isActive: true, seconds: FRAME });
  const locomotion = new Locomotion(inputs, rig, { movement, isWalkable: (_, z) => z > -6 });
  inputs.head.set(0.8, 1.6, 0.5);
  for (const hand of inputs.hands) Object.assign(hand, { kind }).rayOrigin.set(0.8, 1.2, 0.2);
  const run = (seconds = FRAME) => {
    for (let time = 0; time < seconds; time += FRAME) locomotion.update(room);
  };
  run();
  const head = () =>
    rig
      .localToWorld(inputs.head.clone())
      .toArray()
      .map((metres) => Number(metres.toFixed(2)));
  const [left, right] = inputs.hands;
  return { rig, inputs, locomotion, left, right, run, head };
}

const START = [0.8, 1.6, 0.5];

describe.each([
  ['controller', (hand, isOn) => (hand.stick.y = Number(isOn))],
  ['hand', (hand, isOn) => (hand.isSteering = isOn)],
])('teleporting with a %s', (kind, aim) => {
  function aiming() {
    const person = visitor(kind);
    aim(person.left, true);
    person.run(0.4);
    expect(person.locomotion.isAiming).toBe(true);
    return person;
  }

  test('puts the head over the mark that was last shown', () => {
    const { left, run, head } = aiming();
    aim(left, false);
    left.rayDirection.set(1, 0, 0);
    run();
    // 7.5 m/s for the 0.495 s of a fall from 1.2 m.
    expect(head()).toEqual([0.8, 1.6, -3.51]);
  });

  test("goes as many of a mouse's paces as of anyone's", () => {
    const { left, run, rig, inputs } = aiming();
    rig.scale.setScalar(0.1);
    run();
    aim(left, false);
    run();
    expect(rig.localToWorld(inputs.head.clone()).toArray()).toEqual(
      [0.08, 0.16, -0.351].map((metres) => expect.closeTo(metres, 3)),
    );
  });

  test('stands a seated wearer up instead, once, and does not move or turn them', () => {
    const room = { me: { seat: {} }, body: { stand: vi.fn(async () => {}) } };
    const { left, right, run, head, rig } = visitor(kind, 'teleport', room);
    right.stick.x = 1;
    aim(left, true);
    run(1);
    expect(room.body.stand).toHaveBeenCalledOnce();
    room.me.seat = undefined;
    run(1);
    aim(left, false);
    run();
    expect([head(), rig.rotation.y]).toEqual([START, 0]);
  });

  test('goes nowhere if the mark is off the floor', () => {
    const { left, run, head, rig } = aiming();
    rig.position.z = -4;
    run();
    aim(left, false);
    run();
    expect(head()).toEqual([0.8, 1.6, -3.5]);
  });

  test('is called off by a lost hand, which must rest before it aims again', () => {
    const { left, run, head, locomotion } = aiming();
    left.lose();
    run();
    left.kind = kind;
    aim(left, true);
    run(1);
    expect(locomotion.isAiming).toBe(false);
    aim(left, false);
    run();
    expect(head()).toEqual(START);
  });
});

test('a passing pinch, or one turned toward the face, moves nobody', () => {
  const { left, run, head } = visitor('hand');
  for (const [seconds, facesHead] of [
    [0.2, false],
    [1, true],
  ]) {
    left.isSteering = true;
    run(seconds);
    Object.assign(left, { isSteering: false, facesHead });
    run();
  }
  expect(head()).toEqual(START);
});

test('a stick turns once for each push, about the head', () => {
  const { right, run, head, rig } = visitor('controller');
  right.stick.x = 1;
  run(1);
  expect(rig.rotation.y).toBeCloseTo(-Math.PI / 4);
  expect(head()).toEqual(START);
});

test("the right hand turns by a pull to the head's side, once for each pinch", () => {
  const { right, run, head, rig, inputs } = visitor('hand');
  inputs.headRotation.setFromAxisAngle(new Vector3(0, 1, 0), Math.PI / 2);
  right.isSteering = true;
  run(0.4);
  for (const z of [0.12, 0.24]) {
    right.position.z = z;
    run(0.4);
  }
  expect(rig.rotation.y).toBeCloseTo(Math.PI / 4);
  expect(head()).toEqual(START);
});

test('a walk goes the way that the head faces, and slides along the edge of the floor', () => {
  const { left, run, head, inputs } = visitor('controller', 'smooth');
  inputs.headRotation.setFromAxisAngle(new Vector3(0, 1, 0), Math.PI / 4);
  left.stick.y = 1;
  run(10);
  expect(head()[0]).toBeCloseTo(0.8 - 16 * Math.SQRT1_2, 1);
  expect(head()[2]).toBeCloseTo(-6, 1);
});

describe('on uneven ground', () => {
  const on = (groundHeight, movement?) =>
    visitor('controller', movement, {
      me: { object: {} },
      body: { groundHeight, platform: 0, stepHeight: 0.35 },
    });

  test.each([
    ['a stage', 0.5, [0.8, 2.1, -2.63]],
    ['a pit', -1, [0.8, 0.6, -4.83]],
    ['a wall', 3, START],
    ['no ground', NaN, START],
  ])('a teleport toward %s', (_, height, expected) => {
    const { left, run, head } = on((_x, z) => (z < -1 ? height : 0));
    left.stick.y = 1;
    run(0.4);
    left.stick.y = 0;
    run();
    expect(head()).toEqual(expected);
  });

  test('a walk climbs a step, and stops at a wall', () => {
    const { left, run, head } = on((_, z) => (z < -3 ? 2 : z < -1 ? 0.2 : 0), 'smooth');
    left.stick.y = 1;
    run(4);
    expect(head()).toEqual([0.8, 1.8, expect.closeTo(-3, 1)]);
  });
});

test('a pinch walks while it is pulled', () => {
  const { left, run, head } = visitor('hand', 'smooth');
  left.isSteering = true;
  run(1);
  expect(head()).toEqual(START);
  left.position.z -= 0.15;
  run(1);
  expect(head()[2]).toBeCloseTo(0.5 - 1.6, 1);
});

test('someone who has really walked off the floor can only move back toward it', () => {
  const { left, run, head, inputs } = visitor('controller', 'smooth');
  inputs.head.z = -6.5;
  left.stick.y = 1;
  run(1);
  expect(head()[2]).toBe(-6.5);
  left.stick.y = -1;
  run(1);
  expect(head()[2]).toBeGreaterThan(-5);
});

test('the heading holds while looking straight down', () => {
  const inputs = new XrInputs({});
  inputs.headRotation.setFromEuler(new Group().rotation.set(-Math.PI / 2, 1, 0, 'YXZ'));
  expect(inputs.heading).toBeCloseTo(1);
});
