import { BONE_COUNT } from '@kinroom/core';
import { Bone, Matrix4, Skeleton } from 'three';

/** three.js sizes a skeleton by its bones. These are never posed, so every skeleton can have the same ones. */
const UNPOSED_BONES = Array.from({ length: BONE_COUNT }, () => new Bone());
const UNUSED_INVERSES = UNPOSED_BONES.map(() => new Matrix4());

/** One avatar's skinning matrices, written directly and read by all its parts. */
export class MasterPose extends Skeleton {
  constructor() {
    super(UNPOSED_BONES, UNUSED_INVERSES);
    this.computeBoneTexture();
  }

  get matrices(): Float32Array {
    return this.boneMatrices!;
  }

  /** The renderer calls this once a frame for a skeleton in view. */
  override update(): void {
    this.boneTexture!.needsUpdate = true;
  }
}
