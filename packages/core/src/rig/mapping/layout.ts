import type { Vec3 } from '../../math/vec3.ts';
import type { LimbPair } from './limbs.ts';

/** One guess at which limbs are the arms and the legs, and the axes that follow from it. */
export interface Layout {
  arms?: LimbPair;
  legs?: LimbPair;
  up: Vec3;
  /** From one side to the other; which is the left is settled later. */
  across: Vec3;
  /** Midway between the hip joints. */
  pelvis?: Vec3;
  /** Midway between the shoulder joints. */
  shoulders?: Vec3;
  /** The distance between those two, or an estimate of it. */
  torso: number;
  score: number;
}
