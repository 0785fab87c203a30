import type { EyesProfile } from '../face/profile.ts';
import type { BoneName } from '../humanoid/bones.ts';
import type { Degrees } from '../rig/binding.ts';

/**
 * - `positions`: scaled to the person, then limbs, fingers and head are put where theirs are.
 * - `positions-rigid-hands`: the same, but the hands keep their proportions and only turn.
 * - `rotations-scaled`: scaled to the person, with its own proportions.
 * - `rotations`: its own size and proportions.
 */
export const RETARGET_MODES = [
  'positions',
  'positions-rigid-hands',
  'rotations-scaled',
  'rotations',
] as const;
export type RetargetMode = (typeof RETARGET_MODES)[number];

/** In the bone's own T-pose axes: +X to the figure's left, +Y up, +Z forward. */
export interface Correction {
  rotation?: Degrees;
  /** Metres. */
  position?: readonly [x: number, y: number, z: number];
}

/** From 0, the avatar's own forward kinematics, to 1, the source's hand or foot. Both default to 0. */
export interface IkBlend {
  position?: number;
  rotation?: number;
}

/** In the order of `LIMBS`. */
export const IK_ENDS = ['leftHand', 'rightHand', 'leftFoot', 'rightFoot'] as const;
export type IkEnd = (typeof IK_ENDS)[number];

export interface RetargetOptions {
  /** @default 'positions' */
  mode?: RetargetMode;
  corrections?: Partial<Record<BoneName, Correction>>;
  ik?: Partial<Record<IkEnd, IkBlend>>;
  eyes?: EyesProfile;
}
