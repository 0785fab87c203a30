import { ARMS } from '@kinroom/core';
import { MeshoptSimplifier } from 'meshoptimizer';
import type { BufferGeometry } from 'three';

await MeshoptSimplifier.ready;

/** What a change in each attribute costs, against a metre of shape. */
const COSTS = { normal: 0.004, color: 0.08, _tint: 0.1 };

function isMorphed(geometry: BufferGeometry, vertex: number): boolean {
  return (geometry.morphAttributes.position ?? []).some(
    (offsets) => Math.hypot(offsets.getX(vertex), offsets.getY(vertex), offsets.getZ(vertex)) > 0,
  );
}

function isAtElbow({ attributes: { skinIndex, skinWeight } }: BufferGeometry, vertex: number): boolean {
  const bones = [skinIndex.getX(vertex), skinIndex.getY(vertex)];
  return (
    skinWeight.getY(vertex) > 0.04 &&
    ARMS.some(({ upper, lower }) => bones.includes(upper) && bones.includes(lower))
  );
}

/** `geometry` with about `triangles` triangles, over the same vertices. Those that a morph moves all stay. */
export function simplified(geometry: BufferGeometry, triangles: number, keepElbows: boolean): BufferGeometry {
  if (geometry.index!.count <= 3 * triangles) return geometry;
  const { position, skinIndex, skinWeight } = geometry.attributes;
  const columns = Object.entries(COSTS).flatMap(([name, cost]) => {
    const attribute = geometry.attributes[name];
    return Array.from({ length: attribute.itemSize }, (_, component) => ({
      cost,
      read: (vertex: number) => attribute.getComponent(vertex, component),
    }));
  });
  // A straight limb looks the same without the rings at its joints, but bends only with them.
  for (const turn of [1.3, 2.3]) {
    for (const wave of [Math.sin, Math.cos]) {
      const term = (vertex: number, slot: number) =>
        skinWeight.getComponent(vertex, slot) * wave(turn * skinIndex.getComponent(vertex, slot));
      columns.push({ cost: 0.025, read: (vertex) => term(vertex, 0) + term(vertex, 1) + term(vertex, 2) });
    }
  }
  const values = Float32Array.from({ length: position.count * columns.length }, (_, at) =>
    columns[at % columns.length].read(Math.floor(at / columns.length)),
  );
  const all = Uint32Array.from(geometry.index!.array);
  const scale = MeshoptSimplifier.getScale(position.array as Float32Array, 3);
  const [indices] = MeshoptSimplifier.simplifyWithAttributes(
    all,
    position.array as Float32Array,
    3,
    values,
    columns.length,
    columns.map(({ cost }) => cost / scale),
    Uint8Array.from({ length: position.count }, (_, vertex) =>
      Number(isMorphed(geometry, vertex) || (keepElbows && isAtElbow(geometry, vertex))),
    ),
    3 * Math.round(triangles),
    1,
    ['Permissive'],
  );
  return geometry.clone().setIndex(Array.from(indices));
}
