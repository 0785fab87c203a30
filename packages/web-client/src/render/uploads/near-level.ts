import { BufferAttribute, Color, InstancedBufferGeometry, type Texture } from 'three';
import type { RenderContext } from '../backend.ts';
import { Batch, type BatchMaterials } from '../crowd/batch.ts';
import type { CrowdAvatar } from '../crowd/crowd-avatar.ts';
import type { Crowd } from '../crowd/crowd.ts';
import { disposeMaterials } from '../crowd/draw-materials.ts';
import type { UploadBackend } from './backend.ts';
import { ATTRIBUTES, ATTRIBUTE_NAMES, type DecodedLevel, type DecodedPrimitive } from './decoded.ts';
import { createMorphsFrom, type UploadMaterials } from './materials.ts';
import type { Pacer } from './pacer.ts';
import { disposeTexture, textureBytes, type UploadTextures } from './textures.ts';

/** What all of a room's uploads are drawn with. */
export interface UploadGpu {
  crowd: Crowd;
  context: RenderContext;
  backend: UploadBackend;
  materials: UploadMaterials;
  textures: UploadTextures;
  pacer: Pacer;
}

const NO_TINT = new Color();

/** A fine level of one upload on the GPU: an instanced draw for each primitive, for all who wear it. */
export class NearLevel {
  gpuBytes = 0;
  private readonly crowd: Crowd;
  private readonly batches: Batch[] = [];
  private readonly materials: BatchMaterials[] = [];
  private readonly textures: Texture[] = [];
  private wearers = 0;

  private constructor(crowd: Crowd) {
    this.crowd = crowd;
  }

  /** Sends it to the GPU a piece at a time. */
  static async create({ primitives, images }: DecodedLevel, gpu: UploadGpu): Promise<NearLevel> {
    const level = new NearLevel(gpu.crowd);
    const send = async (texture: Texture, bytes: number): Promise<Texture> => {
      level.textures.push(texture);
      level.gpuBytes += bytes;
      await gpu.pacer.turn(bytes);
      gpu.context.renderer.initTexture(texture);
      return texture;
    };
    try {
      for (const image of images) {
        const texture = await gpu.textures.create(image);
        await send(texture, textureBytes(texture));
      }
      for (const primitive of primitives) {
        const { morphs, attributes, indices } = primitive;
        const morphTexture = morphs && (await send(createMorphsFrom(morphs), morphs.byteLength));
        const bytes = [...Object.values(attributes), indices].reduce(
          (sum, { byteLength }) => sum + byteLength,
          0,
        );
        level.gpuBytes += bytes;
        await gpu.pacer.turn(bytes);
        level.addBatch(primitive, gpu.materials.near(primitive, level.textures, morphTexture));
      }
      return level;
    } catch (error) {
      level.dispose();
      throw error;
    }
  }

  begin(): void {
    this.wearers = 0;
    for (let i = 0; i < this.batches.length; i++) this.batches[i].beginInstances();
  }

  add(avatar: CrowdAvatar): void {
    for (let i = 0; i < this.batches.length; i++) {
      const batch = this.batches[i];
      batch.addInstance(avatar, NO_TINT);
      // three.js sorts what is blended by this point.
      if (this.wearers === 0)
        batch.geometry.boundingSphere!.center.subVectors(avatar.position, this.crowd.position);
    }
    this.wearers++;
  }

  end(): void {
    for (let i = 0; i < this.batches.length; i++) this.batches[i].endInstances();
  }

  dispose(): void {
    for (const batch of this.batches) batch.removeFromParent().geometry.dispose();
    for (const { plain, faded } of this.materials) [plain, faded].forEach(disposeMaterials);
    this.textures.forEach(disposeTexture);
  }

  private addBatch({ attributes, indices }: DecodedPrimitive, materials: BatchMaterials): void {
    const geometry = new InstancedBufferGeometry().setIndex(new BufferAttribute(indices, 1));
    for (const name of ATTRIBUTE_NAMES) {
      const [, size, isNormalised] = ATTRIBUTES[name];
      geometry.setAttribute(name, new BufferAttribute(attributes[name], size, isNormalised));
    }
    const batch = new Batch(geometry, materials, this.crowd);
    batch.matrixWorldNeedsUpdate = true;
    this.materials.push(materials);
    this.batches.push(batch);
    this.crowd.add(batch);
  }
}
