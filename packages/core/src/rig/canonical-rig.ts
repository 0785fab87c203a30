import { BONE_COUNT, JOINT_NAMES, PARENTS } from '../humanoid/bones.ts';
import type { Shape } from '../humanoid/shape.ts';
import * as quat from '../math/quat.ts';
import { Binding } from './binding.ts';

/** The humanoid itself as a rig: node indices are joint indices, and the rest pose is the shape's T-pose. */
export function bindCanonicalRig(shape: Shape): Binding {
  const nodes = JOINT_NAMES.map((name, joint) => ({
    name,
    parent: PARENTS[joint],
    position: shape.offsets[joint],
    rotation: quat.IDENTITY,
    scale: [1, 1, 1],
    isJoint: true,
  }));
  const bones = Int32Array.from({ length: BONE_COUNT }, (_, bone) => bone);
  return new Binding({ nodes }, bones, { metresPerUnit: 1, up: '+y', forward: '+z' });
}
