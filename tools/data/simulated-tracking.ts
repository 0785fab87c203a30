import {
  ARMS,
  DEGREE,
  Joint,
  Joints,
  Pose,
  quat,
  seededRandom,
  vec3,
  type Motion,
  type Shape,
  type TrackedPose,
  type Tracking,
} from '@kinroom/core';
import { HAND_FROM_XR, TrackerKind, type TrackingSample } from '@kinroom/solver-worker';

/** What a headset would have reported of a captured motion. */
export function trackingOf(motion: Motion): Tracking {
  const pose = new Pose();
  const joints = new Joints();
  const tracked = (position: Float64Array, bone: number, axes: Float64Array): TrackedPose => [
    ...position,
    ...quat.divide(quat.create(), joints.rotations[bone], axes),
  ];
  const frames = motion.times.map((t, index) => {
    const { positions, rotations } = joints.update(motion.frame(index, pose));
    const eyes = vec3.transform(vec3.create(), positions[Joint.head], rotations[Joint.head], pose.shape.eyes);
    const [leftWrist, rightWrist] = ARMS.map(({ end }, side) =>
      tracked(positions[end], end, HAND_FROM_XR[side]),
    );
    return { t, head: tracked(eyes, Joint.head, quat.HALF_TURN_Y), leftWrist, rightWrist };
  });
  return { shape: pose.shape, frames };
}

/** Writes what a headset and two controllers would report of a body. */
export function trackHeadAndHands({ head, hands }: TrackingSample, joints: Joints, shape: Shape): void {
  const { positions, rotations } = joints;
  vec3.transform(head.position, positions[Joint.head], rotations[Joint.head], shape.eyes);
  quat.divide(head.rotation, rotations[Joint.head], quat.HALF_TURN_Y);
  head.kind = TrackerKind.device;
  for (let side = 0; side < 2; side++) {
    const { wrist } = hands[side];
    vec3.copy(wrist.position, positions[ARMS[side].end]);
    quat.divide(wrist.rotation, rotations[ARMS[side].end], HAND_FROM_XR[side]);
    wrist.kind = TrackerKind.controller;
  }
}

/** Someone who stands upright with their arms down, with their head over the same spot as in `near`. */
export function standingPose(near: Pose): Pose {
  const { shape } = near;
  const pose = new Pose(shape);
  for (const { upper, lower, sign } of ARMS) {
    quat.fromAxisAngle(pose.rotations[upper], vec3.Z, -sign * 80 * DEGREE);
    quat.fromAxisAngle(pose.rotations[lower], vec3.Y, -sign * 20 * DEGREE);
  }
  quat.fromAxisAngle(pose.rotations[Joint.hips], vec3.Y, quat.heading(near.rotations[Joint.hips]));
  const [wanted, head] = [near, pose].map((one) => new Joints().update(one).positions[Joint.head]);
  vec3.subtract(pose.hips, vec3.add(pose.hips, pose.hips, wanted), head)[1] = shape.rest[Joint.hips][1];
  return pose;
}

/** One hand or the other is lost for one second in every five. */
export function withLostHands({ shape, frames }: Tracking, seed: number): Tracking {
  const phase = 10 * seededRandom(seed)();
  return {
    shape,
    frames: frames.map((frame) => {
      const cycle = (frame.t + phase) % 10;
      return cycle % 5 < 1 ? { ...frame, [cycle < 5 ? 'leftWrist' : 'rightWrist']: null } : frame;
    }),
  };
}
