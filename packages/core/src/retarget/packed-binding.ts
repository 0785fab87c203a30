// A binding as it crosses to the worker, which then needs none of the code that measures a rig.
import { Shape } from '../humanoid/shape.ts';
import type { Binding } from '../rig/binding.ts';
import { RigPose } from '../rig/rig.ts';
import { followersOf, type Followers } from './followers.ts';

type PlainField =
  'rig' | 'nodes' | 'axes' | 'metresPerUnit' | 'mappedParents' | 'turns' | 'tRotations' | 'hasLegs' | 'floor';

// The published `Binding` lacks some of those fields.
export interface PackedBinding extends Pick<Binding, Extract<PlainField, keyof Binding>> {
  shape: Float64Array;
  followers: Followers;
}

export function packBinding(binding: Binding): PackedBinding {
  const { rig, nodes, axes, metresPerUnit, mappedParents, turns, tRotations, hasLegs, floor, shape } =
    binding;
  const plain = { rig, nodes, axes, metresPerUnit, mappedParents, turns, tRotations, hasLegs, floor };
  return { ...plain, shape: shape.data, followers: followersOf(binding) };
}

/** It has a plain binding's fields without its methods, which is all that `Retargeter` and `Springs` read. */
export function unpackBinding(packed: PackedBinding): Binding {
  const fields: Pick<Binding, PlainField | 'rest' | 'shape'> = {
    ...packed,
    rest: new RigPose(packed.rig),
    shape: new Shape(packed.shape),
  };
  return fields as Binding;
}
