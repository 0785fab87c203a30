import type { Color, IUniform, Material, Texture } from 'three';

export type TagUniforms = {
  atlas: IUniform<Texture>;
  speaking: IUniform<Color>;
  quiet: IUniform<Color>;
  time: IUniform<number>;
  inHeadset: IUniform<boolean>;
};

/**
 * Each back end has one. It draws a quad for each of two attributes: `foot` is the middle of the tag's lower edge and
 * the member's scale, and `look` is its cell, its width, whether they are speaking, and their opacity.
 */
export type CreateTagMaterial = (uniforms: TagUniforms) => Material;
