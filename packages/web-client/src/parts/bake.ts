import { RigError, nodeNamed } from '@kinroom/core';
import {
  BufferAttribute,
  Matrix3,
  Matrix4,
  Vector3,
  type BufferGeometry,
  type Material,
  type Mesh,
  type Object3D,
  type SkinnedMesh,
} from 'three';
import { modelAround, restMatrixOf, spellingOf } from '../rig/describe-rig.ts';
import { cornersOf, extractTriangles, keepMorphs, morphNamesOf } from './geometry.ts';
import type { MasterSkeleton } from './master-skeleton.ts';
import { matchJoints } from './match-joints.ts';
import { morphsWithinLimit } from './morph-limit.ts';

export { MasterSkeleton } from './master-skeleton.ts';

/**
 * Indexed triangles in the master's rest pose and its rig's space. Every attribute is float, and `skinIndex` is
 * into the master's `bones`. Morph targets are relative, and `geometry.userData.morphNames` names them; those
 * that move nothing are dropped. The material is the source's own.
 */
export interface BakedMesh {
  geometry: BufferGeometry;
  material: Material;
}

export interface BakeOptions {
  /** Makes the part rigid, on this bone. Its meshes are modelled in place on the master at rest. */
  attach?: string;
}

/** One of a mesh's joints: the master's bone for it, and the matrix from the mesh into the master's rest pose. */
interface Influence {
  bone: number;
  matrix: Matrix4;
}

/**
 * Rebinds the meshes under `source`, which is a loaded model or a node of one, to the master's bones by name.
 * Throws `RigError`, naming the bones that the master lacks, if they were made for another skeleton.
 */
export function bakeMeshes(
  source: Object3D,
  master: MasterSkeleton,
  { attach }: BakeOptions = {},
): BakedMesh[] {
  const model = modelAround(source);
  const meshes = (source.getObjectsByProperty('isMesh', true) as Mesh[]).filter(
    ({ geometry }) => geometry.attributes.position?.count > 0,
  );
  const carrier =
    attach === undefined ? undefined : { bone: boneNamed(master, attach), refit: new Matrix4() };
  const needed = new Set(meshes.flatMap(weightedJointsOf));
  const matches = carrier ? undefined : matchJoints(model, needed, master);

  return meshes.flatMap((mesh) => {
    if (matches && !isSkinned(mesh) && !matches.has(mesh)) {
      const name = JSON.stringify(spellingOf(mesh));
      throw new RigError(`the mesh ${name} has no skin and is on no bone: name one to attach it to`);
    }
    const influenceOf = (joint: Object3D, toJoint = new Matrix4()): Influence | undefined => {
      const match = carrier ?? matches!.get(joint);
      if (!match) return undefined;
      return {
        bone: match.bone,
        matrix: restMatrixOf(joint, model).premultiply(match.refit).multiply(toJoint),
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
  const movingNames = moving.map((index) => names[index]);
  const kept = morphsWithinLimit(movingNames, geometry.attributes.position.count, geometry.name);
  keepMorphs(geometry, kept);
  geometry.userData.morphNames = kept.map((index) => movingNames[index]);
}

const blend = new Matrix4();
const linear = new Matrix3();
const normalMatrix = new Matrix3();
const vector = new Vector3();

function rebind(geometry: BufferGeometry, influences: readonly (Influence | undefined)[]): void {
  const { position, normal, tangent, skinIndex, skinWeight } = geometry.attributes;
  const { position: moves = [], normal: turns = [] } = geometry.morphAttributes;
  let handedness = 0;
  for (let at = 0; at < position.count; at++) {
    blendInfluences(skinIndex.array, skinWeight.array, 4 * at, influences);
    linear.setFromMatrix4(blend);
    const sign = Math.sign(linear.determinant());
    handedness += sign;
    vector
      .fromArray(position.array, 3 * at)
      .applyMatrix4(blend)
      .toArray(position.array, 3 * at);
    vector.fromArray(normal.array, 3 * at).applyMatrix3(normalMatrix.getNormalMatrix(blend));
    normalMatrix.multiplyScalar(1 / (vector.length() || 1));
    vector.normalize().toArray(normal.array, 3 * at);
    if (tangent) {
      vector
        .fromArray(tangent.array, 4 * at)
        .transformDirection(blend)
        .toArray(tangent.array, 4 * at);
      tangent.array[4 * at + 3] *= sign;
    }
    for (const { array } of moves)
      vector
        .fromArray(array, 3 * at)
        .applyMatrix3(linear)
        .toArray(array, 3 * at);
    for (const { array } of turns) {
      vector
        .fromArray(array, 3 * at)
        .applyMatrix3(normalMatrix)
        .toArray(array, 3 * at);
    }
  }
  // Mirrored, the triangles would face inward.
  if (handedness < 0) geometry.index!.array.reverse();
}

/** Leaves one vertex's matrix in `blend`, and gives it the master's bones, with weights that add up to one. */
function blendInfluences(
  indices: BufferAttribute['array'],
  weights: BufferAttribute['array'],
  first: number,
  influences: readonly (Influence | undefined)[],
): void {
  let total = 0;
  for (let at = first; at < first + 4; at++) {
    if (weights[at] > 0 && influences[indices[at]]) total += weights[at];
    else weights[at] = 0;
  }
  if (total === 0) {
    indices[first] = influences.findIndex(Boolean);
    if (indices[first] < 0) throw new RigError('a skinned mesh gives no weight to any joint');
    total = weights[first] = 1;
  }
  const sum = blend.elements.fill(0);
  for (let at = first; at < first + 4; at++) {
    const influence = weights[at] > 0 ? influences[indices[at]] : undefined;
    indices[at] = influence?.bone ?? 0;
    if (!influence) continue;
    weights[at] /= total;
    for (let i = 0; i < 16; i++) sum[i] += weights[at] * influence.matrix.elements[i];
  }
}
