import {
  DEGREE,
  LEGS,
  LIMBS,
  clamp,
  quat,
  smoothstep,
  vec3,
  type Joints,
  type Limb,
  type Pose,
  type Quat,
  type Vec3,
} from '@kinroom/core';
import type { BodyEstimate } from '../prior/body-estimate.ts';
import { LIMB_RADIUS, keepAbove, keepClear } from './clearance.ts';
import { bendLimb, limbLength, softened } from './limb-ik.ts';
import { Swivel, limitTurn } from './limits.ts';

const MAX_HEEL_LIFT = 50 * DEGREE;
const MAX_ANKLE_BEND = 65 * DEGREE;
const MAX_FOOT_TURN_A_SECOND = 900 * DEGREE;
/** From hip to ankle, in thigh lengths, with the knee at its limit of about 150°. */
const FULLY_BENT_KNEE = 0.5;
/** The `softness` of the knee's reach. It leaves a leg at full reach bent by 8°, as real ones are at ease. */
const KNEE_SOFTNESS = 0.006;

const ball = vec3.create();
const ankle = vec3.create();
const vector = vec3.create();
const rotation = quat.create();

/** Finishes one leg: the foot on its goal within the joints' limits, and a steady knee. */
export class Leg {
  private readonly side: number;
  private readonly swivel = new Swivel();
  private readonly lastFoot = quat.create();
  private started = false;

  constructor(side: number) {
    this.side = side;
  }

  reset(): void {
    this.swivel.reset();
    this.started = false;
  }

  /** Where the leg is too short for its goal, the heel lifts and the toes stay. `floors` is by side. */
  finish(estimate: BodyEstimate, floors: Float64Array, seconds: number, pose: Pose, joints: Joints): void {
    const { side, swivel } = this;
    const limb = LIMBS[2 + side];
    const goal = estimate.feet[side];
    const { toes } = LEGS[side];
    const toToes = pose.shape.offsets[toes];
    const hip = joints.positions[limb.upper];
    swivel.keepOpen(hip, goal.position, FULLY_BENT_KNEE * pose.shape.lengths[limb.lower], seconds);
    // The more a leg is folded, the farther a swivel carries its knee.
    const openness = clamp(vec3.distance(hip, goal.position) / (limbLength(pose, limb) + 1e-12), 0, 1);
    const pole = keepClear(estimate.poles[2 + side], 2 + side, goal.position, floors[side], pose, joints);
    const knee = swivel.update(hip, goal.position, pole, seconds * openness);
    vec3.transform(ball, goal.position, goal.rotation, toToes);
    heelLift(rotation, pose, limb, vec3.untransform(vector, ball, goal.rotation, hip), toToes);
    quat.multiply(rotation, goal.rotation, rotation);
    vec3.subtract(ankle, ball, vec3.rotate(vector, rotation, toToes));
    bendLimb(pose, joints, limb, withinReach(ankle, hip, pose, limb), knee);
    // A knee that points straight down has no side to swivel to, and opening a folded leg can sink its ankle.
    keepAbove(limb.upper, floors[side] + LIMB_RADIUS / 2, pose, joints);
    keepAbove(limb.lower, floors[side], pose, joints);
    joints.update(pose, limb.end, limb.end + 1);
    joints.orient(
      pose,
      limb.end,
      this.steadied(limitTurn(rotation, joints.rotations[limb.lower], MAX_ANKLE_BEND), seconds),
    );
    keepAbove(limb.end, floors[side], pose, joints);
    flattenToes(pose, side, vec3.rotate(vector, rotation, vec3.Z), floors);
  }

  private steadied(foot: Quat, seconds: number): Quat {
    const excess = quat.angle(foot, this.lastFoot) - MAX_FOOT_TURN_A_SECOND * seconds;
    if (this.started && excess > 0)
      quat.slerp(foot, foot, this.lastFoot, excess / quat.angle(foot, this.lastFoot));
    this.started = true;
    return quat.copy(this.lastFoot, foot);
  }
}

/**
 * The heel lift about X that brings the ankle within the leg's reach. `hip` is in the foot's axes, from the ball of
 * the foot.
 */
function heelLift(out: Quat, pose: Pose, limb: Limb, hip: Vec3, toToes: Vec3): void {
  const length = limbLength(pose, limb);
  const radius = Math.sqrt(toToes[1] ** 2 + toToes[2] ** 2);
  const distance = Math.sqrt(hip[1] ** 2 + hip[2] ** 2);
  const cosine =
    ((hip[0] + toToes[0]) ** 2 + distance ** 2 + radius ** 2 - length ** 2) / (2 * radius * distance + 1e-12);
  const toward = Math.atan2(hip[1], -hip[2]) - Math.atan2(-toToes[1], toToes[2]);
  const hipIsAhead = clamp(0.75 + (2.5 * hip[2]) / (length + 1e-12), 0, 1);
  const lift = clamp(toward - Math.acos(clamp(cosine, -1, 1)), 0, MAX_HEEL_LIFT * hipIsAhead);
  quat.fromAxisAngle(out, vec3.X, lift);
}

function withinReach(end: Vec3, hip: Vec3, pose: Pose, limb: Limb): Vec3 {
  const reach = vec3.distance(hip, end) / (limbLength(pose, limb) + 1e-12) + 1e-12;
  return vec3.lerp(end, hip, end, softened(reach, KNEE_SOFTNESS) / reach);
}

/** Toes on the floor stay flat as the heel rises. */
function flattenToes(pose: Pose, side: number, forward: Vec3, floors: Float64Array): void {
  const { toes } = LEGS[side];
  const slope = Math.asin(clamp(-forward[1], 0, 1));
  const onFloor = smoothstep(0.08, 0.02, ball[1] - floors[side] - pose.shape.rest[toes][1]);
  quat.fromAxisAngle(pose.rotations[toes], vec3.X, -Math.min(slope, MAX_HEEL_LIFT) * onFloor);
}
