// What of their own avatar the wearer is not shown: its head, and whatever else stands out into their view.
import { ARMS, DEFAULT_SHAPE, Joint, LEGS, type Joints, type Shape } from '@kinroom/core';
import { Quaternion, Vector3, type Matrix4 } from 'three';

/**
 * The three.js layer that holds the wearer's own head, and whatever else of their avatar would block their view.
 * Enable it on a mirror's camera, and on a light's shadow camera.
 * @example
 * ```ts
 * import { OWN_HEAD_LAYER } from 'kinroom/client';
 * import { PerspectiveCamera } from 'three';
 *
 * const mirrorCamera = new PerspectiveCamera();
 * mirrorCamera.layers.enable(OWN_HEAD_LAYER);
 * ```
 */
export const OWN_HEAD_LAYER = 30;

/**
 * The cone that the wearer's trunk is shown within. It is cut off just under their chin, where it reaches `front` metres
 * ahead of the neck and `side` metres any other way, and it widens by `slope` metres with each metre down. An ordinary
 * person in a coat fits in it.
 */
export const TRUNK_CONE = { front: 0.09, side: 0.2, slope: 0.6 } as const;

/** How much of a bone's skin the wearer sees: none, what is in the cone, what is in a wider one, or all. */
export const Shown = { none: 0, inCone: 1, inWideCone: 2, all: 3 } as const;

export function shownOf(bone: number): number {
  if (bone >= ARMS[0].firstFinger || ARMS.some(({ lower, end }) => bone === lower || bone === end))
    return Shown.all;
  if (bone === Joint.head || bone > LEGS[1].toes) return Shown.none;
  return bone > Joint.head && ARMS.every(({ shoulder }) => bone !== shoulder)
    ? Shown.inWideCone
    : Shown.inCone;
}

/** Metres, both ways, from which a thing on a hand or forearm is a shield to the wearer's view, and not a sword. */
const BROADEST_PROP = 0.45;

export function isBroadProp(size: Vector3): boolean {
  return size.toArray().filter((metres) => metres > BROADEST_PROP).length >= 2;
}

const origin = new Vector3();
const neck = new Vector3();
const turn = new Quaternion();
const scale = new Vector3();

/**
 * From the space of `TRUNK_CONE`, whose top is at y = 0, to that of a person's joints. It goes with their chest.
 * `size` is the pose's scale, which moves the cone and does not resize it.
 */
export function placeTrunkCone(
  out: Matrix4,
  { positions, rotations }: Joints,
  shape: Shape,
  size = 1,
): Matrix4 {
  turn.fromArray(rotations[Joint.upperChest]);
  origin
    .fromArray(shape.offsets[Joint.head])
    .multiplyScalar(0.75 * size)
    .applyQuaternion(turn);
  origin.add(neck.fromArray(positions[Joint.neck]));
  return out.compose(origin, turn, scale.setScalar(shape.eyeHeight / DEFAULT_SHAPE.eyeHeight));
}
