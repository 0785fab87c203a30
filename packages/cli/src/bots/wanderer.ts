import {
  DEFAULT_SHAPE,
  DEGREE,
  Pose,
  clamp,
  easeAmount,
  lerp,
  quat,
  seededRandom,
  vec3,
  wrapAngle,
} from '@kinroom/core';
import { BodySolver, Source, TrackingSample, curlFingers } from '@kinroom/solver-worker';

const WALK_METRES_A_SECOND = 1;
const TURN_RADIANS_A_SECOND = 2.2;

/** For a right hand, in the rig's space of a default-sized person: x, y, z, then yaw, pitch and roll in degrees. */
const HAND_POSES = {
  hanging: [0.23, 0.87, -0.01, 0, -80, -85],
  talking: [0.22, 1.1, -0.27, 5, 10, -125],
  waving: [0.34, 1.45, -0.2, 0, 82, 0],
} as const;
type Gesture = keyof typeof HAND_POSES;

const curls = new Float64Array(5);

/** A generated person who strolls, stops, looks about, talks with their hands and waves, through the real solver. */
export class Wanderer {
  private readonly random: () => number;
  private readonly radius: number;
  private readonly size: number;
  private readonly solver: BodySolver;
  private readonly sample = new TrackingSample();
  private readonly pose = new Pose();
  private readonly goal = vec3.create();
  private readonly hands = [Float64Array.from(HAND_POSES.hanging), Float64Array.from(HAND_POSES.hanging)];
  private gestures: Gesture[] = ['hanging', 'hanging'];
  private clock: number;
  private heading: number;
  private speed = 0;
  private stride = 0;
  private restLeft: number;

  /** They stay within `radius` metres of the origin. */
  constructor(seed: number, radius: number) {
    this.random = seededRandom(seed);
    this.radius = radius;
    this.size = lerp(0.93, 1.08, this.random());
    this.solver = new BodySolver({ shape: DEFAULT_SHAPE.scaled(this.size) });
    this.clock = 100 * this.random();
    this.heading = 2 * Math.PI * this.random();
    this.restLeft = 3 * this.random();
    this.pickGoal();
    vec3.copy(this.sample.rig.position, this.goal);
  }

  /** The pose in the world, this many seconds on. */
  advance(seconds: number): Pose {
    const { sample } = this;
    this.clock += seconds;
    sample.time = this.clock * 1000;
    this.walk(seconds);
    this.look();
    for (let side = 0; side < 2; side++) this.gesture(side, seconds);
    return this.pose.copy(this.solver.solve(sample)).transform(sample.rig.position, sample.rig.rotation);
  }

  private pickGoal(): void {
    const distance = this.radius * Math.sqrt(this.random());
    const angle = 2 * Math.PI * this.random();
    vec3.set(this.goal, distance * Math.cos(angle), 0, distance * Math.sin(angle));
  }

  private walk(seconds: number): void {
    const { goal, sample } = this;
    const { position, rotation } = sample.rig;
    const isResting = this.restLeft > 0;
    this.restLeft -= seconds;
    if (isResting && this.restLeft <= 0) {
      this.pickGoal();
      this.gestures = ['hanging', 'hanging'];
    } else if (!isResting && vec3.distance(position, goal) < 0.4) {
      this.restLeft = lerp(4, 10, this.random());
      const chance = this.random();
      this.gestures =
        chance < 0.3 ? ['hanging', 'waving'] : [chance < 0.7 ? 'talking' : 'hanging', 'talking'];
    }
    // At rest they face the middle, where the others are.
    const toward = isResting ? vec3.ZERO : goal;
    const turn = wrapAngle(Math.atan2(position[0] - toward[0], position[2] - toward[2]) - this.heading);
    this.heading += clamp(3 * turn, -TURN_RADIANS_A_SECOND, TURN_RADIANS_A_SECOND) * seconds;
    const speed = isResting ? 0 : WALK_METRES_A_SECOND * Math.max(0, Math.cos(turn));
    this.speed = lerp(this.speed, speed, easeAmount(seconds, 0.3));
    this.stride += 8 * seconds;
    position[0] -= Math.sin(this.heading) * this.speed * seconds;
    position[2] -= Math.cos(this.heading) * this.speed * seconds;
    quat.fromYawPitchRoll(rotation, this.heading, 0, 0);
    sample.rigOnGround.copy(sample.rig);
  }

  private look(): void {
    const { clock, speed } = this;
    const { head } = this.sample;
    const yaw = (22 * Math.sin(0.6 * clock) + 12 * Math.sin(1.37 * clock)) * DEGREE * (1 - 0.6 * speed);
    const height = DEFAULT_SHAPE.eyeHeight - 0.005 - speed * (0.025 + 0.008 * Math.cos(2 * this.stride));
    vec3.set(head.position, -0.08 * Math.sin(yaw), height * this.size, -0.08 * Math.cos(yaw));
    quat.fromYawPitchRoll(
      head.rotation,
      yaw,
      (4 * Math.sin(0.9 * clock) - 2) * DEGREE,
      2 * Math.sin(0.5 * clock) * DEGREE,
    );
    head.source = Source.device;
  }

  private gesture(side: number, seconds: number): void {
    const { clock, size } = this;
    const { wrist, fingers } = this.sample.hands[side];
    const hand = this.hands[side];
    const sign = side === 0 ? -1 : 1;
    const wanted = HAND_POSES[this.gestures[side]];
    for (let i = 0; i < hand.length; i++) hand[i] = lerp(hand[i], wanted[i], easeAmount(seconds, 0.35));

    const talk = clamp((hand[1] - HAND_POSES.hanging[1]) / 0.23, 0, 1);
    const wave = clamp((hand[1] - 1.2) / 0.25, 0, 1) * Math.sin(8 * clock);
    const beat = talk * Math.sin(3.1 * clock + 2 * side) * Math.sin(1.3 * clock);
    const swing = sign * this.speed * Math.sin(this.stride);
    vec3.set(
      wrist.position,
      sign * (hand[0] + 0.05 * wave + 0.03 * beat),
      hand[1] + 0.04 * beat,
      hand[2] + 0.13 * swing,
    );
    vec3.scale(wrist.position, wrist.position, size);
    const pitch = hand[4] + 15 * beat - 15 * swing;
    quat.fromYawPitchRoll(wrist.rotation, sign * hand[3] * DEGREE, pitch * DEGREE, sign * hand[5] * DEGREE);
    wrist.source = Source.controller;
    for (let finger = 0; finger < 5; finger++)
      curls[finger] = lerp(0.2 + 0.03 * finger, 0.08, talk) + 0.06 * beat;
    curlFingers(fingers, side, curls);
  }
}
