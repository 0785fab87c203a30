import { Joints, LIMBS, Pose, allFinite, clamp, vec3, type Shape } from '@kinroom/core';
import { Source, type TrackingSample } from '../sample.ts';
import { AnalyticPrior } from './analytic-prior.ts';
import { BodyInput } from './body-input.ts';
import { Calibration } from './calibration.ts';
import { GroundMotion, isJump } from './ground-motion.ts';
import { HandFollower } from './hand-follower.ts';
import { FootGoal, placeFoot } from './legs.ts';
import { poleOf } from './limb-ik.ts';
import { placeHand, shrug } from './reach.ts';
import { Stepper } from './stepper.ts';

/** A longer pause between samples counts as this long. */
const LONGEST_STEP_SECONDS = 0.25;

export interface SolverOptions {
  /** The person's proportions, if they are known. Otherwise the solver calibrates itself. */
  shape?: Shape;
}

const pole = vec3.create();

/** A whole body from a head and two hands. It is causal, and a solve allocates nothing. */
export class BodySolver {
  /** The last result, in the player rig's space. */
  readonly pose = new Pose();
  /** Whether a head has been tracked yet. Until then the pose stands at the origin. */
  started = false;
  private readonly knownShape: Shape | undefined;
  private readonly joints = new Joints();
  private readonly input = new BodyInput();
  private readonly calibration = new Calibration();
  private readonly prior = new AnalyticPrior();
  private readonly ground = new GroundMotion();
  private readonly stepper = new Stepper();
  private readonly feet = [new FootGoal(), new FootGoal()];
  private hands = [new HandFollower(0), new HandFollower(1)];
  private readonly lastEyes = vec3.create();
  private lastTime = NaN;

  constructor({ shape }: SolverOptions = {}) {
    this.knownShape = shape;
  }

  solve(sample: TrackingSample): Pose {
    const { pose, joints, input, ground } = this;
    const seconds = clamp((sample.time - this.lastTime) / 1000, 0, LONGEST_STEP_SECONDS) || 0;
    if (Number.isFinite(sample.time)) this.lastTime = sample.time;

    input.read(sample);
    if (!this.knownShape) this.calibration.observe(input, sample, seconds);
    pose.shape = this.knownShape ?? this.calibration.shape;
    input.fit(pose.shape);
    if (allFinite(sample.rigOnGround.data)) ground.update(sample.rigOnGround, input.head.position, seconds);
    this.noticeJumps(seconds);

    this.prior.predict(input, seconds, pose, joints);
    for (let side = 0; side < 2; side++) {
      const hand = this.hands[side];
      hand.update(input.wrists[side], sample.hands[side], seconds, pose, joints);
      poleOf(pole, joints, LIMBS[side]);
      shrug(pose, joints, side, hand.wrist.position);
      placeHand(pose, joints, side, hand.wrist, pole);
    }
    this.stepper.update(joints, pose.shape, ground, seconds, this.feet);
    for (let side = 0; side < 2; side++) placeFoot(pose, joints, side, this.feet[side]);
    return pose;
  }

  private noticeJumps(seconds: number): void {
    const { eyes } = this.input;
    const isFirst = !this.started && eyes.source !== Source.lost;
    const headJumped = isFirst || isJump(vec3.distance(eyes.position, this.lastEyes), seconds);
    vec3.copy(this.lastEyes, eyes.position);
    if (headJumped) {
      this.prior.reset();
      this.stepper.reset();
    }
    if (isFirst) this.hands = [new HandFollower(0), new HandFollower(1)];
    if (this.started && (headJumped || this.ground.jumped)) this.pose.cuts++;
    this.started ||= isFirst;
  }
}
