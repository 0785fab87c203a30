import * as quat from '../math/quat.ts';
import type { Quat } from '../math/quat.ts';
import { views } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import type { Vec3 } from '../math/vec3.ts';
import { ARMS, BONE_COUNT, JOINT_COUNT, PARENTS } from './bones.ts';
import type { Pose } from './pose.ts';

/** Which arm's stretch lengthens each joint's offset; -1 for none. */
const STRETCHED_BY = Int8Array.from(PARENTS, (_, joint) =>
  ARMS.findIndex((arm) => joint === arm.lower || joint === arm.end),
);

const offset = vec3.create();

/**
 * Forward kinematics: where a pose's joints are, in the space that its hips are given in.
 * @example
 * ```ts
 * import { Joint, Joints } from 'kinroom/core';
 *
 * const joints = new Joints();
 * const [x, y, z] = joints.update(member.pose).positions[Joint.leftHand];
 * ```
 */
export class Joints {
  /** In metres, indexed by `Joint`, fingertips included. */
  readonly positions: readonly Vec3[] = views(new Float64Array(JOINT_COUNT * 3), 0, JOINT_COUNT, 3);
  /** Each bone's rotation in that space, and not relative to its parent. */
  readonly rotations: readonly Quat[] = views(new Float64Array(BONE_COUNT * 4), 0, BONE_COUNT, 4);

  /** Computes all joints, or those from `first` up to but not including `end`, whose parents must be up to date. */
  update(pose: Pose, first = 0, end = JOINT_COUNT): this {
    const { positions, rotations } = this;
    const offsets = pose.shape.data;
    const { scale } = pose;
    if (first === 0) {
      vec3.copy(positions[0], pose.hips);
      quat.copy(rotations[0], pose.rotations[0]);
    }
    for (let joint = Math.max(first, 1); joint < end; joint++) {
      const parent = PARENTS[joint];
      const arm = STRETCHED_BY[joint];
      const stretch = arm < 0 ? scale : scale * pose.stretch[arm];
      for (let axis = 0; axis < 3; axis++) offset[axis] = offsets[3 * joint + axis] * stretch;
      vec3.transform(positions[joint], positions[parent], rotations[parent], offset);
      if (joint < BONE_COUNT) quat.multiply(rotations[joint], rotations[parent], pose.rotations[joint]);
    }
    return this;
  }

  /** @internal Gives one bone of `pose` this rotation in the joints' space. Update its descendants afterwards. */
  orient(pose: Pose, bone: number, rotation: Quat): void {
    if (bone === 0) quat.copy(pose.rotations[0], rotation);
    else quat.relative(pose.rotations[bone], this.rotations[PARENTS[bone]], rotation);
    quat.copy(this.rotations[bone], rotation);
  }
}
