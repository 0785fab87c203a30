import type { Pose } from '@kinroom/core';

export const SUBJECTS = ['body', 'face', 'eye'] as const;
/** A part of a person that a source can track. Each is chosen from the sources separately. */
export type Subject = (typeof SUBJECTS)[number];

/**
 * One point of the body that a source tracks. Its space has its origin at the camera or the headset and is level, with
 * +Z the way that faces, +X to the left and +Y up.
 */
export interface TrackedPoint {
  /** x, y and z in metres. */
  position: ArrayLike<number>;
  /** A hand's turn from the T-pose, as a quaternion: x, y, z, w. @default no turn */
  rotation?: ArrayLike<number>;
  /** From 0 to 1. A hand is taken from 0.6 up, and let go under 0.4. The head moves by this share of `position`. */
  confidence: number;
}

/**
 * Something that tracks a person. Implement it to bring in a tracker of your own.
 * @example
 * ```ts
 * import { Pose } from 'kinroom/client';
 *
 * const pose = new Pose();
 * pose.faceSet = 'arkit';
 * room.sources.add({
 *   name: 'tracker',
 *   pose,
 *   supports: (subject) => subject === 'face',
 *   update: () => pose.face.set(weights), // your tracker's, in the order of FACE_CHANNELS.arkit
 * });
 * room.share.face = true; // with the wearer's consent
 * ```
 */
export interface LiveSource {
  /** The name that priority lists and presets know it by. */
  readonly name: string;
  /**
   * Its latest data, reused. For the body: the hips, the rotations and the shape. For the face: `faceSet`, `face`
   * and `tracksLids`. For the eyes: the two eye bones.
   */
  readonly pose: Pose;
  /**
   * Single points, for a source that has no whole body. A hand is its wrist, with the fingers in `pose`, and counts
   * while nothing else tracks it. The head is between the eyes, and counts outside XR while this source has the face.
   */
  readonly points?: { head?: TrackedPoint; leftHand?: TrackedPoint; rightHand?: TrackedPoint };
  /** Whether it is tracking the subject now. */
  supports(subject: Subject): boolean;
  /** Called once a frame, before `pose` is read. `time` is in milliseconds. */
  update?(time: number, xrFrame?: XRFrame): void;
}
