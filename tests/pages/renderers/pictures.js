// Takes the same pictures of one room with each renderer. It draws only for a picture, since drawing in software is slow.
import { NameTags, OWN_HEAD_LAYER, joinRoom } from '@kinroom/web-client';
import * as THREE from 'three';
import { WebGPURenderer } from 'three/webgpu';
import { Vignette } from '../../../packages/web-client/src/parts/xr/vignette.ts';

const [WIDTH, HEIGHT] = [320, 192];
const RENDERERS = {
  // With such a buffer and a tone mapping, it blends and fogs linear light, as the other renderer always does.
  webgl: () => new THREE.WebGLRenderer({ outputBufferType: THREE.HalfFloatType }),
  webgpu: () => new WebGPURenderer(),
  forceWebGL: () => new WebGPURenderer({ forceWebGL: true }),
};
const sheet = [];
/** The wearer's body never stands quite still, so every renderer draws the pose that the first one had. */
const ownPoses = {};

const nextFrame = () => new Promise(requestAnimationFrame);
async function until(isDone) {
  const deadline = performance.now() + 60_000;
  do {
    await nextFrame();
    if (performance.now() > deadline) throw new Error(`it never came true: ${isDone}`);
  } while (!isDone());
}

function createScene() {
  const scene = new THREE.Scene();
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(1, 4, 2);
  sun.castShadow = true;
  sun.shadow.normalBias = 0.03;
  sun.shadow.camera.layers.enable(OWN_HEAD_LAYER);
  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(40, 40),
    new THREE.MeshLambertMaterial({ color: 0xaaaaaa }),
  );
  floor.rotateX(-Math.PI / 2).receiveShadow = true;
  scene.background = new THREE.Color(0xdfe3e6);
  scene.fog = new THREE.Fog(0xdfe3e6, 2, 14);
  return scene.add(sun, floor, new THREE.HemisphereLight(0xffffff, 0x887766, 1.2));
}

/** Resolves to each picture's pixels, by name. `people` is how many others there are. */
async function takePictures(kind, url, people, ownOutfit, ownUpload) {
  const renderer = RENDERERS[kind]();
  renderer.setSize(WIDTH, HEIGHT);
  renderer.toneMapping = THREE.LinearToneMapping;
  renderer.shadowMap.enabled = true;
  const scene = createScene();
  const camera = new THREE.PerspectiveCamera().translateY(1.6);
  // Nothing has initialised the renderer.
  const options = { url, room: 'pictures', renderer, scene, camera, lively: false, desktopControls: false };
  const room = await joinRoom({ ...options, avatar: ownOutfit });
  room.on('error', (error) => console.error(error.message));
  room.budget.springBones = 0;
  const tags = new NameTags({ renderer, camera });
  const vignette = new Vignette(renderer);
  scene.add(tags, vignette);
  void renderer.setAnimationLoop((time) => {
    room.update(time);
    tags.update(room);
  });

  const pictures = {};
  const row = [];
  sheet.push(row);
  const eye = new THREE.PerspectiveCamera(40, WIDTH / HEIGHT, 0.02, 50);
  const ownRow = () => {
    const { palette, rowSize } = scene.getObjectByName('crowd');
    return palette.subarray(room.me.object.row * rowSize).subarray(0, rowSize);
  };
  const take = async (name, from = [0, 1.5, 0.3], at = [0, 1, -3], fov = 40) => {
    for (let i = 0; i < 3; i++) await nextFrame();
    Object.assign(eye, { fov }).updateProjectionMatrix();
    eye.position.set(...from);
    eye.lookAt(...at);
    const worn = /^(?:own|mirrored) (.*)/.exec(name)?.[1];
    if (worn) ownRow().set((ownPoses[worn] ??= ownRow().slice()));
    renderer.render(scene, eye);
    const context = new OffscreenCanvas(WIDTH, HEIGHT).getContext('2d');
    context.drawImage(renderer.domElement, 0, 0);
    row.push(context.canvas);
    pictures[name] = context.getImageData(0, 0, WIDTH, HEIGHT).data;
  };
  const others = () => [...room.members.values()].filter((member) => member !== room.me);
  const named = (name) => others().find((member) => member.name === name);
  const showLevel = (level) => {
    room.budget.levelDistances = [0, 1, 2].map((at) => (at < level ? 0 : 99));
    const isShown = ({ hasPose, appearance, shownAs, level: drawn }) =>
      hasPose &&
      shownAs === (appearance.upload || appearance.url ? 'avatar' : 'outfit') &&
      (!appearance.upload || drawn === level);
    return until(() => others().length === people && others().every(isShown));
  };
  const setLooks = (opacity, tint) => {
    for (const member of others().filter(({ name }) => name !== 'plain'))
      Object.assign(member, { opacity }).tint.set(tint);
  };

  await until(() => named('figure'));
  await room.showAsSkeleton(named('figure'));
  room.pin(others());
  room.me.object.visible = false;
  for (const level of [3, 2, 1, 0]) {
    await showLevel(level);
    await take(`level ${level}`);
    if (level % 2 === 1) continue;
    setLooks(1, '#ff4020');
    await take(`tinted ${level}`);
    setLooks(0.5, 'white');
    await take(`faded ${level}`);
    setLooks(1, 'white');
  }
  for (const name of ['outfit', 'toon', 'whole']) {
    const { x } = named(name).object.position;
    await take(`face of ${name}`, [x, 1.6, -2.2], [x, 1.55, -3]);
  }
  setLooks(0, 'white');
  await take('gone');

  room.me.object.visible = true;
  const takeOwn = async (worn) => {
    await until(() => room.me.level === 0);
    for (let i = 0; i < 10; i++) await nextFrame();
    for (const view of ['own', 'mirrored']) {
      eye.layers[view === 'own' ? 'disable' : 'enable'](OWN_HEAD_LAYER);
      await take(`${view} ${worn}`, [0, 1.45, -1.3], [0, 1.35, 0]);
    }
  };
  await takeOwn('outfit');
  await room.wear(ownUpload);
  await takeOwn('upload');

  await room.leave();
  await take('empty');
  // The vignette is to look as it does where WebGLRenderer blends as usual.
  renderer.toneMapping = THREE.NoToneMapping;
  vignette.update({ head: eye.position, headRotation: eye.quaternion }, 1, false, 9);
  await take('vignette', undefined, undefined, 80);
  const backend = renderer.backend?.isWebGPUBackend ? 'WebGPU' : 'WebGL';
  void renderer.setAnimationLoop(null);
  return { backend, pictures };
}

const taken = {};

/** The mean colour of each square of `side` pixels. */
function squaresOf(pixels, side) {
  const across = WIDTH / side;
  const sums = new Float32Array(3 * across * (HEIGHT / side));
  for (let at = 0; at < WIDTH * HEIGHT; at++) {
    const square = Math.floor(at / WIDTH / side) * across + Math.floor((at % WIDTH) / side);
    for (let i = 0; i < 3; i++) sums[3 * square + i] += pixels[4 * at + i] / side ** 2;
  }
  return sums;
}

Object.assign(window, {
  async take(kind, ...given) {
    const { backend, pictures } = await takePictures(kind, ...given);
    taken[kind] = pictures;
    return { backend, names: Object.keys(pictures) };
  },

  /** The share of the squares in which a channel differs by more than `levels`, between two shares of the width. */
  difference([kind, name], [otherKind, otherName], { side = 1, levels = 12, from = 0, to = 1 } = {}) {
    const [a, b] = [taken[kind][name], taken[otherKind][otherName]].map((pixels) => squaresOf(pixels, side));
    let [counted, differing] = [0, 0];
    for (let at = 0; at < a.length; at += 3) {
      const across = (((at / 3) * side) % WIDTH) / WIDTH;
      if (across < from || across >= to) continue;
      counted++;
      if ([0, 1, 2].some((i) => Math.abs(a[at + i] - b[at + i]) > levels)) differing++;
    }
    return differing / counted;
  },

  /** Each renderer's pictures in a column. */
  sheet() {
    const canvas = document.createElement('canvas');
    Object.assign(canvas, { width: WIDTH * sheet.length, height: HEIGHT * sheet[0].length });
    sheet.forEach((pictures, column) =>
      pictures.forEach((picture, at) =>
        canvas.getContext('2d').drawImage(picture, WIDTH * column, HEIGHT * at),
      ),
    );
    return canvas.toDataURL();
  },
});
