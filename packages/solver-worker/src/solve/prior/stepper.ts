import {
  DEGREE,
  Joint,
  LEGS,
  easeAmount,
  lerp,
  quat,
  smoothstep,
  vec3,
  wrapAngle,
  type Joints,
  type Shape,
  type Vec3,
} from '@kinroom/core';
import type { GroundMotion } from '../ground-motion.ts';
import { BodyEstimate } from './body-estimate.ts';
import { Stride } from './stride.ts';

const TOE_OUT = 7 * DEGREE;
const MAX_TWIST = 40 * DEGREE;
/**
 * In leg lengths: how far from `home` a foot may be before it steps, and before it steps even while the other is in
 * the air.
 */
const SLACK = 0.2;
const OVERSTRETCHED = 0.62;
/** The share of a stance that a foot spends ahead of the body. A lifted heel lets it trail farther than it leads. */
const STANCE_AHEAD = 0.38;
/** The hips' share of the feet's twist toward the line of travel. */
export const HIPS_TWIST = 0.6;
/** A heel lands with the toes this far up, and the foot is flat this much later. */
const HEEL_STRIKE = 16 * DEGREE;
const ROLL_SECONDS = 0.12;
/** Metres. */
const SETTLED = 0.03;

class Foot {
  /** The point on the floor under the ankle: now, and where the body wants it. */
  readonly place = vec3.create();
  readonly home = vec3.create();
  heading = 0;
  homeHeading = 0;
  /** Progress through a step, from 0 to 1. It is 1 while planted. */
  progress = 1;
  plantedFor = Infinity;
  /** Whether `home` is in a given stance. A foot in the air finishes its step first. */
  takesStance = false;
}

function isHome(foot: Foot): boolean {
  return foot.progress === 1 && vec3.distance(foot.place, foot.home) <= SETTLED;
}

/** From 0 up to 1 at a third of a step, and down to 0 at its end. */
const early = (progress: number): number => 6.75 * progress * (1 - progress) ** 2;

const facing = quat.create();
const centre = vec3.create();
const offset = vec3.create();
const target = vec3.create();

/** Procedural stepping, in the solver's space: feet stay planted until the body leaves them behind, then step. */
export class Stepper {
  /** Only its legs count. */
  readonly estimate = new BodyEstimate();
  readonly stride = new Stride();
  /** Radians that the hips have been turned with the stride. The feet do not follow that. */
  hipsSwing = 0;
  private lastLifted: Foot | undefined;
  private readonly feet = [new Foot(), new Foot()];
  private readonly lastCentre = vec3.create();
  /** The body's velocity over the ground, in metres a second. */
  private readonly velocity = vec3.create();
  private started = false;
  private slack = SLACK;

  /** Whether both feet are planted where they are wanted. */
  get isSettled(): boolean {
    return isHome(this.feet[0]) && isHome(this.feet[1]);
  }

  reset(): void {
    this.started = false;
  }

  /** With a `stance` to take, the feet step exactly to it. Otherwise they keep under the body. */
  update(
    joints: Joints,
    shape: Shape,
    ground: GroundMotion,
    seconds: number,
    seated: boolean,
    stance?: BodyEstimate,
  ): BodyEstimate {
    const { feet, velocity, estimate, stride } = this;
    const leg = shape.rest[Joint.leftUpperLeg][1] || 1;
    const heading =
      quat.heading(joints.rotations[Joint.hips]) - this.hipsSwing + (1 - HIPS_TWIST) * stride.twist;
    // Balance keeps the feet under the middle of the trunk, so the hips go back in a crouch.
    vec3.lerp(centre, joints.positions[Joint.hips], joints.positions[Joint.neck], 0.45)[1] = 0;
    const ahead = seated ? vec3.length(shape.offsets[Joint.leftLowerLeg]) : 0;
    this.slack = stance ? SETTLED / leg : SLACK;
    quat.fromAxisAngle(facing, vec3.Y, heading);
    for (let side = 0; side < 2; side++) {
      const foot = feet[side];
      const width =
        shape.rest[LEGS[side].upper][0] - shape.rest[Joint.hips][0] + LEGS[side].sign * 0.015 * leg;
      if (foot.progress === 1) foot.takesStance = stance !== undefined;
      const given = foot.takesStance ? stance?.feet[side] : undefined;
      if (given) vec3.copy(foot.home, given.position)[1] = 0;
      else vec3.transform(foot.home, centre, facing, vec3.set(offset, width, 0, ahead));
      foot.homeHeading = given ? quat.heading(given.rotation) : heading + LEGS[side].sign * TOE_OUT;
      ground.carry(foot.place);
      foot.heading += ground.turn;
    }
    if (!this.started) this.stand();
    else if (seconds > 0) {
      vec3.scale(offset, vec3.subtract(offset, centre, ground.carry(this.lastCentre)), 1 / seconds);
      vec3.lerp(velocity, velocity, offset, easeAmount(seconds, 0.1));
    }
    vec3.copy(this.lastCentre, centre);

    const lead = vec3.unrotate(offset, facing, vec3.subtract(offset, feet[0].place, feet[1].place))[2] / leg;
    stride.update(vec3.scale(offset, velocity, 1 / leg), heading - stride.twist, lead, seconds);
    const first = this.stepUrgency(feet[0], leg) > this.stepUrgency(feet[1], leg) ? 0 : 1;
    this.maybeLift(feet[first], feet[1 - first], leg);
    this.maybeLift(feet[1 - first], feet[first], leg);
    for (let side = 0; side < 2; side++) {
      const foot = feet[side];
      foot.plantedFor = foot.progress < 1 ? 0 : foot.plantedFor + seconds;
      if (foot.progress < 1) this.swing(foot, seconds);
      const { position, rotation } = estimate.feet[side];
      const { toes } = LEGS[side];
      const rise = early(foot.progress);
      const fall = early(1 - foot.progress);
      // The heel leaves first and lands first. In a walk backwards, the toes land first.
      const landing = smoothstep(0.55, 0.95, foot.progress) * smoothstep(ROLL_SECONDS, 0, foot.plantedFor);
      const pitch =
        stride.moving *
        ((38 + 22 * stride.forwards) * DEGREE * rise - HEEL_STRIKE * stride.forwards * landing);
      quat.fromAxisAngle(rotation, vec3.Y, foot.heading);
      vec3.transform(position, foot.place, rotation, shape.offsets[toes])[1] =
        shape.rest[toes][1] +
        leg * (lerp(0.025, 0.26, stride.running) * rise + 0.02 * fall - 0.19 * Math.min(0, pitch));
      quat.fromYawPitchRoll(rotation, foot.heading, pitch, 0);
      vec3.subtract(position, position, vec3.rotate(offset, rotation, shape.offsets[toes]));
      vec3.set(estimate.poles[2 + side], Math.sin(foot.heading), 0.35, Math.cos(foot.heading));
    }
    return estimate;
  }

  private stand(): void {
    for (const foot of this.feet) {
      vec3.copy(foot.place, foot.home);
      foot.heading = foot.homeHeading;
      foot.progress = 1;
    }
    this.velocity.fill(0);
    this.lastLifted = undefined;
    this.started = true;
  }

  /** How far the foot is from where it should be, against its limits. Above 1, it steps. */
  private stepUrgency(foot: Foot, leg: number): number {
    const distance = vec3.distance(foot.place, vec3.addScaled(target, foot.home, this.velocity, 0.15));
    return Math.max(
      distance / (this.slack * leg),
      Math.abs(wrapAngle(foot.heading - foot.homeHeading)) / MAX_TWIST,
    );
  }

  private maybeLift(foot: Foot, other: Foot, leg: number): void {
    const { stride, lastLifted } = this;
    const isDue =
      stride.stepSeconds < Infinity
        ? !lastLifted || (foot !== lastLifted && stride.sinceLift >= stride.stepSeconds)
        : other.progress === 1 && this.stepUrgency(foot, leg) >= 1;
    if (foot.progress < 1 || !(isDue || vec3.distance(foot.place, foot.home) > OVERSTRETCHED * leg)) return;
    this.lastLifted = foot;
    stride.sinceLift = 0;
    foot.progress = 0;
  }

  /** A foot lands ahead of where the body will be by then. */
  private swing(foot: Foot, seconds: number): Vec3 {
    const { swingSeconds, stanceSeconds } = this.stride;
    const left = smoothstep(1, 0, foot.progress);
    foot.progress = Math.min(1, foot.progress + seconds / swingSeconds);
    vec3.addScaled(
      target,
      foot.home,
      this.velocity,
      (1 - foot.progress) * swingSeconds + STANCE_AHEAD * stanceSeconds,
    );
    // It covers a share of the way that is left, so it does not jump when its target does.
    const amount = 1 - smoothstep(1, 0, foot.progress) / (left || 1);
    foot.heading += wrapAngle(foot.homeHeading - foot.heading) * amount;
    return vec3.lerp(foot.place, foot.place, target, amount);
  }
}
