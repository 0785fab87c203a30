import { expect, test } from 'vitest';
import { THINGS } from './catalogue.ts';
import { bounce, isAstray, surfaceUnder } from './surfaces.ts';

test("each mug's home is on a surface", () => {
  for (const { spawn } of THINGS.filter(({ kind }) => kind === 'mug')) {
    expect(surfaceUnder(...spawn.position)).toBeCloseTo(spawn.position[1]);
    expect(isAstray(spawn.position, 0)).toBe(false);
  }
});

test('a ball rolled any way, however hard, stays in the room and out of the furniture', () => {
  for (let angle = 0; angle < 2 * Math.PI; angle += 0.05)
    for (const speed of [3, 25]) {
      const at = { x: 0, y: 0.075, z: 0 };
      const velocity = { x: speed * Math.sin(angle), y: 0, z: speed * Math.cos(angle) };
      for (let step = 0; step < 600; step++) {
        at.x += 0.008 * velocity.x;
        at.z += 0.008 * velocity.z;
        bounce(at, velocity, 0.075);
      }
      expect(isAstray([at.x, at.y, at.z], 0.075)).toBe(false);
    }
});

test.each([
  ['beyond a wall', [9, 0, 0]],
  ['inside the counter', [0, 0, 5.7]],
  ['under the floor', [0, -2, 0]],
  ['in the air', [0, 3, 0]],
])('a thing %s is astray', (_, position) => expect(isAstray(position, 0)).toBe(true));
