import { OneHandGrabbable, World } from '@iwsdk/core';
import { joinRoom } from 'kinroom/client';
import {
  BoxGeometry,
  CylinderGeometry,
  GridHelper,
  HemisphereLight,
  Mesh,
  MeshStandardMaterial,
} from 'three';
import { RoomSystem, Shared } from './room-system.js';

const url = new URLSearchParams(location.search).get('server') ?? 'http://127.0.0.1:2567';

const world = await World.create(document.getElementById('scene'), {
  xr: { offer: 'none', features: { handTracking: true } },
  render: { fov: 70, defaultLighting: false },
  features: { grabbing: { useHandPinchForGrab: true }, spatialUI: false },
});
const { renderer, scene, camera, player } = world;
player.position.z = 4;
// The avatar has hands, so the SDK need not fetch its models from a CDN.
const { controller, hand } = world.input.xr.visualAdapters;
for (const adapter of [controller.left, controller.right, hand.left, hand.right])
  adapter.connectVisual = () => {};

const room = await joinRoom({
  url,
  room: 'lobby',
  name: 'Visitor',
  voice: true,
  renderer,
  scene,
  camera,
  playerRig: player,
});
// After the SDK's own systems, which move the player and grab.
world.registerComponent(Shared).registerSystem(RoomSystem, { priority: 10, configData: { room } });
// The SDK grabs in a headset, and kinroom with the mouse.
await room.objects.enableGrabbing({ handReach: 0 });

const table = new Mesh(new CylinderGeometry(0.35, 0.35, 0.8), new MeshStandardMaterial({ color: '#b08d64' }));
table.position.set(0.6, 0.4, 2.8);
scene.add(table, new GridHelper(20, 20), new HemisphereLight('white', 'gray', 3));
renderer.setClearColor('#20242c');

const block = new Mesh(new BoxGeometry(0.1, 0.1, 0.1), new MeshStandardMaterial({ color: '#ee6f5c' }));
block.name = 'block';
block.position.set(0.6, 0.85, 2.8);
world.createTransformEntity(block).addComponent(OneHandGrabbable).addComponent(Shared, { id: 'block' });

document.getElementById('enter').onclick = () => world.launchXR();
document.getElementById('talk').onclick = () => room.microphone.start().catch(console.warn);
