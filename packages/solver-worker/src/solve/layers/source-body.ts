import {
  ARMS,
  BODY_BONE_COUNT,
  FINGER_BONES_PER_HAND,
  JOINT_COUNT,
  Joint,
  Joints,
  Pose,
  Shape,
  easeAmount,
  quat,
  vec3,
  wrapAngle,
} from '@kinroom/core';
import { TrackedBody } from '../ik/tracked-body.ts';
import { HAND_FROM_XR, Placement, TrackerKind, type TrackingSample } from '../sample.ts';
import { blendBodies, legHeight } from './blend-bodies.ts';

/**
 * Time constants for aligning a pose source to the headset. The two differ in lag, and aligning slowly keeps the feet
 * planted.
 */
const TURN_SECONDS = 1;
const SHIFT_SECONDS = 0.4;
/** Radians and metres. A difference beyond these is not lag, and is removed at once. */
const MOST_TURN_LAG = 0.7;
const MOST_SHIFT_LAG = 0.12;

const SIDE_OF = Int8Array.from({ length: BODY_BONE_COUNT }, (_, bone) =>
  ARMS.findIndex(({ shoulder, end }) => bone >= shoulder && bone <= end),
);

const point = vec3.create();

/**
 * Applies a pose source's body. On a desktop it replaces the solved body; in a headset it supplies the untracked
 * joints.
 */
export class SourceBody {
  /** For the solver, which follows the joints that this and any trackers supply. */
  readonly tracked = new TrackedBody();
  private readonly pose = new Pose();
  private readonly joints = new Joints();
  private readonly place = new Placement();
  private readonly shift = vec3.create();
  private shape = this.pose.shape;
  /** NaN while the source is not aligned to a headset. */
  private yaw = NaN;

  /** In a headset: writes the source's joints, on the wearer's own `shape`, into the sample as trackers. */
  track(sample: TrackingSample, shape: Shape, floor: number, seconds: number): void {
    const { pose, joints, place } = this;
    const { head } = sample;
    if (sample.sourceWeight === 0 || head.kind === TrackerKind.camera) return void (this.yaw = NaN);
    if (!head.isUsable && Number.isNaN(this.yaw)) return;
    this.read(sample);
    vec3.scale(pose.hips, pose.hips, legHeight(shape) / (legHeight(pose.shape) || 1));
    pose.shape = shape;
    if (head.isUsable) this.align(head, floor, seconds);
    joints.update(pose.transform(place.position, place.rotation), 0, BODY_BONE_COUNT);

    for (let bone = 0; bone < BODY_BONE_COUNT; bone++) {
      const tracker = sample.body[bone];
      const isHeld = SIDE_OF[bone] >= 0 && sample.hands[SIDE_OF[bone]].wrist.isUsable;
      if (isHeld || bone === Joint.head || tracker.kind === TrackerKind.strapped) continue;
      vec3.copy(tracker.position, joints.positions[bone]);
      quat.copy(tracker.rotation, joints.rotations[bone]);
      tracker.kind = TrackerKind.poseSource;
    }
    for (let side = 0; side < 2; side++) {
      const { wrist, fingers, hasPosedFingers } = sample.hands[side];
      if (wrist.isUsable) continue;
      const { end, firstFinger } = ARMS[side];
      vec3.copy(wrist.position, joints.positions[end]);
      quat.divide(wrist.rotation, joints.rotations[end], HAND_FROM_XR[side]);
      wrist.kind = TrackerKind.poseSource;
      if (hasPosedFingers) continue;
      for (let i = 0; i < FINGER_BONES_PER_HAND; i++) quat.copy(fingers[i], pose.rotations[firstFinger + i]);
    }
  }

  /** On a desktop: blends the source's own pose over `out`, under the camera and facing its way. */
  replace(sample: TrackingSample, out: Pose, floor: number): void {
    const { pose, place } = this;
    const { head, sourceWeight } = sample;
    if (sourceWeight === 0 || head.kind !== TrackerKind.camera || !head.isUsable) return;
    this.read(sample);
    quat.fromAxisAngle(place.rotation, vec3.Y, quat.heading(head.rotation) + Math.PI);
    vec3.transform(place.position, head.position, place.rotation, vec3.set(point, 0, 0, -pose.shape.eyes[2]));
    place.position[1] = floor;
    pose.transform(place.position, place.rotation);
    pose.cuts = out.cuts;
    pose.platform = out.platform;
    blendBodies(out, out, pose, sourceWeight, floor);
  }

  private read({ sourcePose, sourceShape }: TrackingSample): void {
    let at = 0;
    while (at < JOINT_COUNT * 3 && sourceShape[at] === this.shape.data[at]) at++;
    if (at < JOINT_COUNT * 3) this.shape = new Shape(sourceShape);
    this.pose.data.set(sourcePose);
    this.pose.scale = 1;
    this.pose.shape = this.shape;
  }

  /** Finds the `place` that puts the source's eyes under the headset, looking its way. */
  private align(head: Placement, floor: number, seconds: number): void {
    const { pose, place, shift } = this;
    const { positions, rotations } = this.joints.update(pose, 0, Joint.head + 1);
    const isFirst = Number.isNaN(this.yaw);
    const yaw = quat.heading(head.rotation) + Math.PI - quat.heading(rotations[Joint.head]);
    const turnLag = isFirst ? 0 : wrapAngle(this.yaw - yaw) * (1 - easeAmount(seconds, TURN_SECONDS));
    this.yaw = yaw + Math.sign(turnLag) * Math.min(Math.abs(turnLag), MOST_TURN_LAG);
    quat.fromAxisAngle(place.rotation, vec3.Y, this.yaw);

    vec3.transform(point, positions[Joint.head], rotations[Joint.head], pose.shape.eyes);
    vec3.subtract(point, head.position, vec3.rotate(point, place.rotation, point))[1] = floor;
    const lag = vec3.length(vec3.subtract(shift, place.position, point));
    const kept = Math.min(1 - easeAmount(seconds, SHIFT_SECONDS), MOST_SHIFT_LAG / lag);
    vec3.addScaled(place.position, point, shift, isFirst ? 0 : kept);
  }
}
