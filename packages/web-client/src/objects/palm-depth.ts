import { ARMS } from '@kinroom/core';
import type { MemberState } from '../avatar/member.ts';
import type { SkinMeasures } from '../render/skin-measures.ts';

/** Metres, at a scale of 1: the radius of the hole in a fist. */
export const FIST_RADIUS = 0.018;
/** The share of a solid hand's box that its skin fills, from the middle. */
const FILLED = 0.65;

const solidDepths = new WeakMap<SkinMeasures, number[]>();

/** In the avatar's own heights, or 0 for a hand with fingers that close. */
function solidDepth(measures: SkinMeasures, side: number): number {
  const { firstFinger } = ARMS[side];
  if (measures.skinned(firstFinger + 6) ?? measures.skinned(firstFinger + 3)) return 0;
  const { box } = measures.middleOfHand(side).piece;
  return box.isEmpty() ? 0 : (FILLED * (box.max.y - box.min.y)) / 2 / measures.height;
}

/**
 * Metres from a member's grip anchor out to the skin of that palm. It is negative for a hand that closes round its
 * anchor, and positive for a mitten or a stump, whose anchor is inside it.
 */
export function palmDepth(member: MemberState, side: number): number {
  const { measures } = member.drawing;
  if (!solidDepths.has(measures))
    solidDepths.set(measures, [solidDepth(measures, 0), solidDepth(measures, 1)]);
  const depth = solidDepths.get(measures)![side];
  return depth > 0 ? depth * member.height : -FIST_RADIUS * member.scale;
}
