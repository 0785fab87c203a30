import RAPIER from '@dimforge/rapier3d-compat';
import { XR_OPTIONAL_FEATURES, joinRoom } from 'kinroom/client';
import * as THREE from 'three';
import { VRButton } from 'three/addons/webxr/VRButton.js';

const BLOCK = 0.12;
const TABLE = { size: [1.6, 0.8, 0.8], position: [0, 0.4, 2] };
const STEP_SECONDS = 1 / 90;
/** Metres a second. A resting block that is knocked faster than this becomes this page's to move. */
const KNOCKED = 0.1;
/** A block that someone has put down eases to its place. Its body waits until it has been still this long. */
const SETTLE_MS = 200;

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
renderer.xr.enabled = true;
const button = VRButton.createButton(renderer, { optionalFeatures: [...XR_OPTIONAL_FEATURES] });
document.body.append(renderer.domElement, button);

const camera = new THREE.PerspectiveCamera(70, innerWidth / innerHeight);
const playerRig = new THREE.Group().add(camera);
camera.position.y = 1.6;
playerRig.position.z = 4;
const box = (size, color) =>
  new THREE.Mesh(new THREE.BoxGeometry(...size), new THREE.MeshLambertMaterial({ color }));
const table = box(TABLE.size, 'sienna');
table.position.set(...TABLE.position);
const scene = new THREE.Scene().add(playerRig, table, new THREE.GridHelper(20, 20));
scene.add(new THREE.HemisphereLight('white', 'gray', 3));

await RAPIER.init();
const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
world.timestep = STEP_SECONDS;
const cuboid = (size) => RAPIER.ColliderDesc.cuboid(...size.map((length) => length / 2));
world.createCollider(cuboid([200, 1, 200]).setTranslation(0, -0.5, 0));
world.createCollider(cuboid(TABLE.size).setTranslation(...TABLE.position));

const url = new URLSearchParams(location.search).get('server') ?? 'http://127.0.0.1:2567';
const room = await joinRoom({ url, room: 'lobby', name: 'Visitor', renderer, scene, camera });
room.on('error', console.error);

/** Every block has a body in every page's engine, so that it can be hit. */
const bodies = new Map();
/** Where each block was last shown, and when the room last moved it. */
const shown = new WeakMap();

/** Starts a block's body from where the room shows it. */
function resetBody(block) {
  const body = bodies.get(block);
  body?.setTranslation(new THREE.Vector3(...block.position), true);
  body?.setRotation(new THREE.Quaternion(...block.rotation), true);
  body?.setLinvel(new THREE.Vector3(...block.velocity), true);
  body?.setAngvel(new THREE.Vector3(), true);
}

await room.objects.bindKind('block', (block) => {
  const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setCcdEnabled(true));
  world.createCollider(cuboid([BLOCK, BLOCK, BLOCK]), body);
  bodies.set(block, body);
  shown.set(block, { place: String(block.position), movedAt: 0 });
  resetBody(block);
  return box([BLOCK, BLOCK, BLOCK], block.data.color ?? 'white');
});
room.objects.on('release', resetBody);
room.objects.on('remove', (block) => {
  if (bodies.has(block)) world.removeRigidBody(bodies.get(block));
  bodies.delete(block);
});
await room.objects.enableGrabbing();

// Every page asks for the same blocks, and the room makes each once.
for (const [index, color] of ['tomato', 'gold', 'seagreen', 'royalblue'].entries()) {
  const position = index === 0 ? [-0.5, 0.86, 2.2] : [0, 0.86 + (index - 1) * BLOCK, 2];
  const data = { kind: 'block', color };
  await room.objects.spawn({ id: color, position, data, falls: true, radius: BLOCK / 2 });
}

const velocity = new THREE.Vector3();

function step(time) {
  for (const [block, body] of bodies) {
    const last = shown.get(block);
    if (!block.isMine && last.place !== String(block.position)) {
      last.movedAt = time;
      resetBody(block);
    }
    last.place = String(block.position);
    // The engine leaves alone what is in a hand, or moved by another page.
    const isFree = !block.holder && (block.isMine || (!block.isMoving && time - last.movedAt > SETTLE_MS));
    if (isFree !== body.isEnabled()) body.setEnabled(isFree);
  }
  world.step();
  for (const [block, body] of bodies) {
    if (!body.isEnabled()) continue;
    const state = { position: body.translation(), rotation: body.rotation(), velocity: body.linvel() };
    if (block.isMine && body.isSleeping()) block.place(state).catch(console.warn);
    else if (block.isMine || velocity.copy(state.velocity).length() > KNOCKED) block.move(state);
  }
}

let steppedTo = 0;
renderer.setAnimationLoop((time, xrFrame) => {
  steppedTo = Math.max(steppedTo, time / 1000 - 0.1);
  for (; steppedTo < time / 1000; steppedTo += STEP_SECONDS) step(time);
  room.update(time, xrFrame);
  renderer.render(scene, camera);
});
