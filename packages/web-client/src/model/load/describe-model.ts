import { blinkMorphs, findViewpoint, inBindPose, type LidVertex, type VrmEyes } from '@kinroom/core';
import { Matrix4, Vector3, type Mesh, type Object3D, type SkinnedMesh } from 'three';
import { morphShift } from '../face/morph-shift.ts';
import { morphNamesOf } from '../geometry.ts';
import { describeNodes, restMatrixOf, setRest, type RigDescription } from './describe-rig.ts';
import { sampleSurface } from './sample-surface.ts';
import { skinnedMeshesOf } from './skin-survey.ts';

/**
 * A model as plain data, in its file's axes and units: the root's own transform is left out, unless it is a
 * bone. An object's rest pose is the one that it had when it was first described, or the bind pose if the
 * model was then in a frame of some clip.
 */
export function describeRig(root: Object3D): RigDescription {
  const description = describeAtRest(root);
  const eyes = root.getObjectsByProperty('isObject3D', true).find(({ userData }) => userData.vrmEyes)
    ?.userData.vrmEyes as VrmEyes | undefined;
  const lids = (root.getObjectsByProperty('isMesh', true) as Mesh[]).flatMap((mesh) => {
    const names = morphNamesOf(mesh);
    const bound = (mesh.userData.blinkMorphs ?? []) as string[];
    const binds = eyes?.blinks.length ? bound.map((name) => names.indexOf(name)) : undefined;
    return blinkMorphs(names, binds).flatMap((morph) => lidsOf(mesh, morph, root));
  });
  const viewpoint = findViewpoint(description.rig, lids, eyes?.offset);
  if (viewpoint) description.rig.viewpoint = viewpoint;
  return description;
}

/** Makes the bind pose the model's rest pose, if that is the better one. The model itself is not moved. */
export function describeAtRest(root: Object3D): RigDescription {
  const description = describeNodes(root, sampleSurface);
  const { rig, objects } = description;
  if (rig.nodes.some(({ saved }) => saved)) return description;
  const indices = new Map(objects.map((object, index) => [object, index]));
  const skins = skinnedMeshesOf(root).map((mesh) => ({
    mesh: indices.get(mesh) ?? indices.get(mesh.parent!) ?? -1,
    joints: mesh.skeleton.bones.map((bone) => indices.get(bone) ?? -1),
    inverseBinds: mesh.skeleton.boneInverses.map(({ elements }) => elements),
  }));
  const nodes = inBindPose(rig, skins);
  nodes?.forEach((node, index) => node.saved && setRest(objects[index], node));
  return nodes ? describeNodes(root, sampleSurface) : description;
}

/** Each vertex is placed by its heaviest joint, which at rest is as good as all of them. */
function lidsOf(mesh: Mesh, morph: number, root: Object3D): LidVertex[] {
  const { geometry, skeleton, bindMatrix } = mesh as Mesh & Partial<SkinnedMesh>;
  const { position, skinIndex, skinWeight } = geometry.attributes;
  const matrices = new Map<number, Matrix4>();
  const matrixOf = (joint: number): Matrix4 =>
    skeleton?.bones[joint]
      ? restMatrixOf(skeleton.bones[joint], root).multiply(skeleton.boneInverses[joint]).multiply(bindMatrix!)
      : restMatrixOf(mesh, root);
  const lids: LidVertex[] = [];
  const shift = new Vector3();
  for (let vertex = 0; vertex < (position?.count ?? 0); vertex++) {
    for (let axis = 0; axis < 3; axis++) shift.setComponent(axis, morphShift(geometry, morph, vertex, axis));
    if (shift.lengthSq() === 0) continue;
    const weights =
      skinIndex && skinWeight ? [0, 1, 2, 3].map((slot) => skinWeight.getComponent(vertex, slot)) : [];
    const joint =
      weights.length > 0 ? skinIndex.getComponent(vertex, weights.indexOf(Math.max(...weights))) : -1;
    if (!matrices.has(joint)) matrices.set(joint, matrixOf(joint));
    const open = new Vector3().fromBufferAttribute(position, vertex);
    const shut = open.clone().add(shift);
    const matrix = matrices.get(joint)!;
    lids.push([open.applyMatrix4(matrix).toArray(), shut.applyMatrix4(matrix).toArray()]);
  }
  return lids;
}
