import { MeshDistanceMaterial, type Material, type Vector4 } from 'three';
import type { FigureBackend } from '../figure/backend.ts';
import { createShadowDepth, fadeBy, isForShadows, patch, tintBy } from './patch.ts';

export const followLook: FigureBackend['followLook'] = (materials, meshes, look) => {
  for (const material of materials) withLook(material, look);
  for (const mesh of meshes) {
    const depth = (mesh.customDepthMaterial = withLook(createShadowDepth(), look));
    const distance = (mesh.customDistanceMaterial = withLook(new MeshDistanceMaterial(), look));
    [mesh.material].flat()[0].addEventListener('dispose', () => {
      depth.dispose();
      distance.dispose();
    });
  }
};

/** Keeps any patch that the material has, as a toon or a tinted part does. */
function withLook(material: Material, look: Vector4): Material {
  const patchFirst = material.onBeforeCompile.bind(material);
  const key = material.customProgramCacheKey.bind(material);
  const firstKey = key();
  material.onBeforeCompile = (shader, renderer) => {
    patchFirst(shader, renderer);
    shader.uniforms.memberLook = { value: look };
    shader.fragmentShader = patch(`uniform vec4 memberLook;\n${shader.fragmentShader}`, {
      main: `$&${fadeBy('memberLook')}`,
      ...(!isForShadows(material) && tintBy('memberLook')),
    });
  };
  // The default key is the text of `onBeforeCompile`, which is now the same for every patch.
  material.customProgramCacheKey = () => firstKey + key();
  material.needsUpdate = true;
  return material;
}
