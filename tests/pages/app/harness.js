// A bare app for browser tests to drive. It draws only when asked, since drawing in software is slow.
import * as core from '@kinroom/core';
import { RowAt } from '@kinroom/solver-worker';
import * as kinroom from '@kinroom/web-client';
import * as iwer from 'iwer';
import * as THREE from 'three';

const renderer = new THREE.WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
renderer.setSize(480, 480);
renderer.xr.enabled = true;
document.body.append(renderer.domElement);

const scene = new THREE.Scene();
scene.background = new THREE.Color(0xdfe3e6);
const sun = new THREE.DirectionalLight(0xffffff, 1.8);
sun.position.set(1, 3, -1);
const camera = new THREE.PerspectiveCamera(50, 1, 0.05, 50);
const playerRig = new THREE.Group().add(camera);
scene.add(playerRig, sun, new THREE.HemisphereLight(0xffffff, 0x887766, 1.9), new THREE.GridHelper(10, 20));

const app = {
  renderer,
  scene,
  camera,
  playerRig,
  events: [],
  handEvents: [],
  beforeUpdate: undefined,
  afterUpdate: undefined,

  async join(options) {
    const room = await kinroom.joinRoom({ url: location.origin, renderer, scene, camera, ...options });
    for (const type of ['join', 'leave', 'connection', 'error']) {
      room.on(type, (value) => app.events.push(`${type} ${value.message ?? value.name ?? value}`));
    }
    room.on('hand', ({ side, source }) => app.handEvents.push(`${side} ${source}`));
    app.room = room;
  },

  loadWebcam: () => import('@kinroom/web-client/webcam'),

  loadColyseus: () => import('@colyseus/sdk'),

  async enterVr() {
    app.device = new iwer.XRDevice(iwer.metaQuest3);
    app.device.installRuntime({ forceInstall: true });
    const optionalFeatures = [...kinroom.XR_OPTIONAL_FEATURES];
    await renderer.xr.setSession(await navigator.xr.requestSession('immersive-vr', { optionalFeatures }));
  },

  member: (name) => [...app.room.members.values()].find((member) => member.name === name),

  /** Where the mesh is really skinned to, by the matrices that the GPU gets. */
  drawnJoint(member, joint) {
    const crowd = scene.getObjectByName('crowd');
    const { bones, binding } = app.room.wardrobe.master;
    const bone = bones.indexOf(binding.nodes[core.Joint[joint]]);
    const start = member.object.row * crowd.rowSize;
    const rows = crowd.palette.subarray(start + RowAt.bones + 12 * bone);
    return crowd.restPositions[bone]
      .clone()
      .applyMatrix4(new THREE.Matrix4().set(...rows.subarray(0, 12), 0, 0, 0, 1))
      .applyQuaternion(new THREE.Quaternion().fromArray(crowd.palette, start + RowAt.turn))
      .add(new THREE.Vector3().fromArray(crowd.palette, start + RowAt.origin))
      .add(crowd.position);
  },

  photo(from, at, fov = 40) {
    const eye = new THREE.PerspectiveCamera(fov, 1, 0.05, 50);
    eye.layers.enable(kinroom.OWN_HEAD_LAYER);
    eye.position.set(...from);
    eye.lookAt(...at);
    renderer.render(scene, eye);
    return renderer.domElement.toDataURL();
  },
};

renderer.setAnimationLoop((time, xrFrame) => {
  app.beforeUpdate?.(time);
  app.room?.update(time, xrFrame);
  app.afterUpdate?.(time);
});

Object.assign(window, { app, core, kinroom, THREE });
