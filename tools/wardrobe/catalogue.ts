// What the default wardrobe offers.

import type { Build, PartEntry, Slot } from '@kinroom/core';
import type { BufferGeometry } from 'three';
import { createBottom } from './parts/bottom.ts';
import { createHair } from './parts/hair.ts';
import { createHands } from './parts/hands.ts';
import { createHead } from './parts/head.ts';
import { createShoes } from './parts/shoes.ts';
import { createTop } from './parts/top.ts';

export interface Design extends Omit<PartEntry, 'file' | 'levels'> {
  /** Small features may be left out above level 0. What remains is simplified to the level's share. */
  create(options: { level: number; seed: number }): BufferGeometry;
}

export const SLOTS: Slot[] = ['head', 'hair', 'top', 'bottom', 'shoes', 'hands'].map((name) => ({ name }));

export const DESIGNS: Design[] = [
  { id: 'face', slot: 'head', label: 'Face', tint: 'skin', create: createHead },
  { id: 'swept', slot: 'hair', label: 'Swept', tint: 'hair', create: createHair },
  { id: 'sweater', slot: 'top', label: 'Sweater', tint: 'top', create: createTop },
  { id: 'jeans', slot: 'bottom', label: 'Jeans', tint: 'bottom', create: createBottom },
  { id: 'trainers', slot: 'shoes', label: 'Trainers', tint: 'shoes', create: createShoes },
  { id: 'bare-hands', slot: 'hands', label: 'Hands', tint: 'skin', create: createHands },
];

const colours = (list: string) => list.split(' ').map((hex) => `#${hex}`);

export const TINTS = {
  skin: colours('fad8c0 f3c6a5 e8bb8e e0a87e bf855a 9a6546 80543c 68442f'),
  hair: colours('2a2221 23242e 452c22 5a3825 6b3a32 8f4a28 b8622d c79a55 e0c588 a9a6a4'),
  top: colours('35b0a8 f5b942 ee6f5c 5c93e6 7cb86a b088dc f29250 f1e9da e87fa4 6cc3e6 d24f57 4a5568'),
  bottom: colours('3a4c73 474b55 54719c 8f8068 3f5654 c2ab84 7a4448'),
  shoes: colours('ffffff f6e7cf 5b5f6b a8703f d24f57 4f7fc9'),
};

function build(trunk: number, waist: number, limbs: number): Build {
  const sides = ['UpperArm', 'LowerArm', 'UpperLeg', 'LowerLeg'].flatMap((bone) => [`left${bone}`, `right${bone}`]);
  return {
    hips: waist,
    spine: waist,
    chest: trunk,
    upperChest: trunk,
    ...Object.fromEntries(sides.map((bone) => [bone, limbs])),
  };
}

export const BUILDS: Record<string, Build> = {
  regular: {},
  slim: build(0.9, 0.9, 0.9),
  broad: build(1.12, 1.03, 1.1),
  full: build(1.12, 1.2, 1.14),
};
