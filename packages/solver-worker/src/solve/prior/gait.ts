import { Joint, clamp, quat, smoothstep, vec3, type Joints, type Shape, type Vec3 } from '@kinroom/core';
import type { BodyInput } from '../body-input.ts';
import { TrackerKind } from '../sample.ts';
import type { GroundMotion } from '../ground-motion.ts';
import type { BodyEstimate } from './body-estimate.ts';
import { HIPS_TWIST, Stepper } from './stepper.ts';

/** A player rig that moves or turns faster than this is walking. */
const WALKING_METRES_A_SECOND = 0.05;
const WALKING_RADIANS_A_SECOND = 0.1;
/** After a walk, the feet have this long to step into the learned prior's stance. */
const SETTLE_SECONDS = 1.2;
const TAKE_OVER_SECONDS = 0.1;
const HAND_BACK_SECONDS = 0.25;
/** How far a free wrist swings, as a share of how far its foot is behind the other. */
const ARM_SWING = 0.24;

const turn = quat.create();

/**
 * Chooses who moves the legs. The learned prior knows how people really walk, but sees nothing of a walk by
 * thumbstick; the stepper takes over for those, and while there is no learned prior.
 */
export class Gait {
  private readonly stepper = new Stepper();
  /** From 0 to 1 as the player rig's motion takes over the legs. */
  weight = 0;
  private stillFor = Infinity;

  reset(): void {
    this.stepper.reset();
    this.weight = 0;
    this.stillFor = Infinity;
  }

  /** Turns, leans and lowers the trunk and the head with the last frame's stride, by `amount` from 0 to 1. */
  moveTrunk({ rotations }: BodyEstimate, { eyes, head, shape }: BodyInput, amount: number): void {
    const { stepper } = this;
    const { dip, twist } = stepper.stride;
    // In a headset, the trunk leans only as the wearer's does.
    const lean = eyes.kind === TrackerKind.camera ? stepper.stride.lean : 0;
    const weight = amount * this.weight;
    stepper.stride.canDip = weight > 0;
    head.position[1] -= weight * dip * shape.rest[Joint.leftUpperLeg][1];
    stepper.hipsSwing = weight * stepper.stride.swing;
    for (let bone = 0; bone <= Joint.upperChest; bone++) {
      const low = 1 - bone / Joint.upperChest;
      // The chest swings against the hips.
      const yaw = weight * HIPS_TWIST * twist * low + stepper.hipsSwing * (1.5 * low - 0.5);
      quat.multiply(rotations[bone], rotations[bone], quat.fromAxisAngle(turn, vec3.X, weight * lean));
      quat.multiply(rotations[bone], quat.fromAxisAngle(turn, vec3.Y, yaw), rotations[bone]);
    }
  }

  /** How far an untracked wrist has swung from its rest, in metres: against its leg, and up in a run. */
  swingArm(out: Vec3, side: number, { rotations }: BodyEstimate, shape: Shape): void {
    const { stride, estimate } = this.stepper;
    const amount = this.weight * stride.moving;
    const raised = stride.running * shape.rest[Joint.leftUpperLeg][1];
    quat.fromAxisAngle(turn, vec3.Y, quat.heading(rotations[Joint.upperChest]));
    vec3.subtract(out, estimate.feet[1 - side].position, estimate.feet[side].position);
    const ahead = ARM_SWING * vec3.unrotate(out, turn, out)[2];
    vec3.set(out, 0, 0.27 * raised + 0.3 * Math.max(0, ahead), 0.12 * raised + ahead);
    vec3.scale(out, vec3.rotate(out, turn, out), amount);
  }

  /** Blends the stepper's legs into `estimate`. `learnedShare` is the learned prior's share in it, from 0 to 1. */
  update(
    estimate: BodyEstimate,
    learnedShare: number,
    joints: Joints,
    shape: Shape,
    ground: GroundMotion,
    seconds: number,
    seated: boolean,
  ): void {
    const { stepper } = this;
    const isWalking =
      ground.distance > WALKING_METRES_A_SECOND * seconds ||
      Math.abs(ground.turn) > WALKING_RADIANS_A_SECOND * seconds;
    if (seconds > 0) this.stillFor = isWalking ? 0 : this.stillFor + seconds;
    const isDone = this.stillFor > SETTLE_SECONDS || (this.stillFor > 0.2 && stepper.isSettled);
    if (isDone) this.stillFor = Infinity;
    const wasIdle = this.weight === 0 && learnedShare === 1;
    this.weight = clamp(
      this.weight + (isDone ? -seconds / HAND_BACK_SECONDS : seconds / TAKE_OVER_SECONDS),
      0,
      1,
    );
    const share = Math.max(smoothstep(0, 1, this.weight), 1 - learnedShare);
    if (share === 0) return;

    if (wasIdle) stepper.reset();
    const takesStance = learnedShare === 1 && (wasIdle || this.stillFor > 0.1);
    estimate.blendLegs(
      stepper.update(joints, shape, ground, seconds, seated, takesStance ? estimate : undefined),
      share,
    );
  }
}
