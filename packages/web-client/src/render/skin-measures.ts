// Measures what an avatar is drawn with, once, so that following it takes only a few matrices a frame.
import { ARMS, Joint, carriersOf, quat, type Binding, type SkinSample } from '@kinroom/core';
import { Box3, Matrix4, Quaternion, Sphere, Vector3, type BufferGeometry } from 'three';
import { addToHull, emptyHull, hullSphere, type Hull } from './skin-hulls.ts';

/** The bones that an avatar's meshes follow. */
export interface SkinnedSkeleton {
  binding: Binding;
  /** The nodes of the binding's rig that have a skinning matrix, in order. */
  bones: readonly number[];
}

/** The vertices that one of `bones` moves most. */
export interface SkinPiece {
  bone: number;
  /** The humanoid bone that it plays or hangs from, and whether it plays it. */
  carrier: number;
  isOwn: boolean;
  /** From the carrier's joint, in metres and the T-pose's axes, to the rig's space at rest. */
  frame: Matrix4;
  /** Both in `frame`. The hull also has half of each edge that leads to another piece, so that hulls leave no gaps. */
  box: Box3;
  hull: Hull;
  /** Round the hull, in the rig's space at rest. */
  sphere: Sphere;
}

/** A point that one piece carries, in that piece's frame. */
export interface SkinPoint {
  piece: SkinPiece;
  point: Vector3;
}

/** Meshes whose `skinIndex` is into the skeleton's bones, or the sample of a whole model. */
export type Skin = BufferGeometry | SkinSample;

/** By bone. Parts are shared, so each is gone through once however many wear it. */
const surveys = new WeakMap<Skin, SkinPiece[]>();

export class SkinMeasures {
  readonly binding: Binding;
  /** By bone. Those that move no vertex have an empty box. */
  readonly pieces: readonly SkinPiece[];
  /** The top of the head, with whatever is on it, and its height in the T-pose at the avatar's own size. */
  readonly top: SkinPoint;
  readonly height: number;

  constructor(skeleton: SkinnedSkeleton, skins: readonly Skin[]) {
    const { binding } = skeleton;
    const pieces = (this.pieces = emptyPieces(skeleton));
    this.binding = binding;
    for (const skin of skins) {
      if (!surveys.has(skin)) surveys.set(skin, survey(skin, skeleton));
      for (const { bone, box, hull } of surveys.get(skin)!) {
        pieces[bone].box.union(box);
        pieces[bone].hull = hull.map((reach, at) => Math.max(reach, pieces[bone].hull[at]));
        hullSphere(pieces[bone].hull, pieces[bone].sphere).applyMatrix4(pieces[bone].frame);
      }
    }
    this.top = this.findTop();
    this.height = binding.shape.rest[this.top.piece.carrier][1] + this.top.point.y;
  }

  /** The piece of a humanoid bone, if it moves any vertex. */
  skinned(carrier: number): SkinPiece | undefined {
    const piece = this.pieceOf(carrier);
    return piece?.box.isEmpty() ? undefined : piece;
  }

  pieceOf(carrier: number): SkinPiece | undefined {
    return this.pieces.find((piece) => piece.isOwn && piece.carrier === carrier);
  }

  /** The middle of a hand that cannot close, or of the end of an arm that has no hand. */
  middleOfHand(side: number): SkinPoint {
    const { sign, upper, lower, end } = ARMS[side];
    const piece = this.skinned(end) ?? this.skinned(lower) ?? this.skinned(upper);
    if (!piece) return { piece: this.pieceOf(end) ?? this.pieceOf(Joint.hips)!, point: new Vector3() };
    const { box } = piece;
    const point = box.getCenter(new Vector3());
    const { x, y, z } = box.getSize(new Vector3());
    if (piece.carrier !== end) point.x += (sign * (x - Math.min(x, y, z))) / 2;
    return { piece, point };
  }

  /** The trunk counts too, as some have their face on it. What only hangs from it, such as a wing, does not. */
  private findTop(): SkinPoint {
    const { rest, eyes } = this.binding.shape;
    const head = this.pieceOf(Joint.head)!;
    const heightOf = ({ carrier, box }: SkinPiece): number => rest[carrier][1] + box.max.y;
    const highest = this.pieces
      .filter(({ carrier, isOwn }) => (isOwn ? carrier <= Joint.head : carrier === Joint.head))
      .reduce((best, piece) => (heightOf(piece) > heightOf(best) ? piece : best), head);
    if (highest.box.isEmpty()) return { piece: head, point: new Vector3(0, 2.5 * eyes[1], 0) };
    const piece = highest.carrier === Joint.head ? head : highest;
    const point = (piece.box.isEmpty() ? highest : piece).box.getCenter(new Vector3());
    return { piece, point: point.setY(highest.box.max.y) };
  }
}

/**
 * What a cap on an outfit's height is multiplied by for the retargeter, which knows only the figure in the skeleton's
 * own file. It is below 1 for an outfit that is taller than that, as with a hat.
 */
export function capFactor(skeleton: SkinnedSkeleton, outfit: SkinMeasures): number {
  const { rig, hasLegs } = skeleton.binding;
  const factor = new SkinMeasures(skeleton, rig.skin ? [rig.skin] : []).height / outfit.height;
  if (!hasLegs || !(factor > 0 && factor < Infinity)) return 1;
  // An outfit without a head may get one in some other way.
  return outfit.skinned(Joint.head) ? factor : Math.min(factor, 1);
}

function emptyPieces({ binding, bones }: SkinnedSkeleton): SkinPiece[] {
  const { nodes, rest, turns, axes, metresPerUnit } = binding;
  const carriers = carriersOf(binding);
  return bones.map((node, bone) => {
    const isOwn = nodes.includes(node);
    const carrier = isOwn ? nodes.indexOf(node) : Math.max(carriers[node], Joint.hips);
    const frame = new Matrix4().compose(
      new Vector3().fromArray(rest.worldPositions[nodes[carrier]]),
      new Quaternion().fromArray(quat.multiply(quat.create(), turns[carrier], axes)).invert(),
      new Vector3().setScalar(1 / metresPerUnit),
    );
    return { bone, carrier, isOwn, frame, box: new Box3(), hull: emptyHull(), sphere: new Sphere() };
  });
}

/** The pieces that this skin has a part in. */
function survey(skin: Skin, skeleton: SkinnedSkeleton): SkinPiece[] {
  const { binding, bones } = skeleton;
  const pieces = emptyPieces(skeleton);
  const toFrames = pieces.map(({ frame }) => frame.clone().invert());
  const point = new Vector3();
  const boneOf: number[] = [];
  const add = (bone: number): void => {
    if (pieces[bone]?.box.expandByPoint(point.applyMatrix4(toFrames[bone])))
      addToHull(pieces[bone].hull, point);
  };
  if ('points' in skin) {
    // A rigid mesh goes with the bone above it.
    binding.rig.nodes.forEach(({ parent }, node) => {
      boneOf[node] = bones.includes(node) ? bones.indexOf(node) : boneOf[parent];
    });
    skin.nodes.forEach((node, at) => (point.fromArray(skin.points, 3 * at), add(boneOf[node])));
  } else {
    const { index } = skin;
    const { position, skinIndex, skinWeight } = skin.attributes;
    for (let vertex = 0; vertex < position.count; vertex++) {
      let heaviest = 0;
      for (let slot = 1; slot < 4; slot++)
        if (skinWeight.getComponent(vertex, slot) > skinWeight.getComponent(vertex, heaviest))
          heaviest = slot;
      point.fromBufferAttribute(position, vertex);
      add((boneOf[vertex] = skinIndex.getComponent(vertex, heaviest)));
    }
    const other = new Vector3();
    for (let corner = 0; corner < (index ?? position).count; corner++) {
      const next = corner % 3 === 2 ? corner - 2 : corner + 1;
      const from = index?.getX(corner) ?? corner;
      const to = index?.getX(next) ?? next;
      const bone = boneOf[from];
      if (bone === boneOf[to]) continue;
      point.fromBufferAttribute(position, from).lerp(other.fromBufferAttribute(position, to), 0.5);
      addToHull(pieces[bone].hull, point.applyMatrix4(toFrames[bone]));
    }
  }
  return pieces.filter(({ box }) => !box.isEmpty());
}
