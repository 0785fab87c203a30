import { flagTails } from './integers.ts';

export interface Frame {
  /** A snapshot, which needs no frame before it. */
  isKey: boolean;
  /** Empty when nothing has moved. */
  bytes: Uint8Array;
}

/** A frame opens with one flag for "unusual". Only then follow the moving groups' bits and the teleport bit. */
export const UNUSUAL = flagTails(16);
