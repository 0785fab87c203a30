// What `kinroom pack` tries parts on with, so that it accepts exactly what a client will. It needs no DOM.
import { RigError, type RigProfile } from '@kinroom/core';
import type { Mesh } from 'three';
import { MasterSkeleton, bakeMeshes, weightedJointsOf } from '../parts/bake.ts';
import { spellingOf } from '../rig/describe-rig.ts';
import { loadAvatar } from '../rig/load-avatar.ts';

export interface Fit {
  /** The joints that the part is weighted to and the skeleton has no namesake of. */
  lacks: string[];
  /** Why a client would refuse the part. */
  refusal?: string;
}

/** Takes GLB files without textures. Throws `RigError` if the skeleton is no humanoid. */
export async function fittingRoom(
  skeleton: Uint8Array,
  profile?: RigProfile,
): Promise<(part: Uint8Array, attach?: string) => Promise<Fit>> {
  const load = async (bytes: Uint8Array) => (await loadAvatar(new Uint8Array(bytes).buffer)).scene;
  const master = new MasterSkeleton(await load(skeleton), profile);
  return async (part, attach) => {
    const model = await load(part);
    const meshes = attach === undefined ? (model.getObjectsByProperty('isMesh', true) as Mesh[]) : [];
    const lacks = [...new Set(meshes.flatMap(weightedJointsOf).map(spellingOf))].filter(
      (name) => master.indexOf(name) < 0,
    );
    try {
      bakeMeshes(model, master, { attach });
      return { lacks };
    } catch (error) {
      if (error instanceof RigError) return { lacks, refusal: error.message };
      throw error;
    }
  };
}
