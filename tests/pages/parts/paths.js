// Draws one outfit in one pose by each path, and compares the pictures.
import { FACE_CHANNELS, checkAppearance, visibleParts } from '@kinroom/core';
import { RowWriter } from '@kinroom/solver-worker';
import {
  Figure,
  MasterSkeleton,
  OWN_HEAD_LAYER,
  Pose,
  Wardrobe,
  bakeMeshes,
  loadAvatar,
  outfitToVrm,
} from '@kinroom/web-client';
import * as THREE from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { Crowd } from '../../../packages/web-client/src/render/crowd/crowd.ts';
import { paletteSkeleton } from '../../../packages/web-client/src/render/crowd/palette-skeleton.ts';
import { tintedMaterial } from '../../../packages/web-client/src/render/figure/tint.ts';
import { meshesOf } from '../../../packages/web-client/src/model/meshes.ts';
import defaultUrl from '../../../packages/web-client/src/wardrobe/default/wardrobe.glb?url';
import { poseFrom } from '../../support/sheet-poses.ts';
import * as webgl from '../../../packages/web-client/src/render/webgl/crowd.ts';

const [WIDTH, HEIGHT] = [280, 400];
/** Of 255, in any channel. */
const TOLERANCE = 8;
const AWAY = 3;

const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(WIDTH, HEIGHT);
renderer.shadowMap.enabled = true;
const camera = new THREE.PerspectiveCamera(30, WIDTH / HEIGHT, 0.1, 20);
const scene = new THREE.Scene();
const sun = new THREE.DirectionalLight(0xffffff, 2.2);
const floor = new THREE.Mesh(
  new THREE.PlaneGeometry(20, 20).rotateX(-Math.PI / 2),
  new THREE.MeshLambertMaterial({ color: 0x8899a0 }),
);
sun.position.set(AWAY + 0.3, 5, 1.5);
sun.target.position.x = AWAY;
sun.castShadow = floor.receiveShadow = true;
Object.assign(sun.shadow.camera, { left: -1.5, right: 1.5, top: 1.5, bottom: -1.5 });
sun.shadow.normalBias = 0.02;
sun.shadow.camera.layers.enableAll();
scene.background = new THREE.Color(0x405060);
scene.add(sun, sun.target, floor, new THREE.HemisphereLight(0xffffff, 0x666055, 1.5));

// The hips are far from the meshes' origin, which is out of view.
const pose = poseFrom(
  {
    hips: [10, 15, 0],
    spine: [5, -10, 0],
    head: [-15, 15, 0],
    leftUpperLeg: [-45, 0, 8],
    leftLowerLeg: [55, 0, 0],
    leftFoot: [-20, 0, 0],
    leftUpperArm: [0, -20, -55],
    leftLowerArm: [0, -80, 0],
    leftHand: [-50, 0, 0],
  },
  0.4,
);
pose.hips[0] = AWAY;
pose.faceSet = 'arkit';
for (const name of ['jawOpen', 'eyeBlinkLeft', 'mouthSmileRight'])
  pose.face[FACE_CHANNELS.arkit.indexOf(name)] = 0.8;

const VIEWS = {
  body: [
    [AWAY + 0.8, 1.5, 4],
    [AWAY, 0.85, 0],
  ],
  face: [
    [AWAY + 0.4, 1.55, 1.1],
    [AWAY, 1.45, 0.1],
  ],
};

function photograph(object, view = 'body') {
  const [from, to] = VIEWS[view];
  camera.position.set(...from);
  camera.lookAt(...to);
  camera.updateMatrixWorld();
  if (object instanceof Crowd) object.update(camera);
  scene.add(object);
  renderer.render(scene, camera);
  scene.remove(object);
  const context = new OffscreenCanvas(WIDTH, HEIGHT).getContext('2d');
  context.drawImage(renderer.domElement, 0, 0);
  return context.getImageData(0, 0, WIDTH, HEIGHT);
}

function differing({ data: a }, { data: b }) {
  let count = 0;
  for (let at = 0; at < a.length; at += 4) {
    if ([0, 1, 2].some((i) => Math.abs(a[at + i] - b[at + i]) > TOLERANCE)) count++;
  }
  return count;
}

function sheetOf(rows) {
  const canvas = document.createElement('canvas');
  Object.assign(canvas, { width: WIDTH * rows[0].length, height: HEIGHT * rows.length });
  rows.forEach((row, y) =>
    row.forEach((image, x) => canvas.getContext('2d').putImageData(image, x * WIDTH, y * HEIGHT)),
  );
  return canvas.toDataURL();
}

/** A clone of a file with only the meshes under one node. */
function only(model, name) {
  const copy = clone(model);
  if (!name) return copy;
  const holders = [];
  copy.traverse((object) => object.userData.name === name && !object.isBone && holders.push(object));
  const kept = meshesOf(holders[0]);
  for (const mesh of meshesOf(copy)) if (!kept.includes(mesh)) mesh.removeFromParent();
  return copy;
}

async function defaultOutfit(wish, seed, level = 0) {
  const wardrobe = await Wardrobe.load();
  const { manifest, master } = wardrobe;
  const appearance = checkAppearance(manifest, wish, { seed });
  const { scene: file } = await loadAvatar(defaultUrl);
  const parts = [];
  for (const entry of visibleParts(manifest, appearance)) {
    const { levels } = await wardrobe.part(entry.id);
    const model = only(file, entry.levels[level].node);
    for (const mesh of meshesOf(model)) {
      mesh.material = tintedMaterial(mesh, appearance.tints[entry.tint]);
      if (entry.attach)
        model
          .getObjectsByProperty('name', entry.attach)
          .find(({ isBone }) => isBone)
          .attach(mesh);
    }
    parts.push({ entry, levels: [levels[level]], model });
  }
  const dressed = (merge) => Figure.dressed(wardrobe, appearance, { merge, level });
  return { master, parts, dressed, tints: appearance.tints, build: manifest.builds[appearance.build] };
}

async function mixedOutfit(skeleton, sources) {
  const master = new MasterSkeleton((await loadAvatar(skeleton)).scene);
  const parts = [];
  for (const [url, node] of sources) {
    const model = only((await loadAvatar(url)).scene, node);
    parts.push({ entry: {}, levels: [bakeMeshes(model, master)], model });
  }
  const dressed = (merge) => {
    const figure = new Figure(master);
    parts.forEach(({ levels }, slot) => figure.wear(`slot ${slot}`, levels[0]));
    if (merge) figure.merge();
    return figure;
  };
  return { master, parts, dressed };
}

const outfitOf = ({ wish, seed, level, skeleton, parts }) =>
  skeleton ? mixedOutfit(skeleton, parts) : defaultOutfit(wish, seed, level);

async function pathsOf({ master, parts, dressed, build }) {
  const copy = new Figure(master, { build });
  for (const { model } of parts) await copy.copyPose({ scene: model });
  const figures = { master: await dressed(false), copy, merged: await dressed(true) };
  for (const figure of Object.values(figures)) figure.update(pose, 0);
  return figures;
}

function crowdOf({ master, parts, tints, build }) {
  const crowd = new Crowd(master, webgl);
  const avatar = crowd.createAvatar();
  crowd.dress(avatar, parts, tints);
  new RowWriter(paletteSkeleton(master, build)).write(pose, crowd.palette, avatar.row * crowd.rowSize);
  avatar.position.fromArray(pose.hips);
  return crowd;
}

/** By view and path: the pixels that differ from master pose, as a share of those that the figure and its shadow cover. */
window.comparePaths = async (description) => {
  const outfit = await outfitOf(description);
  const paths = { ...(await pathsOf(outfit)), crowd: crowdOf(outfit) };
  const [rows, shares, covered] = [[], {}, []];
  for (const view of Object.keys(VIEWS)) {
    const images = Object.values(paths).map((object) => photograph(object, view));
    covered.push(differing(images[0], photograph(new THREE.Group(), view)));
    Object.keys(paths).forEach((path, index) => {
      if (index > 0) shares[`${path}, ${view}`] = differing(images[0], images[index]) / covered.at(-1);
    });
    rows.push(images);
  }
  const mergedMeshes = meshesOf(paths.merged).filter(({ visible }) => visible).length;
  for (const object of Object.values(paths)) object.dispose();
  return { shares, mergedMeshes, covered: Math.min(...covered), sheet: sheetOf(rows) };
};

/** An outfit's VRM file, what three-vrm finds in it, and by view how much it differs from the outfit when worn. */
window.exportOutfit = async (wish) => {
  const wardrobe = await Wardrobe.load();
  const appearance = checkAppearance(wardrobe.manifest, wish);
  const bytes = await (await outfitToVrm(wardrobe, appearance, { name: 'Åsa' })).arrayBuffer();
  const { vrm } = await loadAvatar(bytes.slice(0), { vrm: true });
  const figures = [
    await Figure.dressed(wardrobe, appearance),
    await Figure.whole(bytes.slice(0), { mode: 'positions' }),
  ];
  for (const figure of figures) figure.update(pose, 0);
  const rows = Object.keys(VIEWS).map((view) =>
    [...figures, new THREE.Group()].map((each) => photograph(each, view)),
  );
  return {
    file: await new Promise((resolve) =>
      Object.assign(new FileReader(), { onload: ({ target }) => resolve(target.result) }).readAsDataURL(
        new Blob([bytes]),
      ),
    ),
    meta: vrm.meta,
    swinging: Array.from(vrm.springBoneManager?.joints ?? [], ({ bone }) => bone.name),
    expressions: vrm.expressionManager.expressions.flatMap(({ expressionName, binds }) =>
      binds.length > 0 ? expressionName : [],
    ),
    shares: rows.map(([outfit, worn, nobody]) => differing(outfit, worn) / differing(outfit, nobody)),
    sheet: sheetOf(rows.map((row) => row.slice(0, 2))),
  };
};

/** By path: the pixels that first person changes for each eye, in a mirror and in the shadow, and after it. */
window.compareFirstPerson = async (description) => {
  const figures = description.whole
    ? { whole: await Figure.whole(description.whole) }
    : await pathsOf(await outfitOf(description));
  const [rows, results] = [[], {}];
  for (const [path, figure] of Object.entries(figures)) {
    figure.update(pose, 0);
    const seenBy = (...layers) => {
      camera.layers.set(0);
      for (const layer of layers) camera.layers.enable(layer);
      return photograph(figure);
    };
    const others = seenBy();
    figure.firstPerson = true;
    const [left, right, mirror] = [1, 2, OWN_HEAD_LAYER].map((layer) => seenBy(layer));
    figure.firstPerson = false;
    const after = seenBy();
    const empty = photograph(new THREE.Group());
    const band = ({ data }, from, to) => ({ data: data.subarray(4 * WIDTH * from, 4 * WIDTH * to) });
    const top = figure.body.bone('head').getWorldPosition(new THREE.Vector3()).project(camera);
    const head = Math.round((HEIGHT * (1 - top.y)) / 2) - 8;
    results[path] = {
      headForOthers: differing(band(others, 0, head), band(empty, 0, head)),
      headForEyes: [left, right].map((eye) => differing(band(eye, 0, head), band(empty, 0, head))),
      bodyAndShadow: differing(band(left, HEIGHT / 2, HEIGHT), band(others, HEIGHT / 2, HEIGHT)),
      mirror: differing(mirror, others),
      after: differing(after, others),
    };
    rows.push([others, left, mirror]);
    figure.dispose();
  }
  return { results, sheet: sheetOf([rows.flat()]) };
};

/** What is on the GPU before and after many figures have come, changed and gone, and how a bystander's picture changed. */
window.churn = async (description, whole, rounds) => {
  const outfit = await outfitOf(description);
  const bystander = await outfit.dressed(false);
  bystander.update(pose, 0);
  const round = async (index) => {
    const figure = await outfit.dressed(false);
    const { levels, model } = outfit.parts[index % outfit.parts.length];
    const copy = await figure.copyPose({ scene: model });
    figure.wear('extra', levels[0], 0xff0000);
    figure.firstPerson = index % 2 === 0;
    if (index % 25 === 0) figure.merge();
    const figures = index === 50 ? [figure, await Figure.whole(whole)] : [figure];
    for (const each of figures) {
      each.update(new Pose(), 0.01);
      renderer.render(scene.add(each), camera);
    }
    if (index % 3 === 0) figure.takeOff(copy);
    for (const each of figures) each.dispose();
  };
  const before = photograph(bystander);
  renderer.setSize(8, 8);
  // Shared geometry stays on the GPU once it has been drawn.
  for (const { model } of outfit.parts) {
    for (const mesh of meshesOf(model)) mesh.frustumCulled = false;
    photograph(model);
    for (const { skeleton } of meshesOf(model)) skeleton?.dispose();
  }
  const start = { ...renderer.info.memory };
  for (let index = 0; index < rounds; index++) await round(index);
  const end = { ...renderer.info.memory };
  renderer.setSize(WIDTH, HEIGHT);
  return { start, end, bystander: differing(before, photograph(bystander)) };
};

window.hasToonMaterials = async (url) =>
  meshesOf(await Figure.whole(url)).some(({ material }) =>
    [material].flat().some((one) => one.isMToonMaterial),
  );

window.refusal = (url, limits) =>
  Figure.whole(url, { limits }).then(
    () => 'worn',
    ({ message }) => message,
  );
