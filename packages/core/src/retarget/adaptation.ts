// What the retargeter asks of the `adaptive` mode. Its code comes with the binding, so that a page which shows only
// the built-in wardrobe does not download it.
import type { Joints } from '../humanoid/kinematics.ts';
import type { Placed } from '../humanoid/limbs.ts';
import type { Shape } from '../humanoid/shape.ts';
import type { Vec3 } from '../math/vec3.ts';
import type { Binding } from '../rig/binding.ts';

/** The part of a fit that `LimbPlacer` reads. */
export interface SizedFit {
  person: Shape;
  bones: readonly { size: number; offset: Vec3 }[];
}

/** Moves the hips, hands and feet of an avatar whose bones are already turned as the person's are. */
export interface LimbPlacer {
  update(fit: SizedFit, isFirstPerson: boolean, seated: number): void;
}

export interface Adaptation {
  /** `size` is what `positions` would scale the avatar by for an ordinary adult. */
  hasHumanProportions(size: number, maxHeight: number): boolean;
  sizeByEyes(person: Shape, maxHeight: number): number;
  createPlacer(avatar: Placed, person: Joints): LimbPlacer;
}

/** Undefined for a plain `Binding`, which is taken to be shaped like a person. */
export function adaptationOf(binding: Binding): Adaptation | undefined {
  return 'createPlacer' in binding ? (binding as Binding & Adaptation) : undefined;
}
