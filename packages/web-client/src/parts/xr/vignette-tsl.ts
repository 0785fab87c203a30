// The same as `vignette-webgl.ts`, for `WebGPURenderer`.
import { BackSide, Color, SRGBColorSpace, type IUniform } from 'three';
import {
  cameraProjectionMatrix,
  float,
  mix,
  modelViewMatrix,
  positionGeometry,
  smoothstep,
  uniform,
  vec4,
} from 'three/tsl';
import { NodeMaterial } from 'three/webgpu';

export function createMaterial(uniforms: Record<'narrowing' | 'blink', IUniform<number>>): NodeMaterial {
  const [narrowing, blink] = [uniforms.narrowing, uniforms.blink].map((each) =>
    uniform(0).onRenderUpdate(() => each.value),
  );
  const inView = (x: number, w: number) => modelViewMatrix.mul(vec4(x, 0, 0, w)).xyz.length();
  // Centred on each eye, so that it has no depth. The mirror's camera is far away, and gets nothing.
  const isEye = inView(0, 1).lessThan(inView(1, 0).mul(0.15));
  const onEye = cameraProjectionMatrix.mul(vec4(modelViewMatrix.mul(vec4(positionGeometry, 0)).xyz, 1));
  const angle = positionGeometry.normalize().z.negate().clamp(-1, 1).acos();
  const clear = mix(1.1, 0.45, narrowing);
  const edge = smoothstep(clear, clear.add(0.3), angle).mul(narrowing.mul(4).min(1));
  return Object.assign(new NodeMaterial(), {
    vertexNode: mix(vec4(2, 2, 2, 1), onEye, float(isEye)),
    colorNode: uniform(new Color().setRGB(0.02, 0.03, 0.04, SRGBColorSpace)),
    // This renderer blends linear light, where the same cover would look thinner.
    opacityNode: edge.max(blink).oneMinus().max(1e-6).pow(2.2).oneMinus(),
    side: BackSide,
    transparent: true,
    depthTest: false,
    depthWrite: false,
    fog: false,
  });
}
