import {
  ARMS,
  DEFAULT_SHAPE,
  Joint,
  Pose,
  Retargeter,
  type Binding,
  type RetargetMode,
  type Shape,
} from '@kinroom/core';
import { HAND_FROM_XR, RowAt } from '@kinroom/solver-worker';
import { Box3, Matrix4, Object3D, Quaternion, Ray, Vector3, type Raycaster } from 'three';
import { DEFAULT_GRIP_OFFSET } from '../input/xr/grip-offset.ts';
import type { CrowdAvatar } from '../render/crowd/crowd-avatar.ts';
import type { Crowd } from '../render/crowd/crowd.ts';
import type { Figure } from '../render/figure/figure.ts';
import { entryInto } from '../render/skin-hulls.ts';
import type { SkinMeasures, SkinPiece, SkinPoint } from '../render/skin-measures.ts';

/** The grips come first, in the order of `ARMS`. */
export const AVATAR_ANCHORS = ['leftGrip', 'rightGrip', 'headTop'] as const;

type ShownAs = 'avatar' | 'outfit' | 'placeholder';

/** What a member is drawn with now: their figure if they have one, and else their row of the crowd. */
export interface Drawing {
  readonly member: { object: CrowdAvatar; figure: Figure | undefined; pose: Pose; hasPose: boolean };
  readonly crowd: Crowd;
  readonly measures: SkinMeasures;
  /** How it is fitted to them. */
  readonly fit: { mode: RetargetMode; maxHeight: number };
  readonly shownAs: ShownAs;
  readonly level: number | undefined;
}

/** Where an anchor is. With a `knuckle`, its point is for an ordinary palm, and grows with the one that is drawn. */
interface Place extends SkinPoint {
  turn: Quaternion;
  knuckle?: SkinPiece;
}

const PALM_LENGTH = DEFAULT_SHAPE.lengths[Joint.leftMiddleProximal];

const matrix = new Matrix4();
const toObject = new Matrix4();
const box = new Box3();
const inObject = new Ray();
const inPiece = new Ray();
const point = new Vector3();
const scale = new Vector3();
const retargeters = new WeakMap<Binding, Retargeter>();

/** A member's height, bounds and anchors on their avatar, which need not have the person's size or shape. */
export class DrawnAvatar {
  private readonly drawing: Drawing;
  /** By index in `AVATAR_ANCHORS`, as `places` is. Only those that were asked for exist. */
  private readonly anchors: (Object3D | undefined)[] = [];
  private places: Place[] = [];
  private placedOn: SkinMeasures | undefined;
  private standing: (Drawing['fit'] & { measures: SkinMeasures; shape: Shape; height: number }) | undefined;

  constructor(drawing: Drawing) {
    this.drawing = drawing;
  }

  get height(): number {
    const { measures, member, fit } = this.drawing;
    const { shape } = member.pose;
    const { mode, maxHeight } = fit;
    const last = this.standing;
    if (
      last?.measures === measures &&
      last.shape === shape &&
      last.mode === mode &&
      last.maxHeight === maxHeight
    )
      return last.height;
    const { binding, top } = measures;
    if (!retargeters.has(binding)) retargeters.set(binding, new Retargeter(binding));
    const retargeter = Object.assign(retargeters.get(binding)!, { mode, maxHeight });
    const { worldPositions, worldScales } = retargeter.apply(new Pose(shape));
    const node = binding.nodes[top.piece.carrier];
    const growth = worldScales[node] / binding.rest.worldScales[node];
    const height = worldPositions[node][1] * binding.metresPerUnit + top.point.y * growth;
    this.standing = { measures, shape, mode, maxHeight, height };
    return height;
  }

  bounds(out: Box3): Box3 {
    out.makeEmpty();
    if (!this.isPosed()) return out;
    const { pieces } = this.drawing.measures;
    const { object } = this.drawing.member;
    toObject.copy(object.matrixWorld).invert().premultiply(object.matrix);
    for (let i = 0; i < pieces.length; i++) {
      const piece = pieces[i];
      if (!piece.box.isEmpty())
        out.union(box.copy(piece.box).applyMatrix4(this.worldMatrixOf(piece).premultiply(toObject)));
    }
    return out;
  }

  /** If the ray enters the avatar before `nearest`, it changes that to where, and returns true. */
  raycast({ ray, near }: Raycaster, nearest: { distance: number; bone: number }): boolean {
    if (!this.isPosed()) return false;
    const { distance: before } = nearest;
    const { measures, member, crowd } = this.drawing;
    const { pieces } = measures;
    const { object, figure } = member;
    const start = object.row * crowd.rowSize;
    inObject.copy(ray).applyMatrix4(toObject.copy(object.matrixWorld).invert());
    for (let i = 0; i < pieces.length; i++) {
      const piece = pieces[i];
      if (piece.sphere.radius < 0 || !(figure || passesNear(inObject, piece, crowd.palette, start))) continue;
      // The direction keeps its length in the world, so that distances are the world's.
      inPiece.origin.copy(ray.origin).applyMatrix4(this.worldMatrixOf(piece).invert());
      ray.at(1, inPiece.direction).applyMatrix4(matrix).sub(inPiece.origin);
      const distance = entryInto(piece.hull, inPiece);
      if (distance < near || distance >= nearest.distance) continue;
      nearest.distance = distance;
      nearest.bone = piece.carrier;
    }
    return nearest.distance < before;
  }

  /** `index` is into `AVATAR_ANCHORS`. */
  anchor(index: number): Object3D {
    if (!this.anchors[index]) {
      this.drawing.member.object.add((this.anchors[index] = new Object3D()));
      this.update();
    }
    return this.anchors[index];
  }

  /** Moves the anchors. Call it once the avatar has this frame's pose. */
  update(): void {
    const { anchors, drawing } = this;
    if (anchors.length === 0 || !this.isPosed()) return;
    if (this.placedOn !== drawing.measures) this.places = placesOn((this.placedOn = drawing.measures));
    toObject.copy(drawing.member.object.matrixWorld).invert();
    for (let i = 0; i < anchors.length; i++) {
      const anchor = anchors[i];
      if (!anchor) continue;
      const { position, quaternion } = anchor;
      const { piece, point: offset, turn, knuckle } = this.places[i];
      if (knuckle) point.setFromMatrixPosition(this.worldMatrixOf(knuckle)).applyMatrix4(toObject);
      this.worldMatrixOf(piece).premultiply(toObject).decompose(position, quaternion, scale);
      // A build stretches the matrix unevenly.
      quaternion.normalize();
      if (knuckle) {
        const growth = point.distanceTo(position) / PALM_LENGTH;
        position.addScaledVector(point.copy(offset).applyQuaternion(quaternion), growth);
      } else position.copy(offset).applyMatrix4(matrix);
      quaternion.multiply(turn);
    }
  }

  /** If so, it brings the member's world matrix up to date. A row is blank until it is first written. */
  private isPosed(): boolean {
    const { member, crowd } = this.drawing;
    const { object, figure, hasPose } = member;
    object.updateWorldMatrix(true, false);
    return hasPose && (figure !== undefined || crowd.palette[object.row * crowd.rowSize + RowAt.scale] > 0);
  }

  /** From a piece's frame to the world. The next call overwrites it. */
  private worldMatrixOf({ bone, frame }: SkinPiece): Matrix4 {
    const { member, crowd } = this.drawing;
    const { object, figure } = member;
    if (figure) {
      const { bones, boneInverses } = figure.skeleton;
      bones[bone].updateWorldMatrix(true, false);
      matrix.multiplyMatrices(bones[bone].matrixWorld, boneInverses[bone]);
    } else {
      const start = object.row * crowd.rowSize + RowAt.bones + 12 * bone;
      const { elements } = matrix.identity();
      for (let i = 0; i < 12; i++) elements[i] = crowd.palette[start + i];
      matrix.transpose().premultiply(object.matrixWorld);
    }
    return matrix.multiply(frame);
  }
}

/** A quick test by a piece's sphere, for a ray in the space of the row that begins at `start`. */
function passesNear(ray: Ray, { bone, sphere }: SkinPiece, palette: Float32Array, start: number): boolean {
  const { x, y, z } = sphere.center;
  for (let axis = 0, at = start + RowAt.bones + 12 * bone; axis < 3; axis++, at += 4)
    point.setComponent(axis, palette[at] * x + palette[at + 1] * y + palette[at + 2] * z + palette[at + 3]);
  return ray.distanceSqToPoint(point) <= (sphere.radius * palette[start + RowAt.scale]) ** 2;
}

function placesOn(measures: SkinMeasures): Place[] {
  return [gripOn(measures, 0), gripOn(measures, 1), { ...measures.top, turn: new Quaternion() }];
}

/** A hand bone's rotation times this is its grip anchor's. */
export function gripTurn(side: number): Quaternion {
  const { sign } = ARMS[side];
  const { rotation } = DEFAULT_GRIP_OFFSET;
  return new Quaternion(rotation[0], -sign * rotation[1], -sign * rotation[2], rotation[3])
    .multiply(new Quaternion().fromArray(HAND_FROM_XR[side]))
    .normalize()
    .invert();
}

/** Where a controller's grip space is while this hand holds one: the reverse of how a wrist is found from it. */
function gripOn(measures: SkinMeasures, side: number): Place {
  const { sign, end, firstFinger } = ARMS[side];
  const { position } = DEFAULT_GRIP_OFFSET;
  const turn = gripTurn(side);
  const piece = measures.pieceOf(end);
  const knuckle = measures.skinned(firstFinger + 6) ?? measures.skinned(firstFinger + 3);
  if (!piece || !knuckle) return { ...measures.middleOfHand(side), turn };
  const fromWrist = new Vector3(sign * position[0], -position[1], -position[2]).applyQuaternion(turn);
  return { piece, point: fromWrist, turn, knuckle };
}
