import { BONE_NAMES, type BoneName } from '@kinroom/core';
import { Matrix4, Ray, Sphere, Vector3, type Raycaster } from 'three';
import { radiusOf } from '../render/crowd/culling.ts';
import type { Member, MemberList, MemberState } from './member.ts';

/** Where a ray meets a member. */
export interface MemberHit {
  /** Who was hit. */
  member: Member;
  /** The humanoid bone that moves the skin there. A hat, hair or a tail counts as the bone that it hangs from. */
  joint: BoneName;
  /** In the world, as the ray is. */
  point: Vector3;
  /** From the ray's origin, as in three.js's own hits. */
  distance: number;
}

/** A ray that starts within these metres of one of these joints is the wearer's own. */
const OWN_RAY_METRES = 0.35;
const OWN_RAY_JOINTS = ['eyes', 'leftHand', 'rightHand'] as const;
/** Nothing of a figure is farther from its hips than this many times its height. */
const FIGURE_RADIUS = 1.5;

const toRoom = new Matrix4();
const inRoom = new Ray();
const sphere = new Sphere();
const point = new Vector3();

export function raycast({ local, remote }: MemberList, raycaster: Raycaster): MemberHit | undefined {
  const { crowd } = local.drawing;
  const nearest = { distance: raycaster.far, bone: -1 };
  let member: Member | undefined;
  const test = (each: MemberState): void => {
    const { object, figure } = each;
    if (!object.isShown || !(figure || object.isDrawn)) return;
    sphere.set(
      object.position,
      figure ? FIGURE_RADIUS * each.height : radiusOf(object, crowd.palette, object.row * crowd.rowSize),
    );
    if (inRoom.intersectsSphere(sphere) && each.useDrawn().raycast(raycaster, nearest)) member = each;
  };
  // It has none once the room has been left.
  if (!crowd.parent) return undefined;
  crowd.parent.updateWorldMatrix(true, false);
  inRoom.copy(raycaster.ray).applyMatrix4(toRoom.copy(crowd.parent.matrixWorld).invert());
  remote.forEach(test);
  const isOwnRay = OWN_RAY_JOINTS.some(
    (joint) => local.jointPosition(joint, point).distanceTo(inRoom.origin) < OWN_RAY_METRES * local.scale,
  );
  if (!isOwnRay) test(local);
  const { distance, bone } = nearest;
  return (
    member && { member, joint: BONE_NAMES[bone], point: raycaster.ray.at(distance, new Vector3()), distance }
  );
}
