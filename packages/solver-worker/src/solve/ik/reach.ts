// The exact part of a solve: head and wrists go where they were tracked. All points are metres in the pose's space.
import {
  ARMS,
  BODY_BONE_COUNT,
  DEGREE,
  Joint,
  LIMBS,
  MAX_STRETCH,
  clamp,
  quat,
  smoothstep,
  vec3,
  type Joints,
  type Pose,
  type Vec3,
} from '@kinroom/core';
import type { Placement } from '../sample.ts';
import { bendLimb, limbLength, softened } from './limb-ik.ts';

const MAX_SHRUG = 20 * DEGREE;
const SHRUG_METRES = 0.08;
const ELBOW_SOFTNESS = 0.015;

/** A left wrist at rest, from the shoulder, in arm lengths. */
const HANGING = vec3.create(0.13, -0.965, 0.1);

const clavicle = vec3.create();
const toWrist = vec3.create();
const turn = quat.create();

/** Turns the head, and moves the whole body under it. Leaves the body's joints up to date. */
export function placeHead(pose: Pose, joints: Joints, head: Placement): void {
  joints.update(pose, 0, Joint.head + 1);
  joints.orient(pose, Joint.head, head.rotation);
  vec3.subtract(pose.hips, vec3.add(pose.hips, pose.hips, head.position), joints.positions[Joint.head]);
  joints.update(pose, 0, BODY_BONE_COUNT);
}

/** Where a wrist hangs when its arm does nothing. */
export function hangingWrist(out: Vec3, pose: Pose, joints: Joints, side: number): Vec3 {
  vec3.scale(out, HANGING, limbLength(pose, LIMBS[side]))[0] *= ARMS[side].sign;
  quat.fromAxisAngle(turn, vec3.Y, quat.heading(joints.rotations[Joint.upperChest]));
  return vec3.transform(out, joints.positions[ARMS[side].upper], turn, out);
}

/** Pulls in a wrist that the arm does not reach, such as a controller left across the room. */
export function keepInReach(wrist: Vec3, pose: Pose, joints: Joints, side: number, stretches: boolean): void {
  const shoulder = joints.positions[ARMS[side].upper];
  const length = limbLength(pose, LIMBS[side]);
  const excess =
    vec3.distance(shoulder, wrist) /
    (stretches ? length * MAX_STRETCH + SHRUG_METRES : length * (1 - ELBOW_SOFTNESS));
  if (excess > 1) vec3.lerp(wrist, shoulder, wrist, 1 / excess);
}

/** Brings the shoulder forward for a wrist that the arm alone cannot reach. */
export function shrug(pose: Pose, joints: Joints, side: number, wrist: Vec3): void {
  const { shoulder, upper, end } = ARMS[side];
  const { positions, rotations } = joints;
  const excess = vec3.distance(positions[upper], wrist) / (limbLength(pose, LIMBS[side]) || 1);
  if (excess < 0.97) return;
  vec3.subtract(clavicle, positions[upper], positions[shoulder]);
  vec3.subtract(toWrist, wrist, positions[shoulder]);
  const share = Math.min(1, MAX_SHRUG / (vec3.angle(clavicle, toWrist) || 1)) * smoothstep(0.97, 1.2, excess);
  quat.slerp(turn, quat.IDENTITY, quat.between(turn, clavicle, toWrist), share);
  joints.orient(pose, shoulder, quat.multiply(turn, turn, rotations[shoulder]));
  joints.update(pose, upper, end + 1);
}

/** Puts a hand on `wrist`, lengthening the arm if it must. The hand takes all the roll; retargeting shares it out. */
export function placeHand(pose: Pose, joints: Joints, side: number, wrist: Placement, pole: Vec3): void {
  const limb = LIMBS[side];
  const reach = vec3.distance(joints.positions[limb.upper], wrist.position) / (limbLength(pose, limb) || 1);
  pose.stretch[side] = clamp(reach / (softened(reach, ELBOW_SOFTNESS) || 1), 1, MAX_STRETCH);
  bendLimb(pose, joints, limb, wrist.position, pole);
  joints.orient(pose, limb.end, wrist.rotation);
}
