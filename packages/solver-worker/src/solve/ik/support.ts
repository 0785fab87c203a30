import { LEGS, LIMBS, clamp, lerp, quat, vec3, type Joints, type Pose } from '@kinroom/core';
import type { BodyEstimate } from '../prior/body-estimate.ts';
import { limbLength } from './limb-ik.ts';

/** The reach of a leg that stands at ease, with its knee bent by 11°. */
const STRAIGHT = 0.995;

const toes = vec3.create();
const offset = vec3.create();
const flat = quat.create();

/**
 * Lowers both feet, heels and toes, until one leg is straight or its foot is flat on the floor. The network often
 * has someone who is restless stand on tiptoe with bent knees. `amount` is from 0 to 1.
 */
export function findSupport({ feet }: BodyEstimate, amount: number, pose: Pose, joints: Joints): void {
  const { rest, offsets } = pose.shape;
  let drop = Infinity;
  for (let side = 0; side < 2; side++) {
    const { position } = feet[side];
    const hip = joints.positions[LEGS[side].upper];
    const upright =
      (STRAIGHT * limbLength(pose, LIMBS[2 + side])) ** 2 - vec3.flatDistance(hip, position) ** 2;
    const lowest = Math.max(rest[LEGS[side].end][1], hip[1] - Math.sqrt(Math.max(0, upright)));
    drop = Math.min(drop, position[1] - lowest);
  }
  for (let side = 0; side < 2 && drop > 0; side++) {
    const { position, rotation } = feet[side];
    const leg = LEGS[side];
    const share = amount * clamp(drop / (position[1] - rest[leg.end][1]), 0, 1);
    vec3.transform(toes, position, rotation, offsets[leg.toes]);
    toes[1] = lerp(toes[1], rest[leg.toes][1], share);
    quat.nlerp(rotation, rotation, quat.fromAxisAngle(flat, vec3.Y, quat.heading(rotation)), share);
    vec3.subtract(position, toes, vec3.rotate(offset, rotation, offsets[leg.toes]));
  }
}
