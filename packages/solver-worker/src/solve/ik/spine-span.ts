import { Joint, vec3, type Pose } from '@kinroom/core';
import type { BodyEstimate } from '../prior/body-estimate.ts';

const offset = vec3.create();

/** The vector from the hips to the head, in the solver's space. */
export function spineSpan(out: Float64Array, { rotations }: BodyEstimate, { shape }: Pose): Float64Array {
  out.fill(0);
  for (let bone = 0; bone < Joint.head; bone++)
    vec3.add(out, out, vec3.rotate(offset, rotations[bone], shape.offsets[bone + 1]));
  return out;
}
