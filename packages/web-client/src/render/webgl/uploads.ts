import { MeshDistanceMaterial, MeshStandardMaterial, Texture, Vector3 } from 'three';
import type { UploadBackend } from '../uploads/backend.ts';
import { drawAsUpload } from './upload-shader.ts';
import { createShadowDepth } from './patch.ts';

export const uploadMaterials: UploadBackend['uploadMaterials'] = (variant, parameters, shared, own) => {
  const uniforms = { ...shared, ...own };
  const forShadows = { ...uniforms, crowdHeadless: { value: -1 } };
  const shadowVariant = variant === 'far' ? 'far' : 'cutOut';
  return {
    colour: drawAsUpload(new MeshStandardMaterial(parameters), variant, uniforms),
    depth: drawAsUpload(createShadowDepth(), shadowVariant, forShadows),
    distance: drawAsUpload(new MeshDistanceMaterial(), shadowVariant, forShadows),
  };
};

export const writeAtlas: UploadBackend['writeAtlas'] = (renderer, atlases, layer, mip, image) =>
  renderer.copyTextureToTexture(new Texture(image), atlases, null, new Vector3(0, 0, layer), 0, mip);
