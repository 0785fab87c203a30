// What is used of @pixiv/three-vrm. Its own declarations do not resolve under Node's rules for modules.
import type { EyesProfile } from '@kinroom/core';
import type { Material, Mesh, Object3D, Vector3 } from 'three';
import type { GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';

/** A `VRM` of @pixiv/three-vrm. Cast it to that type to use the rest of it. */
export interface Vrm {
  /** three-vrm's humanoid. kinroom poses the model's real bones, and not its normalized ones. */
  humanoid: {
    normalizedHumanBonesRoot: Object3D;
    /** @internal */
    humanBones?: Record<string, { node: Object3D }>;
    /** @internal */
    getRawBoneNode?(name: 'hips'): Object3D | null;
  };
  /** @internal */
  meta?: object;
  /** @internal */
  expressionManager?: VrmExpressions;
  /** @internal */
  lookAt?: { applier: VrmRangeMaps; offsetFromHeadBone: Vector3; faceFront: Vector3 };
  /** @internal */
  firstPerson?: { meshAnnotations: { type: string; meshes: Mesh[] }[] };
  /** @internal */
  springBoneManager?: VrmSprings;
  /** @internal */
  nodeConstraintManager?: VrmConstraints;
  /** @internal */
  materials?: (Material & {
    update?(seconds: number): void;
    outlineWidthMode?: string;
    outlineWidthFactor?: number;
  })[];
}

export interface VrmExpressions {
  expressions: VrmExpression[];
  registerExpression(expression: VrmExpression): void;
}

export interface VrmExpression {
  expressionName: string;
  weight: number;
  outputWeight: number;
  isBinary: boolean;
  overrideBlink: string;
  overrideLookAt: string;
  overrideMouth: string;
  overrideBlinkAmount: number;
  overrideLookAtAmount: number;
  overrideMouthAmount: number;
  binds: readonly VrmBind[];
  addBind(bind: object): void;
  deleteBind(bind: object): void;
}

/** Of a morph target, which has `primitives` and `index`, or of a material's colour or texture. */
interface VrmBind {
  primitives?: Mesh[];
  index?: number;
  material?: Material;
  applyWeight(weight: number): void;
  clearAppliedWeight(): void;
}

/** From degrees of gaze to degrees of an eye bone, or to an expression's weight. */
export interface VrmRangeMap {
  inputMaxValue: number;
  outputScale: number;
}

export type VrmRangeMaps = Record<
  `rangeMap${'HorizontalInner' | 'HorizontalOuter' | 'VerticalDown' | 'VerticalUp'}`,
  VrmRangeMap
>;

/** By scene: the VRMs that `loadAvatar` made, and their clones. */
export const loadedVrms = new WeakMap<Object3D, Vrm>();

export function looksByExpression(vrm: Vrm | undefined, { drive = 'auto' }: EyesProfile = {}): boolean {
  return drive === 'auto' && 'expressions' in (vrm?.lookAt?.applier ?? {});
}

interface VrmConstraints {
  constraints: Iterable<{
    destination: Object3D;
    source: Object3D;
    weight: number;
    aimAxis?: string;
    rollAxis?: string;
  }>;
  addConstraint(constraint: object): void;
  setInitState(): void;
  update(): void;
}

export type VrmCollider = Object3D & { shape: { radius?: number } };

export interface VrmSpringJoint {
  bone: Object3D;
  child: Object3D | null;
  center: Object3D | null;
  /** Where the bone ends, in its own space. */
  initialLocalChildPosition: Vector3;
  settings: { stiffness: number; gravityPower: number; hitRadius: number };
  colliderGroups: { colliders: VrmCollider[] }[];
}

export interface VrmSprings {
  joints: Iterable<VrmSpringJoint>;
  colliders: VrmCollider[];
  addJoint(joint: object): void;
  setInitState(): void;
  reset(): void;
  update(seconds: number): void;
}

export interface VrmLibrary {
  VRMLoaderPlugin: new (
    parser: GLTFParser,
    options: { autoUpdateHumanBones: boolean; mtoonMaterialPlugin?: GLTFLoaderPlugin },
  ) => GLTFLoaderPlugin;
  MToonMaterialLoaderPlugin: new (
    parser: GLTFParser,
    options: { materialType?: new () => Material },
  ) => GLTFLoaderPlugin;
  VRMRequiredHumanBoneName: Record<string, string>;
  VRMSpringBoneCollider: new (shape: object) => VrmCollider;
  VRMSpringBoneColliderShapeCapsule: new (ends: { offset: Vector3; tail: Vector3 }) => object;
  VRMSpringBoneManager: new () => VrmSprings;
  VRMSpringBoneJoint: new (
    bone: Object3D,
    child: Object3D | null,
    settings: { stiffness: number; dragForce: number; gravityPower: number; gravityDir: Vector3 },
  ) => object;
}

export const loadVrmLibrary = async (): Promise<VrmLibrary> =>
  (await import('@pixiv/three-vrm')) as unknown as VrmLibrary;

/** Another object of one of three-vrm's classes. */
export function another<Item extends object>(item: Item, ...given: unknown[]): Item {
  return new (item.constructor as new (...given: unknown[]) => Item)(...given);
}
