import { Joint, Joints, Motion, Pose } from '@kinroom/core/public';
import { Euler, MathUtils, Quaternion } from 'three';

const { DEG2RAD, smoothstep } = MathUtils;

const RATE = 30;
const SECONDS = 12;
/** With each one's direction along X. */
const SIDES = [
  ['left', 1],
  ['right', -1],
] as const;

export function tPose(): Motion {
  const motion = new Motion();
  motion.push(0, new Pose());
  return motion;
}

/** A loop through what shows a rig's faults: a wave, rolled palms and fists, arms overhead, and a crouch. */
export function warmUp(): Motion {
  const motion = new Motion();
  const joints = new Joints();
  for (let frame = 0; frame <= SECONDS * RATE; frame++) {
    const pose = poseAt(frame / RATE);
    // The ankles stay where they stand in the T-pose.
    const ankle = joints.update(pose).positions[Joint.leftFoot];
    for (const axis of [1, 2]) pose.hips[axis] += pose.shape.rest[Joint.leftFoot][axis] - ankle[axis];
    motion.push(frame / RATE, pose);
  }
  return motion;
}

function poseAt(t: number): Pose {
  const pose = new Pose();
  const during = (from: number): number =>
    smoothstep(t, from, from + 0.9) * (1 - smoothstep(t, from + 2.1, from + 3));
  const turn = (bone: number, yaw: number, pitch: number, roll: number): void => {
    const angles = new Euler(pitch * DEG2RAD, yaw * DEG2RAD, roll * DEG2RAD, 'YXZ');
    new Quaternion().setFromEuler(angles).toArray(pose.rotations[bone]);
  };
  const [wave, palms, overhead, crouch] = [0, 3, 6, 9].map(during);
  const sway = Math.sin((t * Math.PI) / 3);

  turn(Joint.hips, 0, 22 * crouch, 0);
  turn(Joint.spine, 5 * sway, 8 * crouch, 0);
  turn(Joint.chest, 4 * sway, -5 * overhead, 10 * overhead * Math.sin(2 * t));
  turn(Joint.head, 10 * sway, 16 * palms - 14 * overhead - 24 * crouch, -5 * wave);
  for (const [side, sign] of SIDES) {
    const firstFinger = Joint[`${side}ThumbMetacarpal`];
    const waving = sign < 0 ? wave : 0;
    const fist = 0.2 * (1 - waving) * (1 - overhead) + 0.8 * palms * smoothstep(t, 4.3, 4.8);
    const bend = 14 + waving * (75 + 16 * Math.sin(9 * t)) + 70 * palms + 25 * crouch;
    turn(Joint[`${side}Shoulder`], 0, 0, sign * 18 * overhead);
    turn(
      Joint[`${side}UpperArm`],
      -sign * 15 * waving,
      -85 * waving - 15 * palms - 65 * crouch,
      sign * (-74 + 74 * waving + 128 * overhead),
    );
    turn(Joint[`${side}LowerArm`], -sign * bend, 0, 0);
    turn(Joint[`${side}Hand`], 0, -80 * palms + 10 * waving, 0);
    turn(firstFinger, sign * 15 * fist, 35 * fist, 0);
    for (let joint = 1; joint < 3; joint++) turn(firstFinger + joint, sign * 35 * fist, 0, 0);
    for (let bone = 3; bone < 15; bone++) turn(firstFinger + bone, 0, 0, -sign * 80 * fist);
  }
  for (const [side, sign] of SIDES) {
    turn(Joint[`${side}UpperLeg`], 0, -3 - 92 * crouch, sign * 3);
    turn(Joint[`${side}LowerLeg`], 0, 6 + 100 * crouch, 0);
    turn(Joint[`${side}Foot`], 0, -3 - 30 * crouch, -sign * 3);
  }
  return pose;
}
