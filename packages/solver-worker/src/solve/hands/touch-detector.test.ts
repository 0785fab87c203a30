import { seededRandom, vec3 } from '@kinroom/core';
import { expect, test } from 'vitest';
import { TouchDetector } from './touch-detector.ts';

function scene(...places: number[]) {
  const people = places.map((x, name) => ({
    name,
    scale: 1,
    hips: [x, 1, 0],
    hands: [
      [x, 0.8, 0.3],
      [x, 0.8, -0.3],
    ],
  }));
  const events = [];
  const asked = new Set();
  const detector = new TouchDetector<(typeof people)[number]>({
    readHand: (out, person, side) => (asked.add(person.name), out.set(person.hands[side])),
    emit: (type, { members, ...rest }) =>
      events.push({ type, names: members.map(({ name }) => name), ...rest }),
  });
  const frame = () => {
    for (const person of people) detector.add(person, vec3.from(person.hips), person.scale);
    detector.update(1 / 50);
    return events.splice(0);
  };
  return { people, frame, asked };
}

test('hands that meet give one event with who, where and how fast, and a tremor gives no more', () => {
  const { people, frame } = scene(1, 0);
  const at = (gap) => {
    people[0].hands[1] = [0.5 + gap / 2, 1.5, 0];
    people[1].hands[0] = [0.5 - gap / 2, 1.5, 0];
    return frame();
  };
  const approach = Array.from({ length: 15 }, (_, step) => at(0.6 - 0.04 * step)).flat();
  expect(approach).toEqual([
    {
      type: 'touch',
      names: [0, 1],
      hands: ['rightHand', 'leftHand'],
      position: [expect.closeTo(0.5), 1.5, 0],
      speed: expect.closeTo(2, 1),
    },
  ]);
  expect([0.16, 0.1, 0.2, 0.1, 0.2].flatMap(at)).toEqual([]);
  expect([0.25, 0.3, 0.1].flatMap(at).map(({ type }) => type)).toEqual(['touchEnd', 'touch']);
  people.pop();
  expect(frame()).toMatchObject([{ type: 'touchEnd', names: [0, 1] }]);
});

test('a slap between two frames counts, and a teleport past a hand does not', () => {
  const { people, frame } = scene(0, 1);
  people[0].hands[0] = [0.5, 1.5, 0];
  const at = (z) => ((people[1].hands[0] = [0.5, 1.5, z]), frame().map(({ type }) => type));
  expect([0.8, -0.8].flatMap(at)).toEqual([]);
  expect([-0.5, -0.16, 0.16, 0.5].flatMap(at)).toEqual(['touch', 'touchEnd']);
});

test("a giant's hand is large, and a mouse's small", () => {
  const { people, frame } = scene(0, 0.2, 9);
  for (const person of people) person.scale = person.name === 2 ? 10 : 0.1;
  people[1].hands[0] = [0.05, 0.8, 0.3];
  expect(frame()).toEqual([]);
  people[2].hands[1] = [0.2, 0.8, -0.93];
  expect(frame()).toMatchObject([{ names: [1, 2], hands: ['rightHand', 'rightHand'] }]);
});

test('in a crowd it finds each pair, and reads the hands of no one who is alone', () => {
  const random = seededRandom(3);
  const places = Array.from({ length: 60 }, (_, i) => (i < 50 ? 12 * random() : 10 * i));
  const { frame, asked } = scene(...places);
  const pairs = places.flatMap((a, i) => places.slice(i + 1).filter((b) => Math.abs(a - b) < 0.13));
  expect(frame().length).toBe(2 * pairs.length);
  expect(asked.size).toBe(50);
});
