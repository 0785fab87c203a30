import {
  BODY_BONE_COUNT,
  Joint,
  LIMBS,
  clamp,
  quat,
  smoothstep,
  vec3,
  type Joints,
  type Pose,
} from '@kinroom/core';
import { Placement, Tracker, TrackerKind } from '../sample.ts';
import type { BodyInput } from '../body-input.ts';
import { spaceFeetAsWorn } from '../calibration/worn-feet.ts';
import { TRUNK_BONES, type BodyEstimate } from '../prior/body-estimate.ts';
import { spineSpan } from './spine-span.ts';

const EASE_SECONDS = 0.25;
const MAX_HUNCH = 0.9;
/** The least share of its curve that a spine keeps. The last of it adds next to no length. */
const LEAST_CURVE = 0.35;

const point = vec3.create();
const have = vec3.create();
const want = vec3.create();
const turn = quat.create();
const rotation = quat.create();

/**
 * The tracked joints other than head and hands. They override the prior's estimate joint by joint, easing in and out.
 */
export class TrackedBody {
  /** By bone: the joint itself, wherever its tracker is strapped. */
  readonly joints = Array.from({ length: BODY_BONE_COUNT }, () => new Tracker());
  private readonly progress = new Float64Array(BODY_BONE_COUNT);
  private readonly weights = new Float64Array(BODY_BONE_COUNT);
  /** By bone: the joint's placement in the space of its strapped tracker, once that has been measured. */
  private readonly mounts: (Placement | undefined)[] = [];

  /** From 0 to 1 as trackers take over the hips or a foot. */
  get legShare(): number {
    const { weights } = this;
    return Math.max(weights[Joint.hips], weights[Joint.leftFoot], weights[Joint.rightFoot]);
  }

  /** Learns anew how the strapped trackers are worn. */
  remount(): void {
    this.mounts.length = 0;
  }

  /** `shown` is the last frame's body, or undefined for the first. A strapped tracker is taken to be worn on it. */
  update(input: BodyInput, shown: Joints | undefined, seconds: number): void {
    if (shown) spaceFeetAsWorn(shown, input);
    for (let bone = 0; bone < BODY_BONE_COUNT; bone++) {
      const tracker = input.body[bone];
      const joint = this.joints[bone];
      const isStrapped = tracker.kind === TrackerKind.strapped;
      if (isStrapped && shown && !this.mounts[bone]) {
        vec3.copy(joint.position, shown.positions[bone]);
        quat.copy(joint.rotation, shown.rotations[bone]);
        this.mounts[bone] = new Placement().relative(tracker, joint);
      }
      const mount = this.mounts[bone];
      const isKnown = isStrapped ? mount !== undefined : tracker.kind !== TrackerKind.lost;
      if (isStrapped && mount) joint.compose(tracker, mount);
      else if (isKnown) joint.copy(tracker);
      joint.kind = isKnown ? tracker.kind : TrackerKind.lost;
      const change = shown ? seconds / EASE_SECONDS : 1;
      this.progress[bone] = clamp(this.progress[bone] + (isKnown ? change : -change), 0, 1);
      this.weights[bone] = smoothstep(0, 1, this.progress[bone]);
    }
  }

  /** Blends tracked trunk rotations into the estimate. Tracked hips also turn the spine part of the way. */
  overrideTrunk({ rotations }: BodyEstimate): void {
    const { weights, joints } = this;
    if (weights[Joint.hips] > 0) {
      quat.divide(turn, joints[Joint.hips].rotation, rotations[Joint.hips]);
      for (let bone = Joint.spine; bone <= Joint.upperChest; bone++) {
        quat.slerp(rotation, quat.IDENTITY, turn, weights[Joint.hips] * (1 - bone / 4));
        quat.multiply(rotations[bone], rotation, rotations[bone]);
      }
    }
    for (let i = 0; i < TRUNK_BONES.length; i++) {
      const bone = TRUNK_BONES[i];
      if (weights[bone] > 0)
        quat.slerp(rotations[bone], rotations[bone], joints[bone].rotation, weights[bone]);
    }
  }

  /** Hunches or straightens the spine, then swings it, so that hips hanging from the head reach the tracked ones. */
  reachHips(estimate: BodyEstimate, pose: Pose, head: Placement): void {
    const weight = this.weights[Joint.hips];
    if (weight === 0) return;
    vec3.subtract(want, head.position, this.joints[Joint.hips].position);
    vec3.lerp(want, spineSpan(have, estimate, pose), want, weight);
    straightenSpine(estimate, pose, vec3.length(want) - vec3.length(have));
    vec3.rotate(point, estimate.rotations[Joint.hips], vec3.X);
    let hunch = 0;
    for (let pass = 0; pass < 4; pass++) {
      const length = vec3.length(spineSpan(have, estimate, pose));
      bendSpine(estimate, 0.05);
      const slope = Math.min(-0.02, (vec3.length(spineSpan(have, estimate, pose)) - length) / 0.05);
      const step = clamp(clamp((vec3.length(want) - length) / slope, -0.2, 0.3), -hunch, MAX_HUNCH - hunch);
      bendSpine(estimate, step - 0.05);
      hunch += step;
    }
    // The hips keep their tracked rotation, so only what lies above them swings.
    vec3.rotate(point, estimate.rotations[Joint.hips], pose.shape.offsets[Joint.spine]);
    quat.between(
      turn,
      vec3.subtract(have, spineSpan(have, estimate, pose), point),
      vec3.subtract(want, want, point),
    );
    for (let i = 1; i < TRUNK_BONES.length; i++) {
      quat.multiply(estimate.rotations[TRUNK_BONES[i]], turn, estimate.rotations[TRUNK_BONES[i]]);
    }
  }

  overrideLimbs(estimate: BodyEstimate): void {
    const { weights, joints } = this;
    for (let index = 0; index < LIMBS.length; index++) {
      const { upper, lower, end, pole } = LIMBS[index];
      if (index >= 2 && weights[end] > 0) {
        // A knee that is not tracked goes where its foot points.
        quat.divide(turn, joints[end].rotation, estimate.feet[index - 2].rotation);
        quat.fromAxisAngle(turn, vec3.Y, 0.7 * weights[end] * quat.heading(turn));
        vec3.rotate(estimate.poles[index], turn, estimate.poles[index]);
        estimate.feet[index - 2].blend(estimate.feet[index - 2], joints[end], weights[end]);
      }
      const weight = Math.min(weights[upper], weights[lower], weights[end]);
      if (weight === 0) continue;
      vec3.lerp(point, joints[upper].position, joints[end].position, 0.5);
      vec3.subtract(point, joints[lower].position, point);
      vec3.addScaled(point, point, vec3.rotate(have, joints[upper].rotation, pole), 0.005);
      vec3.lerp(estimate.poles[index], estimate.poles[index], vec3.normalize(point, point), weight);
    }
  }
}

const offset = vec3.create();

/** Turns the bones above the hips toward the spine's span, which is in `have`, to make it up to `metres` longer. */
function straightenSpine({ rotations }: BodyEstimate, { shape }: Pose, metres: number): void {
  if (metres <= 0) return;
  vec3.subtract(have, have, vec3.rotate(offset, rotations[Joint.hips], shape.offsets[Joint.spine]));
  let slack = 1e-9 - vec3.length(have);
  for (let bone = Joint.chest; bone <= Joint.head; bone++) slack += shape.lengths[bone];
  // Slack goes with the square of the curve.
  const curve = Math.sqrt(Math.max(LEAST_CURVE ** 2, 1 - metres / slack));
  for (let bone = Joint.spine; bone < Joint.head; bone++) {
    quat.between(turn, vec3.rotate(offset, rotations[bone], shape.offsets[bone + 1]), have);
    quat.multiply(rotations[bone], quat.slerp(turn, turn, quat.IDENTITY, curve), rotations[bone]);
  }
}

/** Curls the trunk forward about the axis in `point`, more toward the top. */
function bendSpine({ rotations }: BodyEstimate, radians: number): void {
  for (let i = 1; i < TRUNK_BONES.length; i++) {
    const share = i <= Joint.neck ? (i - 1) / 2 : 1;
    quat.multiply(
      rotations[TRUNK_BONES[i]],
      quat.fromAxisAngle(rotation, point, radians * share),
      rotations[TRUNK_BONES[i]],
    );
  }
}
