import { sampleSkin, type RestMesh } from '@kinroom/core';
import { Matrix4, Vector3, type Mesh } from 'three';
import type { SurfaceSampler } from './describe-rig.ts';
import { emptyRestMesh, skinnedMeshesOf, type Indices, type Matrices } from './skin-survey.ts';

/** Samples a model's whole surface: its skinned meshes, which are given at rest, and its rigid ones. */
export const sampleSurface: SurfaceSampler = (root, atRest, matrices, indices) => {
  const skinned = new Set<Mesh>(skinnedMeshesOf(root));
  const rigid = (root.getObjectsByProperty('isMesh', true) as Mesh[]).filter((mesh) => !skinned.has(mesh));
  return sampleSkin([...atRest, ...rigid.flatMap((mesh) => rigidVertices(mesh, matrices, indices) ?? [])]);
};

/** The mesh may itself be no node of the rig, as with one primitive of several. Then its parent is. */
function rigidVertices(mesh: Mesh, matrices: Matrices, indices: Indices): RestMesh | undefined {
  const { position } = mesh.geometry.attributes;
  const owner = indices.has(mesh) ? mesh : mesh.parent;
  if (!position || !indices.has(owner)) return undefined;
  const matrix = new Matrix4().copy(matrices.get(owner)!);
  if (owner !== mesh) matrix.multiply(new Matrix4().compose(mesh.position, mesh.quaternion, mesh.scale));
  const rest = emptyRestMesh(mesh);
  rest.nodes.fill(indices.get(owner)!);
  const vertex = new Vector3();
  for (let at = 0; at < position.count; at++)
    vertex
      .fromBufferAttribute(position, at)
      .applyMatrix4(matrix)
      .toArray(rest.points, 3 * at);
  return rest;
}
