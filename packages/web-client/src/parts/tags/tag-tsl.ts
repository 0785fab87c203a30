// The same as `tag-webgl.ts`, for `WebGPURenderer`.
import {
  Fn,
  attribute,
  cameraProjectionMatrix,
  cameraViewMatrix,
  cameraWorldMatrix,
  float,
  fwidth,
  mix,
  modelWorldMatrix,
  positionGeometry,
  sin,
  smoothstep,
  texture,
  uniform,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import { NodeMaterial, type Node } from 'three/webgpu';
import { COLUMNS, ROWS } from './atlas.ts';
import type { CreateTagMaterial } from './tag-material.ts';

export const createMaterial: CreateTagMaterial = (uniforms) => {
  const [speaking, quiet] = [uniforms.speaking, uniforms.quiet].map(({ value }) => uniform(value).rgb);
  const time = uniform(0).onRenderUpdate(() => uniforms.time.value);
  const inHeadset = uniform(0).onRenderUpdate(() => Number(uniforms.inHeadset.value));
  const foot = attribute<'vec4'>('foot', 'vec4');
  const look = attribute<'vec4'>('look', 'vec4');
  // In tag heights, from the middle of the left edge.
  const place = vec2(positionGeometry.x.add(0.5).mul(look.y), positionGeometry.y).toVarying();

  const vertexNode = Fn(() => {
    const base = modelWorldMatrix.mul(vec4(foot.xyz, 1)).xyz;
    const toViewer = uniform(uniforms.viewer.value).sub(base);
    // Level with a screen; in a headset, still while the head turns and tilts.
    const across = mix(
      cameraWorldMatrix.mul(vec4(1, 0, 0, 0)).xz,
      vec2(toViewer.z, toViewer.x.negate()),
      inHeadset,
    );
    const right = vec3(across.x.add(1e-5), 0, across.y).normalize();
    const offset = right.mul(positionGeometry.x.mul(look.y)).add(vec3(0, positionGeometry.y.add(0.5), 0));
    return cameraProjectionMatrix.mul(cameraViewMatrix.mul(vec4(base.add(offset.mul(foot.w)), 1)));
  })();

  const colorNode = Fn(() => {
    const soft = fwidth(place.y).mul(1.2).toVar();
    const inside = (distance: Node<'float'>): Node<'float'> =>
      smoothstep(soft.negate(), 0, distance).oneMinus();
    const cell = look.x.add(0.5).floor();
    const corner = vec2(cell.mod(COLUMNS), cell.div(COLUMNS).floor());
    const at = corner.add(vec2(place.x.div(8), float(0.5).sub(place.y))).div(vec2(COLUMNS, ROWS));
    const colour = texture(uniforms.atlas.value, at).bias(float(-0.6)).rgb.toVar();
    const pill = vec2(place.x.sub(place.x.clamp(0.5, look.y.sub(0.5))), place.y)
      .length()
      .sub(0.5);
    // Three dots, which rise into bars with speech.
    for (let bar = 0; bar < 3; bar++) {
      const reach = look.z.mul(
        sin(time.mul(9).add(2.2 * bar))
          .mul(0.08)
          .add(0.13),
      );
      const from = vec2(place.x.sub(0.35 + 0.17 * bar), place.y.abs().sub(reach).max(0));
      colour.assign(mix(colour, mix(quiet, speaking, look.z), inside(from.length().sub(0.06))));
    }
    colour.assign(mix(colour, speaking, look.z.mul(inside(pill.add(0.07)).oneMinus())));
    const cover = inside(pill).toVar();
    cover.lessThan(0.05).discard();
    return vec4(colour, cover.mul(look.w));
  })();

  return Object.assign(new NodeMaterial(), { vertexNode, colorNode, transparent: true, fog: false });
};
