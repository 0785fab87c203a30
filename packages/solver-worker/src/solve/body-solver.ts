import {
  BODY_BONE_COUNT,
  Joint,
  Joints,
  Pose,
  allFinite,
  clamp,
  quat,
  smoothstep,
  vec3,
  type Shape,
} from '@kinroom/core';
import { Calibration } from './calibration/calibration.ts';
import type { BodySettings } from './calibration/settings.ts';
import type { Engine } from './prior/engine.ts';
import { trackersOf } from './prior/features.ts';
import { LearnedPrior } from './prior/learned-prior.ts';
import { Placement, Tracker, TrackerKind, type TrackingSample } from './sample.ts';
import { AnalyticPrior } from './prior/analytic-prior.ts';
import { Arm } from './ik/arms.ts';
import { BodyInput } from './body-input.ts';
import { FootGround } from './foot-ground.ts';
import { Gait } from './prior/gait.ts';
import { GroundMotion } from './ground-motion.ts';
import { BodyEstimate, TRUNK_BONES } from './prior/body-estimate.ts';
import { Leg } from './ik/legs.ts';
import { Stance } from './ik/stance.ts';
import { findSupport } from './ik/support.ts';
import { WeightShift } from './prior/weight-shift.ts';
import { limitTrunk } from './ik/limits.ts';
import { placeHead } from './ik/reach.ts';
import { SolverSpace } from './solver-space.ts';
import { OwnMetres } from './own-metres.ts';
import { TeleportDetector } from './teleport-detector.ts';
import { TrackedBody } from './ik/tracked-body.ts';

/** A longer pause between samples counts as this long. */
const LONGEST_STEP_SECONDS = 0.25;
const HAND_OVER_SECONDS = 0.6;

/** The options of `solveTracking` and `TrackingSolver`. */
export interface SolverOptions {
  /** The person's proportions, if they are known. Otherwise the solver calibrates itself. */
  shape?: Shape;
  /** Runs the neural network that guesses trunk, elbows and feet. Without one, the solver uses rules alone. */
  engine?: Engine;
  /** What is known of the person, such as their height. */
  settings?: BodySettings;
  /** @internal `solveTracking` gives it the share of the frames that are solved. */
  onProgress?: (share: number) => void;
}

const STILL_GROUND = new GroundMotion();
const NO_TRACKERS = Array.from({ length: BODY_BONE_COUNT }, () => new Tracker());
const leaning = vec3.create();
const lean = quat.create();
const turn = quat.create();
const spaceOnGround = new Placement();

/** A whole body from a head and two hands. It is causal, and makes no arrays or objects unless the shape changes. */
export class ThreePointSolver {
  /** The last result, in the player rig's space. */
  readonly pose = new Pose();
  readonly calibration = new Calibration();
  /** Whether a head has been tracked yet. Until then the pose stands at the origin. */
  started = false;
  tracked: TrackedBody | undefined;
  private readonly knownShape: Shape | undefined;
  private readonly joints = new Joints();
  private readonly space: SolverSpace;
  private readonly input = new BodyInput();
  private readonly analyticPrior = new AnalyticPrior();
  private learnedPrior: LearnedPrior | undefined;
  /** From 0 to 1 as the learned prior takes over. */
  private handOver = 0;
  private readonly estimate = new BodyEstimate();
  private priorTrackers = trackersOf(this.input, NO_TRACKERS);
  private readonly ground = new GroundMotion();
  private readonly onGround = new OwnMetres();
  private readonly asSent = new OwnMetres();
  private readonly teleports = new TeleportDetector();
  private readonly gait = new Gait();
  private readonly arms = [new Arm(0), new Arm(1)];
  private readonly legs = [new Leg(0), new Leg(1)];
  private readonly stance = new Stance();
  private readonly weightShift = new WeightShift();
  private readonly footGround = new FootGround();
  private lastTime = NaN;
  private platform = 0;

  constructor({ shape, engine, settings }: SolverOptions = {}) {
    this.knownShape = shape;
    this.space = new SolverSpace(shape === undefined);
    if (engine) this.useEngine(engine);
    if (settings) this.calibration.configure(settings);
  }

  /** The floor's height in the player rig's space. */
  get floor(): number {
    return this.space.origin.position[1];
  }

  /** Starts the learned prior. In the middle of a run it takes over gradually. */
  useEngine(engine: Engine): void {
    this.learnedPrior = new LearnedPrior(engine, this.knownShape !== undefined);
    this.handOver = this.started ? 0 : 1;
  }

  /** From now on it also follows the other tracked joints. Their code is apart, as few people have any. */
  useTrackers(tracked: TrackedBody): void {
    this.tracked = tracked;
    this.priorTrackers = trackersOf(this.input, tracked.joints);
  }

  /** Forgets the estimated size, and how strapped trackers are worn. */
  recalibrate(): void {
    this.calibration.restart();
    this.tracked?.remount();
  }

  /** Fixes height and arm span from the last sample. Throws unless that was a T-pose. */
  calibrateTPose(): void {
    this.calibration.configure(this.calibration.measureTPose(this.input));
    this.tracked?.remount();
  }

  solve(sample: TrackingSample): Pose {
    const { pose, joints, input, estimate, tracked, calibration, space } = this;
    const seconds = clamp((sample.time - this.lastTime) / 1000, 0, LONGEST_STEP_SECONDS) || 0;
    if (Number.isFinite(sample.time)) this.lastTime = sample.time;
    const isFirst = !this.started && sample.head.isUsable;
    if (isFirst) this.start();

    if (space.findFloor(sample, calibration.settings)) calibration.restart();
    const recentred = space.update(sample, seconds);
    input.read(sample, space.origin);
    if (!this.knownShape) calibration.observe(input, sample, seconds);
    pose.shape = this.knownShape ?? calibration.shape;
    input.fit(pose.shape);
    this.followRig(sample, recentred, seconds);
    tracked?.update(input, isFirst ? undefined : joints, seconds);
    const freeLegs = 1 - (tracked?.legShare ?? 0);

    const learnedShare = this.estimateBody(seconds);
    limitTrunk(estimate, input.head.rotation);
    this.stance.update(estimate, input, pose, seconds);
    const standing = this.stance.upright * (1 - this.gait.weight);
    this.weightShift.update(estimate, input.head, standing * freeLegs, seconds);
    this.gait.moveTrunk(estimate, input, freeLegs);
    tracked?.overrideTrunk(estimate);
    tracked?.reachHips(estimate, pose, input.head);
    vec3.unrotate(leaning, space.origin.rotation, sample.lean)[1] =
      pose.shape.rest[Joint.head][1] - pose.shape.rest[Joint.spine][1];
    quat.between(lean, vec3.Y, leaning);
    for (const bone of TRUNK_BONES)
      joints.orient(
        pose,
        bone,
        quat.multiply(turn, bone === Joint.hips ? quat.IDENTITY : lean, estimate.rotations[bone]),
      );
    placeHead(pose, joints, input.head);

    // The legs take no steps when the player rig moves someone who is seated (as in a wheelchair) or riding.
    const ground = calibration.seated || sample.riding ? STILL_GROUND : this.ground;
    if (learnedShare > 0) findSupport(estimate, this.stance.upright, pose, joints);
    this.weightShift.freeLeg(estimate, pose.shape);
    this.gait.update(estimate, learnedShare, joints, pose.shape, ground, seconds, calibration.seated);
    this.footGround.update(sample, space.origin, seconds);
    for (let side = 0; side < 2; side++) this.footGround.place(estimate.feet[side], side, pose.shape);
    tracked?.overrideLimbs(estimate);
    for (let side = 0; side < 2; side++) this.finishSide(side, sample, seconds);
    joints.update(pose, 0, BODY_BONE_COUNT);
    return pose.transform(space.origin.position, space.origin.rotation);
  }

  private start(): void {
    this.started = true;
    this.analyticPrior.reset();
    this.learnedPrior?.reset();
    this.ground.reset();
    this.gait.reset();
    for (const part of [...this.arms, ...this.legs, this.stance]) part.reset();
  }

  private followRig(
    { rig, rigOnGround, head, platform, scale, scaleOnGround }: TrackingSample,
    recentred: boolean,
    seconds: number,
  ): void {
    const { ground } = this;
    if (recentred || platform !== this.platform) ground.reset();
    this.platform = platform;
    if (allFinite(rigOnGround.data)) {
      ground.update(
        spaceOnGround.compose(this.onGround.follow(rigOnGround, scaleOnGround), this.space.origin),
        this.input.head.position,
        seconds,
      );
    }
    // A teleport is marked in the space that the pose is sent in, since that is where listeners interpolate.
    const sent = this.asSent.follow(platform === 0 ? rig : rigOnGround, scale);
    const teleported = head.isUsable && this.teleports.update(sent, head.position, seconds);
    if (recentred || teleported || ground.snapTurned) this.pose.cuts++;
  }

  /** Fills `estimate` from the priors. Returns the learned prior's share in it, from 0 to 1. */
  private estimateBody(seconds: number): number {
    const { input, estimate, learnedPrior } = this;
    const { seated } = this.calibration;
    if (learnedPrior) this.handOver = Math.min(1, this.handOver + seconds / HAND_OVER_SECONDS);
    const learnedShare = smoothstep(0, 1, this.handOver);
    if (learnedShare < 1) estimate.blendUpperBody(this.analyticPrior.update(input, seconds, seated), 1);
    if (learnedPrior) {
      estimate.blendUpperBody(
        learnedPrior.update(this.priorTrackers, input.shape, seconds, seated),
        learnedShare,
      );
      estimate.blendLegs(learnedPrior.estimate, 1);
    }
    return learnedShare;
  }

  private finishSide(side: number, sample: TrackingSample, seconds: number): void {
    const { pose, joints, input, estimate } = this;
    const arm = this.arms[side];
    this.gait.swingArm(arm.swing, side, estimate, pose.shape);
    arm.finish(input, sample.hands[side], estimate, seconds, pose, joints);
    const { kind } = input.wrists[side];
    const isMeasured =
      kind !== TrackerKind.lost && kind !== TrackerKind.poseSource && kind !== TrackerKind.target;
    // A walk by the player rig lowers the shoulders from where they really are.
    if (isMeasured && this.gait.weight === 0) this.calibration.observeReach(side, arm.reach, input, seconds);
    this.legs[side].finish(estimate, this.footGround.heights, seconds, pose, joints);
  }
}

/** Also follows trackers on the trunk and limbs. */
export class BodySolver extends ThreePointSolver {
  constructor(options?: SolverOptions) {
    super(options);
    this.useTrackers(new TrackedBody());
  }
}
