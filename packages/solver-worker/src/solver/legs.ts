import { DEGREE, LEGS, LIMBS, clamp, quat, vec3, type Joints, type Pose } from '@kinroom/core';
import { Placement } from '../sample.ts';
import { bendLimb, limbLength } from './limb-ik.ts';

const MAX_HEEL_LIFT = 50 * DEGREE;

/** Where an ankle should be, and how its foot is turned. */
export class FootGoal extends Placement {
  /** The way that the knee points. */
  readonly knee = vec3.create();
}

const ball = vec3.create();
const ankle = vec3.create();
const heel = vec3.create();
const rotation = quat.create();

/** Puts a foot on its goal. Where the leg is too short for that, the heel lifts and the toes stay. */
export function placeFoot(pose: Pose, joints: Joints, side: number, goal: FootGoal): void {
  const limb = LIMBS[2 + side];
  const { toes } = LEGS[side];
  const toToes = pose.shape.offsets[toes];
  const hip = joints.positions[limb.upper];
  const length = limbLength(pose, limb);
  vec3.transform(ball, goal.position, goal.rotation, toToes);

  let lift = 0;
  if (vec3.distance(hip, goal.position) > length) {
    // The ankle circles the ball of the foot; find where that circle comes within the leg's reach.
    vec3.untransform(heel, ball, goal.rotation, hip);
    const radius = Math.hypot(toToes[1], toToes[2]);
    const distance = Math.hypot(heel[1], heel[2]);
    const cosine = (vec3.dot(heel, heel) + radius * radius - length * length) / (2 * radius * distance || 1);
    const toward = Math.atan2(heel[1], -heel[2]) - Math.atan2(-toToes[1], toToes[2]);
    const hipIsAhead = clamp(0.75 + (2.5 * heel[2]) / length, 0, 1);
    lift = clamp(toward - Math.acos(clamp(cosine, -1, 1)), 0, MAX_HEEL_LIFT * hipIsAhead);
  }
  quat.multiply(rotation, goal.rotation, quat.fromAxisAngle(rotation, vec3.X, lift));
  vec3.transform(ankle, ball, rotation, vec3.scale(heel, toToes, -1));
  bendLimb(pose, joints, limb, ankle, goal.knee, 1);
  joints.orient(pose, limb.end, rotation);
  quat.fromAxisAngle(pose.rotations[toes], vec3.X, -lift);
  joints.update(pose, toes, toes + 1);
}
