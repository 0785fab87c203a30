import { MUGS } from '@kinroom/core/lobby-plan';
import type { BindOptions, SpawnOptions } from '@kinroom/web-client';
import type { Object3D } from 'three';
import { STAND } from '../world/floor-plan.ts';
import {
  BALL_RADIUS,
  MUG_RADIUS,
  REST_HEIGHT,
  STAFF_RADIUS,
  createBall,
  createMug,
  createStaff,
} from './models.ts';

/** One of the lobby's shared objects. */
export interface Thing {
  kind: 'mug' | 'ball' | 'staff';
  /** Its place here is its home. */
  spawn: SpawnOptions & {
    id: string;
    position: readonly [number, number, number];
    rotation: readonly number[];
  };
  bind: BindOptions;
  create(): Object3D;
}

export const UPRIGHT = [0, 0, 0, 1] as const;
const GLAZES = [0xd9583b, 0x3d8fb5, 0xf2c23d, 0x5aa56a, 0xf6ead6];

export const THINGS: readonly Thing[] = [
  ...MUGS.map(({ id, position }, at): Thing => ({
    kind: 'mug',
    spawn: { id, position, rotation: UPRIGHT, falls: true, bounce: 0.1 },
    bind: { radius: MUG_RADIUS },
    create: () => createMug(GLAZES[at % GLAZES.length]),
  })),
  {
    kind: 'ball',
    // Anyone may take it from a hand, so that nobody can keep it for good.
    spawn: {
      id: 'ball',
      position: [0.9, BALL_RADIUS, 0.4],
      rotation: UPRIGHT,
      falls: true,
      radius: BALL_RADIUS,
      bounce: 0.72,
      takeable: true,
    },
    bind: {},
    create: createBall,
  },
  {
    kind: 'staff',
    spawn: {
      id: 'staff',
      position: [STAND.x, STAND.y + REST_HEIGHT, STAND.z],
      rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2],
    },
    bind: { radius: STAFF_RADIUS },
    create: createStaff,
  },
];
