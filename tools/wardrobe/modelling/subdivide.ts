import { Vector3 } from 'three';
import type { Surface, Vertex } from './surface.ts';

/** An edge as seen from one of its ends. */
interface Spoke {
  readonly faceCentres: Vertex[];
  middle?: Vertex;
}

/** Subdivision pulls a ring of `count` vertices inward. Radii times this come out as written. */
export function shrinkAllowance(count: number): number {
  return 1 / Math.cos(Math.PI / count);
}

function average(vertices: readonly Vertex[], shareOf: (index: number) => number = () => 1): Vertex {
  const total = vertices.reduce((sum, _, index) => sum + shareOf(index), 0);
  const position = new Vector3();
  const weights = new Map<number, number>();
  vertices.forEach((vertex, index) => {
    const share = shareOf(index) / total;
    position.addScaledVector(vertex.position, share);
    vertex.weights.forEach((weight, bone) => weights.set(bone, (weights.get(bone) ?? 0) + weight * share));
  });
  return { position, weights };
}

function relax(vertex: Vertex, spokes: ReadonlyMap<Vertex, Spoke>): Vertex {
  const neighbours = [...spokes.keys()];
  const alongBorder = neighbours.filter((neighbour) => spokes.get(neighbour)!.faceCentres.length === 1);
  if (alongBorder.length > 0) return average([vertex, ...alongBorder], (index) => (index === 0 ? 6 : 1));
  const centres = new Set([...spokes.values()].flatMap((spoke) => spoke.faceCentres));
  const ownShare = spokes.size * (spokes.size - 2);
  return average([vertex, ...neighbours, ...centres], (index) => (index === 0 ? ownShare : 1));
}

/** One step of Catmull-Clark subdivision. It smooths the skin weights along with the shape. */
export function subdivide(cage: Surface): Surface {
  const spokesOf = new Map<Vertex, Map<Vertex, Spoke>>();
  const centres = cage.map(({ corners }) => average(corners));
  cage.forEach(({ corners }, face) => {
    for (const corner of corners) if (!spokesOf.has(corner)) spokesOf.set(corner, new Map());
    corners.forEach((corner, index) => {
      const previous = corners.at(index - 1)!;
      const spoke = spokesOf.get(corner)!.get(previous) ?? { faceCentres: [] };
      spoke.faceCentres.push(centres[face]);
      spokesOf.get(corner)!.set(previous, spoke);
      spokesOf.get(previous)!.set(corner, spoke);
    });
  });

  function middle(from: Vertex, to: Vertex): Vertex {
    const spoke = spokesOf.get(from)!.get(to)!;
    return (spoke.middle ??= average([from, to, ...(spoke.faceCentres.length > 1 ? spoke.faceCentres : [])]));
  }

  const relaxed = new Map(Array.from(spokesOf, ([vertex, spokes]) => [vertex, relax(vertex, spokes)]));
  return cage.flatMap(({ corners, colour }, face) =>
    corners.map((corner, index) => ({
      corners: [
        relaxed.get(corner)!,
        middle(corner, corners[(index + 1) % corners.length]),
        centres[face],
        middle(corner, corners.at(index - 1)!),
      ],
      colour,
    })),
  );
}
