import { BufferGeometry, Color, Float32BufferAttribute, Uint16BufferAttribute, Vector3 } from 'three';
import { tintShare } from './colours.ts';
import type { Weights } from './rig.ts';
import type { Surface, Vertex } from './surface.ts';

const BONES_PER_VERTEX = 4;

interface Shared {
  readonly normal: Vector3;
  /** A vertex is repeated for each colour that meets at it, so that colours have crisp borders. */
  readonly indexByColour: Map<number, number>;
}

function shareVertices(surface: Surface): Map<Vertex, Shared> {
  const shared = new Map<Vertex, Shared>();
  const normal = new Vector3();
  const diagonal = new Vector3();
  for (const { corners } of surface) {
    const [a, b, c, d = a] = corners;
    normal.subVectors(c.position, a.position).cross(diagonal.subVectors(d.position, b.position)).normalize();
    for (const corner of corners) {
      if (!shared.has(corner)) shared.set(corner, { normal: new Vector3(), indexByColour: new Map() });
      shared.get(corner)!.normal.add(normal);
    }
  }
  for (const vertex of shared.values()) vertex.normal.normalize();
  return shared;
}

function appendStrongest(weights: Weights, skinIndices: number[], skinWeights: number[]): void {
  const first = skinIndices.length;
  const end = first + BONES_PER_VERTEX;
  skinIndices.push(0, 0, 0, 0);
  skinWeights.push(0, 0, 0, 0);
  weights.forEach((weight, bone) => {
    for (let slot = end - 1; slot >= first && weight > skinWeights[slot]; slot--) {
      if (slot + 1 < end) {
        skinIndices[slot + 1] = skinIndices[slot];
        skinWeights[slot + 1] = skinWeights[slot];
      }
      skinIndices[slot] = bone;
      skinWeights[slot] = weight;
    }
  });
  let total = 0;
  for (let slot = first; slot < end; slot++) total += skinWeights[slot];
  for (let slot = first; slot < end; slot++) skinWeights[slot] /= total;
}

/** `shade` may alter each tinted vertex's colour by its position, for soft gradients. `morphs` give offsets. */
export function toGeometry(
  surface: Surface,
  shade?: (colour: Color, at: Vector3) => void,
  morphs?: ReadonlyMap<string, (vertex: Vertex) => Vector3>,
): BufferGeometry {
  const shared = shareVertices(surface);
  const vertices: Vertex[] = [];
  const positions: number[] = [];
  const normals: number[] = [];
  const colours: number[] = [];
  const tints: number[] = [];
  const skinIndices: number[] = [];
  const skinWeights: number[] = [];
  const linear = new Color();

  function indexOf(vertex: Vertex, colour: number): number {
    const { normal, indexByColour } = shared.get(vertex)!;
    const known = indexByColour.get(colour);
    if (known !== undefined) return known;
    const index = vertices.push(vertex) - 1;
    indexByColour.set(colour, index);
    vertex.position.toArray(positions, index * 3);
    normal.toArray(normals, index * 3);
    linear.setHex(colour);
    if (tintShare(colour)) shade?.(linear, vertex.position);
    tints.push(tintShare(colour));
    linear.toArray(colours, index * 3);
    appendStrongest(vertex.weights, skinIndices, skinWeights);
    return index;
  }

  const triangles: number[] = [];
  for (const { corners, colour } of surface) {
    const indices = corners.map((corner) => indexOf(corner, colour));
    for (let i = 2; i < indices.length; i++) triangles.push(indices[0], indices[i - 1], indices[i]);
  }

  const geometry = new BufferGeometry()
    .setIndex(triangles)
    .setAttribute('position', new Float32BufferAttribute(positions, 3))
    .setAttribute('normal', new Float32BufferAttribute(normals, 3))
    .setAttribute('color', new Float32BufferAttribute(colours, 3))
    .setAttribute('_tint', new Float32BufferAttribute(tints, 1))
    .setAttribute('skinIndex', new Uint16BufferAttribute(skinIndices, BONES_PER_VERTEX))
    .setAttribute('skinWeight', new Float32BufferAttribute(skinWeights, BONES_PER_VERTEX));
  if (morphs) {
    geometry.userData.morphNames = [...morphs.keys()];
    geometry.morphAttributes.position = Array.from(
      morphs.values(),
      (offsetOf) =>
        new Float32BufferAttribute(
          vertices.flatMap((vertex) => offsetOf(vertex).toArray()),
          3,
        ),
    );
  }
  return geometry;
}
