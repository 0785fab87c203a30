import { MeshDepthMaterial, RGBADepthPacking } from 'three';

/** For a mesh's `customDepthMaterial`. three.js 0.181 reads a shadow map's depth from its colour, and later ones ignore that. */
export const createShadowDepth = (): MeshDepthMaterial =>
  new MeshDepthMaterial({ depthPacking: RGBADepthPacking });
