// Draws a row of faces for each avatar, and measures how each picture differs from the neutral one.
import { FACE_CHANNELS, Joint, checkAppearance, gazeFromFace, visibleParts } from '@kinroom/core';
import { RowWriter } from '@kinroom/solver-worker';
import {
  BodyNode,
  EyeNode,
  FaceNode,
  Figure,
  MasterSkeleton,
  Pose,
  Wardrobe,
  bakeMeshes,
  loadAvatar,
} from '@kinroom/web-client';
import * as THREE from 'three';
import { FBXLoader } from 'three/addons/loaders/FBXLoader.js';
import { Crowd } from '../../../packages/web-client/src/render/crowd/crowd.ts';
import { paletteSkeleton } from '../../../packages/web-client/src/render/crowd/palette-skeleton.ts';
import * as webgl from '../../../packages/web-client/src/render/webgl/crowd.ts';

const SIZE = 144;
/** Of 255, in any channel. */
const TOLERANCE = 12;

const FACES = {
  neutral: ['none', {}],
  smile: ['arkit', { mouthSmileLeft: 1, mouthSmileRight: 1 }],
  blink: ['arkit', { eyeBlinkLeft: 1, eyeBlinkRight: 1 }],
  'left wink': ['arkit', { eyeBlinkLeft: 1 }],
  jaw: ['arkit', { jawOpen: 0.8 }],
  'gaze left': ['arkit', { eyeLookOutLeft: 0.8, eyeLookInRight: 0.8 }],
  'gaze up': ['arkit', { eyeLookUpLeft: 0.6, eyeLookUpRight: 0.6 }],
  'viseme oh': ['visemes', { oh: 1 }],
  'made-up blink': ['none', {}, 1],
  'Meta smile': ['meta', { lipCornerPullerLeft: 1, lipCornerPullerRight: 1 }],
  'Meta blink': ['meta', { eyesClosedLeft: 1, eyesClosedRight: 1 }],
  'Meta left wink': ['meta', { eyesClosedLeft: 1 }],
  'Meta jaw': ['meta', { jawDrop: 0.8 }],
  'Meta gaze left': ['meta', { eyesLookLeftLeft: 0.8, eyesLookLeftRight: 0.8 }],
  'Meta gaze up': ['meta', { eyesLookUpLeft: 0.6, eyesLookUpRight: 0.6 }],
};

const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(SIZE, SIZE);
const camera = new THREE.PerspectiveCamera(20, 1, 0.05, 20);
const scene = new THREE.Scene();
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(0.3, 0.8, 1.5);
scene.background = new THREE.Color(0x405060);
scene.add(sun, new THREE.HemisphereLight(0xffffff, 0x666055, 1.4));
const rows = new Map();
let wardrobe;

function poseOf([set, weights, blink = 0]) {
  const pose = new Pose();
  pose.faceSet = set;
  for (const [name, weight] of Object.entries(weights)) pose.face[FACE_CHANNELS[set].indexOf(name)] = weight;
  pose.blink.fill(blink);
  gazeFromFace(pose);
  return pose;
}

function crowdOf(master, parts, tints) {
  const crowd = new Crowd(master, webgl);
  const avatar = crowd.createAvatar();
  const writer = new RowWriter(paletteSkeleton(master));
  crowd.dress(avatar, parts, tints);
  const update = (pose) => {
    writer.write(pose, crowd.palette, 0);
    avatar.position.fromArray(pose.hips);
    crowd.update(camera);
  };
  return { object: crowd, update };
}

const shown = (figure) => ({ object: figure, update: (pose) => figure.update(pose) });

async function dressed(path, profile) {
  if (profile || !wardrobe) wardrobe = await Wardrobe.load();
  const { manifest, master } = wardrobe;
  Object.assign(master.profile, profile);
  const appearance = checkAppearance(manifest, {}, { seed: 1 });
  if (path !== 'crowd')
    return shown(await Figure.dressed(wardrobe, appearance, { merge: path === 'merged' }));
  const parts = await Promise.all(visibleParts(manifest, appearance).map(({ id }) => wardrobe.part(id)));
  return crowdOf(master, parts, appearance.tints);
}

/** Its textures are separate files, which the test data lacks. */
async function loadFbx(url) {
  const manager = new THREE.LoadingManager().addHandler(/./, {
    setPath() {},
    load: () => new THREE.Texture(),
  });
  const model = await new FBXLoader(manager).loadAsync(url);
  const material = new THREE.MeshLambertMaterial({ color: 0xc8a088 });
  model.traverse((object) => object.isMesh && (object.material = material));
  return model;
}

async function fromFile(url, path) {
  if (path === 'figure') return shown(await Figure.whole(url));
  const model = url.endsWith('.fbx') ? await loadFbx(url) : (await loadAvatar(url, { vrm: true })).scene;
  if (path === 'crowd') {
    const master = new MasterSkeleton(model);
    return crowdOf(master, [{ entry: {}, levels: [bakeMeshes(model, master)] }]);
  }
  const nodes = [new BodyNode(model), new FaceNode(model), new EyeNode(model)];
  return { object: model, update: (pose) => nodes.forEach((node) => node.update(pose)) };
}

function photograph() {
  renderer.render(scene, camera);
  const context = new OffscreenCanvas(SIZE, SIZE).getContext('2d');
  context.drawImage(renderer.domElement, 0, 0);
  return context.getImageData(0, 0, SIZE, SIZE);
}

/** Pixels that differ, on the avatar's own left and right. */
function difference({ data: a }, { data: b }) {
  const counts = { left: 0, right: 0, all: 0 };
  for (let at = 0; at < a.length; at += 4) {
    if (![0, 1, 2].some((i) => Math.abs(a[at + i] - b[at + i]) > TOLERANCE)) continue;
    counts[(at / 4) % SIZE >= SIZE / 2 ? 'left' : 'right']++;
    counts.all++;
  }
  return counts;
}

/** By face: how it differs from neutral. `span` is the metres in view, around a point `rise` above the head's joint. */
window.drawRow = async (label, { url, path, profile, span = 0.24, rise = 0.05 }) => {
  const { object, update } = await (url ? fromFile(url, path) : dressed(path, profile));
  const height = new Pose().shape.rest[Joint.head][1] + rise;
  camera.position.set(0, height, 0.1 + span / 2 / Math.tan(THREE.MathUtils.degToRad(camera.fov / 2)));
  camera.updateMatrixWorld();
  scene.add(object);
  const images = {};
  for (const [name, face] of Object.entries(FACES)) {
    update(poseOf(face));
    images[name] = photograph();
  }
  object.removeFromParent();
  rows.set(label, images);
  return Object.fromEntries(
    Object.keys(FACES).map((name) => [name, difference(images[name], images.neutral)]),
  );
};

window.compare = ([rowA, faceA], [rowB, faceB]) =>
  difference(rows.get(rowA)[faceA], rows.get(rowB)[faceB]).all;

window.sheet = () => {
  const canvas = document.createElement('canvas');
  Object.assign(canvas, { width: SIZE * Object.keys(FACES).length, height: SIZE * rows.size });
  const context = Object.assign(canvas.getContext('2d'), { font: '13px sans-serif', fillStyle: '#ff0' });
  [...rows].forEach(([label, images], row) => {
    Object.entries(images).forEach(([name, image], column) => {
      context.putImageData(image, column * SIZE, row * SIZE);
      context.fillText(column === 0 ? label : name, column * SIZE + 2, row * SIZE + 13, SIZE - 4);
    });
  });
  return canvas.toDataURL();
};
