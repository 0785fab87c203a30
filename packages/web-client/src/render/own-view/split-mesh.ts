import { Mesh, SkinnedMesh, type BufferGeometry, type Object3D } from 'three';
import { cornersOf, extractTriangles } from '../../model/geometry.ts';
import { leaveOutOfRig } from '../../model/load/describe-rig.ts';
import { OWN_HEAD_LAYER } from '../first-person.ts';

/** Returns a function that undoes it. */
export function moveToHeadLayer({ layers }: Object3D): () => void {
  const { mask } = layers;
  layers.set(OWN_HEAD_LAYER);
  return () => void (layers.mask = mask);
}

/**
 * Moves each triangle that has a corner among the vertices marked 1 to `OWN_HEAD_LAYER`, in a second mesh if some
 * stay. Returns a function that undoes it.
 */
export function splitToHeadLayer(mesh: Mesh, isHidden: Uint8Array): (() => void) | undefined {
  if (!isHidden.includes(1)) return undefined;
  if (!isHidden.includes(0)) return moveToHeadLayer(mesh);
  const whole = mesh.geometry;
  const [shown, hidden] = [0, 1].map((side) => trianglesOn(side, whole, isHidden));
  const { skeleton, bindMatrix, bindMode, boundingSphere } = mesh as SkinnedMesh;
  const twin = new (skeleton ? SkinnedMesh : Mesh)(hidden, mesh.material);
  const { name, castShadow, receiveShadow, renderOrder, morphTargetInfluences, morphTargetDictionary } = mesh;
  Object.assign(twin, { name, castShadow, receiveShadow, renderOrder });
  twin.customDepthMaterial = mesh.customDepthMaterial;
  twin.customDistanceMaterial = mesh.customDistanceMaterial;
  Object.assign(twin, { morphTargetInfluences, morphTargetDictionary, frustumCulled: false });
  if (twin instanceof SkinnedMesh)
    Object.assign(twin, { bindMode, boundingSphere }).bind(skeleton, bindMatrix);
  twin.layers.set(OWN_HEAD_LAYER);
  leaveOutOfRig(twin);
  mesh.geometry = shown;
  mesh.add(twin);
  return () => {
    mesh.geometry = whole;
    twin.removeFromParent();
    shown.dispose();
    hidden.dispose();
  };
}

function trianglesOn(side: number, source: BufferGeometry, isHidden: Uint8Array): BufferGeometry {
  const corners = cornersOf(source);
  const ranges = source.groups.length > 0 ? source.groups : [{ start: 0, count: corners.length }];
  const kept: number[] = [];
  const groups = ranges.map((range) => {
    const start = kept.length;
    for (let at = range.start; at < Math.min(corners.length, range.start + range.count); at += 3) {
      const [a, b, c] = corners.subarray(at, at + 3);
      if ((isHidden[a] | isHidden[b] | isHidden[c]) === side) kept.push(a, b, c);
    }
    return { ...range, start, count: kept.length - start };
  });
  const geometry = extractTriangles(source, Uint32Array.from(kept));
  if (source.groups.length > 0) geometry.groups = groups;
  // A morph texture cannot be empty.
  if (kept.length === 0) geometry.morphAttributes = {};
  return geometry;
}
