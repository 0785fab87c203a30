// A frame holds a body of ordinary size. A scaled member's comes with a scaling, which resizes it about the ground
// under the hips. So the codec is as exact on a mouse as on a person, and a reader that knows no scalings shows an
// ordinary body on the same spot.
import { BODY_BONE_COUNT, Joint } from '../humanoid/bones.ts';
import { Joints } from '../humanoid/kinematics.ts';
import { SCALE_RANGE, SCALING_STEPS, type Pose } from '../humanoid/pose.ts';
import type { Vec3 } from '../math/vec3.ts';
import * as vec3 from '../math/vec3.ts';
import type { ByteReader, ByteWriter } from './bytes.ts';
import { MAX_DISTANCE } from './channels.ts';
import { StreamError } from './codebook.ts';

/** Whole numbers of steps: the x, y and z of the point that stays put, and the scale. */
export type Scaling = Float64Array;

export const SCALE_STEPS_AT = 3;

const joints = new Joints();
const point = vec3.create();

export const createScaling = (): Scaling => new Float64Array(4);

/** The point under the hips that is level with the lower sole. */
export function groundUnder(out: Vec3, pose: Pose): Vec3 {
  const { positions } = joints.update(pose, 0, BODY_BONE_COUNT);
  const ankle = Math.min(positions[Joint.leftFoot][1], positions[Joint.rightFoot][1]);
  vec3.copy(out, pose.hips)[1] = ankle - pose.scale * pose.shape.rest[Joint.leftFoot][1];
  return out;
}

/** Brings `pose` to ordinary size, and writes the scaling that undoes this. Its rounding adds no error to the hips. */
export function removeScaling(out: Scaling, pose: Pose): Scaling {
  groundUnder(point, pose);
  for (let axis = 0; axis < 3; axis++) out[axis] = Math.round(point[axis] * SCALING_STEPS);
  out[SCALE_STEPS_AT] = Math.round(pose.scale * SCALING_STEPS);
  pose.scale = scaleOf(checked(out));
  pose.resize(1, vec3.scale(point, out, 1 / SCALING_STEPS));
  return out;
}

/** `pose` is of ordinary size. */
export function applyScaling(pose: Pose, scaling: Scaling | undefined): Pose {
  return scaling ? pose.resize(scaleOf(scaling), vec3.scale(point, scaling, 1 / SCALING_STEPS)) : pose;
}

export function writeScaling(out: ByteWriter, scaling: Scaling): ByteWriter {
  for (let i = 0; i < 4; i++) out.signed(scaling[i]);
  return out;
}

/** Throws `StreamError` for one that is cut short or out of range. */
export function readScaling(reader: ByteReader, out = createScaling()): Scaling {
  for (let i = 0; i < 4; i++) out[i] = reader.signed();
  return checked(out);
}

const scaleOf = (scaling: Scaling): number => scaling[SCALE_STEPS_AT] / SCALING_STEPS;

function checked(scaling: Scaling): Scaling {
  const scale = scaleOf(scaling);
  if (!(
    scale >= SCALE_RANGE[0] &&
    scale <= SCALE_RANGE[1] &&
    vec3.length(scaling) < 2 * MAX_DISTANCE * SCALING_STEPS
  ))
    throw new StreamError(`the scale must be from ${SCALE_RANGE.join(' to ')}, about a point in range`);
  return scaling;
}
