// Angles are radians from the head's forward: yaw > 0 is the person's left, and pitch > 0 down. Side 0 is the left.
import { Joint } from '../humanoid/bones.ts';
import { FACE_CHANNELS } from '../humanoid/face.ts';
import type { Pose } from '../humanoid/pose.ts';
import * as quat from '../math/quat.ts';
import { DEGREE, clamp } from '../math/scalar.ts';
import { DEFAULT_EYE_LIMITS, type EyesProfile } from './profile.ts';

/** Where an eye looks, in radians from the head's forward. */
export interface Gaze {
  /** Positive to the person's left. */
  yaw: number;
  /** Positive downward. */
  pitch: number;
}

/** The gaze at which a look weight is 1, as ARKit has it. */
export const FULL_LOOK = 35 * DEGREE;

const ARKIT_LOOKS = [
  ['eyeLookOutLeft', 'eyeLookInLeft', 'eyeLookDownLeft', 'eyeLookUpLeft'],
  ['eyeLookInRight', 'eyeLookOutRight', 'eyeLookDownRight', 'eyeLookUpRight'],
];

/** By set and side: the channels that look left, right, down and up. */
export const LOOK_CHANNELS = {
  arkit: ARKIT_LOOKS.map((names) => names.map((name) => FACE_CHANNELS.arkit.indexOf(name))),
  meta: ['Left', 'Right'].map((eye) =>
    ['Left', 'Right', 'Down', 'Up'].map((way) => FACE_CHANNELS.meta.indexOf(`eyesLook${way}${eye}`)),
  ),
};

/** Turns one eye bone of a pose, by the angles of a `Gaze`. `side` is 0 for the left eye and 1 for the right. */
export function setGaze(pose: Pose, side: number, yaw: number, pitch: number): void {
  quat.fromYawPitchRoll(pose.rotations[Joint.leftEye + side], yaw, pitch, 0);
}

/** Reads one eye's gaze into `out`, and returns `out`. `side` is 0 for the left eye and 1 for the right. */
export function getGaze(pose: Pose, side: number, out: Gaze): Gaze {
  const rotation = pose.rotations[Joint.leftEye + side];
  const x = rotation[0];
  const y = rotation[1];
  const z = rotation[2];
  const w = rotation[3];
  out.yaw = Math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y));
  out.pitch = Math.asin(clamp(2 * (w * x - y * z), -1, 1));
  return out;
}

/** Turns the eye bones as the face's look weights say. False, with no change, if its set has none. */
export function gazeFromFace(pose: Pose): boolean {
  const { faceSet, face } = pose;
  if (faceSet !== 'arkit' && faceSet !== 'meta') return false;
  for (let side = 0; side < 2; side++) {
    const looks = LOOK_CHANNELS[faceSet][side];
    const yaw = face[looks[0]] - face[looks[1]];
    setGaze(pose, side, yaw * FULL_LOOK, (face[looks[2]] - face[looks[3]]) * FULL_LOOK);
  }
  return true;
}

/** A pose's gaze as one rig may show it. */
export class GazeLimits implements Gaze {
  yaw = 0;
  pitch = 0;
  private readonly multiplier: number;
  private readonly sideways: Float64Array;
  private readonly up: number;
  private readonly down: number;

  constructor({ drive, limits = {}, multiplier = 1 }: EyesProfile = {}) {
    const radians = (way: keyof typeof limits): number => (limits[way] ?? DEFAULT_EYE_LIMITS[way]) * DEGREE;
    this.multiplier = drive === 'none' ? 0 : multiplier;
    this.sideways = Float64Array.of(radians('in'), radians('out'));
    this.up = radians('up');
    this.down = radians('down');
  }

  /** Sets `yaw` and `pitch`. Returns whether they differ from the pose's own. */
  read(pose: Pose, side: number): boolean {
    const { yaw, pitch } = getGaze(pose, side, this);
    this.yaw = clamp(yaw * this.multiplier || 0, -this.sideways[side], this.sideways[1 - side]);
    this.pitch = clamp(pitch * this.multiplier || 0, -this.up, this.down);
    return this.yaw !== yaw || this.pitch !== pitch;
  }
}
