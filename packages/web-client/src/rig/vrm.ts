// What is used of @pixiv/three-vrm. Its own declarations do not resolve under Node's rules for modules.
import type { Material, Mesh, Object3D, Vector3 } from 'three';
import type { GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';

/** three-vrm's `VRM`. */
export interface Vrm {
  humanoid: { normalizedHumanBonesRoot: Object3D };
  expressionManager?: VrmExpressions;
  firstPerson?: { meshAnnotations: { type: string; meshes: Mesh[] }[] };
  springBoneManager?: VrmSprings;
  nodeConstraintManager?: { update(): void };
  materials?: (Material & { update?(seconds: number): void })[];
}

export interface VrmExpressions {
  expressions: { expressionName: string; weight: number; binds: object[]; deleteBind(bind: object): void }[];
  update(): void;
}

export interface VrmSprings {
  addJoint(joint: object): void;
  setInitState(): void;
  reset(): void;
  update(seconds: number): void;
}

interface VrmLibrary {
  VRMLoaderPlugin: new (parser: GLTFParser, options: { autoUpdateHumanBones: boolean }) => GLTFLoaderPlugin;
  VRMSpringBoneManager: new () => VrmSprings;
  VRMSpringBoneJoint: new (
    bone: Object3D,
    child: Object3D | null,
    settings: { stiffness: number; dragForce: number; gravityPower: number; gravityDir: Vector3 },
  ) => object;
}

export const loadVrmLibrary = async (): Promise<VrmLibrary> =>
  (await import('@pixiv/three-vrm')) as unknown as VrmLibrary;
