import { DEFAULT_SHAPE, DEGREE, Joint, quat, wrapAngle } from '@kinroom/core';
import { expect, test } from 'vitest';
import { Rehearsal, placed, standing } from '../../../../../tests/support/person.ts';
import { TrackerKind } from '../sample.ts';

/** The last frame of someone of known height, who faces -Z with their eyes `drop` metres lower than when standing. */
function settled(drop, track = () => {}) {
  const rehearsal = new Rehearsal({ rate: 30, settings: { height: DEFAULT_SHAPE.height } });
  track(rehearsal.sample);
  const person = standing({ drop });
  return rehearsal.run(3, () => person).at(-1);
}

const degreesLeft = (frame, bone) => wrapAngle(quat.heading(frame.turn(bone)) - Math.PI) / DEGREE;

test('the hips turn toward the way that a known seat faces', () => {
  const [left, right] = [25, -25].map((yaw) =>
    degreesLeft(
      settled(0.38, ({ seatSurface }) => seatSurface.set(placed([0, 0.45, 0.15], 180 + yaw))),
      'hips',
    ),
  );
  expect(left - right).toBeGreaterThan(15);
});

test('a seat under someone who really stands is ignored', () => {
  const told = settled(0, ({ seatSurface }) => seatSurface.set(placed([0, 0.82, 0.15], 180)));
  expect(told.positions).toEqual(settled(0).positions);
});

test('feet that are not tracked stand under tracked hips', () => {
  const [left, right] = [-0.12, 0.12].map((x) => {
    const { at } = settled(0.01, ({ body }) =>
      body[Joint.hips].set(placed([x, 0.94, 0.09], 180), TrackerKind.device),
    );
    return (at('leftFoot')[0] + at('rightFoot')[0]) / 2;
  });
  expect(right - left).toBeGreaterThan(0.08);
});

test('someone whose eyes are 80 cm up sits on the floor', () => {
  const { at, positions } = settled(0.79);
  expect(at('hips')[1]).toBeLessThan(0.25);
  expect(at('leftLowerLeg')[2]).toBeLessThan(at('hips')[2] - 0.15);
  expect(Math.min(...positions.map(([, y]) => y))).toBeGreaterThan(0);
});
