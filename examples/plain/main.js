import { XR_OPTIONAL_FEATURES, joinRoom } from 'kinroom/client';
import * as THREE from 'three';
import { VRButton } from 'three/addons/webxr/VRButton.js';

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
renderer.xr.enabled = true;
const button = VRButton.createButton(renderer, { optionalFeatures: [...XR_OPTIONAL_FEATURES] });
document.body.append(renderer.domElement, button);

const camera = new THREE.PerspectiveCamera(70, innerWidth / innerHeight);
const playerRig = new THREE.Group().add(camera);
camera.position.y = 1.6;
playerRig.position.z = 4;
const scene = new THREE.Scene().add(playerRig, new THREE.GridHelper(20, 20));
scene.add(new THREE.HemisphereLight('white', 'gray', 3));

const url = new URLSearchParams(location.search).get('server') ?? 'http://127.0.0.1:2567';
const room = await joinRoom({ url, room: 'lobby', name: 'Visitor', renderer, scene, camera });
room.on('error', console.error);
renderer.setAnimationLoop((time, xrFrame) => {
  room.update(time, xrFrame);
  renderer.render(scene, camera);
});
