import { ARMS, Joint, Joints, LEGS, MIRRORED, Pose, quat, rotationFromDegrees } from '@kinroom/core';
import { curlFingers } from '@kinroom/solver-worker';

/** Degrees by bone. A left bone is mirrored to the right. The ankles stay at their standing height. */
export function poseFrom(turns, curl = 0) {
  const pose = new Pose();
  for (const [name, degrees] of Object.entries(turns)) {
    const rotation = quat.copy(pose.rotations[Joint[name]], rotationFromDegrees(degrees));
    if (name.startsWith('left')) quat.mirror(pose.rotations[MIRRORED[Joint[name]]], rotation);
  }
  if (curl > 0) {
    ARMS.forEach(({ firstFinger }, side) =>
      curlFingers(pose.rotations.slice(firstFinger, firstFinger + 15), side, new Float64Array(5).fill(curl)),
    );
  }
  pose.hips[1] += pose.shape.rest[LEGS[0].end][1] - new Joints().update(pose).positions[LEGS[0].end][1];
  return pose;
}

const ELBOWS_BENT = { leftUpperArm: [0, -10, -70], leftLowerArm: [0, -80, 0] };

export const SHEET_POSES = {
  rest: poseFrom({}),
  'arms overhead': poseFrom({
    leftShoulder: [0, 0, 20],
    leftUpperArm: [0, 0, 55],
    leftLowerArm: [0, -10, 0],
    head: [-20, 0, 0],
  }),
  crouch: poseFrom({
    hips: [25, 0, 0],
    spine: [10, 0, 0],
    chest: [8, 0, 0],
    neck: [-20, 0, 0],
    head: [-15, 25, 0],
    leftUpperLeg: [-110, 0, 0],
    leftLowerLeg: [120, 0, 0],
    leftFoot: [-35, 0, 0],
    leftUpperArm: [0, -75, -10],
  }),
  'palms rolled': poseFrom({ ...ELBOWS_BENT, leftHand: [-110, 0, 0] }),
  fist: poseFrom(ELBOWS_BENT, 1),
};
