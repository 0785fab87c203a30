// GLSL for a member's look: a `vec4` of their tint and their opacity.
import type { Material } from 'three';

/** Leaves out a share of the pixels, by interleaved gradient noise. What is left is opaque, so it needs no sorting. */
export const fadeBy = (look: string): string =>
  `if (${look}.a <= fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))))) discard;\n`;

/** A patch that tints the lit colour, which every kind of material has, before fog. */
export const tintBy = (look: string) => ({ tonemapping_fragment: `gl_FragColor.rgb *= ${look}.rgb;\n$&` });

export const isForShadows = ({ type }: Material): boolean => /^MeshD(epth|istance)/.test(type);
