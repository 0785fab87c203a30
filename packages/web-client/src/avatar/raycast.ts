import { BONE_NAMES, type BoneName } from '@kinroom/core';
import { Vector3, type Raycaster } from 'three';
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

const point = new Vector3();

export function raycast({ local, remote }: MemberList, raycaster: Raycaster): MemberHit | undefined {
  const { ray, far } = raycaster;
  const { palette, rowSize, parent: scene } = local.drawing.crowd;
  // The room has been left.
  if (!scene) return undefined;
  scene.updateWorldMatrix(true, false);
  const size = scene.matrixWorld.getMaxScaleOnAxis();
  const nearest = { distance: far, bone: -1 };
  let member: Member | undefined;
  const test = (each: MemberState): void => {
    const { object, figure } = each;
    if (!object.isShown || !(figure || object.isDrawn)) return;
    const radius =
      size * (figure ? FIGURE_RADIUS * each.height : radiusOf(object, palette, object.row * rowSize));
    point.copy(object.position).applyMatrix4(scene.matrixWorld);
    if (ray.distanceToPoint(point) > radius || point.distanceTo(ray.origin) - radius > nearest.distance)
      return;
    if (each.useDrawn().raycast(raycaster, nearest)) member = each;
  };
  remote.forEach(test);
  const isOwnRay = OWN_RAY_JOINTS.some(
    (joint) =>
      local.jointPosition(joint, point).applyMatrix4(scene.matrixWorld).distanceTo(ray.origin) <
      OWN_RAY_METRES * local.scale * size,
  );
  if (!isOwnRay) test(local);
  const { distance, bone } = nearest;
  return member && { member, joint: BONE_NAMES[bone], point: ray.at(distance, new Vector3()), distance };
}
