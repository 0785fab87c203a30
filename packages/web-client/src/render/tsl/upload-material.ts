import { diffuseColor, emissive, float, mix, property, vec3 } from 'three/tsl';
import {
  EnvironmentNode,
  MeshStandardNodeMaterial,
  PhysicalLightingModel,
  type LightingModelDirectInput,
  type Node,
  type NodeBuilder,
} from 'three/webgpu';
import { holdShadow, toonReflectance, unshadowed } from '../../model/toon-light.ts';
import { Shading } from '../uploads/decoded.ts';

export interface UploadShading {
  /** One of `Shading`. */
  kind: Node<'float'>;
  shade: Node<'vec3'>;
  sharpness: Node<'float'>;
  shift: Node<'float'>;
  /** The member's. */
  tint: Node<'vec3'>;
}

const toonLight = property('vec3', 'toonLight');
const toonShade = property('vec3', 'toonShade');

const irradianceOf = ({ context }: NodeBuilder): Node<'vec3'> =>
  (context as { irradiance: Node<'vec3'> }).irradiance;
const reflected = (irradiance: Node<'vec3'>): Node<'vec3'> => irradiance.mul(diffuseColor.rgb).div(Math.PI);

/** Lights a surface both as PBR and as a toon. */
class UploadLighting extends PhysicalLightingModel {
  private readonly shading: UploadShading;

  constructor(shading: UploadShading) {
    super();
    this.shading = shading;
  }

  override direct(input: LightingModelDirectInput, builder: NodeBuilder): void {
    const { light, through } = unshadowed(input.lightColor);
    const toon = { ...this.shading, colour: diffuseColor.rgb, shade: toonShade };
    toonLight.addAssign(light.mul(toonReflectance(toon, input.lightDirection, through)));
    super.direct({ ...input, lightColor: light.mul(through) }, builder);
  }

  override indirect(builder: NodeBuilder): void {
    toonLight.addAssign(reflected(irradianceOf(builder)));
    super.indirect(builder);
  }
}

/** An environment map lights no toon, so what it adds to the irradiance is taken off a toon's light. */
class PbrEnvironment extends EnvironmentNode {
  override setup(builder: NodeBuilder): ReturnType<EnvironmentNode['setup']> {
    toonLight.addAssign(reflected(irradianceOf(builder)));
    const result = super.setup(builder);
    toonLight.subAssign(reflected(irradianceOf(builder)));
    return result;
  }
}

/** A surface that is PBR, toon or unlit as its data says, so that unlike avatars share a shader. */
export class UploadMaterial extends MeshStandardNodeMaterial {
  private readonly shading: UploadShading;

  constructor(shading: UploadShading) {
    super();
    this.shading = shading;
    this.receivedShadowNode = holdShadow;
  }

  override setupEnvironment(builder: NodeBuilder): EnvironmentNode | null {
    const environment = super.setupEnvironment(builder) as EnvironmentNode | null;
    return environment && new PbrEnvironment(environment.envNode);
  }

  override setupLightingModel(): UploadLighting {
    return new UploadLighting(this.shading);
  }

  override setupLighting(builder: NodeBuilder): Node {
    const { kind, shade, tint } = this.shading;
    const lit = vec3(0).toVar();
    toonLight.assign(vec3(0));
    toonShade.assign(shade);
    lit.assign(super.setupLighting(builder));
    lit.assign(mix(lit, toonLight.add(emissive), float(kind.equal(Shading.toon))));
    return mix(lit, diffuseColor.rgb, float(kind.equal(Shading.unlit))).mul(tint);
  }
}
