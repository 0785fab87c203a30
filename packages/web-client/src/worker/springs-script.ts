// The spring solver, as a script of its own. The page and the worker both import it when an outfit first has springs.
import { SpringChains, resolveSprings, type Binding, type StoredSprings } from '@kinroom/core';
import type { SpringsFor } from '@kinroom/solver-worker';

const solvers = new WeakMap<Binding, SpringChains | undefined>();

const kinroomSprings: SpringsFor = (binding, stored) => {
  try {
    if (!solvers.has(binding))
      solvers.set(binding, new SpringChains(binding, resolveSprings(stored as StoredSprings, binding.rig)));
  } catch (error) {
    solvers.set(binding, undefined);
    console.warn(`kinroom: outfits do not swing: ${(error as Error).message}`);
  }
  return solvers.get(binding)?.createMotion();
};

// A worker's script is bundled without its exports.
Object.assign(globalThis, { kinroomSprings });
