import type { Appearance, Manifest } from '@kinroom/core';

const channelsOf = (colour: string): number[] =>
  [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

function distance(a: string, b: string): number {
  const other = channelsOf(b);
  return Math.hypot(...channelsOf(a).map((channel, at) => channel - other[at]));
}

/** Parts an appearance into one with the nearest colours that the wardrobe offers, and the colours that it does not. */
export function splitTints(
  appearance: Appearance,
  manifest: Manifest,
): { offered: Appearance; free: Appearance['tints'] } {
  const nearest = Object.entries(appearance.tints).map(([name, colour]) => [
    name,
    manifest.tints[name].reduce((a, b) => (distance(b, colour) < distance(a, colour) ? b : a)).toLowerCase(),
  ]);
  const tints = Object.fromEntries(nearest) as Appearance['tints'];
  const free = Object.entries(appearance.tints).filter(([name, colour]) => colour !== tints[name]);
  return { offered: { ...appearance, tints }, free: Object.fromEntries(free) };
}
