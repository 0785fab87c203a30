import type { RestMesh, Rig } from '@kinroom/core';
import { Box3, Vector3, Vector4, type Matrix4, type Mesh, type Object3D, type SkinnedMesh } from 'three';

export type Matrices = ReadonlyMap<Object3D | null, Matrix4>;
export type Indices = ReadonlyMap<Object3D | null, number>;

export function skinnedMeshesOf(root: Object3D): SkinnedMesh[] {
  return (root.getObjectsByProperty('isSkinnedMesh', true) as SkinnedMesh[]).filter((mesh) => mesh.skeleton);
}

/**
 * Places every vertex as it is when the rig's nodes have these matrices. Gives the objects that some vertex follows,
 * the middle of each bone's vertices, the box around the skinned vertices, and the skinned meshes at rest.
 */
export function surveySkins(
  root: Object3D,
  matrices: Matrices,
  indices: Indices,
  isJoint: (object: Object3D) => boolean,
): { deforming: Set<Object3D>; centres: Map<Object3D, number[]>; meshes: RestMesh[] } & Pick<Rig, 'bounds'> {
  const sums = new Map<Object3D, Vector4>();
  const box = new Box3();
  const skinned = skinnedMeshesOf(root);
  const meshes = skinned.flatMap((mesh) => skinVertices(mesh, matrices, indices, sums, box) ?? []);
  const deforming = new Set(sums.keys());
  for (const mesh of root.getObjectsByProperty('isMesh', true) as Mesh[]) {
    if (skinned.includes(mesh as SkinnedMesh)) continue;
    for (let at: Object3D | null = mesh; at; at = isJoint(at) ? null : at.parent) deforming.add(at);
  }
  return {
    deforming,
    centres: new Map([...sums].map(([bone, { x, y, z, w }]) => [bone, [x / w, y / w, z / w]])),
    bounds: box.isEmpty() ? undefined : { min: box.min.toArray(), max: box.max.toArray() },
    meshes,
  };
}

export function emptyRestMesh({ geometry: { attributes, index } }: Mesh): RestMesh {
  const { count } = attributes.position;
  return {
    points: new Float32Array(3 * count),
    nodes: new Int32Array(count).fill(-1),
    indices: index?.array,
  };
}

function skinVertices(
  mesh: SkinnedMesh,
  matrices: Matrices,
  indices: Indices,
  sums: Map<Object3D, Vector4>,
  box: Box3,
): RestMesh | undefined {
  const { geometry, skeleton, bindMatrix } = mesh;
  const { position, skinIndex, skinWeight } = geometry.attributes;
  if (!position || !skinIndex || !skinWeight) return undefined;
  const palette = skeleton.bones.map((bone, index) =>
    matrices.get(bone)?.clone().multiply(skeleton.boneInverses[index]).multiply(bindMatrix),
  );
  const rest = emptyRestMesh(mesh);
  const [vertex, moved, sum, point] = [new Vector3(), new Vector3(), new Vector3(), new Vector4()];
  for (let at = 0; at < position.count; at++) {
    vertex.fromBufferAttribute(position, at);
    sum.set(0, 0, 0);
    let total = 0;
    let heaviest = 0;
    for (let slot = 0; slot < 4; slot++) {
      const weight = skinWeight.getComponent(at, slot);
      const bone = skinIndex.getComponent(at, slot);
      const matrix = palette[bone];
      if (!matrix || !(weight > 0)) continue;
      sum.addScaledVector(moved.copy(vertex).applyMatrix4(matrix), weight);
      const own = sums.get(skeleton.bones[bone]) ?? new Vector4(0, 0, 0, 0);
      sums.set(skeleton.bones[bone], own.addScaledVector(point.copy(moved), weight));
      total += weight;
      if (weight > heaviest) rest.nodes[at] = indices.get(skeleton.bones[bone])!;
      heaviest = Math.max(heaviest, weight);
    }
    if (total === 0) continue;
    box.expandByPoint(sum.divideScalar(total));
    sum.toArray(rest.points, 3 * at);
  }
  return rest;
}
