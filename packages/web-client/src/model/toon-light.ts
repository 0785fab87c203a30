// As VRMC_materials_mtoon has it, a shadow turns a toon to its shade colour, and does not take the light away.
import { float, mix, normalView, property, vec3 } from 'three/tsl';
import type { Node } from 'three/webgpu';

const shadowing = property('vec3', 'toonShadowing');

/** A material's `receivedShadowNode`, which holds each light's shadow back for `unshadowed`. */
export function holdShadow(shadow?: Node): Node {
  shadowing.assign(vec3(shadow as Node<'vec3'>));
  return float(1);
}

/** A light's colour without its shadow, and how much of it the shadow lets through. */
export function unshadowed(lightColor: Node): { light: Node<'vec3'>; through: Node<'vec3'> } {
  const [light, through] = [vec3(0).toVar(), vec3(0).toVar()];
  shadowing.assign(vec3(1));
  light.assign(lightColor);
  through.assign(shadowing);
  return { light, through };
}

/** The share of a light from `direction` that a toon reflects. */
export function toonReflectance(
  toon: { colour: Node<'vec3'>; shade: Node<'vec3'>; sharpness: Node<'float'>; shift: Node<'float'> },
  direction: Node,
  through: Node<'vec3'>,
): Node<'vec3'> {
  const edge = toon.sharpness.oneMinus().max(1e-4);
  const lit = normalView
    .dot(direction as Node<'vec3'>)
    .add(toon.shift)
    .add(edge)
    .div(edge.mul(2))
    .saturate();
  return mix(toon.shade, toon.colour, through.x.mul(lit)).div(Math.PI);
}
