import { OWN_HEAD_LAYER, joinRoom, type Room } from '@kinroom/web-client';
import { Group, PerspectiveCamera, Scene, WebGLRenderer } from 'three';
import { offerVr } from './enter-vr.ts';
import { createMirror } from './world/mirror.ts';
import { offerOutfits } from './outfit-picker.ts';
import { ROOM_SIZE, buildScenery } from './world/scenery.ts';

const FARTHEST_WALK = ROOM_SIZE / 2 - 0.6;

const status = document.querySelector('#status')!;
const query = new URLSearchParams(location.search);
const roomName = query.get('room') || 'lobby';

const renderer = new WebGLRenderer({ canvas: document.querySelector('canvas')!, antialias: true });
renderer.xr.enabled = true;
renderer.shadowMap.enabled = true;

const scene = new Scene();
const camera = new PerspectiveCamera(60, 1, 0.05, 50);
const playerRig = new Group().add(camera);
camera.position.y = 1.6;
camera.rotation.x = -0.12;
// Visitors arrive apart, facing the mirror.
playerRig.position.set(3 * Math.random() - 1.5, 0, 2 + Math.random());
buildScenery(scene);
scene.add(playerRig, createMirror([OWN_HEAD_LAYER]));

function resize(): void {
  if (renderer.xr.isPresenting) return;
  renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.fov = 60;
  camera.updateProjectionMatrix();
}
resize();
addEventListener('resize', resize);
renderer.xr.addEventListener('sessionend', resize);

function say(text: string): void {
  status.textContent = text;
}

let room: Room | undefined;
renderer.setAnimationLoop((time, xrFrame) => {
  playerRig.position.clampScalar(-FARTHEST_WALK, FARTHEST_WALK);
  room?.update(time, xrFrame);
  renderer.render(scene, camera);
});
void offerVr(document.querySelector('#enter-vr')!, renderer, say);

try {
  const name = query.get('name') || 'Guest';
  const avatar = query.get('avatar') || undefined;
  room = await joinRoom({
    url: location.origin,
    room: roomName,
    name,
    avatar,
    renderer,
    scene,
    camera,
    playerRig,
  });
  offerOutfits(document.querySelector('#outfit')!, room, say);
  const { members, me } = room;
  const count = (): void =>
    say(room?.connection === 'reconnecting' ? 'Reconnecting…' : `${members.size + 1} in “${roomName}”`);
  count();
  room.on('join', count);
  room.on('leave', count);
  room.on('connection', count);
  // Another's avatar that fails has a stand-in, and is no news to this visitor.
  room.on('error', (error) => {
    if (!error.member || error.member === me) say(`${error.message}. Reload to try again.`);
  });
} catch (error) {
  say((error as Error).message);
}
