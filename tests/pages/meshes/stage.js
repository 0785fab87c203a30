// A room that is drawn only for a picture, since drawing in software is slow.
import { joinRoom } from '@kinroom/web-client';
import * as THREE from 'three';

export const [WIDTH, HEIGHT] = [256, 160];
const pictures = new Map();

export const nextFrame = () => new Promise(requestAnimationFrame);

export async function openStage(url, renderer, afterUpdate = () => {}) {
  renderer.setSize(WIDTH, HEIGHT);
  const scene = new THREE.Scene();
  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(20, 20),
    new THREE.MeshLambertMaterial({ color: 0x999999 }),
  );
  scene.background = new THREE.Color(0x606870);
  scene.add(floor.rotateX(-Math.PI / 2), new THREE.HemisphereLight(0xffffff, 0x887766, 2));
  const camera = new THREE.PerspectiveCamera().translateY(1.6);
  const eye = new THREE.PerspectiveCamera(45, WIDTH / HEIGHT, 0.5, 12).translateY(1).translateZ(-0.3);
  const options = { url, room: 'meshes', name: 'page', renderer, scene, camera };
  const room = await joinRoom({ ...options, lively: false, desktopControls: false });
  const errors = [];
  room.on('error', ({ message }) => errors.push(message));
  room.budget.springBones = 0;
  const frame = async () => {
    room.update(await nextFrame());
    afterUpdate();
  };
  const until = async (isDone) => {
    const deadline = performance.now() + 60_000;
    do {
      await frame();
      if (performance.now() > deadline)
        throw new Error(`it never came true: ${String(isDone)} ${errors.join()}`);
    } while (!isDone());
  };
  const others = () => [...room.members.values()];
  const isShownAt = (level, { hasPose, appearance, shownAs, level: drawn, figure }) =>
    hasPose &&
    (figure ||
      (shownAs === (appearance.upload ? 'avatar' : 'outfit') && (!appearance.upload || drawn === level)));
  return {
    scene,
    floor,
    eye,
    room,
    errors,
    frame,
    until,
    named: (name) => others().find((member) => member.name === name),
    showLevel: (level) => {
      room.budget.levelDistances = [0, 1, 2].map((at) => (at < level ? 0 : 99));
      return until(() => others().length === 3 && others().every((member) => isShownAt(level, member)));
    },
  };
}

/** Keeps a canvas, or pixels whose first row is the lowest, as a picture. Returns its pixels. */
export function keep(name, source) {
  const context = new OffscreenCanvas(WIDTH, HEIGHT).getContext('2d');
  if (source.getContext) context.drawImage(source, 0, 0);
  else
    for (let y = 0; y < HEIGHT; y++)
      context.putImageData(
        new ImageData(source.slice(4 * WIDTH * y, 4 * WIDTH * (y + 1)), WIDTH),
        0,
        HEIGHT - 1 - y,
      );
  const pixels = context.getImageData(0, 0, WIDTH, HEIGHT);
  pictures.set(name, pixels);
  return pixels.data;
}

Object.assign(window, {
  /** How many pixels differ by over 16 of 255 levels, between two shares of the width. */
  difference(name, otherName, from = 0, to = 1) {
    const [a, b] = [name, otherName].map((each) => pictures.get(each).data);
    let count = 0;
    for (let at = 0; at < a.length; at += 4) {
      const across = ((at / 4) % WIDTH) / WIDTH;
      if (across >= from && across < to && [0, 1, 2].some((i) => Math.abs(a[at + i] - b[at + i]) > 16))
        count++;
    }
    return count;
  },

  sheet(columns) {
    const canvas = document.createElement('canvas');
    Object.assign(canvas, { width: WIDTH * columns, height: HEIGHT * Math.ceil(pictures.size / columns) });
    const context = canvas.getContext('2d');
    [...pictures].forEach(([name, pixels], at) => {
      const [x, y] = [WIDTH * (at % columns), HEIGHT * Math.floor(at / columns)];
      context.putImageData(pixels, x, y);
      Object.assign(context, { fillStyle: 'red' }).fillText(name, x + 4, y + 10);
    });
    return canvas.toDataURL();
  },
});
