// The exact part of a solve: head and wrists go where they were tracked. All points are metres in the pose's space.
import {
  BODY_BONE_COUNT,
  Joint,
  LIMBS,
  MAX_STRETCH,
  clamp,
  vec3,
  type Joints,
  type Pose,
  type Vec3,
} from '@kinroom/core';
import type { Placement } from '../sample.ts';
import { bendLimb, limbLength, softened } from './limb-ik.ts';

export const ELBOW_SOFTNESS = 0.015;

/** Turns the head, and moves the whole body under it. Leaves the body's joints up to date. */
export function placeHead(pose: Pose, joints: Joints, head: Placement): void {
  joints.update(pose, 0, Joint.head + 1);
  joints.orient(pose, Joint.head, head.rotation);
  vec3.subtract(pose.hips, vec3.add(pose.hips, pose.hips, head.position), joints.positions[Joint.head]);
  joints.update(pose, 0, BODY_BONE_COUNT);
}

/** Puts a hand on `wrist`, lengthening the arm if it must. The hand takes all the roll; retargeting shares it out. */
export function placeHand(pose: Pose, joints: Joints, side: number, wrist: Placement, pole: Vec3): void {
  const limb = LIMBS[side];
  const reach = vec3.distance(joints.positions[limb.upper], wrist.position) / (limbLength(pose, limb) || 1);
  pose.stretch[side] = clamp(reach / (softened(reach, ELBOW_SOFTNESS) || 1), 1, MAX_STRETCH);
  bendLimb(pose, joints, limb, wrist.position, pole);
  joints.orient(pose, limb.end, wrist.rotation);
}
