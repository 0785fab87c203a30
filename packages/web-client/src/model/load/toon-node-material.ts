// VRMC_materials_mtoon for `WebGPURenderer`, as three-vrm's `MToonMaterial` draws it for `WebGLRenderer`. three-vrm's own
// node material imports a name that three.js has dropped, which would fail the build of every app.
import { Color, TangentSpaceNormalMap, Vector2, type Texture } from 'three';
import {
  cameraProjectionMatrix,
  context,
  cos,
  cross,
  diffuseColor,
  dot,
  float,
  materialColor,
  materialNormal,
  materialReference,
  mix,
  modelNormalMatrix,
  modelViewMatrix,
  normalLocal,
  normalView,
  positionLocal,
  positionView,
  property,
  sin,
  uv,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import {
  LightingModel,
  NodeMaterial,
  type LightingModelDirectInput,
  type Node,
  type NodeBuilder,
} from 'three/webgpu';
import { holdShadow, toonReflectance, unshadowed } from '../toon-light.ts';

/** The properties that three-vrm's loader and expressions set, by its names. */
const createValues = () => ({
  color: new Color(),
  emissive: new Color(0),
  emissiveIntensity: 1,
  normalScale: new Vector2(1, 1),
  normalMapType: TangentSpaceNormalMap,
  flatShading: false,
  shadeColorFactor: new Color(0),
  shadingShiftFactor: 0,
  shadingShiftTextureScale: 1,
  shadingToonyFactor: 0.9,
  matcapFactor: new Color(),
  parametricRimColorFactor: new Color(0),
  parametricRimFresnelPowerFactor: 5,
  parametricRimLiftFactor: 0,
  rimLightingMixFactor: 1,
  isOutline: false,
  outlineWidthMode: 'none',
  outlineWidthFactor: 0,
  outlineColorFactor: new Color(0),
  outlineLightingMixFactor: 1,
  uvAnimationScrollXSpeedFactor: 0,
  uvAnimationScrollYSpeedFactor: 0,
  uvAnimationRotationSpeedFactor: 0,
  uvAnimationScrollXOffset: 0,
  uvAnimationScrollYOffset: 0,
  uvAnimationRotationPhase: 0,
});
const MAPS = [
  'map',
  'normalMap',
  'emissiveMap',
  'shadeMultiplyTexture',
  'shadingShiftTexture',
  'matcapTexture',
  'rimMultiplyTexture',
  'outlineWidthMultiplyTexture',
  'uvAnimationMaskTexture',
] as const;

type MapName = (typeof MAPS)[number];
type Values = ReturnType<typeof createValues> & Record<MapName, Texture | null>;

const numberOf = (name: keyof Values) => materialReference(name, 'float') as unknown as Node<'float'>;
const colourOf = (name: keyof Values) => materialReference(name, 'color') as unknown as Node<'vec3'>;
const sampledAt = <Type>(node: Node<Type>, at: Node<'vec2'>) =>
  context(node as Node, { getUV: () => at }) as unknown as Node<Type>;

const shade = property('vec3', 'toonShade');
const shift = property('float', 'toonShift');
/** All the light that reaches the surface from any side, which lights the rim. */
const rimLight = property('vec3', 'toonRimLight');

interface LightContext {
  irradiance: Node<'vec3'>;
  reflectedLight: Record<'directDiffuse' | 'indirectDiffuse', Node<'vec3'>>;
}

class ToonLighting extends LightingModel {
  override direct({ lightColor, lightDirection }: LightingModelDirectInput, builder: NodeBuilder): void {
    const { light, through } = unshadowed(lightColor);
    const toon = { colour: diffuseColor.rgb, shade, shift, sharpness: numberOf('shadingToonyFactor') };
    (builder.context as LightContext).reflectedLight.directDiffuse.addAssign(
      light.mul(toonReflectance(toon, lightDirection, through)),
    );
    rimLight.addAssign(light);
  }

  override indirect(builder: NodeBuilder): void {
    const { irradiance, reflectedLight } = builder.context as LightContext;
    reflectedLight.indirectDiffuse.addAssign(irradiance.mul(diffuseColor.rgb).div(Math.PI));
    rimLight.addAssign(irradiance);
  }
}

export class ToonNodeMaterial extends NodeMaterial {
  /** three-vrm's expressions go by this to find its colours and textures. */
  readonly isMToonMaterial = true;

  constructor(parameters: { transparentWithZWrite?: boolean } = {}) {
    super();
    Object.assign(this, createValues(), Object.fromEntries(MAPS.map((name) => [name, null])));
    this.lights = true;
    this.receivedShadowNode = holdShadow;
    this.setValues(
      Object.fromEntries(
        Object.entries(parameters).filter(([name, value]) => name in this && value !== undefined),
      ),
    );
    if (parameters.transparentWithZWrite) this.depthWrite = true;
  }

  /** Runs its texture's animation. */
  update(seconds: number): void {
    const values = valuesOf(this);
    values.uvAnimationScrollXOffset += seconds * values.uvAnimationScrollXSpeedFactor;
    values.uvAnimationScrollYOffset += seconds * values.uvAnimationScrollYSpeedFactor;
    values.uvAnimationRotationPhase += seconds * values.uvAnimationRotationSpeedFactor;
  }

  override copy(source: NodeMaterial): this {
    super.copy(source);
    for (const name of [...Object.keys(createValues()), ...MAPS] as (keyof Values)[]) {
      const value = valuesOf(source)[name];
      Object.assign(this, {
        [name]: value instanceof Color || value instanceof Vector2 ? value.clone() : value,
      });
    }
    return this;
  }

  override customProgramCacheKey(): string {
    return `${super.customProgramCacheKey()} toon ${valuesOf(this).isOutline}`;
  }

  override setupPosition(builder: NodeBuilder): Node {
    const position = super.setupPosition(builder);
    const { isOutline, outlineWidthMode } = valuesOf(this);
    if (!isOutline) return position;
    let width = numberOf('outlineWidthFactor')
      .mul(modelNormalMatrix.mul(normalLocal).length())
      .mul(this.sample('outlineWidthMultiplyTexture', uv()).g);
    if (outlineWidthMode === 'screenCoordinates') {
      const distance = modelViewMatrix.mul(vec4(positionLocal, 1)).z.negate();
      width = width.mul(distance).div(cameraProjectionMatrix.mul(vec4(0, 1, 0, 0)).y);
    }
    positionLocal.addAssign(normalLocal.mul(width));
    return position;
  }

  /** A toon ignores vertex colours. Its colour is a node only here, or the shadow's material would be asked for it. */
  override setupDiffuseColor(builder: NodeBuilder): void {
    const { colorNode, vertexColors } = this;
    Object.assign(this, {
      colorNode: colorNode ?? sampledAt(materialColor, this.animatedUv()),
      vertexColors: false,
    });
    super.setupDiffuseColor(builder);
    Object.assign(this, { colorNode, vertexColors });
  }

  override setupNormal(): Node {
    const normal = sampledAt(materialNormal as unknown as Node<'vec3'>, this.animatedUv());
    return valuesOf(this).isOutline ? normal.negate() : normal;
  }

  override setupLightingModel(): LightingModel {
    return new ToonLighting();
  }

  override setupLighting(builder: NodeBuilder): Node {
    const { isOutline, shadingShiftTexture } = valuesOf(this);
    const at = this.animatedUv();
    const shiftMap = shadingShiftTexture ? this.sample('shadingShiftTexture', at).r : float(0);
    const lit = vec3(0).toVar();
    shade.assign(colourOf('shadeColorFactor').mul(this.sample('shadeMultiplyTexture', at).rgb));
    shift.assign(numberOf('shadingShiftFactor').add(shiftMap.mul(numberOf('shadingShiftTextureScale'))));
    rimLight.assign(vec3(0));
    lit.assign(sampledAt(super.setupLighting(builder), at));
    const rimMix = mix(vec3(1), rimLight.div(Math.PI), numberOf('rimLightingMixFactor'));
    lit.addAssign(this.rim().mul(this.sample('rimMultiplyTexture', at).rgb).mul(rimMix));
    return isOutline
      ? colourOf('outlineColorFactor').mul(mix(vec3(1), lit, numberOf('outlineLightingMixFactor')))
      : lit;
  }

  /** White, where it has no such texture. */
  private sample(name: MapName, at: Node<'vec2'>): Node<'vec4'> {
    return valuesOf(this)[name]
      ? sampledAt(materialReference(name, 'texture') as unknown as Node<'vec4'>, at)
      : vec4(1);
  }

  private animatedUv(): Node<'vec2'> {
    const mask = this.sample('uvAnimationMaskTexture', uv()).b;
    const angle = numberOf('uvAnimationRotationPhase').mul(mask);
    const from = uv().sub(0.5);
    const turned = from.mul(cos(angle)).add(vec2(from.y, from.x.negate()).mul(sin(angle)));
    return turned
      .add(0.5)
      .add(vec2(numberOf('uvAnimationScrollXOffset'), numberOf('uvAnimationScrollYOffset')).mul(mask));
  }

  private rim(): Node<'vec3'> {
    const toEye = positionView.negate().normalize();
    const edge = dot(toEye, normalView).oneMinus().add(numberOf('parametricRimLiftFactor')).saturate();
    const rim = colourOf('parametricRimColorFactor').mul(
      edge.max(1e-6).pow(numberOf('parametricRimFresnelPowerFactor')),
    );
    if (!valuesOf(this).matcapTexture) return rim;
    const across = vec3(toEye.z, 0, toEye.x.negate()).normalize();
    const onSphere = vec2(dot(across, normalView), dot(cross(toEye, across), normalView).negate());
    return rim.add(
      colourOf('matcapFactor').mul(this.sample('matcapTexture', onSphere.mul(0.5).add(0.5)).rgb),
    );
  }
}

const valuesOf = (material: NodeMaterial): Values => material as unknown as Values;
