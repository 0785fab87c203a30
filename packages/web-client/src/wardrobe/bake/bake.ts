import { Joint, facePlacesIn, planAnyFace } from '@kinroom/core';
import type { BufferGeometry, Object3D } from 'three';
import { jawShiftIn } from '../../model/face/jaw-mesh.ts';
import { keepMorphs } from '../../model/geometry.ts';
import { bakeMatched, type BakeOptions, type BakedMesh } from './bake-matched.ts';
import type { MasterSkeleton } from './master-skeleton.ts';
import { matchJoints } from './match-joints.ts';
import { morphsWithinLimit } from './morph-limit.ts';

export { weightedJointsOf, type BakeOptions, type BakedMesh } from './bake-matched.ts';
export { MasterSkeleton } from './master-skeleton.ts';

/**
 * Rebinds the meshes under `source`, which is a loaded model or a node of one, to the master's bones by name.
 * Throws `RigError`, naming the bones that the master lacks, if they were made for another skeleton.
 * @example
 * ```ts
 * import { Figure, MasterSkeleton, bakeMeshes, loadAvatar } from 'kinroom/client';
 *
 * const master = new MasterSkeleton((await loadAvatar('body.glb')).scene);
 * const coat = bakeMeshes((await loadAvatar('coat.glb')).scene, master); // once, for all wearers
 * const figure = new Figure(master);
 * figure.wear('top', coat, '#c04030');
 * ```
 */
export function bakeMeshes(source: Object3D, master: MasterSkeleton, options: BakeOptions = {}): BakedMesh[] {
  const meshes = bakeMatched(source, master, options, matchJoints, limitMorphs);
  const onJaw = master.bones.map((node) => master.humanoidBoneAt(node) === Joint.jaw);
  // A crowd is given each face ready planned, so that it needs no other tool's names itself.
  for (const { geometry } of meshes) {
    const { userData } = geometry;
    const plan = planAnyFace({ meshes: [userData.morphNames as string[]] }, master.profile.face);
    userData.facePlan = plan;
    userData.jawShift = jawShiftIn(geometry, plan.meshes[0], onJaw);
  }
  return meshes;
}

function limitMorphs(geometry: BufferGeometry): void {
  const names = geometry.userData.morphNames as string[];
  const kept = morphsWithinLimit(names, geometry.attributes.position.count, geometry.name, facePlacesIn);
  keepMorphs(geometry, kept);
  geometry.userData.morphNames = kept.map((index) => names[index]);
}
