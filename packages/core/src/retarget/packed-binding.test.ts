import { expect, test } from 'vitest';
import { DEFAULT_SHAPE } from '../humanoid/shape.ts';
import { bindCanonicalRig } from '../rig/canonical-rig.ts';
import { packBinding, unpackBinding } from './packed-binding.ts';

test('every field of a binding crosses to a worker', () => {
  const binding = bindCanonicalRig(DEFAULT_SHAPE.scaled(0.8));
  const crossed = unpackBinding(structuredClone(packBinding(binding)));
  for (const [field, value] of Object.entries(binding)) expect(crossed[field], field).toEqual(value);
});
