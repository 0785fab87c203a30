import { flagTails } from './integers.ts';
import type { Scaling } from './scaling.ts';

/** One encoded pose. */
export interface Frame {
  /** Whether it decodes alone, with no frame before it. */
  isKeyframe: boolean;
  /** Empty when nothing has moved. */
  bytes: Uint8Array;
  /** Only a scaled member's frames have one. */
  scaling?: Scaling;
}

/** No frame or keyframe of a valid pose is longer. */
export const MAX_FRAME_BYTES = 4096;

/** The number of bits that hold the pose's `tracksLids`, `tracksGaze` and `speaking`. */
export const FLAG_BITS = 3;

/** A frame opens with one flag for "unusual". Only then follow the moving groups' bits and any teleport or new flags. */
export const UNUSUAL = flagTails(16);
