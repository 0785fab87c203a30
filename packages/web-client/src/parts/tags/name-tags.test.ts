import { seededRandom } from '@kinroom/core';
import { Box2, Object3D, PerspectiveCamera, Vector2, Vector3 } from 'three';
import { beforeEach, expect, test, vi } from 'vitest';
import { NameTags } from './name-tags.ts';

const FRAME_MS = 1000 / 60;
let now;

beforeEach(() => {
  now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  const context = new Proxy(
    { measureText: ({ length }) => ({ width: 18 * length }) },
    { get: (own, key) => own[key] ?? (() => {}) },
  );
  vi.stubGlobal('document', { createElement: () => ({ getContext: () => context }) });
  vi.stubGlobal('matchMedia', () => ({ matches: false }));
  return () => (clock.mockRestore(), vi.unstubAllGlobals());
});

/** People at `[x, z, height]`, seen from the origin. */
function watch(places, { isPresenting = false, yaw = 0 } = {}) {
  const camera = new PerspectiveCamera(60, 16 / 9);
  camera.position.y = 1.6;
  camera.rotation.set(-0.08, yaw, 0, 'YXZ');
  const members = places.map(([x, z, height = 1.75], id) => {
    const [object, top] = [new Object3D(), new Object3D()];
    object.add(top).position.set(x, 0, z);
    top.position.y = height;
    return {
      id,
      name: `Person ${id}`,
      object,
      anchor: () => top,
      scale: 1,
      opacity: 1,
      hasPose: true,
      speaking: false,
    };
  });
  const room = { members: new Map(members.entries()), voice: {} };
  const tags = new NameTags({ renderer: { xr: { isPresenting } }, camera });
  const [{ feet, looks, geometry }] = tags.children;
  const run = (seconds, eachFrame = () => {}) => {
    for (let frame = 0; frame < 60 * seconds; frame++) {
      now += FRAME_MS;
      tags.update(room);
      eachFrame();
    }
  };
  /** Each tag's rectangle on the screen or in one eye, placed as the shader places it. */
  const rectangles = (eyeOffset = 0) => {
    const eye = camera.clone().translateX(eyeOffset);
    eye.updateMatrixWorld();
    return Array.from({ length: geometry.instanceCount }, (_, at) => {
      const foot = new Vector3().fromBufferAttribute(feet, at);
      const right = isPresenting
        ? new Vector3(-foot.z, 0, foot.x).normalize()
        : new Vector3(Math.cos(yaw), 0, -Math.sin(yaw));
      const corner = (across, up) => {
        const point = foot.clone().addScaledVector(right, across * looks.getY(at) * feet.getW(at));
        point.y += up * feet.getW(at);
        if (!isPresenting) return new Vector2().copy(point.project(eye));
        // A tag that faces the viewer is a rectangle in bearing and slope, and not on a flat picture.
        const { x, y, z } = point.sub(eye.position);
        return new Vector2(Math.atan2(x, -z), y / Math.hypot(x, z));
      };
      return new Box2().setFromPoints([corner(-0.5, 0), corner(0.5, 1)]);
    });
  };
  const overlaps = (eyeOffset) =>
    rectangles(eyeOffset).flatMap((a, at, all) => all.slice(0, at).filter((b) => a.intersectsBox(b))).length;
  return {
    tags,
    members,
    run,
    rectangles,
    overlaps,
    heights: () => members.map((member) => tags.heightOver(member)),
  };
}

const group = (count, random) =>
  Array.from({ length: count }, () => [2.5 * random() - 1.25, -2 - 5 * random(), 1.6 + 0.3 * random()]);

test('tags that have room stay on their heads, and those of three in a line are stacked', () => {
  const apart = watch([
    [-1.5, -3],
    [0, -3],
    [1.5, -3],
  ]);
  apart.run(1);
  for (const height of apart.heights()) expect(height).toBeCloseTo(0.17, 1);
  const line = watch([
    [0, -4],
    [0.1, -4.6],
    [-0.1, -5.2],
  ]);
  line.run(1);
  expect([line.rectangles().length, line.overlaps()]).toEqual([3, 0]);
});

test.each([
  ['on a screen', {}, [0]],
  ["at a screen's edge", { yaw: 0.6 }, [0]],
  ['in either eye', { isPresenting: true }, [-0.032, 0.032]],
])('in a group no tag covers another, %s', (_, view, eyes) => {
  for (let seed = 1; seed <= 20; seed++) {
    const { run, overlaps, rectangles } = watch(group(12, seededRandom(seed)), view);
    run(2);
    for (const eye of eyes) expect(overlaps(eye), `seed ${seed}`).toBe(0);
    expect(rectangles().length, `seed ${seed}`).toBeGreaterThanOrEqual(5);
  }
});

test('where there is no room for all, a speaker gets a tag, and keeps it through a pause', () => {
  const { run, members, heights, overlaps } = watch(Array.from({ length: 9 }, (_, at) => [0, -7 - 0.5 * at]));
  run(1);
  expect(heights()[8]).toBe(0);
  members[8].speaking = true;
  run(1);
  members[8].speaking = false;
  run(2, () => expect(heights()[8]).toBeGreaterThan(0));
  expect(overlaps()).toBe(0);
});

test('tags hold still over people who sway', () => {
  for (let seed = 1; seed <= 10; seed++) {
    const places = group(12, seededRandom(seed));
    const { run, members, heights } = watch(places);
    const sway = () =>
      members.forEach(({ object }, at) => {
        object.position.x = places[at][0] + 0.02 * Math.sin(now / 300 + at);
        object.position.y = 0.005 * Math.sin(now / 200 + 2 * at);
      });
    run(5, sway);
    const settled = heights();
    let most = 0;
    run(5, () => {
      sway();
      most = Math.max(most, ...heights().map((height, at) => Math.abs(height - settled[at])));
    });
    expect(most, `seed ${seed}`).toBeLessThan(0.05);
  }
});
