import { Joint, LIMBS, middleJoint, quat, vec3, type Joints, type Pose, type Vec3 } from '@kinroom/core';

/** Metres from the floor to the middle of a knee or an elbow that lies on it. */
export const LIMB_RADIUS = 0.045;
/** The trunk's half width and half depth, as shares of the distance between the shoulders. */
const TRUNK_WIDTH = 0.48;
const TRUNK_DEPTH = 0.38;

const lengths = new Float64Array(2);
const middle = vec3.create();
const point = vec3.create();
const turn = quat.create();

/** How far `place` is inside the trunk, from 0 at the skin to 1 at the spine. */
export function depthInTrunk(place: Vec3, { shape }: Pose, { positions, rotations }: Joints): number {
  const shoulders = shape.rest[Joint.leftUpperArm][0] - shape.rest[Joint.rightUpperArm][0] || 1;
  vec3.untransform(point, positions[Joint.chest], rotations[Joint.chest], place);
  const beyondEnds = Math.max(0, Math.abs(point[1]) - 0.5 * shoulders);
  vec3.set(point, point[0] / TRUNK_WIDTH, beyondEnds / TRUNK_DEPTH, point[2] / TRUNK_DEPTH);
  return Math.max(0, 1 - vec3.length(point) / shoulders);
}

/** Turns a limb's `pole` until its knee or elbow is above `floor`, and an elbow and its forearm are out of the trunk. */
export function keepClear(
  pole: Vec3,
  index: number,
  target: Vec3,
  floor: number,
  pose: Pose,
  joints: Joints,
): Vec3 {
  const { upper, lower, end, axis } = LIMBS[index];
  lengths[0] = pose.shape.lengths[lower];
  lengths[1] = pose.shape.lengths[end];
  for (let pass = 0; pass < 6; pass++) {
    middleJoint(middle, joints.positions[upper], target, lengths, vec3.normalize(pole, pole));
    const sunk = Math.max(0, floor + LIMB_RADIUS - middle[1]);
    let depth = 0;
    for (let along = 0; along < 0.7 && index < 2; along += 0.3)
      depth += depthInTrunk(vec3.lerp(point, middle, target, along), pose, joints);
    if (sunk + depth === 0) break;
    vec3.addScaled(pole, pole, vec3.rotate(point, joints.rotations[Joint.chest], axis), depth)[1] += 4 * sunk;
  }
  return pole;
}

/** Swings `bone` up until the joint after it is no lower than `lowest`. */
export function keepAbove(bone: number, lowest: number, pose: Pose, joints: Joints): void {
  const rotation = joints.rotations[bone];
  vec3.rotate(middle, rotation, pose.shape.offsets[bone + 1]);
  const sunk = lowest - joints.positions[bone][1] - middle[1];
  if (sunk <= 0) return;
  quat.between(turn, middle, vec3.addScaled(point, middle, vec3.Y, 2 * sunk));
  joints.orient(pose, bone, quat.multiply(turn, turn, rotation));
  joints.update(pose, bone + 1, bone + 2);
}
