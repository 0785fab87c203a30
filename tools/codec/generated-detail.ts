// Made-up gaze, fingers and faces to fit to, since the real recordings of these are for measuring only.
import {
  ARMS,
  DEGREE,
  FACE_CHANNELS,
  FINGER_BONES_PER_HAND,
  Joint,
  clamp,
  quat,
  type Pose,
} from '@kinroom/core';
import { curlFingers } from '@kinroom/solver-worker';
import { FACE_TWINS } from '../../packages/core/src/codec/channels.ts';

type Random = () => number;

/** Each call gives the next frame of a value that eases to a goal between 0 and 1, and now and then takes a new one. */
function wanderer(random: Random, framesPerGoal: number, pace: number, goalOf = random): () => number {
  let goal = goalOf();
  let lead = goal;
  let value = goal;
  return () => {
    if (random() < 1 / framesPerGoal) goal = goalOf();
    lead += (goal - lead) * pace;
    return (value += (lead - value) * pace);
  };
}

/** The fingers curl mostly together, and each joint strays a little and shakes as a tracked one does. */
function hand(random: Random, side: number): (pose: Pose) => void {
  const grip = wanderer(random, 25, 0.35);
  const own = Array.from({ length: 5 }, () => wanderer(random, 30, 0.35));
  const strays = Array.from({ length: 3 * FINGER_BONES_PER_HAND }, () => wanderer(random, 20, 0.35));
  const turn = quat.create();
  const { firstFinger } = ARMS[side];
  return (pose) => {
    const bones = pose.rotations.slice(firstFinger, firstFinger + FINGER_BONES_PER_HAND);
    const together = grip();
    curlFingers(
      bones,
      side,
      Float64Array.from(own, (curl) => 0.7 * together + 0.3 * curl()),
    );
    bones.forEach((rotation, bone) => {
      const degrees = bone < 3 ? [14, 8, 14] : bone % 3 === 0 ? [12, 3, 16] : [1, 1, 16];
      const [yaw, pitch, roll] = degrees.map(
        (range, axis) => (strays[3 * bone + axis]() - 0.5 + 0.04 * (random() - 0.5)) * range * DEGREE,
      );
      quat.multiply(rotation, rotation, quat.fromYawPitchRoll(turn, yaw, pitch, roll));
    });
  };
}

function gaze(random: Random): (pose: Pose) => void {
  const [yaw, pitch] = [wanderer(random, 20, 0.8), wanderer(random, 25, 0.8)];
  return ({ rotations }) => {
    quat.fromYawPitchRoll(rotations[Joint.leftEye], 0.6 * (yaw() - 0.5), 0.3 * (pitch() - 0.5), 0);
    quat.copy(rotations[Joint.rightEye], rotations[Joint.leftEye]);
  };
}

/** Most weights stay low, and the right side mostly follows the left. */
function face(random: Random): (pose: Pose) => void {
  const weights = FACE_CHANNELS.arkit.map(() => wanderer(random, 25, 0.45, () => random() ** 4));
  return (pose) => {
    pose.faceSet = 'arkit';
    FACE_TWINS[1].forEach((twin, at) => {
      const own = clamp(weights[at]() + 0.006 * (random() - 0.5), 0, 1);
      pose.face[at] = twin < 0 ? own : 0.8 * pose.face[twin] + 0.2 * own;
    });
  };
}

/** Adds all of it to poses at 30 Hz. */
export function addGeneratedDetail(poses: readonly Pose[], random: Random): void {
  const parts = [gaze(random), hand(random, 0), hand(random, 1), face(random)];
  for (const pose of poses) for (const part of parts) part(pose);
}
