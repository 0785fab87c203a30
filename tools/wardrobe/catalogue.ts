// What the default wardrobe offers.

import type { Build, PartEntry, Slot } from '@kinroom/core';
import type { BufferGeometry } from 'three';
import { createHead } from './head/head.ts';
import { createJeans, createJoggers, createLegs, createShorts, createSkirt } from './parts/bottom.ts';
import { createGlasses } from './parts/glasses.ts';
import { createBob, createCurls, createPonytail, createSwept } from './parts/hair.ts';
import { createHands } from './parts/hands.ts';
import { createBoots, createHighTops, createLoafers, createTrainers } from './parts/shoes.ts';
import { createHoodie, createJacket, createSweater, createTee } from './parts/top.ts';

export interface Design extends Omit<PartEntry, 'file' | 'levels'> {
  /** The most triangles of each level. A model with more is simplified. */
  budget: readonly number[];
  /** Coarser levels may leave out small features. */
  create: (level: number, seed: number) => BufferGeometry;
}

export const SLOTS: Slot[] = [
  ...['head', 'hair', 'top', 'bottom', 'shoes', 'arms', 'hands', 'legs'].map((name) => ({ name })),
  { name: 'glasses', optional: true },
];

const skin = { tint: 'skin' };
const hair = { slot: 'hair', tint: 'hair', budget: [1300, 450, 140] };
// Skin that clothes cover is not drawn, so it cannot show through. The arms have hands of their own.
const longTop = { slot: 'top', tint: 'top', budget: [1950, 760, 320], hides: ['arms'] };
const shortTop = { slot: 'top', tint: 'top', budget: [1560, 540, 220], hides: ['hands'] };
const longBottom = { slot: 'bottom', tint: 'bottom', budget: [1200, 400, 128], hides: ['legs'] };
const shortBottom = { slot: 'bottom', tint: 'bottom', budget: [780, 280, 90] };
const shoes = { slot: 'shoes', tint: 'shoes', budget: [600, 290, 80] };

export const DESIGNS: Design[] = [
  { id: 'face', label: 'Face', slot: 'head', ...skin, budget: [2850, 1000, 250], create: createHead },
  { id: 'swept', label: 'Swept', ...hair, create: createSwept },
  { id: 'bob', label: 'Bob', ...hair, create: createBob },
  { id: 'curls', label: 'Curls', ...hair, create: createCurls },
  { id: 'ponytail', label: 'Ponytail', ...hair, create: createPonytail },
  { id: 'sweater', label: 'Sweater', ...longTop, create: createSweater },
  { id: 'tee', label: 'T-shirt', ...shortTop, create: createTee },
  { id: 'hoodie', label: 'Hoodie', ...longTop, create: createHoodie },
  { id: 'jacket', label: 'Jacket', ...longTop, create: createJacket },
  { id: 'jeans', label: 'Jeans', ...longBottom, create: createJeans },
  { id: 'joggers', label: 'Joggers', ...longBottom, create: createJoggers },
  { id: 'shorts', label: 'Shorts', ...shortBottom, create: createShorts },
  { id: 'skirt', label: 'Skirt', ...shortBottom, create: createSkirt },
  { id: 'trainers', label: 'Trainers', ...shoes, create: createTrainers },
  { id: 'high-tops', label: 'High-tops', ...shoes, create: createHighTops },
  { id: 'boots', label: 'Boots', ...shoes, create: createBoots },
  { id: 'loafers', label: 'Loafers', ...shoes, create: createLoafers },
  {
    id: 'bare-arms',
    label: 'Arms',
    slot: 'arms',
    ...skin,
    budget: [2330, 700, 200],
    create: (level) => createHands(level, true),
  },
  {
    id: 'bare-hands',
    label: 'Hands',
    slot: 'hands',
    ...skin,
    budget: [1880, 520, 140],
    create: (level) => createHands(level, false),
  },
  { id: 'bare-legs', label: 'Legs', slot: 'legs', ...skin, budget: [360, 216, 48], create: createLegs },
  { id: 'round-glasses', label: 'Glasses', slot: 'glasses', budget: [220, 150, 60], create: createGlasses },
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
  const sides = ['UpperArm', 'LowerArm', 'UpperLeg', 'LowerLeg'].flatMap((bone) => [
    `left${bone}`,
    `right${bone}`,
  ]);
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
