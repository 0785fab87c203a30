import {
  BONE_COUNT,
  DEFAULT_SHAPE,
  Retargeter,
  bindCanonicalRig,
  vec3,
  type Binding,
  type Pose,
} from '@kinroom/core';

/** One column-major matrix a bone. */
export const PALETTE_SIZE = BONE_COUNT * 16;

let defaultAvatar: Binding | undefined;
const moved = vec3.create();

/** The master pose of one default avatar: the skinning matrices that all its parts share. */
export class PaletteWriter {
  private readonly retargeter = new Retargeter((defaultAvatar ??= bindCanonicalRig(DEFAULT_SHAPE)));

  /** The matrices are relative to the pose's hips, so that 32 bits hold them anywhere in the world. */
  write(pose: Pose, out: Float32Array | Float64Array, start: number): void {
    const { worldPositions, worldRotations, worldScales } = this.retargeter.apply(pose);
    for (let bone = 0, at = start; bone < BONE_COUNT; bone++, at += 16) {
      const rotation = worldRotations[bone];
      const x = rotation[0];
      const y = rotation[1];
      const z = rotation[2];
      const w = rotation[3];
      const size = worldScales[bone];
      out[at] = size * (1 - 2 * (y * y + z * z));
      out[at + 1] = size * 2 * (x * y + w * z);
      out[at + 2] = size * 2 * (x * z - w * y);
      out[at + 4] = size * 2 * (x * y - w * z);
      out[at + 5] = size * (1 - 2 * (x * x + z * z));
      out[at + 6] = size * 2 * (y * z + w * x);
      out[at + 8] = size * 2 * (x * z + w * y);
      out[at + 9] = size * 2 * (y * z - w * x);
      out[at + 10] = size * (1 - 2 * (x * x + y * y));
      vec3.transform(
        moved,
        worldPositions[bone],
        rotation,
        vec3.scale(moved, DEFAULT_SHAPE.rest[bone], -size),
      );
      for (let axis = 0; axis < 3; axis++) {
        out[at + 4 * axis + 3] = 0;
        out[at + 12 + axis] = moved[axis] - pose.hips[axis];
      }
      out[at + 15] = 1;
    }
  }
}
