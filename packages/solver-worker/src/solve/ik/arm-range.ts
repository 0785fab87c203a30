// Where an arm rests, and how far it gets. All points are metres in the pose's space.
import {
  ARMS,
  DEGREE,
  Joint,
  LIMBS,
  MAX_STRETCH,
  quat,
  smoothstep,
  vec3,
  type Joints,
  type Pose,
  type Vec3,
} from '@kinroom/core';
import { limbLength } from './limb-ik.ts';
import { ELBOW_SOFTNESS } from './reach.ts';

const MAX_SHRUG = 20 * DEGREE;
const SHRUG_METRES = 0.08;

/** A left wrist at rest, from the shoulder, in arm lengths. */
const HANGING = vec3.create(0.13, -0.965, 0.1);

const clavicle = vec3.create();
const toWrist = vec3.create();
const turn = quat.create();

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
