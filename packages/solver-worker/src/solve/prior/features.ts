// The network's input features. Training calls this same code, so the two cannot drift apart.
import {
  ARMS,
  DEFAULT_SHAPE,
  Joint,
  LEGS,
  clamp,
  easeAmount,
  quat,
  vec3,
  wrapAngle,
  type Quat,
  type Shape,
  type Vec3,
} from '@kinroom/core';
import type { BodyInput } from '../body-input.ts';
import { Placement, TrackerKind, Tracker } from '../sample.ts';

/** The network steps at this rate, whatever the headset's. */
export const TICK_SECONDS = 1 / 30;
/** It predicts this many ticks ahead: where a quadratic spline centres its newest control point. */
export const LEAD_TICKS = 1.5;
/** Weights with this many inputs see only the head, the wrists and the proportions, which come first. */
export const THREE_POINT_FEATURE_COUNT = 64;
export const FEATURE_COUNT = 116;
/** The bones that the network is told of when they are tracked. */
export const OPTIONAL_BONES = [Joint.hips, Joint.upperChest, Joint.leftFoot, Joint.rightFoot];
/** For those bones and then a seat: the usual height, in metres on a default body. */
const USUAL_HEIGHTS = [0.95, 1.28, 0.08, 0.08, 0.45];
/** An optional tracker fades in and out by this much a tick. */
const FADE_A_TICK = 0.125;

/** The time constant with which the features' frame follows the head's heading, so that a glance does not swing it. */
const HEADING_SECONDS = 0.35;
/** The same for a heading that is slow enough to stand for the body's while the head looks aside. */
const SLOW_HEADING_SECONDS = 3;
const TRAIL_SECONDS = [0.4, 2];
/** Features are clamped to ± this, since larger ones are tracking faults. */
const LIMIT = 8;

/** The humanoid's head joint and wrists, in a space whose floor is y = 0. */
export interface Trackers {
  head: Placement;
  wrists: readonly Tracker[];
  /** The joints of `OPTIONAL_BONES`, and then the surface of a seat. Any of them may be lost. */
  optional: readonly Tracker[];
}

/** A lasting view of an input. `body` is its joints by bone, with any strapped tracker moved onto its joint. */
export function trackersOf({ head, wrists, seat }: BodyInput, body: readonly Tracker[]): Trackers {
  return { head, wrists, optional: [...OPTIONAL_BONES.map((bone) => body[bone]), seat] };
}

/** A body's size against the default one. The network works in default sizes, so a child moves like an adult. */
export function sizeOf(shape: Shape): number {
  return Math.max(0.1, shape.rest[Joint.head][1] / DEFAULT_SHAPE.rest[Joint.head][1]);
}

const vector = vec3.create();
const turn = quat.create();

/** Features in a frame that stands on the floor under the head: no place or direction in the room shows in them. */
export class Features {
  readonly values = new Float32Array(FEATURE_COUNT);
  /** The frame's turn about Y, in radians. */
  heading = 0;
  readonly frame = quat.create();
  /** The head's velocity in the solver's space, in metres a tick. */
  readonly velocity = vec3.create();
  private readonly lastHead = new Placement();
  private readonly lastWrists = [new Tracker(), new Tracker()];
  private readonly trails = TRAIL_SECONDS.map(() => vec3.create());
  private readonly lastOptional = USUAL_HEIGHTS.map(() => new Placement());
  private readonly presences = new Float64Array(USUAL_HEIGHTS.length);
  private slowHeading = 0;
  private ticks = 0;
  private count = 0;
  private size = 1;
  private shape: Shape | undefined;

  reset(): void {
    this.ticks = 0;
  }

  /** `isShapeGiven` is false for a shape that calibration has estimated. */
  update(
    { head, wrists, optional }: Trackers,
    shape: Shape,
    seated: boolean,
    isShapeGiven: boolean,
  ): Float32Array {
    if (this.ticks === 0) this.start(head);
    const turning =
      wrapAngle(quat.heading(head.rotation) - this.heading) * easeAmount(TICK_SECONDS, HEADING_SECONDS);
    this.heading += turning;
    quat.fromAxisAngle(this.frame, vec3.Y, this.heading);
    this.size = sizeOf(shape);
    this.count = 0;

    this.add(Math.min(this.ticks, 2) - 2);
    this.add(Number(seated));
    this.add(turning * 15);
    const drop = (head.position[1] - shape.rest[Joint.head][1]) / this.size;
    this.add(drop * 3);
    this.add(Math.tanh(drop * 12));
    this.addRotation(head.rotation);
    this.addSpin(this.lastHead.rotation, head.rotation);
    vec3.subtract(vector, vec3.subtract(vector, head.position, this.lastHead.position), this.velocity);
    this.addVector(vector, this.ticks < 2 ? 0 : 250);
    vec3.subtract(this.velocity, head.position, this.lastHead.position);
    this.addVector(vec3.set(vector, this.velocity[0], 3 * this.velocity[1], this.velocity[2]), 40);
    for (let i = 0; i < TRAIL_SECONDS.length; i++) {
      const trail = vec3.lerp(
        this.trails[i],
        this.trails[i],
        head.position,
        easeAmount(TICK_SECONDS, TRAIL_SECONDS[i]),
      );
      vec3.unrotate(vector, this.frame, vec3.subtract(vector, head.position, trail));
      for (let axis = 0; axis < 3; axis += 2) this.add(Math.tanh((vector[axis] * 5) / this.size));
    }
    for (let side = 0; side < 2; side++) this.addWrist(wrists[side], this.lastWrists[side], head.position);
    this.addProportions(shape);

    this.count = THREE_POINT_FEATURE_COUNT;
    this.add(Number(!isShapeGiven));
    this.slowHeading += (this.heading - this.slowHeading) * easeAmount(TICK_SECONDS, SLOW_HEADING_SECONDS);
    this.add(2 * Math.tanh(this.heading - this.slowHeading));
    for (let i = 0; i < optional.length; i++) this.addOptional(i, optional[i], head.position);

    this.lastHead.copy(head);
    this.ticks++;
    return this.values;
  }

  private start(head: Placement): void {
    this.heading = this.slowHeading = quat.heading(head.rotation);
    this.lastHead.copy(head);
    this.velocity.fill(0);
    for (const trail of this.trails) vec3.copy(trail, head.position);
    for (const wrist of this.lastWrists) wrist.kind = TrackerKind.lost;
  }

  private addWrist(wrist: Tracker, last: Tracker, head: Vec3): void {
    // The network would move the other arm to match a target, as if the person were gesturing with both.
    if (wrist.kind === TrackerKind.lost || wrist.kind === TrackerKind.target) {
      this.add(1);
      for (let i = 0; i < 15; i++) this.add(0);
    } else {
      const isContinuous = last.kind === wrist.kind;
      if (!isContinuous) last.copy(wrist);
      this.add(0);
      vec3.subtract(vector, wrist.position, head)[1] += 0.4 * this.size;
      this.addVector(vector, 4);
      vec3.subtract(vector, vec3.subtract(vector, wrist.position, last.position), this.velocity);
      this.addVector(vector, isContinuous ? 30 : 0);
      this.addRotation(wrist.rotation);
      this.addSpin(last.rotation, wrist.rotation);
    }
    last.copy(wrist).kind = wrist.kind;
  }

  /** Adds ten numbers, which are all 0 while the tracker is absent. */
  private addOptional(index: number, tracker: Tracker, head: Vec3): void {
    const { presences, size } = this;
    const last = this.lastOptional[index];
    const isTracked = tracker.kind !== TrackerKind.lost;
    if (isTracked) {
      last.copy(tracker);
      vec3.subtract(last.position, last.position, head)[1] =
        tracker.position[1] - USUAL_HEIGHTS[index] * size;
    }
    const fade = this.ticks === 0 ? 1 : FADE_A_TICK;
    const presence = (presences[index] = clamp(presences[index] + (isTracked ? fade : -fade), 0, 1));
    this.add(presence);
    this.addVector(last.position, 6 * presence);
    this.addVector(vec3.rotate(vector, last.rotation, vec3.X), size * presence);
    this.addVector(vec3.rotate(vector, last.rotation, vec3.Z), size * presence);
  }

  /** Adds seven proportions, as differences from the default body's. They stay until the shape changes. */
  private addProportions(shape: Shape): void {
    if (shape === this.shape) return;
    this.shape = shape;
    for (let i = 0; i < 7; i++)
      this.add((proportion(shape, i) / this.size - proportion(DEFAULT_SHAPE, i)) * 10);
  }

  private addRotation(rotation: Quat): void {
    this.addVector(vec3.rotate(vector, rotation, vec3.X), this.size);
    this.addVector(vec3.rotate(vector, rotation, vec3.Y), this.size);
  }

  private addSpin(from: Quat, to: Quat): void {
    quat.divide(turn, to, from);
    this.addVector(turn, (turn[3] < 0 ? -15 : 15) * this.size);
  }

  /** Adds a vector of the solver's space, turned into the frame and scaled to the default body's size. */
  private addVector(value: Vec3, gain: number): void {
    vec3.unrotate(vector, this.frame, value);
    for (let axis = 0; axis < 3; axis++) this.add((vector[axis] * gain) / this.size);
  }

  private add(value: number): void {
    this.values[this.count++] = value < -LIMIT ? -LIMIT : value > LIMIT ? LIMIT : value;
  }
}

function proportion({ rest }: Shape, which: number): number {
  const left = rest[ARMS[0].upper];
  const right = rest[ARMS[1].upper];
  if (which === 0) return rest[LEGS[0].upper][1];
  if (which === 1) return rest[LEGS[0].end][1];
  if (which === 2) return (left[1] + right[1]) / 2;
  if (which === 3) return (left[0] - right[0]) / 2;
  if (which === 4)
    return (vec3.distance(left, rest[ARMS[0].end]) + vec3.distance(right, rest[ARMS[1].end])) / 2;
  if (which === 5) return rest[Joint.neck][1];
  return rest[Joint.head][2] - rest[LEGS[0].end][2];
}
