export type Tint = 'skin' | 'hair' | 'top' | 'bottom' | 'shoes';

/** Bare skin's vertex colour. It is short of white so that fingernails can be paler. */
export const SKIN = 0xf2efec;

// The lists' lengths share no factor, so a whole outfit recurs only after their product.
const SKINS = [0xf3c6a5, 0x9a6546, 0xe0a87e, 0x80543c, 0xfad8c0, 0xbf855a, 0xe8bb8e];
const HAIRS = [0x5a3825, 0x241d1c, 0x8f4a28, 0x30231e, 0xc79a55, 0x1f2029, 0x452c22, 0xa9a6a4, 0x6b3a32];
const TOPS = [
  0x35b0a8, 0xf5b942, 0xee6f5c, 0x5c93e6, 0x7cb86a, 0xb088dc, 0xf29250, 0xf1e9da, 0xe87fa4, 0x6cc3e6,
  0xd24f57,
];
const BOTTOMS = [0x3a4c73, 0x474b55, 0x54719c, 0x8f8068, 0x3f5654];
const SHOES = [0xffffff, 0xf6e7cf, 0xdfe8f2, 0x5b5f6b];

/** sRGB tints. Consecutive seeds differ in all five. */
export function outfitColours(seed: number): Record<Tint, number> {
  const pick = (choices: readonly number[]) => choices[(seed >>> 0) % choices.length];
  return { skin: pick(SKINS), hair: pick(HAIRS), top: pick(TOPS), bottom: pick(BOTTOMS), shoes: pick(SHOES) };
}
