import {
  BackSide,
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  DoubleSide,
  FrontSide,
  InstancedBufferAttribute,
  LinearFilter,
  Mesh,
  RGBAIntegerFormat,
  UnsignedIntType,
  type IUniform,
  type MeshStandardMaterialParameters,
  type Texture,
} from 'three';
import type { RenderContext } from '../backend.ts';
import type { BatchMaterials } from '../crowd/batch.ts';
import { disposeMaterials, type CrowdUniforms, type DrawMaterials } from '../crowd/draw-materials.ts';
import { MORPH_TEXTURE_WIDTH } from '../crowd/morph-texture.ts';
import type { FarUniforms, NearUniforms, UploadBackend, UploadVariant } from './backend.ts';
import {
  ATTRIBUTES,
  ATTRIBUTE_NAMES,
  SURFACE_SIZE,
  SurfaceAt,
  type DecodedPrimitive,
  type MapName,
} from './decoded.ts';

/** Every program that draws an upload in colour. A two-sided one discards the backs of a surface that has one side. */
const PROGRAMS = {
  far: ['far', { side: DoubleSide, shadowSide: BackSide }],
  solid: ['solid', { side: FrontSide }],
  cutOut: ['cutOut', { side: DoubleSide }],
  blended: ['cutOut', { side: DoubleSide, transparent: true, forceSinglePass: true }],
} as const satisfies Record<string, [UploadVariant, MeshStandardMaterialParameters]>;

type ProgramName = keyof typeof PROGRAMS;

export function createMorphsFrom(data: Uint32Array): DataTexture {
  const texture = new DataTexture(
    data,
    MORPH_TEXTURE_WIDTH,
    data.length / 4 / MORPH_TEXTURE_WIDTH,
    RGBAIntegerFormat,
    UnsignedIntType,
  );
  texture.needsUpdate = true;
  return texture;
}

/** Makes the materials of a room's uploads, and keeps their few programs compiled. */
export class UploadMaterials {
  private readonly backend: UploadBackend;
  private readonly uniforms: CrowdUniforms;
  private readonly context: RenderContext;
  /** They stand in for what a primitive lacks. */
  private readonly white = new DataTexture(Uint8Array.of(255, 255, 255, 255));
  private readonly noMorphs = createMorphsFrom(new Uint32Array(4 * MORPH_TEXTURE_WIDTH));
  private readonly kept: DrawMaterials[] = [];
  private isDisposed = false;

  constructor(backend: UploadBackend, uniforms: CrowdUniforms, context: RenderContext) {
    this.backend = backend;
    this.uniforms = uniforms;
    this.context = context;
    // Filtered as the textures are that it stands in for, since they share a shader.
    Object.assign(this.white, { minFilter: LinearFilter, magFilter: LinearFilter, needsUpdate: true });
    // Multiview would put off an upload in mid-frame.
    for (const texture of [this.white, this.noMorphs]) context.renderer.initTexture(texture);
  }

  /** Compiles the program of far pages, or else all the others. */
  async compile(isFar: boolean): Promise<void> {
    // A program depends on which attributes there are, and on their types.
    const geometry = new BufferGeometry();
    for (const name of ATTRIBUTE_NAMES) {
      const [Type, size, isNormalised] = ATTRIBUTES[name];
      geometry.setAttribute(name, new BufferAttribute(new Type(size), size, isNormalised));
    }
    if (isFar) geometry.setAttribute('uploadSlot', new BufferAttribute(new Float32Array(1), 1));
    else geometry.setAttribute('crowdInstance', new InstancedBufferAttribute(new Float32Array(4), 4));
    for (const name of Object.keys(PROGRAMS) as ProgramName[]) {
      if ((name === 'far') !== isFar || this.isDisposed) continue;
      const surface = new Float32Array(SURFACE_SIZE);
      const materials = this.create(name, this.nearUniforms({ surface, maps: {}, normalScale: 0 }, []));
      this.kept.push(materials);
      const mesh = Object.assign(new Mesh(geometry, materials.colour), {
        receiveShadow: true,
        frustumCulled: false,
      });
      await this.context.backend.compile(mesh, this.context);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    geometry.dispose();
  }

  far(uploadSurfaces: IUniform<Texture>, atlases: Texture): DrawMaterials {
    return this.create('far', { uploadSurfaces, uploadAtlases: { value: atlases } });
  }

  near(
    primitive: DecodedPrimitive,
    textures: readonly Texture[],
    morphs: Texture | undefined,
  ): BatchMaterials {
    const { surface, isBlended, writesDepth } = primitive;
    const isDoubleSided = surface[SurfaceAt.isDoubleSided] > 0;
    const own = this.nearUniforms(primitive, textures, morphs);
    const create = (program: ProgramName): DrawMaterials => {
      const materials = this.create(program, own);
      materials.colour.depthWrite = writesDepth;
      materials.colour.shadowSide = isDoubleSided ? DoubleSide : BackSide;
      return materials;
    };
    const faded = create(isBlended ? 'blended' : 'cutOut');
    const isSolid = !isBlended && !isDoubleSided && !(surface[SurfaceAt.cutoff] > 0);
    return { plain: isSolid ? create('solid') : faded, faded, morphs: undefined, needsJaw: false };
  }

  dispose(): void {
    this.isDisposed = true;
    for (const texture of [this.white, this.noMorphs]) texture.dispose();
    this.kept.forEach(disposeMaterials);
  }

  private nearUniforms(
    { surface, maps, normalScale }: Pick<DecodedPrimitive, 'surface' | 'maps' | 'normalScale'>,
    textures: readonly Texture[],
    morphs: Texture = this.noMorphs,
  ): NearUniforms {
    const map = (name: MapName): IUniform<Texture> => ({ value: textures[maps[name] ?? -1] ?? this.white });
    return {
      uploadSurface: { value: surface },
      uploadNormalScale: { value: normalScale },
      crowdMorphs: { value: morphs },
      colourMap: map('colour'),
      shadeMap: map('shade'),
      emissionMap: map('emission'),
      normalsMap: map('normal'),
      finishMap: map('finish'),
    };
  }

  private create(program: ProgramName, own: FarUniforms | NearUniforms): DrawMaterials {
    const [variant, parameters] = PROGRAMS[program];
    return this.backend.uploadMaterials(variant, parameters, this.uniforms, own);
  }
}
