import { ARMS, DEGREE, LIMBS, quat, smoothstep, vec3, type Joints, type Pose } from '@kinroom/core';
import { Placement, TrackerKind, type HandSample } from '../sample.ts';
import type { BodyInput } from '../body-input.ts';
import type { BodyEstimate } from '../prior/body-estimate.ts';
import { HandFollower } from '../hand-follower.ts';
import { LIMB_RADIUS, keepAbove, keepClear } from './clearance.ts';
import { elbowPole } from './elbow.ts';
import { bendLimb } from './limb-ik.ts';
import { Swivel } from './limits.ts';
import { hangingWrist, shrug } from './arm-range.ts';
import { placeHand } from './reach.ts';

/**
 * Between these times after its loss, a hand moves `FORGOTTEN_SHARE` of the way from the prior's estimate to hanging.
 */
const FORGOTTEN_FROM_SECONDS = 1.5;
const FORGOTTEN_BY_SECONDS = 3.5;
const FORGOTTEN_SHARE = 0.85;
const RESTING_ROLL = 10 * DEGREE;

const hanging = vec3.create();
const pole = vec3.create();
const ruledPole = vec3.create();

/** Finishes one arm: the wrist where it is tracked or at rest where it is not, and a steady elbow. */
export class Arm {
  /** From the shoulder to the tracked wrist, in metres. */
  reach = 0;
  /** Metres: how far a walk has swung the wrist from its rest. */
  readonly swing = vec3.create();
  private readonly side: number;
  private readonly hand: HandFollower;
  private readonly swivel = new Swivel();
  private readonly rest = new Placement();

  constructor(side: number) {
    this.side = side;
    this.hand = new HandFollower(side);
  }

  reset(): void {
    this.hand.reset();
    this.swivel.reset();
  }

  finish(
    input: BodyInput,
    sample: HandSample,
    estimate: BodyEstimate,
    seconds: number,
    pose: Pose,
    joints: Joints,
  ): void {
    const { side, hand } = this;
    const tracked = input.wrists[side];
    const shoulder = joints.positions[ARMS[side].upper];
    keepAbove(ARMS[side].shoulder, LIMB_RADIUS, pose, joints);
    if (tracked.kind === TrackerKind.lost) this.findRest(input, estimate, pose, joints);
    this.reach = vec3.distance(shoulder, tracked.position);
    hand.update(tracked, this.rest, sample, seconds, pose, joints);
    shrug(pose, joints, side, hand.wrist.position);
    const { position, rotation } = hand.wrist;
    const byRule = hand.targetShare;
    vec3.copy(pole, estimate.poles[side]);
    if (byRule > 0) vec3.lerp(pole, pole, elbowPole(ruledPole, side, joints, position, rotation), byRule);
    keepClear(pole, side, position, 0, pose, joints);
    placeHand(pose, joints, side, hand.wrist, this.swivel.update(shoulder, position, pole, seconds));
  }

  private findRest(input: BodyInput, estimate: BodyEstimate, pose: Pose, joints: Joints): void {
    const { side, rest } = this;
    const limb = LIMBS[side];
    const forgotten =
      FORGOTTEN_SHARE * smoothstep(FORGOTTEN_FROM_SECONDS, FORGOTTEN_BY_SECONDS, this.hand.lostFor);
    vec3.add(rest.position, input.head.position, estimate.wrists[side]);
    vec3.lerp(rest.position, rest.position, hangingWrist(hanging, pose, joints, side), forgotten);
    vec3.add(rest.position, rest.position, this.swing);
    rest.position[1] = Math.max(rest.position[1], LIMB_RADIUS);
    pose.stretch[side] = 1;
    bendLimb(pose, joints, limb, rest.position, estimate.poles[side]);
    vec3.copy(rest.position, joints.positions[limb.end]);
    quat.multiply(
      rest.rotation,
      joints.rotations[limb.lower],
      quat.fromAxisAngle(rest.rotation, vec3.X, RESTING_ROLL),
    );
  }
}
