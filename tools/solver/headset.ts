// How a headset departs from motion capture, and what else is tracked beside it.
import {
  ARMS,
  BODY_BONE_COUNT,
  DEFAULT_SHAPE,
  DEGREE,
  Joint,
  Joints,
  quat,
  seatDepth,
  vec3,
  type Pose,
  type Vec3,
} from '@kinroom/core';
import { Placement, TrackerKind, TrackingSample } from '@kinroom/solver-worker';
import { trackHeadAndHands } from '../data/simulated-tracking.ts';
import type { AugmentedMotion } from './augmentation.ts';
import type { Random } from './random.ts';

type Span = readonly [from: number, to: number];

const NEVER: Span = [0, 0];
const ALWAYS: Span = [-Infinity, Infinity];
const FEET = [Joint.leftFoot, Joint.rightFoot];
const UPPER_BODY = Array.from({ length: ARMS[1].end + 1 }, (_, bone) => bone);
const TRACKED_BONES = {
  none: [],
  hips: [Joint.hips],
  feet: FEET,
  hipsAndFeet: [Joint.hips, ...FEET],
  upperBody: UPPER_BODY,
  wholeBody: [...UPPER_BODY, ...FEET],
};

const isWithin = ([from, to]: Span, seconds: number): boolean => seconds >= from && seconds < to;
const joint = new Placement();
const point = vec3.create();

/** One example's tracking, with faults that are drawn once: a tilted fit, noise, lost hands, a floor set wrong. */
export class Headset {
  readonly sample = new TrackingSample();
  /** The true body, as last worn. */
  readonly joints = new Joints();
  /** The real floor's height. */
  readonly floor: number;
  private readonly random: Random;
  private readonly turns: [bone: number, turn: Float64Array][];
  private readonly lostHands: Span[];
  private readonly noise: number;
  /** The head does not turn about the joint that the solver takes it to. */
  private readonly pivotError: Vec3;
  private readonly trackers: { bone: number; mount: Placement; lost: Span }[];
  private readonly seatError: Vec3 | undefined;

  constructor({ stance, shape }: AugmentedMotion, isShapeGiven: boolean, random: Random) {
    this.random = random;
    const sometimes = (chance: number): Span => {
      const from = random.between(-1, 6);
      return random.chance(chance) ? [from, from + random.between(0.1, 2.5)] : NEVER;
    };
    this.lostHands = random.chance(0.05) ? [ALWAYS, ALWAYS] : [sometimes(0.22), sometimes(0.22)];
    this.floor = isShapeGiven && random.chance(0.6) ? random.between(-0.025, 0.06) : random.spread(0.006);
    this.noise = random.chance(0.4) ? random.between(0, 0.0008) : 0;
    this.pivotError =
      stance === 'still' && random.chance(0.5)
        ? vec3.create(0, random.spread(0.025), random.between(-0.07, 0.04))
        : vec3.ZERO;
    const tilt = quat.fromAxisAngle(quat.create(), vec3.X, random.spread(6 * DEGREE));
    this.turns = [
      [Joint.head, quat.multiply(tilt, random.turn(3 * DEGREE), tilt)],
      [Joint.leftHand, random.turn(9 * DEGREE)],
      [Joint.rightHand, random.turn(9 * DEGREE)],
    ];

    // From the head alone, these two look like sitting on a chair and sitting cross-legged.
    const needsFeet = stance === 'kneeling' || stance === 'legs out';
    const set = needsFeet
      ? 'hipsAndFeet'
      : random.choose({ none: 73, hips: 3, feet: 1.5, hipsAndFeet: 17, upperBody: 4.5, wholeBody: 1 });
    const isStrapped = TRACKED_BONES[set].length <= 3 && random.chance(0.8);
    // A strapped tracker stands for the joint of the body that was shown when it came on, and not for the true one.
    const shown = isShapeGiven ? shape : DEFAULT_SHAPE.scaled(shape.eyeHeight / DEFAULT_SHAPE.eyeHeight);
    const bodyLost = sometimes(0.15);
    this.trackers = TRACKED_BONES[set].map((bone) => {
      const mount = new Placement();
      if (!isStrapped) return { bone, mount, lost: bodyLost };
      vec3.subtract(mount.position, shown.rest[bone], shape.rest[bone]);
      vec3.add(mount.position, mount.position, random.offset(0.015));
      quat.copy(mount.rotation, random.turn(5 * DEGREE));
      return { bone, mount, lost: sometimes(0.1) };
    });
    this.seatError = stance === 'on a chair' && random.chance(0.3) ? random.offset(0.025) : undefined;
  }

  /** Sets `joints` and `sample` from a pose, which it changes. */
  wear(pose: Pose, seconds: number): void {
    const { sample, joints, random, noise } = this;
    const { head, hands } = sample;
    pose.hips[1] += this.floor;
    for (const [bone, turn] of this.turns) quat.multiply(pose.rotations[bone], pose.rotations[bone], turn);
    const { positions, rotations } = joints.update(pose, 0, BODY_BONE_COUNT);
    trackHeadAndHands(sample, joints, pose.shape);
    vec3.transform(head.position, head.position, rotations[Joint.head], this.pivotError);
    vec3.subtract(head.position, head.position, vec3.rotate(point, rotations[Joint.hips], this.pivotError));
    for (const { position } of noise > 0 ? [head, hands[0].wrist, hands[1].wrist] : [])
      for (let axis = 0; axis < 3; axis++) position[axis] += random.spread(noise);
    for (let side = 0; side < 2; side++)
      if (isWithin(this.lostHands[side], seconds)) hands[side].wrist.set(null);
    for (const { bone, mount, lost } of this.trackers) {
      vec3.copy(joint.position, positions[bone]);
      quat.copy(joint.rotation, rotations[bone]);
      sample.body[bone].compose(joint, mount).kind = isWithin(lost, seconds)
        ? TrackerKind.lost
        : TrackerKind.device;
    }
    if (!this.seatError) return;
    const { seatSurface } = sample;
    vec3.lerp(point, positions[Joint.leftUpperLeg], positions[Joint.rightUpperLeg], 0.5)[1] -= seatDepth(
      pose.shape,
    );
    vec3.add(seatSurface.position, point, this.seatError);
    quat.fromAxisAngle(seatSurface.rotation, vec3.Y, 4 * this.seatError[0]);
    seatSurface.kind = point[1] < 0.34 * pose.shape.eyeHeight ? TrackerKind.device : TrackerKind.lost;
  }
}
