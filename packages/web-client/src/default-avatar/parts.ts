import type { BufferGeometry } from 'three';
import { createBottom } from './bottom.ts';
import type { Tint } from './colours.ts';
import { createFace } from './face.ts';
import { createHair } from './hair.ts';
import { createHands } from './hands.ts';
import { createHead } from './head.ts';
import { createShoes } from './shoes.ts';
import { createTop } from './top.ts';

export interface AvatarPart {
  name: string;
  /** Indexed, in `DEFAULT_SHAPE`'s T-pose, and skinned to the canonical bones by their `Joint` indices. */
  geometry: BufferGeometry;
  /** Hidden from the wearer's own eyes. */
  onHead: boolean;
  /** Which of the outfit's colours multiplies the vertex colours. */
  tint: Tint | 'none';
}

export function createDefaultParts(): AvatarPart[] {
  return [
    { name: 'head', geometry: createHead(), onHead: true, tint: 'skin' },
    { name: 'face', geometry: createFace(), onHead: true, tint: 'none' },
    { name: 'hair', geometry: createHair(), onHead: true, tint: 'hair' },
    { name: 'hands', geometry: createHands(), onHead: false, tint: 'skin' },
    { name: 'top', geometry: createTop(), onHead: false, tint: 'top' },
    { name: 'bottom', geometry: createBottom(), onHead: false, tint: 'bottom' },
    { name: 'shoes', geometry: createShoes(), onHead: false, tint: 'shoes' },
  ];
}
