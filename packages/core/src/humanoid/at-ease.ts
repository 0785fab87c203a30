import * as quat from '../math/quat.ts';
import { DEGREE } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import { ARMS } from './bones.ts';
import type { Pose } from './pose.ts';

/** Lets the arms of a T-pose hang, for someone whose body is not tracked. */
export function lowerArms(pose: Pose): Pose {
  for (const { upper, lower, sign } of ARMS) {
    quat.fromAxisAngle(pose.rotations[upper], vec3.Z, -sign * 80 * DEGREE);
    quat.fromAxisAngle(pose.rotations[lower], vec3.Y, -sign * 18 * DEGREE);
  }
  return pose;
}
