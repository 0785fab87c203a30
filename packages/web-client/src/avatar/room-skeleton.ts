import {
  BONE_COUNT,
  DEFAULT_SHAPE,
  adaptationOf,
  bindCanonicalRig,
  faceSettings,
  packBinding,
  type Binding,
} from '@kinroom/core';
import type { RoomSkeleton } from '@kinroom/solver-worker';
import { Matrix4 } from 'three';
import { paletteSkeleton } from '../render/crowd/palette-skeleton.ts';
import type { Wardrobe } from '../wardrobe/wardrobe.ts';

/** A room's skeleton with its binding, which is a class and so cannot cross to the worker. */
export interface BoundRoomSkeleton extends RoomSkeleton {
  binding: Binding;
  /** Whether that is an `AdaptiveBinding`. */
  isAdaptive?: boolean;
}

/** The skeleton that a room's members share: the wardrobe's, or with no wardrobe the canonical humanoid. */
export function roomSkeleton(wardrobe: Wardrobe | undefined): BoundRoomSkeleton {
  if (!wardrobe) return canonicalSkeleton();
  const { master, manifest } = wardrobe;
  const { binding, bones } = master;
  const profile = { ...master.profile, metresPerUnit: binding.metresPerUnit };
  const builds = [[undefined, undefined] as const, ...Object.entries(manifest.builds)];
  const inverseBinds = new Map(
    builds.map(([name, build]) => [name, paletteSkeleton(master, build).inverseBinds]),
  );
  const isAdaptive = adaptationOf(binding) !== undefined;
  return {
    binding,
    packed: packBinding(binding),
    profile,
    face: faceSettings(profile),
    isAdaptive,
    springs: master.checkedSprings(),
    bones,
    inverseBinds,
  };
}

function canonicalSkeleton(): BoundRoomSkeleton {
  const binding = bindCanonicalRig(DEFAULT_SHAPE);
  const matrices = DEFAULT_SHAPE.rest
    .slice(0, BONE_COUNT)
    .flatMap(([x, y, z]) => new Matrix4().makeTranslation(-x, -y, -z).elements);
  const inverseBinds = new Map([[undefined, Float64Array.from(matrices)]]);
  const profile = { metresPerUnit: 1, up: '+y', forward: '+z' } as const;
  const bones = [...binding.nodes];
  return { binding, packed: packBinding(binding), profile, face: faceSettings(), bones, inverseBinds };
}
