// Built on `super-three`. It draws both eyes at once into two layers, as that does in a headset, with no XR session.
import { NameTags } from '@kinroom/web-client';
import * as THREE from 'three';
import { HEIGHT, WIDTH, keep, openStage } from '../meshes/stage.js';

// The fork asks for Meta's extension, which is the standard one with multisampling added.
const gl = document.createElement('canvas').getContext('webgl2', { antialias: false });
const getExtension = gl.getExtension.bind(gl);
gl.getExtension = (name) => getExtension(name === 'OCULUS_multiview' ? 'OVR_multiview2' : name);
const renderer = new THREE.WebGLRenderer({ canvas: gl.canvas, context: gl, multiviewStereo: true });

function createLayers(format) {
  const texture = gl.createTexture();
  renderer.state.bindTexture(gl.TEXTURE_2D_ARRAY, texture);
  gl.texStorage3D(gl.TEXTURE_2D_ARRAY, 1, format, WIDTH, HEIGHT, 2);
  return texture;
}

const layers = createLayers(gl.RGBA8);
const stereo = new THREE.WebGLRenderTarget(WIDTH, HEIGHT, {
  depthTexture: new THREE.DepthTexture(WIDTH, HEIGHT),
  depthBuffer: false,
});
stereo.depthTexture.image.depth = 2;
stereo.texture.wrapR = stereo.depthTexture.wrapR = THREE.ClampToEdgeWrapping;
Object.assign(stereo, { isWebGLMultiviewRenderTarget: true, numViews: 2 });
renderer.setRenderTargetTextures(stereo, layers, createLayers(gl.DEPTH_COMPONENT24));
const mono = new THREE.WebGLRenderTarget(WIDTH, HEIGHT);

function read(name) {
  const pixels = new Uint8ClampedArray(4 * WIDTH * HEIGHT);
  gl.readPixels(0, 0, WIDTH, HEIGHT, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  keep(name, pixels);
}

window.takeMultiview = async (url) => {
  if (!getExtension('OVR_multiview2')) throw new Error('this browser has no OVR_multiview2');
  let afterUpdate = () => {};
  Object.assign(renderer.xr, { enabled: true, isMultiview: true });
  const stage = await openStage(url, renderer, () => afterUpdate());
  const { room, scene, eye, named, showLevel, frame, errors } = stage;
  renderer.xr.dispatchEvent({ type: 'sessionstart' });
  const tags = new NameTags({ renderer, camera: eye });
  scene.add(tags);
  const eyes = [-0.1, 0.1].map((x) =>
    Object.assign(eye.clone().translateX(x), { viewport: new THREE.Vector4(0, 0, WIDTH, HEIGHT) }),
  );
  const both = new THREE.ArrayCamera(eyes).copy(eye);
  Object.assign(both, { fov: 70 }).updateProjectionMatrix();
  for (const each of eyes) each.updateMatrixWorld();
  const render = (drawn) => {
    renderer.setRenderTarget(stereo);
    renderer.render(drawn, both);
  };
  // This starts the deferral at each frame, and draws none of the room's textures.
  const empty = new THREE.Scene();
  const idle = (afterUpdate = () => (tags.update(room), render(empty)));

  const take = async (name) => {
    afterUpdate = () => {
      tags.update(room);
      render(scene);
      const framebuffer = gl.createFramebuffer();
      renderer.state.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      for (const side of [0, 1]) {
        gl.framebufferTextureLayer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, layers, 0, side);
        read(`${name} ${side}`);
      }
    };
    await frame();
    afterUpdate = idle;
    // By now nothing is deferred, so these show the frame as it should be.
    await new Promise((resolve) => setTimeout(resolve));
    renderer.setRenderTarget(mono);
    for (const side of [0, 1]) {
      renderer.render(scene, eyes[side]);
      read(`${name} ${side} alone`);
    }
  };

  await showLevel(2);
  await room.showAsSkeleton(named('back'));
  // Everyone is somewhere else in each frame.
  let steps = 0;
  for (const member of room.members.values())
    room.beforeDraw(member, (pose) => {
      pose.hips[1] += 0.1 * (Math.floor(steps++ / room.members.size) % 3);
      pose.rotations[0].set([0, Math.sin(steps), 0, Math.cos(steps)]);
    });
  await stage.until(() => steps > 0 && tags.children[0].material.visible && tags.children[0].visible);
  await take('far');
  await showLevel(0);
  await take('near');

  const { x, y, z } = room.me.jointPosition('eyes');
  for (const each of [both, ...eyes]) {
    each.position.add(new THREE.Vector3(x, y - 1.3, z + 1.6));
    each.updateMatrixWorld();
  }
  await take('own');
  await room.leave();
  return errors;
};
