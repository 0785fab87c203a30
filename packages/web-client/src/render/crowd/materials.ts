import type { BufferGeometry, Material, Texture } from 'three';
import type { Backend } from '../backend.ts';
import type { BatchMaterials } from './batch.ts';
import type { CrowdFace } from './crowd-face.ts';
import { disposeMaterials, type CrowdUniforms } from './draw-materials.ts';
import { createMorphTexture } from './morph-texture.ts';

interface Morphs {
  texture: Texture | undefined;
  needsJaw: boolean;
}

/** A crowd's copies of its parts' materials. Meshes share a copy wherever they can, which saves state changes. */
export class CrowdMaterials {
  private readonly backend: Backend;
  private readonly uniforms: CrowdUniforms;
  private readonly face: CrowdFace;
  /** By a geometry's first morph target, which the meshes of a geometry with several materials share. */
  private readonly morphs = new Map<object, Morphs>();
  private readonly copies = new Map<string, BatchMaterials>();

  constructor(backend: Backend, uniforms: CrowdUniforms, face: CrowdFace) {
    this.backend = backend;
    this.face = face;
    this.uniforms = uniforms;
  }

  of(geometry: BufferGeometry, source: Material): BatchMaterials {
    const { texture: morphs, needsJaw } = this.morphsOf(geometry);
    const key = `${source.uuid} ${morphs?.uuid} ${needsJaw}`;
    let materials = this.copies.get(key);
    if (!materials) {
      const [plain, faded] = [false, true].map((canFade) =>
        this.backend.outfitMaterials(source, this.uniforms, morphs, canFade),
      );
      materials = { plain, faded, morphs, needsJaw };
      this.copies.set(key, materials);
    }
    return materials;
  }

  dispose(): void {
    for (const { texture } of this.morphs.values()) texture?.dispose();
    for (const { plain, faded } of this.copies.values()) [plain, faded].forEach(disposeMaterials);
    this.morphs.clear();
    this.copies.clear();
  }

  private morphsOf(geometry: BufferGeometry): Morphs {
    const key = geometry.morphAttributes.position?.[0]?.array;
    if (!key) return { texture: undefined, needsJaw: true };
    if (!this.morphs.has(key)) {
      const { links, needsJaw } = this.face.plan(geometry);
      this.morphs.set(key, { texture: createMorphTexture(geometry, links), needsJaw });
    }
    return this.morphs.get(key)!;
  }
}
