import type { Color, IUniform, Material, Texture, Vector3 } from 'three';

export type TagUniforms = {
  atlas: IUniform<Texture>;
  speaking: IUniform<Color>;
  quiet: IUniform<Color>;
  time: IUniform<number>;
  inHeadset: IUniform<boolean>;
  /** Between the eyes, so that both see one tag. */
  viewer: IUniform<Vector3>;
};

/**
 * Each back end has one. It draws a quad for each of two attributes: `foot` is the middle of the tag's lower edge and
 * its height in the world, and `look` is its cell, its width, whether they are speaking, and their opacity.
 */
export type CreateTagMaterial = (uniforms: TagUniforms) => Material;
