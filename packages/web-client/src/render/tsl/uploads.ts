// Draws any uploaded avatar with one graph of nodes, step for step as `webgl/upload-shader.ts` does.
import { RowAt } from '@kinroom/solver-worker';
import { DataArrayTexture, DataTexture, DoubleSide, LinearFilter, Texture, Vector3, Vector4 } from 'three';
import {
  Fn,
  attribute,
  cross,
  dot,
  faceDirection,
  float,
  frontFacing,
  int,
  ivec2,
  mix,
  normalView,
  positionView,
  select,
  uniform,
  uv,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import type { Node } from 'three/webgpu';
import type { FarUniforms, NearUniforms, UploadBackend } from '../uploads/backend.ts';
import { SURFACE_SIZE, Shading, SurfaceAt } from '../uploads/decoded.ts';
import { floatTexture, giveInputs, headless, morphs, textureInput } from './inputs.ts';
import { flat, isKept } from './look.ts';
import { instance, pose, traits, vectorAt } from './posing.ts';
import { UploadMaterial } from './upload-material.ts';

const MAPS = ['colourMap', 'shadeMap', 'emissionMap', 'normalsMap', 'finishMap'] as const;
const FILTERED = { minFilter: LinearFilter, magFilter: LinearFilter };
const WHITE = Uint8Array.of(255, 255, 255, 255);

const surfaces = textureInput(floatTexture());
const atlases = textureInput(Object.assign(new DataArrayTexture(WHITE), FILTERED));
const maps = MAPS.map(() => textureInput(Object.assign(new DataTexture(WHITE), FILTERED)));
const surface = Array.from({ length: SURFACE_SIZE / 4 }, () => uniform(new Vector4()));
const normalScale = uniform(0);

function setInputs(own: Partial<FarUniforms & NearUniforms>): void {
  surfaces.set(own.uploadSurfaces?.value);
  atlases.set(own.uploadAtlases?.value);
  morphs.set(own.crowdMorphs?.value);
  for (let i = 0; i < MAPS.length; i++) maps[i].set(own[MAPS[i]]?.value);
  normalScale.value = own.uploadNormalScale?.value ?? 0;
  for (let i = 0; own.uploadSurface && i < surface.length; i++)
    surface[i].value.fromArray(own.uploadSurface.value, 4 * i);
}

function createGraph(isFar: boolean) {
  const slot = attribute<'float'>('uploadSlot', 'float');
  /** The four floats of the surface that hold the one at `at`. */
  const inVertex = (at: number): Node<'vec4'> =>
    isFar ? surfaces.node.load(ivec2(int(at >> 2), int(slot))) : surface[at >> 2];
  const inFragment = (at: number): Node<'vec4'> => (isFar ? flat(inVertex(at)) : inVertex(at));
  const [factor, shade, emission, finish] = [
    SurfaceAt.colour,
    SurfaceAt.shade,
    SurfaceAt.emission,
    SurfaceAt.finish,
  ].map(inFragment);
  const row = (): Node<'float'> => (isFar ? inVertex(SurfaceAt.row).w : instance.w);
  const look = flat(vectorAt(row(), RowAt.look));
  const stored = attribute<'vec4'>('color', 'vec4');
  const vertexColour = vec4(stored.rgb.mul(stored.rgb), stored.a).toVarying();

  const [colourMap, shadeMap, emissionMap, normalsMap, finishMap] = maps.map(({ node }) =>
    isFar ? vec4(1) : node.sample(uv()),
  );
  const layer = inFragment(SurfaceAt.layer).w;
  const atlas = atlases.node.sample(uv()).depth(int(layer.max(0)));
  const texture = isFar ? mix(atlas, vec4(1), float(layer.lessThan(0))) : colourMap;
  const colour = factor.mul(vertexColour).mul(texture);
  const orColourMap = (bit: number, map: Node<'vec4'>): Node<'vec3'> =>
    mix(map.rgb, texture.rgb, float(int(finish.w).bitAnd(bit).notEqual(0)));
  const cutoff = emission.w;
  const roughAndMetal = mix(vec2(1, 0), finish.xy.mul(finishMap.gb), float(shade.w.equal(Shading.pbr)));

  const positionNode = Fn((builder) => {
    const [head, jaw, axis] = [SurfaceAt.headRest, SurfaceAt.jawRest, SurfaceAt.jawAxis].map((at) =>
      inVertex(at).toVar(),
    );
    const posed = {
      row: row().toVar(),
      headRest: head.xyz,
      headBone: head.w,
      jawRest: jaw.xyz,
      jawAxis: axis.xyz,
    };
    const point = pose({ ...posed, hasMorphs: !isFar }, builder);
    // What is for the wearer alone collapses for everyone else.
    return select(traits.x.greaterThan(0.5).and(posed.row.notEqual(headless)), vec3(0), point);
  })();

  const bumped = Fn(() => {
    const facing = normalView.toVar();
    const [acrossY, acrossX] = [cross(positionView.dFdy(), facing), cross(facing, positionView.dFdx())];
    const [uvX, uvY] = [uv().dFdx(), uv().dFdy()];
    const alongU = acrossY.mul(uvX.x).add(acrossX.mul(uvY.x));
    const alongV = acrossY.mul(uvX.y).add(acrossX.mul(uvY.y));
    const size = dot(alongU, alongU).max(dot(alongV, alongV)).max(1e-30);
    const bump = normalsMap.rgb.mul(2).sub(1);
    const tilt = alongU
      .mul(bump.x)
      .sub(alongV.mul(bump.y))
      .mul(faceDirection.mul(normalScale).mul(size.inverseSqrt()));
    return tilt.add(facing.mul(bump.z)).normalize();
  })();

  return {
    shading: {
      kind: shade.w,
      shade: shade.rgb.mul(vertexColour.rgb).mul(orColourMap(1, shadeMap)),
      sharpness: finish.x,
      shift: finish.y,
      tint: look.rgb,
    },
    // Each is a call, whose part in a material's cache key does not depend on the textures that the inputs hold.
    nodes: {
      positionNode,
      colorNode: Fn(() => colour)(),
      emissiveNode: Fn(() => emission.rgb.mul(orColourMap(2, emissionMap)))(),
      roughnessNode: Fn(() => roughAndMetal.x)(),
      metalnessNode: Fn(() => roughAndMetal.y)(),
      normalNode: isFar ? null : bumped,
    },
    masks: {
      maskNode: Fn(({ material }) => {
        const isIn = colour.a.toVar().greaterThanEqual(cutoff).and(isKept(look));
        return material!.side === DoubleSide ? isIn.and(frontFacing.or(finish.z.notEqual(0))) : isIn;
      })(),
      // A blended surface casts the shadow of a cut-out.
      maskShadowNode: Fn(() =>
        colour.a
          .toVar()
          .greaterThanEqual(select(cutoff.greaterThan(0), cutoff.max(0.5), 0))
          .and(isKept(look)),
      )(),
    },
  };
}

const [near, far] = [false, true].map(createGraph);

export const uploadMaterials: UploadBackend['uploadMaterials'] = (variant, parameters, uniforms, own) => {
  const { shading, nodes, masks } = variant === 'far' ? far : near;
  const colour = Object.assign(new UploadMaterial(shading), parameters, nodes, variant !== 'solid' && masks);
  giveInputs(colour, uniforms, () => setInputs(own));
  return { colour };
};

/** This renderer copies only between textures that are on the GPU. */
export const writeAtlas: UploadBackend['writeAtlas'] = (renderer, target, layer, mip, image) => {
  const { colorSpace } = target;
  const source = Object.assign(new Texture(image), {
    colorSpace,
    flipY: false,
    generateMipmaps: false,
    needsUpdate: true,
  });
  renderer.copyTextureToTexture(source, target, null, new Vector3(0, 0, layer), 0, mip);
  source.dispose();
};
