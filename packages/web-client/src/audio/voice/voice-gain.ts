import { clamp } from '@kinroom/core';
import type { BaseMember } from '../../avatar/base-member.ts';
import type { Falloff, FalloffOptions } from './falloff.ts';

/** A host, and someone in the wearer's group. */
export const isHeardAnywhere = ({ voiceReach, voiceGroup }: BaseMember): boolean =>
  voiceReach === 'room' || voiceGroup !== undefined;

/** A speaker's level at a distance, from 0 to 1. `falloff` has been checked. */
export function voiceGain(falloff: Falloff, metres: number, speaker: BaseMember): number {
  if (isHeardAnywhere(speaker)) return 1;
  if (typeof falloff === 'function') return clamp(Number(falloff(metres, speaker)) || 0, 0, 1);
  const { model, refDistance, rolloffFactor, maxDistance } = falloff as Required<FalloffOptions>;
  const ratio = Math.max(1, metres / refDistance);
  if (model === 'inverse') return 1 / (1 + rolloffFactor * (ratio - 1));
  if (model === 'exponential') return ratio ** -rolloffFactor;
  return 1 - Math.min(1, rolloffFactor) * clamp((metres - refDistance) / (maxDistance - refDistance), 0, 1);
}
