import { Group, PerspectiveCamera, Scene } from 'three';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Tracking } from '../tracking.ts';
import { loadGroundWalk } from './desktop-controls.ts';

await loadGroundWalk();

function desktop({ desktopControls = true, rate = 60, scale = 1 } = {}) {
  const window = new EventTarget();
  vi.stubGlobal('window', window).stubGlobal('HTMLElement', Group);
  onTestFinished(() => void vi.unstubAllGlobals());
  const camera = new PerspectiveCamera();
  const rig = new Group().add(camera);
  rig.scale.setScalar(scale);
  const scene = new Scene().add(rig);
  // The ground is in the room's space, wherever that is in the world.
  scene.position.set(7, 3, 0);
  const renderer = { domElement: new EventTarget() };
  const tracking = new Tracking({ renderer, camera, desktopControls }, () => {}, scene);
  /** Holds keys, and gives the rig's height in each frame. */
  const hold = (seconds: number, ...codes: string[]) => {
    const send = (type) =>
      codes.forEach((code) => window.dispatchEvent(Object.assign(new Event(type), { code })));
    const frame = () => (tracking.read(tracking.sample.time + 1000 / rate, undefined), rig.position.y);
    frame();
    send('keydown');
    const heights = Array.from({ length: seconds * rate }, frame);
    send('keyup');
    return heights;
  };
  return { body: tracking.bodyOptions, camera, position: rig.position, hold };
}

const stairs = (_x: number, z: number) => 0.18 * Math.min(5, Math.max(0, Math.floor(-z / 0.28) - 2));

test.each([20, 60, 240])('at %d Hz they climb stairs smoothly, come down, and stop at a wall', (rate) => {
  const { body, position, hold } = desktop({ rate });
  body.groundHeight = (x, z) => (z < -3 ? 1.5 : stairs(x, z));
  const heights = hold(4, 'KeyW');
  expect(Math.max(...heights.slice(1).map((y, i) => (y - heights[i]) * rate))).toBeLessThan(2);
  expect([position.y, position.z]).toEqual([expect.closeTo(0.9), expect.closeTo(-2.83, 1)]);
  hold(1, 'KeyW', 'KeyD');
  expect([position.x > 0.7, position.z > -3]).toEqual([true, true]);
  expect(hold(3, 'KeyS').at(-1)).toBeCloseTo(0);
});

test('the step limit goes by `stepHeight` and by scale, and there is no walking where there is no ground', () => {
  const reached = (scale: number, stepHeight: number, groundHeight = stairs) => {
    const { body, position, hold } = desktop({ scale });
    Object.assign(body, { stepHeight, groundHeight });
    hold(6, 'KeyW');
    return position.z;
  };
  expect(reached(1, 0.1)).toBeGreaterThan(-0.84);
  expect(reached(0.3, 0.35)).toBeGreaterThan(-0.84);
  expect(reached(0.3, 1)).toBeCloseTo(-0.3 * 1.4 * 5.85, 1);
  expect(reached(1, 0.35, (_x, z) => (z < -2 ? NaN : 0))).toBeGreaterThan(-2);
});

test('`collide` decides where a move ends', () => {
  const { body, position, hold } = desktop();
  body.collide = (_from, to) => void (to.x = Math.min(to.x, 0.5));
  hold(2, 'KeyW', 'KeyD');
  expect([position.x, position.z < -1.5]).toEqual([expect.closeTo(0.5), true]);
});

test('they are switched on and off while running, and leave the camera alone when off', () => {
  const { body, camera, position, hold } = desktop({ desktopControls: false });
  hold(1, 'KeyW');
  expect([position.z, camera.position.y]).toEqual([0, 0]);
  body.desktopControls = true;
  hold(1, 'KeyW');
  const { z } = position;
  expect(z).toBeLessThan(-1);
  body.desktopControls = false;
  camera.position.y = 5;
  hold(1, 'KeyW', 'ArrowLeft');
  expect([position.z, camera.position.y, camera.rotation.y]).toEqual([z, 5, expect.closeTo(0)]);
  body.desktopControls = true;
  hold(1);
  expect(position.z).toBe(z);
});
