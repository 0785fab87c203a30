// The stateless tier: where someone stands, which way they face and how tall they are. Each message decodes alone.
import { Joint } from '../humanoid/bones.ts';
import type { Joints } from '../humanoid/kinematics.ts';
import type { Pose } from '../humanoid/pose.ts';
import * as quat from '../math/quat.ts';
import { clamp } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import { ByteReader, type ByteWriter } from '../codec/bytes.ts';

export const PLACE_INTERVAL_MS = 1000;

const STEPS_PER_METRE = 100;
const HEADING_STEP = (2 * Math.PI) / 256;
const EYE_HEIGHT_STEP = 0.02;

export class Place {
  /** The point on the ground under the hips: metres, in the world or on the platform. */
  readonly position = vec3.create();
  /** Radians about Y; 0 faces +Z. */
  heading = 0;
  eyeHeight = 0;
  /** `Pose.cuts`; modulo 256 on the wire. */
  teleports = 0;
  platform = 0;

  /** `joints` must hold the pose's body. */
  setFrom(pose: Pose, { positions }: Joints): this {
    const ankle = Math.min(positions[Joint.leftFoot][1], positions[Joint.rightFoot][1]);
    vec3.copy(this.position, pose.hips)[1] = ankle - pose.scale * pose.shape.rest[Joint.leftFoot][1];
    this.heading = quat.heading(pose.rotations[Joint.hips]);
    this.eyeHeight = pose.shape.eyeHeight;
    this.teleports = pose.cuts;
    this.platform = pose.platform;
    return this;
  }

  write(out: ByteWriter): Uint8Array {
    out.clear();
    for (let axis = 0; axis < 3; axis++) out.signed(Math.round(this.position[axis] * STEPS_PER_METRE));
    out.byte(Math.round(this.heading / HEADING_STEP) & 255);
    out.byte(clamp(Math.round(this.eyeHeight / EYE_HEIGHT_STEP), 1, 255)).byte(this.teleports & 255);
    return (this.platform === 0 ? out : out.whole(this.platform)).view();
  }

  read(bytes: Uint8Array): this {
    const reader = new ByteReader(bytes);
    for (let axis = 0; axis < 3; axis++) this.position[axis] = reader.signed() / STEPS_PER_METRE;
    this.heading = reader.byte() * HEADING_STEP;
    this.eyeHeight = reader.byte() * EYE_HEIGHT_STEP;
    this.teleports = reader.byte();
    this.platform = reader.done ? 0 : reader.whole();
    return this;
  }
}
