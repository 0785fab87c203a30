// Nodes for a member's look: a `vec4` of their tint and their opacity.
import type { Material } from 'three';
import { diffuseColor, dot, screenCoordinate, varying, vec2, vec3 } from 'three/tsl';
import type { Node, NodeBuilder, NodeMaterial } from 'three/webgpu';

/** A value that is the same for all of a triangle, read in the vertex shader. */
export const flat = <Type>(node: Node<Type>): Node<Type> =>
  varying(node).setInterpolation('flat', 'either') as unknown as Node<Type>;

/** False for a share of the pixels, by interleaved gradient noise. What is left is opaque, so it needs no sorting. */
export const isKept = (look: Node<'vec4'>): Node<'bool'> =>
  look.w.greaterThan(dot(screenCoordinate.xy, vec2(0.06711056, 0.00583715)).fract().mul(52.9829189).fract());

// The renderer draws a plain material by copying its properties to a node material. So these work on either kind.
const inherited = (material: NodeMaterial): NodeMaterial => Object.getPrototypeOf(material) as NodeMaterial;

/** Tints the surface, before it is lit. */
export function tintColour(material: Material, tint: Node<'vec3'>): void {
  Object.assign(material, {
    setupDiffuseColor(this: NodeMaterial, builder: NodeBuilder): void {
      inherited(this).setupDiffuseColor.call(this, builder);
      diffuseColor.rgb.mulAssign(tint);
    },
  });
}

/** Tints the lit colour, which every kind of material has, before fog. */
export function tintLight(material: Material, look: Node<'vec4'>): void {
  Object.assign(material, {
    setupLighting(this: NodeMaterial, builder: NodeBuilder): Node {
      return vec3(inherited(this).setupLighting.call(this, builder) as Node<'vec3'>).mul(look.rgb);
    },
  });
}
