// three.js builds a shader once for each graph of nodes, which is slow. So all materials share a few graphs, and each
// draw first copies the values of its own material into them.
import {
  DataTexture,
  FloatType,
  Matrix4,
  RGBAFormat,
  RGBAIntegerFormat,
  UnsignedIntType,
  Vector3,
  type Material,
  type Mesh,
  type Texture,
} from 'three';
import { uniform, uniformTexture } from 'three/tsl';
import type { TextureNode } from 'three/webgpu';
import type { CrowdUniforms } from '../crowd/draw-materials.ts';

/** A shader is built for the kind of texture that its node holds, so that is never empty. */
export function textureInput(blank: Texture): { node: TextureNode; set(value?: Texture | null): void } {
  blank.needsUpdate = true;
  const node = uniformTexture(blank);
  return { node, set: (value) => void (node.value = value ?? blank) };
}

export const floatTexture = (): Texture => new DataTexture(new Float32Array(4), 1, 1, RGBAFormat, FloatType);

export const palette = textureInput(floatTexture());
export const paletteWidth = uniform(1, 'int');
export const morphs = textureInput(
  new DataTexture(new Uint32Array(4), 1, 1, RGBAIntegerFormat, UnsignedIntType),
);
export const fromCone = uniform(new Matrix4());
export const toCone = uniform(new Matrix4());
export const headRest = uniform(new Vector3());
export const headBone = uniform(0);
export const jawRest = uniform(new Vector3());
export const jawAxis = uniform(new Vector3());

const drawInputs = new WeakMap<Material, { uniforms: CrowdUniforms; setOwn: () => void }>();

/** `setOwn` sets whatever else the material's nodes read. */
export function giveInputs(material: Material, uniforms: CrowdUniforms, setOwn: () => void): void {
  drawInputs.set(material, { uniforms, setOwn });
}

/** The row whose head the camera must not see. Every graph reads it, so its update sets all the inputs. */
export const headless = uniform(-1).onObjectUpdate((frame) => {
  const mesh = frame.object as Mesh<never, Material> & { onBeforeRender(...given: unknown[]): void };
  const { uniforms, setOwn } = drawInputs.get(mesh.material)!;
  // Shadow maps are drawn between `onBeforeRender` and the draw that needs them, and cull for their own cameras.
  mesh.onBeforeRender(frame.renderer, frame.scene, frame.camera);
  palette.set(uniforms.crowdPalette.value);
  paletteWidth.value = palette.node.value.width;
  headRest.value = uniforms.crowdHeadRest.value;
  headBone.value = uniforms.crowdHeadBone.value;
  jawRest.value = uniforms.crowdJawRest.value;
  jawAxis.value = uniforms.crowdJawAxis.value;
  toCone.value.copy((fromCone.value = uniforms.crowdCone.value)).invert();
  setOwn();
  return 'isShadowPassMaterial' in frame.material! ? -1 : uniforms.crowdHeadless.value;
});
