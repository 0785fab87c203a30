import { Color, type ColorRepresentation, type Material, type Mesh } from 'three';
import { usesNodes } from '../../model/renderer.ts';
import type { BakedMesh } from '../../wardrobe/bake/bake.ts';
import { patch } from '../webgl/patch.ts';
import { tintPartByNodes } from './load-backend.ts';

/** The materials whose tint is only a patch of GLSL so far. */
const patched = new WeakMap<object, Color>();

/** A tinted mesh's `onBeforeRender`. A part is dressed with no renderer, so only its first draw tells which it has. */
export const tintOnDraw: Mesh['onBeforeRender'] = (renderer, _scene, _camera, _geometry, material) => {
  const tint = usesNodes(renderer) && patched.get(material);
  if (!tint) return;
  patched.delete(material);
  tintPartByNodes(material, tint);
};

/** A tinted copy of a mesh's material. With a `_tint` attribute, each vertex takes that share of the tint. */
export function tintedMaterial({ geometry, material }: BakedMesh, tint?: ColorRepresentation): Material {
  const copy = material.clone() as Material & { color?: Color };
  if (tint === undefined) return copy;
  const value = new Color(tint);
  if (!geometry.attributes._tint || !copy.color || 'isShaderMaterial' in copy) {
    copy.color?.multiply(value);
    return copy;
  }
  patched.set(copy, value);
  copy.onBeforeCompile = (shader) => {
    shader.uniforms.tint = { value };
    shader.vertexShader = patch(
      `attribute float _tint;\nuniform vec3 tint;\nvarying vec3 vTint;\n${shader.vertexShader}`,
      {
        color_vertex: '$&\nvTint = mix(vec3(1.0), tint, _tint);',
      },
    );
    shader.fragmentShader = patch(`varying vec3 vTint;\n${shader.fragmentShader}`, {
      color_fragment: '$&\ndiffuseColor.rgb *= vTint;',
    });
  };
  return copy;
}
