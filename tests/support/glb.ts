// Plain rigs as .glb files, and .glb files as three.js loads and plays them.
import { Document, NodeIO } from '@gltf-transform/core';
import { adoptGltf } from '@kinroom/web-client';
import { AnimationMixer, LoopOnce } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** A skin with no mesh. */
export function glbOf({ nodes }) {
  const document = new Document();
  const [scene, skin] = [document.createScene(), document.createSkin()];
  for (const { name, parent, position, rotation } of nodes) {
    const node = document
      .createNode(name)
      .setTranslation([...position])
      .setRotation([...rotation]);
    (skin.listJoints()[parent] ?? scene).addChild(node);
    skin.addJoint(node);
  }
  return new NodeIO().writeBinary(document);
}

/** Without textures, which Node cannot decode. */
export async function parseGlb(bytes) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register((parser) => {
    parser.assignTexture = () => Promise.resolve(null);
    return { name: 'no textures' };
  });
  return adoptGltf(await loader.parseAsync(new Uint8Array(bytes).buffer, ''));
}

/** Returns a function that poses the model at a time in the clip. */
export function play(model, clip) {
  const mixer = new AnimationMixer(model);
  const action = mixer.clipAction(clip).setLoop(LoopOnce);
  action.clampWhenFinished = true;
  return (seconds) => {
    action.reset().play();
    mixer.setTime(seconds);
  };
}
