import {
  BODY_BONE_COUNT,
  DEGREE,
  Joint,
  Joints,
  LEGS,
  LIMBS,
  Pose,
  clamp,
  lerp,
  quat,
  smoothstep,
  vec3,
  wrapAngle,
  type Quat,
} from '@kinroom/core';
import { poleOf } from '../ik/limb-ik.ts';
import { Placement } from '../sample.ts';
import { placeFoot } from './posture.ts';

/** By side: the shares of the movement between which that foot steps. */
const SITTING_STEPS = [0, 0.42, 0.3, 0.68];
const STANDING_STEPS = [0.45, 0.75, 0.7, 1];
const HIGHEST_STEP = 0.07;
/** The trunk bows over the feet on the way, as it must to keep its balance. */
const BOW = 24 * DEGREE;

const joints = new Joints();
const goal = new Placement();
const ends = [new Placement(), new Placement()];
const pole = vec3.create();
const hips = vec3.create();
const turn = quat.create();
const facing = quat.create();

/** The movement from a held pose to a live one: onto a seat, or off it. Both are in the seat's own space. */
export class Transition {
  private readonly from = new Pose();
  private readonly fromJoints = new Joints();
  private readonly blended = new Pose();
  /** Radians that the body turns. Every part goes this way round, though for some it may not be the shorter. */
  private yaw = 0;
  private leadsLeft = true;

  start(from: Pose): void {
    this.yaw = 0;
    this.fromJoints.update(this.from.copy(from), 0, BODY_BONE_COUNT);
  }

  /** Takes `pose` back toward the start. `progress` goes from 0 to 1, and `floor` is the floor's y. */
  apply(pose: Pose, progress: number, isSitting: boolean, floor: number): void {
    const { from, blended } = this;
    joints.update(pose, 0, BODY_BONE_COUNT);
    for (let side = 0; side < 2; side++) {
      vec3.copy(ends[side].position, joints.positions[LEGS[side].end]);
      quat.copy(ends[side].rotation, joints.rotations[LEGS[side].end]);
    }

    // Someone turns and steps into place before they sit, and rises before they step away.
    const across = smoothstep(0, isSitting ? 0.85 : 1, progress);
    const down = isSitting ? smoothstep(0.25, 1, progress) : smoothstep(0.1, 0.9, progress);
    vec3.lerp(hips, from.hips, pose.hips, across)[1] = lerp(from.hips[1], pose.hips[1], down);
    const turned = isSitting ? smoothstep(0, 0.6, progress) : across;
    const yaw = quat.heading(pose.rotations[Joint.hips]) - quat.heading(from.rotations[Joint.hips]);
    this.yaw += wrapAngle(yaw - this.yaw);
    this.turnBetween(facing, from.rotations[Joint.hips], pose.rotations[Joint.hips], turned);
    // The side that faces the seat halfway through the turn steps first, or the legs would cross.
    const halfway = quat.heading(from.rotations[Joint.hips]) + this.yaw / 2;
    this.leadsLeft = from.hips[2] * Math.sin(halfway) > from.hips[0] * Math.cos(halfway);
    from.cuts = pose.cuts;
    blended.blend(from, pose, smoothstep(0, 1, progress));
    for (let bone = 0; bone < BODY_BONE_COUNT; bone++)
      quat.copy(pose.rotations[bone], blended.rotations[bone]);
    pose.stretch.set(blended.stretch);
    vec3.copy(pose.hips, hips);

    const bow = BOW * Math.sin(Math.PI * (isSitting ? down : across));
    quat.multiply(pose.rotations[Joint.hips], facing, quat.fromAxisAngle(turn, vec3.X, bow));
    const neck = pose.rotations[Joint.neck];
    quat.multiply(neck, neck, quat.fromAxisAngle(turn, vec3.X, -0.6 * bow));
    joints.update(pose, 0, BODY_BONE_COUNT);
    for (let side = 0; side < 2; side++) this.step(pose, side, progress, turned, isSitting, floor);
  }

  private turnBetween(out: Quat, from: Quat, to: Quat, amount: number): void {
    quat.multiply(out, quat.fromAxisAngle(turn, vec3.Y, -this.yaw), to);
    quat.multiply(
      out,
      quat.fromAxisAngle(turn, vec3.Y, amount * this.yaw),
      quat.slerp(out, from, out, amount),
    );
  }

  /** A foot stays put but for one step. It climbs to a rest last, and leaves one first. */
  private step(
    pose: Pose,
    side: number,
    progress: number,
    turned: number,
    isSitting: boolean,
    floor: number,
  ): void {
    const { end } = LEGS[side];
    const start = this.fromJoints.positions[end];
    const { position, rotation } = ends[side];
    const times = isSitting ? SITTING_STEPS : STANDING_STEPS;
    const order = isSitting && !this.leadsLeft ? 1 - side : side;
    const phase = clamp((progress - times[2 * order]) / (times[2 * order + 1] - times[2 * order]), 0, 1);
    const swing = smoothstep(0, 1, phase);
    const ground = floor + pose.shape.rest[end][1];
    const lift = Math.min(HIGHEST_STEP, 0.5 * vec3.flatDistance(start, position));
    vec3.lerp(goal.position, start, position, swing)[1] =
      ground +
      (start[1] - ground) * smoothstep(0.4, 0, progress) +
      (position[1] - ground) * (isSitting ? smoothstep(0.6, 1, progress) : swing) +
      lift * Math.sin(Math.PI * phase);
    // In a large turn, a planted foot pivots with the hips.
    const pivot = 0.7 * smoothstep(0.5, 2, Math.abs(this.yaw));
    this.turnBetween(goal.rotation, this.fromJoints.rotations[end], rotation, lerp(swing, turned, pivot));
    placeFoot(pose, joints, side, goal, poleOf(pole, joints, LIMBS[2 + side]));
  }
}
