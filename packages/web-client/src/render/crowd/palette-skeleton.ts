import { faceSettings, type Build } from '@kinroom/core';
import type { PaletteSkeleton } from '@kinroom/solver-worker';
import { inverseBindsFor } from '../../wardrobe/bake/build.ts';
import type { MasterSkeleton } from '../../wardrobe/bake/master-skeleton.ts';

/** What a `RowWriter` needs of a wardrobe's skeleton, for one build. */
export function paletteSkeleton(master: MasterSkeleton, build?: Build): PaletteSkeleton {
  const inverseBinds = Float64Array.from(inverseBindsFor(master, build).flatMap(({ elements }) => elements));
  const { binding, profile, bones } = master;
  return { binding, profile, face: faceSettings(profile), bones, inverseBinds };
}
