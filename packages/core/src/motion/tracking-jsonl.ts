import { JOINT_NAMES, Joint, SIDES } from '../humanoid/bones.ts';
import { DEFAULT_SHAPE, shapeFromRest, type Shape } from '../humanoid/shape.ts';
import * as vec3 from '../math/vec3.ts';
import { isObject } from '../util/is-object.ts';
import { isNumbers, lowerCased, parseJsonLines, timeOf, type JsonLine } from './json-lines.ts';
import { MotionFileError } from './text.ts';

/** `[x, y, z, qx, qy, qz, qw]` in WebXR's floor space, or null while lost. */
export type TrackedPose = readonly number[] | null;

/** A head and two wrists at one instant: a line of a .tracking.jsonl file. */
export interface TrackingFrame {
  /** Seconds. */
  t: number;
  /** Between the eyes, looking along -Z. */
  head: TrackedPose;
  /** With -Z toward the fingers, and -Y out of the palm. */
  leftWrist: TrackedPose;
  /** With the same axes as the left. */
  rightWrist: TrackedPose;
}

/** A recording of a head and two wrists, as a .tracking.jsonl file holds it. */
export interface Tracking {
  /** The person's proportions, where the file gives them. */
  shape?: Shape;
  /** In order of time. */
  frames: TrackingFrame[];
}

const REQUIRED_AT_REST = [
  'hips' as const,
  'head' as const,
  ...SIDES.flatMap((side) =>
    (['UpperArm', 'Hand', 'UpperLeg', 'Foot'] as const).map((part) => `${side}${part}` as const),
  ),
];

/** Reads the text of a .tracking.jsonl file. Throws `MotionFileError`, naming the line at fault. */
export function readTracking(text: string): Tracking {
  let shape: Shape | undefined;
  const frames: TrackingFrame[] = [];
  for (const line of parseJsonLines(text)) {
    if ('rest' in line.fields) {
      if (shape || frames.length > 0)
        throw new MotionFileError('"rest" may only be on the first line', line.number);
      shape = readRest(line);
      continue;
    }
    const t = timeOf(line, frames.at(-1)?.t);
    if (!('head' in line.fields))
      throw new MotionFileError('"head" is missing; write null while it is lost', line.number);
    frames.push({
      t,
      head: readPose(line, 'head'),
      leftWrist: readPose(line, 'leftWrist'),
      rightWrist: readPose(line, 'rightWrist'),
    });
  }
  if (frames.length === 0) throw new MotionFileError('the file has no frames');
  return { shape, frames };
}

/** Returns the text of a .tracking.jsonl file. A shape becomes its first line, `rest`. */
export function writeTracking({ shape, frames }: Tracking): string {
  const lines: object[] = [...frames];
  if (shape) {
    const joints = JOINT_NAMES.map((name, joint) => [name, [...shape.rest[joint]]]);
    const eyes = [...vec3.add(vec3.create(), shape.rest[Joint.head], shape.eyes)];
    lines.unshift({ rest: { ...Object.fromEntries(joints), eyes } });
  }
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}

function readPose({ number, fields }: JsonLine, name: string): TrackedPose {
  const value = fields[name.toLowerCase()] ?? null;
  if (value === null || isNumbers(value, 7)) return value;
  throw new MotionFileError(`"${name}" must be null or seven numbers: x, y, z, qx, qy, qz, qw`, number);
}

function readRest({ number, fields }: JsonLine): Shape {
  if (!isObject(fields.rest))
    throw new MotionFileError('"rest" must be an object of joint positions', number);
  const rest = lowerCased(fields.rest);
  const point = (name: string): Float64Array | undefined => {
    const value = rest[name.toLowerCase()];
    if (value === undefined) return undefined;
    if (!isNumbers(value, 3)) throw new MotionFileError(`"${name}" in "rest" must be three numbers`, number);
    if (value.some((metres) => Math.abs(metres) > 10)) {
      throw new MotionFileError(
        `"${name}" in "rest" is over 10 m from the origin; the unit is metres`,
        number,
      );
    }
    return vec3.from(value);
  };
  const known = JOINT_NAMES.map(point);
  const missing = REQUIRED_AT_REST.filter((name) => !known[Joint[name]]);
  if (missing.length > 0) throw new MotionFileError(`"rest" lacks ${missing.join(', ')}`, number);
  const eyes = point('eyes');
  if (eyes) {
    const [left, right] = [known[Joint.leftEye], known[Joint.rightEye]];
    const half = left && right ? vec3.distance(left, right) / 2 : DEFAULT_SHAPE.offsets[Joint.leftEye][0];
    known[Joint.leftEye] = vec3.addScaled(vec3.create(), eyes, vec3.X, half);
    known[Joint.rightEye] = vec3.addScaled(vec3.create(), eyes, vec3.X, -half);
  }
  return shapeFromRest(known);
}
