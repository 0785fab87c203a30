// A motion record: where one moving object is at one time. Each decodes alone, and is the same going up and down.
import type { ByteReader, ByteWriter } from '../../codec/bytes.ts';
import * as quat from '../../math/quat.ts';
import * as vec3 from '../../math/vec3.ts';
import { MAX_OBJECT_METRES, MAX_OBJECT_SPEED } from './objects.ts';

/** How often the mover of an object sends a record. */
export const OBJECT_MOTION_MS = 1000 / 30;

const STEPS_PER_METRE = 1000;
const STEPS_PER_SPEED = 50;
/** Each of a rotation's three smallest components takes ten bits, and lies within ±√½. */
const ROTATION_STEPS = 511 * Math.SQRT2;

/** An object's state at one time, in its platform's space. */
export class MotionSample {
  /** On the room's clock. */
  time = 0;
  readonly position = vec3.create();
  readonly rotation = quat.create();
  readonly velocity = vec3.create();
  /** Whether it is in a plain fall. */
  falls = false;

  copy(from: MotionSample): this {
    this.time = from.time;
    this.falls = from.falls;
    vec3.copy(this.position, from.position);
    quat.copy(this.rotation, from.rotation);
    vec3.copy(this.velocity, from.velocity);
    return this;
  }

  get isInRange(): boolean {
    for (let axis = 0; axis < 3; axis++)
      if (
        Math.abs(this.position[axis]) > MAX_OBJECT_METRES ||
        Math.abs(this.velocity[axis]) > MAX_OBJECT_SPEED
      )
        return false;
    return true;
  }
}

export function writeMotionRecord(out: ByteWriter, number: number, sample: MotionSample): void {
  const { time, position, rotation, velocity, falls } = sample;
  out.whole(2 * number + Number(falls)).whole(Math.round(time));
  for (let axis = 0; axis < 3; axis++) out.signed(Math.round(position[axis] * STEPS_PER_METRE));
  for (let axis = 0; axis < 3; axis++) out.signed(Math.round(velocity[axis] * STEPS_PER_SPEED));
  let largest = 0;
  for (let i = 1; i < 4; i++) if (Math.abs(rotation[i]) > Math.abs(rotation[largest])) largest = i;
  const scale = Math.sign(rotation[largest]) * ROTATION_STEPS;
  let bits = largest;
  for (let i = 0; i < 4; i++)
    if (i !== largest) bits = (bits << 10) | (Math.round(rotation[i] * scale) + 512);
  for (let shift = 0; shift < 32; shift += 8) out.byte((bits >>> shift) & 255);
}

/** Returns the object's number. Throws `StreamError` if the bytes end too soon. */
export function readMotionRecord(reader: ByteReader, out: MotionSample): number {
  const { position, rotation, velocity } = out;
  const header = reader.whole();
  out.falls = header % 2 === 1;
  out.time = reader.whole();
  for (let axis = 0; axis < 3; axis++) position[axis] = reader.signed() / STEPS_PER_METRE;
  for (let axis = 0; axis < 3; axis++) velocity[axis] = reader.signed() / STEPS_PER_SPEED;
  let bits = 0;
  for (let shift = 0; shift < 32; shift += 8) bits |= reader.byte() << shift;
  const largest = bits >>> 30;
  rotation[largest] = 0;
  for (let i = 3; i >= 0; i--) {
    if (i === largest) continue;
    rotation[i] = ((bits & 1023) - 512) / ROTATION_STEPS;
    bits >>>= 10;
  }
  rotation[largest] = Math.sqrt(Math.max(0, 1 - quat.dot(rotation, rotation)));
  quat.normalize(rotation, rotation);
  return Math.floor(header / 2);
}
