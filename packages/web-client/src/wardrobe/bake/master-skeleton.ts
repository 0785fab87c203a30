import { bindRig, readSprings, type RigProfile } from '@kinroom/core';
import type { Object3D } from 'three';
import { describeRig } from '../../model/load/describe-model.ts';
import { BoundSkeleton } from './bound-skeleton.ts';

/** The one skeleton that all parts of a modular avatar follow. Any humanoid model can give it. */
export class MasterSkeleton extends BoundSkeleton {
  /** Throws `RigError` if the model is no humanoid, or the profile does not fit it. */
  constructor(model: Object3D, profile: RigProfile = {}) {
    super(model, profile, bindRig, describeRig);
  }

  /** @internal */
  override checkedSprings(): unknown {
    try {
      if (this.springs !== undefined) readSprings(this.springs, this.rig);
      return this.springs;
    } catch (error) {
      console.warn(`kinroom: outfits do not swing: ${(error as Error).message}`);
      return undefined;
    }
  }
}
