import { Color, Vector4, type Material, type Mesh, type Object3D } from 'three';
import { attribute, mix, uniform, vec3 } from 'three/tsl';
import type { FigureBackend } from '../figure/backend.ts';
import { isKept, tintColour, tintLight } from './look.ts';

const looks = new WeakMap<Material, Vector4>();
const partTints = new WeakMap<Material, Color>();

/** In a shadow's pass the frame's material is the light's. A toon with an outline has a list. */
function materialOf(object: Object3D | null): Material {
  const { material } = object as Mesh;
  return Array.isArray(material) ? material[0] : material;
}

const look = uniform(new Vector4()).onObjectUpdate(({ object }) => looks.get(materialOf(object)));
const fade = isKept(look);
const partColour = uniform(new Color()).onObjectUpdate(({ object }) => partTints.get(materialOf(object)));
const partTint = mix(vec3(1), partColour, attribute<'float'>('_tint', 'float')).toVarying();

export const followLook: FigureBackend['followLook'] = (materials, _meshes, value) => {
  for (const material of materials) {
    looks.set(material, value);
    tintLight(material, look);
    Object.assign(material, { maskNode: fade, needsUpdate: true });
  }
};

/** Has each vertex take its share of the tint, by its `_tint` attribute. */
export function tintPart(material: Material, tint: Color): void {
  partTints.set(material, tint);
  tintColour(material, partTint);
  material.needsUpdate = true;
}
