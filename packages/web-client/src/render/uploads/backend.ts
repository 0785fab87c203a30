import type { DataArrayTexture, IUniform, MeshStandardMaterialParameters, Texture } from 'three';
import type { Renderer } from '../../model/renderer.ts';
import type { CrowdUniforms, DrawMaterials } from '../crowd/draw-materials.ts';

/** `far` reads surfaces and atlases from a far page. `solid` discards nothing, which keeps a GPU's early depth test. */
export type UploadVariant = 'far' | 'solid' | 'cutOut';

export type FarUniforms = Record<'uploadSurfaces' | 'uploadAtlases', IUniform<Texture>>;

export type NearUniforms = {
  uploadSurface: IUniform<Float32Array>;
  uploadNormalScale: IUniform<number>;
} & Record<'crowdMorphs' | `${'colour' | 'shade' | 'emission' | 'normals' | 'finish'}Map`, IUniform<Texture>>;

/** The share of a back end that draws uploads. */
export interface UploadBackend {
  uploadMaterials(
    variant: UploadVariant,
    parameters: MeshStandardMaterialParameters,
    uniforms: CrowdUniforms,
    own: FarUniforms | NearUniforms,
  ): DrawMaterials;
  /** Sends one size of one layer to the GPU, which alone holds the atlases. */
  writeAtlas(
    renderer: Renderer,
    atlases: DataArrayTexture,
    layer: number,
    mip: number,
    image: ImageBitmap,
  ): void;
}
