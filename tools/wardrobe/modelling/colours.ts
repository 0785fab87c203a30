// A colour is sRGB, to be multiplied by its part's tint unless it is `fixed`.

const FIXED = 1 << 24;

/** Bare skin. It is short of white so that fingernails can be paler. */
export const SKIN = 0xf2efec;

/** A colour that no tint changes. */
export function fixed(colour: number): number {
  return colour | FIXED;
}

export function tintShare(colour: number): number {
  return colour & FIXED ? 0 : 1;
}
