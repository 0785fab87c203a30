// The back end for `WebGPURenderer`, whether that draws with WebGPU or with WebGL 2.
import { RowAt } from '@kinroom/solver-worker';
import { InterleavedBuffer, InterleavedBufferAttribute, type Scene } from 'three';
import { Fn, mix, vec3 } from 'three/tsl';
import type { WebGPURenderer } from 'three/webgpu';
import type { Backend } from '../backend.ts';
import { giveInputs, headBone, headRest, jawAxis, jawRest, morphs } from './inputs.ts';
import { flat, isKept, tintColour, tintLight } from './look.ts';
import { instance, pose, traits, vectorAt } from './posing.ts';

/** All that WebGPU promises. */
const MOST_VERTEX_BUFFERS = 8;

const [withoutMorphs, withMorphs] = [false, true].map((hasMorphs) =>
  Fn((builder) => pose({ row: instance.w, headRest, headBone, jawRest, jawAxis, hasMorphs }, builder))(),
);
const partTint = mix(vec3(1), instance.rgb, traits.x).toVarying();
const look = flat(vectorAt(instance.w, RowAt.look));
const fade = Fn(() => isKept(look))();

export const outfitMaterials: Backend['outfitMaterials'] = (source, uniforms, morphTexture, canFade) => {
  const colour = Object.assign(source.clone(), {
    positionNode: morphTexture ? withMorphs : withoutMorphs,
    maskNode: canFade ? fade : null,
  });
  colour.customProgramCacheKey = () => `kinroom crowd ${Boolean(morphTexture)} ${canFade}`;
  tintColour(colour, partTint);
  tintLight(colour, look);
  giveInputs(colour, uniforms, () => morphs.set(morphTexture));
  return { colour };
};

/** Where a mesh has too many attributes for a buffer each, those of its vertices share one. */
export const fitGeometry: Backend['fitGeometry'] = (geometry) => {
  const attributes = Object.entries(geometry.attributes);
  if (attributes.length <= MOST_VERTEX_BUFFERS) return;
  const shared = attributes.filter(([name]) => name !== 'crowdInstance');
  const { count } = geometry.attributes.position;
  const stride = shared.reduce((sum, [, { itemSize }]) => sum + itemSize, 0);
  const buffer = new InterleavedBuffer(new Float32Array(count * stride), stride);
  let offset = 0;
  for (const [name, attribute] of shared) {
    for (let vertex = 0; vertex < count; vertex++)
      for (let i = 0; i < attribute.itemSize; i++)
        buffer.array[vertex * stride + offset + i] = attribute.getComponent(vertex, i);
    geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, attribute.itemSize, offset));
    offset += attribute.itemSize;
  }
};

export const compile: Backend['compile'] = (object, { renderer, scene, camera }) => {
  let root = scene;
  while (root.parent) root = root.parent;
  // The renderer passes over what is hidden, as a part is until it is worn. It has made its list when it returns.
  const { visible } = object;
  object.visible = true;
  const compiling = (renderer as WebGPURenderer).compileAsync(object, camera, root as Scene);
  object.visible = visible;
  return compiling;
};
