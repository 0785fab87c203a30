import {
  DEFAULT_SHAPE,
  DEGREE,
  Pose,
  quat,
  seededRandom,
  vec3,
  type Seat,
  type Shape,
  type Vec3,
} from '@kinroom/core';
import {
  BodySolver,
  HandPoser,
  Placement,
  SeatSample,
  SeatedBody,
  SeatedView,
  TrackerKind,
  TrackingSample,
  placeSeat,
  type HandName,
  type HandPose,
} from '@kinroom/solver-worker';
import { Lips } from './lips.ts';
import { Looker } from './looker.ts';
import { Stoop } from './stoop.ts';
import { Walker } from './walker.ts';

/** The solver's feet and hands come to rest within this long of the last change. */
const SETTLING_SECONDS = 2;
/** A smaller change of any number in the sample counts as none. */
const UNCHANGED = 2e-4;
/** In eye heights: how far the eyes are ahead of the neck, and how far they sink at each metre a second. */
const EYES_AHEAD = 0.05;
const WALKING_DIP = 0.014;

const point = vec3.create();
const rigBefore = new Placement();

/** A body that is told where to go, look, reach and sit. It makes up a head for the solver, which does the rest. */
export class SteeredBody {
  readonly walker = new Walker();
  readonly looker = new Looker();
  readonly lips: Lips;
  readonly hands = new HandPoser();
  /** Between the eyes, in the world. */
  readonly eyes = vec3.create();
  /** Every place is in the space of this platform, or for 0 the world's. */
  platform = 0;
  private readonly shape: Shape;
  private readonly solver: BodySolver;
  private readonly sample = new TrackingSample();
  private readonly changed = new Float64Array(TrackingSample.SIZE);
  private readonly pose = new Pose();
  private readonly stoop = new Stoop();
  private readonly reaches: Record<HandName, { target?: ArrayLike<number>; until: number }> = {
    leftHand: { until: 0 },
    rightHand: { until: 0 },
  };
  private readonly view = new SeatedView();
  private readonly seatSample = new SeatSample(this.sample);
  private readonly seatPlace = new Placement();
  private readonly sitter;
  private seated = new SeatedBody();
  private clock = 0;
  private changedAt = 0;
  private cuts = 0;

  constructor(seed = 1, shape = DEFAULT_SHAPE) {
    this.shape = shape;
    this.solver = new BodySolver({ shape });
    this.lips = new Lips(seededRandom(seed));
    this.sitter = {
      mover: this.sample.rig,
      eyes: new Placement(),
      isHeadset: false,
      eyeHeight: 0,
      shape,
      scale: 1,
    };
  }

  /** Also while sitting down and standing up. */
  get isOnSeat(): boolean {
    return this.view.sitting !== 0;
  }

  /** Stands there at once. `heading` is the walker's. */
  teleport(position: Vec3, heading?: number, platform = 0): void {
    if (this.isOnSeat) this.seated = new SeatedBody();
    this.view.sitting = this.seatSample.sitting = 0;
    this.platform = platform;
    this.walker.teleport(position, heading);
    this.placeRig();
    vec3.copy(this.eyes, position)[1] += this.shape.eyeHeight * this.walker.scale;
    this.changedAt = this.clock;
    this.cuts++;
  }

  setHand(hand: HandName, pose?: HandPose): void {
    this.hands.set(hand, pose);
    const isReach = Array.isArray(pose?.target) && pose.space !== 'body' && !pose.gesture;
    this.reaches[hand] = {
      target: isReach ? (pose.target as ArrayLike<number>) : undefined,
      until: this.clock + (pose?.seconds ?? Infinity),
    };
  }

  /** From afar it appears in front of the seat first. */
  sit(seat: Seat): void {
    this.walker.teleport(this.walker.position);
    this.platform = seat.platform;
    placeSeat(this.seatPlace, seat);
    this.view.sit(seat);
  }

  stand(): void {
    this.view.stand(this.view.front(point, this.sitter));
  }

  /** The pose this many seconds on, or null if it is as it was. The next call overwrites it. */
  advance(seconds: number): Pose | null {
    const { sample, walker, solver, pose, lips } = this;
    this.clock += seconds;
    sample.scale = sample.scaleOnGround = walker.scale;
    sample.platform = this.platform;
    sample.riding = false;
    if (this.isOnSeat) this.followSeat(seconds);
    else {
      walker.advance(seconds);
      this.placeRig();
    }
    sample.rigOnGround.copy(sample.rig);
    lips.advance(seconds);
    this.placeHead(seconds);
    sample.time = 1000 * this.clock;
    this.hands.apply(sample, this.shape);
    this.seated.prepare(sample);
    if (this.isAtRest()) return null;

    pose.copy(solver.solve(sample));
    this.seated.apply(pose, sample, seconds);
    this.looker.aimEyes(pose);
    lips.apply(pose);
    pose.cuts += this.cuts;
    pose.platform = this.platform;
    return pose.resize(walker.scale).transform(sample.rig.position, sample.rig.rotation);
  }

  private placeRig(): void {
    const { rig } = this.sample;
    vec3.copy(rig.position, this.walker.position);
    quat.fromAxisAngle(rig.rotation, vec3.Y, this.walker.heading);
  }

  private followSeat(seconds: number): void {
    const { view, sitter, walker, seatSample, seatPlace } = this;
    const { rig } = this.sample;
    sitter.scale = walker.scale;
    sitter.eyeHeight = this.shape.eyeHeight * walker.scale;
    vec3.set(point, 0, sitter.eyeHeight, -EYES_AHEAD * sitter.eyeHeight);
    vec3.transform(sitter.eyes.copy(rig).position, rig.position, rig.rotation, point);
    rigBefore.copy(rig);
    view.update(seatPlace, sitter, seconds);
    view.write(seatSample, rig, rigBefore, walker.scale);
    vec3.copy(walker.position, rig.position)[1] = seatPlace.position[1] - seatSample.height * walker.scale;
    walker.heading = quat.heading(rig.rotation);
  }

  private placeHead(seconds: number): void {
    const { walker, looker, stoop, lips, clock } = this;
    const { head, rig } = this.sample;
    const { eyeHeight } = this.shape;
    looker.advance(seconds, this.eyes, walker, !this.isOnSeat);
    if (!walker.isWalking && !this.isOnSeat) {
      this.stoopFor('leftHand');
      this.stoopFor('rightHand');
    }
    stoop.advance(seconds);

    const nod =
      lips.isTalking || lips.opening > 0 ? 2.5 * DEGREE * Math.sin(4.1 * clock) * Math.sin(1.3 * clock) : 0;
    quat.fromYawPitchRoll(head.rotation, looker.yaw, looker.pitch + nod, 0);
    vec3.rotate(head.position, head.rotation, vec3.set(point, 0, 0, -EYES_AHEAD));
    head.position[1] += 0.997 - (WALKING_DIP * vec3.length(walker.velocity)) / walker.scale;
    vec3.scale(head.position, vec3.add(head.position, head.position, stoop.offset), eyeHeight);
    head.kind = TrackerKind.device;
    vec3.transform(this.eyes, rig.position, rig.rotation, vec3.scale(point, head.position, walker.scale));
  }

  private stoopFor(hand: HandName): void {
    const { target, until } = this.reaches[hand];
    const { rig } = this.sample;
    if (!target || this.clock > until) return;
    point.set(target);
    vec3.untransform(point, rig.position, rig.rotation, point);
    this.stoop.reachFor(vec3.scale(point, point, 1 / (this.shape.eyeHeight * this.walker.scale)));
  }

  private isAtRest(): boolean {
    const { changed } = this;
    const { data } = this.sample;
    // The first number is the time, and some that are not set are NaN.
    let at = 1;
    while (
      at < data.length &&
      (Object.is(data[at], changed[at]) || Math.abs(data[at] - changed[at]) < UNCHANGED)
    )
      at++;
    if (at < data.length || this.looker.isMoving || this.lips.opening > 0) {
      changed.set(data);
      this.changedAt = this.clock;
    }
    return this.clock - this.changedAt > SETTLING_SECONDS;
  }
}
