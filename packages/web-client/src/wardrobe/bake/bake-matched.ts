import { RigError, nodeNamed } from '@kinroom/core';
import {
  BufferAttribute,
  Matrix4,
  type BufferGeometry,
  type Material,
  type Mesh,
  type Object3D,
  type SkinnedMesh,
} from 'three';
import { modelAround, restMatrixOf, originalNameOf } from '../../model/load/describe-rig.ts';
import { cornersOf, extractTriangles, keepMorphs, morphNamesOf } from '../../model/geometry.ts';
import type { MasterSkeleton } from './master-skeleton.ts';
import type { matchJoints } from './match-joints.ts';
import { rebind, type Influence } from './rebind.ts';

/** A mesh that `bakeMeshes` has rebound to a master skeleton, so that any figure of that master can wear it. */
export interface BakedMesh {
  /**
   * Indexed triangles in the master's rest pose and its rig's space. Every attribute is float, and
   * `skinIndex` is into the master's bones. Morph targets are relative, and `userData.morphNames` names them.
   * Those that move nothing are dropped.
   */
  geometry: BufferGeometry;
  /** The source mesh's own, not a copy. */
  material: Material;
}

/** The options of `bakeMeshes`. */
export interface BakeOptions {
  /** Makes the part rigid, on this bone. Its meshes are modelled in place on the master at rest. */
  attach?: string;
}

export function bakeMatched(
  source: Object3D,
  master: MasterSkeleton,
  { attach }: BakeOptions,
  match: typeof matchJoints,
  limitMorphs?: (geometry: BufferGeometry) => void,
): BakedMesh[] {
  const model = modelAround(source);
  const meshes = (source.getObjectsByProperty('isMesh', true) as Mesh[]).filter(
    ({ geometry }) => geometry.attributes.position?.count > 0,
  );
  const carrier =
    attach === undefined ? undefined : { bone: boneNamed(master, attach), refit: new Matrix4() };
  const needed = new Set(meshes.flatMap(weightedJointsOf));
  const matches = carrier ? undefined : match(model, needed, master);

  return meshes.flatMap((mesh) => {
    if (matches && !isSkinned(mesh) && !matches.has(mesh)) {
      const name = JSON.stringify(originalNameOf(mesh));
      throw new RigError(`the mesh ${name} has no skin and is on no bone: name one to attach it to`);
    }
    const influenceOf = (joint: Object3D, toJoint = new Matrix4()): Influence | undefined => {
      const matched = carrier ?? matches!.get(joint);
      if (!matched) return undefined;
      return {
        bone: matched.bone,
        matrix: restMatrixOf(joint, model).premultiply(matched.refit).multiply(toJoint),
      };
    };
    const influences = isSkinned(mesh)
      ? mesh.skeleton.bones.map((joint, index) =>
          needed.has(joint)
            ? influenceOf(joint, mesh.skeleton.boneInverses[index].clone().multiply(mesh.bindMatrix))
            : undefined,
        )
      : [influenceOf(mesh)];
    return sectionsOf(mesh).map(({ corners, material }) => {
      const geometry = extractTriangles(mesh.geometry, corners);
      geometry.name = mesh.name;
      if (!isSkinned(mesh)) addRigidSkin(geometry);
      if (!geometry.attributes.normal) geometry.computeVertexNormals();
      dropStillMorphs(geometry, morphNamesOf(mesh));
      limitMorphs?.(geometry);
      rebind(geometry, influences);
      return { geometry, material };
    });
  });
}

function isSkinned(mesh: Mesh): mesh is SkinnedMesh {
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  return Boolean((mesh as SkinnedMesh).skeleton && skinIndex && skinWeight);
}

/** The joints that some vertex follows. */
export function weightedJointsOf(mesh: Mesh): Object3D[] {
  if (!isSkinned(mesh)) return [];
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  const used = new Uint8Array(mesh.skeleton.bones.length);
  for (let at = 0; at < skinIndex.count; at++) {
    for (let slot = 0; slot < 4; slot++) {
      if (skinWeight.getComponent(at, slot) > 0) used[skinIndex.getComponent(at, slot)] = 1;
    }
  }
  return mesh.skeleton.bones.filter((_, index) => used[index]);
}

function boneNamed(master: MasterSkeleton, name: string): number {
  const bone = master.bones.indexOf(nodeNamed(master.rig, master.mapping, name));
  if (bone < 0) throw new RigError(`${JSON.stringify(name)} is not a bone, so nothing can be attached to it`);
  return bone;
}

function sectionsOf({ geometry, material }: Mesh): { corners: Uint32Array; material: Material }[] {
  const corners = cornersOf(geometry);
  if (!Array.isArray(material)) return [{ corners, material }];
  return geometry.groups.map(({ start, count, materialIndex = 0 }) => ({
    corners: corners.subarray(start, start + count),
    material: material[materialIndex],
  }));
}

function addRigidSkin(geometry: BufferGeometry): void {
  const zeros = new Float32Array(4 * geometry.attributes.position.count);
  const weights = zeros.map((_, at) => Number(at % 4 === 0));
  geometry.setAttribute('skinIndex', new BufferAttribute(zeros, 4));
  geometry.setAttribute('skinWeight', new BufferAttribute(weights, 4));
}

function dropStillMorphs(geometry: BufferGeometry, names: readonly string[]): void {
  const { position = [] } = geometry.morphAttributes;
  const moving = [...position.keys()].filter((index) => position[index].array.some((value) => value !== 0));
  keepMorphs(geometry, moving);
  geometry.userData.morphNames = moving.map((index) => names[index]);
}
