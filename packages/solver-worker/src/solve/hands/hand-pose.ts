// What an app asks of a hand, and the checks on it.
import { type HandName, clamp } from '@kinroom/core';
import { RELAXED_CURLS } from '../finger-poses.ts';

export type { HandName };

/** A point in metres, or an `Object3D`. It is read each frame, so the hand follows it when it moves. */
export type HandTarget =
  | readonly [x: number, y: number, z: number]
  | { readonly x: number; readonly y: number; readonly z: number }
  | {
      readonly matrixWorld: { readonly elements: ArrayLike<number> };
      updateWorldMatrix(parents: boolean, children: boolean): void;
    };

/** Gives the elements of the matrix from an object's space to the room's. */
export type MatrixOf = (object: Extract<HandTarget, { matrixWorld: unknown }>) => ArrayLike<number>;

/**
 * A named pose; a `grip` round something of that radius in metres; or five curls from 0 (straight) to 1 (a fist),
 * thumb first.
 */
export type FingerPose =
  | 'relaxed'
  | 'open'
  | 'fist'
  | 'point'
  | 'thumbsUp'
  | 'peace'
  | { readonly grip: number }
  | readonly number[];

/**
 * Where a hand goes, and what its fingers do. A tracked hand takes only the fingers.
 * @example
 * ```ts
 * await room.body.setHand('rightHand', { target: [0.2, -0.1, -0.4], space: 'body', fingers: 'thumbsUp' });
 * await room.body.setHand('leftHand', { gesture: 'point', target: member.anchor('head'), seconds: 2 });
 * ```
 */
export interface HandPose {
  /** Where the middle of the palm goes, as far as the arm reaches. A `gesture` is aimed at it instead. */
  target?: HandTarget;
  /**
   * What a point and a rotation are given in. `world` is the room's space. `body` starts between the shoulders, with +X to the right, +Y up and
   * -Z ahead. @default 'world'
   */
  space?: 'world' | 'body';
  /**
   * A quaternion, with -Z toward the fingers and -Y out of the palm. With an `Object3D` as the target it is relative
   * to that. @default in line with the forearm, or the gesture's
   */
  rotation?:
    | readonly [x: number, y: number, z: number, w: number]
    | { readonly x: number; readonly y: number; readonly z: number; readonly w: number };
  /** What the fingers do. @default the gesture's, or else as they are tracked or relaxed */
  fingers?: FingerPose;
  /** A ready place, rotation and finger pose. The target of `highFive` is the other person's head. */
  gesture?: 'point' | 'carry' | 'toast' | 'highFive' | 'wave';
  /** Ends the pose after this long. @default until it is replaced */
  seconds?: number;
}

export const HAND_NAMES: readonly HandName[] = ['leftHand', 'rightHand'];

const NAMED_CURLS: Record<Extract<FingerPose, string>, ArrayLike<number>> = {
  relaxed: RELAXED_CURLS,
  open: [0.05, 0.03, 0.03, 0.03, 0.03],
  fist: [0.9, 1, 1, 1, 1],
  point: [0.8, 0, 0.95, 1, 1],
  thumbsUp: [-0.25, 1, 1, 1, 1],
  peace: [0.9, 0, 0, 1, 1],
};

export const GESTURE_FINGERS: Record<NonNullable<HandPose['gesture']>, FingerPose> = {
  point: 'point',
  carry: { grip: 0.035 },
  toast: { grip: 0.035 },
  highFive: 'open',
  wave: 'open',
};

/** Metres, in the default hand: the mean length of a finger's bones, and from a bone to the skin. */
const FINGER_BONE = 0.033;
const FINGER_RADIUS = 0.009;
/** Radians: the mean bend of a finger's joints in a fist. */
const FIST_BEND = 1.34;

/** `size` is the hand's in the world, against the default one. */
export function writeCurls(out: Float64Array, fingers: FingerPose, size: number): void {
  if (typeof fingers === 'string') out.set(NAMED_CURLS[fingers]);
  else if ('grip' in fingers) {
    // The bones lie as tangents to the circle.
    const bend = 2 * Math.atan(FINGER_BONE / 2 / (fingers.grip / size + FINGER_RADIUS));
    out.fill(clamp(bend / FIST_BEND, 0, 1))[0] *= 0.9;
  } else out.set(fingers);
}

function hasNumbers(value: unknown, keys: string): boolean {
  if (Array.isArray(value)) return value.length === keys.length && value.every(Number.isFinite);
  return Array.from(keys).every((key) => Number.isFinite((value as Record<string, unknown> | null)?.[key]));
}

function isFingerPose(fingers: FingerPose): boolean {
  if (typeof fingers === 'string') return Object.hasOwn(NAMED_CURLS, fingers);
  if (Array.isArray(fingers))
    return (
      fingers.length === 5 && fingers.every((curl) => typeof curl === 'number' && curl >= 0 && curl <= 1)
    );
  const grip = (fingers as { grip: number } | null)?.grip ?? NaN;
  return Number.isFinite(grip) && grip >= 0;
}

/** Throws a `RangeError` that names what is wrong. */
export function checkHandPose(pose: HandPose): void {
  const fail = (message: string): never => {
    throw new RangeError(`a hand's ${message}`);
  };
  if (typeof pose !== 'object' || Array.isArray(pose) || 'matrixWorld' in pose || 'x' in pose)
    fail('pose must be an object such as { target, fingers }');
  const { target, space, rotation, fingers, gesture, seconds } = pose;
  if (target !== undefined && !hasNumbers(target, 'xyz') && !('matrixWorld' in Object(target)))
    fail('target must be an Object3D or a point of three finite numbers');
  if (space !== undefined && space !== 'world' && space !== 'body') fail('space must be "world" or "body"');
  if (rotation !== undefined && !hasNumbers(rotation, 'xyzw'))
    fail('rotation must be a quaternion of four finite numbers');
  if (rotation && !target && !gesture) fail('rotation needs a target or a gesture');
  if (fingers !== undefined && !isFingerPose(fingers))
    fail(
      `fingers must be ${Object.keys(NAMED_CURLS).join(', ')}, { grip: radius } or five curls from 0 to 1`,
    );
  if (gesture !== undefined && !Object.hasOwn(GESTURE_FINGERS, gesture))
    fail(`gesture must be one of ${Object.keys(GESTURE_FINGERS).join(', ')}`);
  if (seconds !== undefined && !(seconds > 0)) fail('seconds must be above 0');
}
