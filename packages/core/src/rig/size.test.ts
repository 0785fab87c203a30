import { expect, test } from 'vitest';
import { cartoon } from '../../../../tests/support/cartoons.ts';
import { bindRig } from '../retarget/profile.ts';
import { guessUnit } from './unit-guess.ts';

/** A cartoon's rig in another unit, with nothing declared. */
function inUnit(build, metresPerUnit) {
  const { nodes, skin } = cartoon(build).binding.rig;
  const scaled = (values) => values.map((value) => value / metresPerUnit);
  return {
    nodes: nodes.map((node) => ({ ...node, position: scaled(node.position) })),
    skin: { ...skin, points: scaled(skin.points) },
  };
}

const ADULT = { head: 0.1, belly: 0.14, arms: 1, legs: 1 };

test.each([1, 0.1, 0.08, 0.0254, 0.01, 0.001, 100])('an adult at %f m a unit is read so', (unit) => {
  expect(bindRig(inUnit(ADULT, unit)).binding.metresPerUnit).toBe(unit);
});

test('a short figure with a big head is in centimetres, where an adult of as many units is in inches', () => {
  // It is 0.7 m tall.
  expect(bindRig(inUnit({}, 0.0235)).binding.metresPerUnit).toBe(0.01);
  expect(bindRig(inUnit(ADULT, 0.0245)).binding.metresPerUnit).toBe(0.0254);
});

test('a guess is said, with any doubt, and a given unit is not', () => {
  const notes = (unit, profile?) => bindRig(inUnit(ADULT, unit), profile).mapping.notes.join();
  expect(notes(0.01)).toMatch(/guessed to be centimetres, which makes the figure about 1\.7\d m tall\. If/);
  expect(notes(0.4)).toMatch(/guessed to be metres.*doubtful/);
  expect(notes(1) + notes(0.01, { metresPerUnit: 0.01 })).toBe('');
});

test('a capture may be in units that avatars are not, and nonsense is in metres with no confidence', () => {
  expect([5.7, 30].map((height) => guessUnit(height, { figure: 'capture' }).name)).toEqual([
    'feet',
    'CMU units',
  ]);
  for (const height of [0, NaN]) expect(guessUnit(height)).toMatchObject({ metresPerUnit: 1, confidence: 0 });
});
