// What every patch of three.js's materials shares. It is one file, so that it is one download.
import { MeshDepthMaterial, REVISION, RGBADepthPacking, type Material } from 'three';

const MAIN = /void\s+main\s*\(\s*(?:void)?\s*\)\s*\{/;

/** Replaces some of a shader's text. Throws if three.js no longer has it, as avatars would be drawn wrongly. */
export function replaceIn(source: string, name: string, pattern: string | RegExp, text: string): string {
  const patched = source.replace(pattern, text);
  if (patched === source)
    throw new Error(`kinroom cannot patch "${name}" in the shaders of three.js r${REVISION}`);
  return patched;
}

/** Replaces chunks by their names, and the opening of the function by `main`. In a text, `$&` is what it replaces. */
export function patch(source: string, texts: Record<string, string>): string {
  for (const name in texts)
    source = replaceIn(source, name, name === 'main' ? MAIN : `#include <${name}>`, texts[name]);
  return source;
}

/** For a mesh's `customDepthMaterial`. three.js 0.181 reads a shadow map's depth from its colour, and later ones ignore that. */
export const createShadowDepth = (): MeshDepthMaterial =>
  new MeshDepthMaterial({ depthPacking: RGBADepthPacking });

// A member's look is a `vec4` of their tint and their opacity.

/** Leaves out a share of the pixels, by interleaved gradient noise. What is left is opaque, so it needs no sorting. */
export const fadeBy = (look: string): string =>
  `if (${look}.a <= fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))))) discard;\n`;

/** A patch that tints the lit colour, which every kind of material has, before fog. */
export const tintBy = (look: string) => ({ tonemapping_fragment: `gl_FragColor.rgb *= ${look}.rgb;\n$&` });

export const isForShadows = ({ type }: Material): boolean => /^MeshD(epth|istance)/.test(type);
