// The back end for `WebGLRenderer`.
import { MeshDistanceMaterial, type Scene, type WebGLRenderer } from 'three';
import type { Backend, Passes } from '../backend.ts';
import { poseFromPalette } from './crowd-shader.ts';
import { createShadowDepth } from './patch.ts';

const POLL_MS = 10;
const MAX_POLLS = 300;

export let passes: Passes | undefined;
let passesLoad: Promise<Passes> | undefined;

export const loadPasses: Backend['loadPasses'] = () =>
  (passesLoad ??= import('./passes.ts').then((loaded) => (passes = loaded)));

export const outfitMaterials: Backend['outfitMaterials'] = (source, uniforms, morphs, canFade) => {
  const forShadows = { ...uniforms, crowdHeadless: { value: -1 } };
  return {
    colour: poseFromPalette(source.clone(), uniforms, morphs, canFade),
    depth: poseFromPalette(createShadowDepth(), forShadows, morphs, canFade),
    distance: poseFromPalette(new MeshDistanceMaterial(), forShadows, morphs, canFade),
  };
};

/** Unlike `compileAsync`, it ends quietly if the materials are disposed of or the context is lost meanwhile. */
export const compile: Backend['compile'] = async (object, context) => {
  const renderer = context.renderer as WebGLRenderer;
  if (renderer.getContext().isContextLost()) return;
  let root = context.scene;
  while (root.parent) root = root.parent;
  const materials = [...renderer.compile(object, context.camera, root as Scene)];
  const isCompiling = (material: object): boolean => {
    const { currentProgram } = renderer.properties.get(material) as {
      currentProgram?: { isReady(): boolean };
    };
    return currentProgram?.isReady() === false;
  };
  for (let polls = 0; polls < MAX_POLLS && materials.some(isCompiling); polls++) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
};
