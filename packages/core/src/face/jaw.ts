import { ALL_FACE_CHANNELS } from './channels.ts';
import type { FaceLink, JawShift } from './plan.ts';

/** One mesh's vertices, in its own space. */
export interface JawMesh {
  count: number;
  /** The jaw, or the bone below it, that mostly carries a vertex. Undefined for any other vertex. */
  boneOf(vertex: number): unknown;
  position(vertex: number, axis: number): number;
  shift(morph: number, vertex: number, axis: number): number;
}

const JAW_OPEN = ALL_FACE_CHANNELS.indexOf('jawOpen');
/** Shares of the jaw's size. A shift under the first is rounding, and a mean over the second is a whole opening. */
const STILL = 0.01;
const OPEN = 0.1;
/** Fewer vertices than this share are stray weights. */
const LEAST_SHARE = 0.1;

/** The morph targets that open the mouth, among a mesh's links. */
export const openersIn = (links: readonly FaceLink[]): number[] =>
  links.filter(({ channel }) => channel === JAW_OPEN).map(({ shape }) => shape);

/** Undefined if the jaw carries nothing of this mesh, or if the morphs move that only a little. */
export function jawShiftOf(mesh: JawMesh, openers: readonly number[]): JawShift | undefined {
  const pieces = new Map<unknown, { count: number; most: number }>();
  const [min, max] = [Infinity, -Infinity].map((start) => [start, start, start]);
  let [count, total] = [0, 0];
  for (let vertex = 0; vertex < mesh.count; vertex++) {
    const bone = mesh.boneOf(vertex);
    if (bone === undefined) continue;
    let shift = 0;
    for (let axis = 0; axis < 3; axis++) {
      min[axis] = Math.min(min[axis], mesh.position(vertex, axis));
      max[axis] = Math.max(max[axis], mesh.position(vertex, axis));
      for (const morph of openers) shift = Math.max(shift, Math.abs(mesh.shift(morph, vertex, axis)));
    }
    const piece = pieces.get(bone) ?? { count: 0, most: 0 };
    pieces.set(bone, piece);
    piece.count++;
    piece.most = Math.max(piece.most, shift);
    count++;
    total += shift;
  }
  const size = Math.max(...max.map((most, axis) => most - min[axis]));
  if (total / count > OPEN * size) return 'opened';
  const still = [...pieces.values()].reduce(
    (sum, piece) => sum + (piece.most <= STILL * size ? piece.count : 0),
    0,
  );
  return still > LEAST_SHARE * count ? 'leftBehind' : undefined;
}
