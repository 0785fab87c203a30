import { ARMS, Joint, quat, vec3, type Joints, type Quat, type Vec3 } from '@kinroom/core';

/** For a left arm, in the chest's axes: a reach in the middle of its range, and where the elbow then points. */
const MIDDLE_REACH = vec3.normalize(vec3.create(), vec3.create(0.45, -0.25, 0.85));
const MIDDLE_POLE = vec3.normalize(vec3.create(), vec3.create(0.4, -0.82, -0.45));

const direction = vec3.create();
const turn = quat.create();

/** The way that an elbow points by rule, for a wrist at `position` and with a hand bone's `rotation`. */
export function elbowPole(out: Vec3, side: number, joints: Joints, position: Vec3, rotation?: Quat): Vec3 {
  const { sign, upper } = ARMS[side];
  const chest = joints.rotations[Joint.upperChest];
  // Work as if on the left, in the chest's axes.
  vec3.normalize(direction, vec3.untransform(direction, joints.positions[upper], chest, position))[0] *= sign;
  // The pole is turned with the reach. That flips in only one direction, which lies behind the opposite shoulder.
  vec3.rotate(out, quat.between(turn, MIDDLE_REACH, direction), MIDDLE_POLE)[0] *= sign;
  vec3.rotate(out, chest, out);
  if (!rotation) return out;
  // The elbow also goes where it leaves the wrist straighter: behind the hand, on its little-finger side.
  return vec3.add(out, out, vec3.rotate(direction, rotation, vec3.set(direction, -0.55 * sign, 0, -0.3)));
}
