import { isBoneName, type RestMesh, type Rig, type RigNode, type SkinSample } from '@kinroom/core';
import { Matrix4, Quaternion, Vector3, type Object3D } from 'three';
import { skinnedMeshesOf, surveySkins, type Indices, type Matrices } from './skin-survey.ts';

/** A model's skeleton as plain data, with the three.js objects that it stands for. */
export interface RigDescription {
  /** What `bindRig` takes. */
  rig: Rig;
  /** The object of each of `rig.nodes`, in the same order. */
  objects: Object3D[];
}

/** What `GLTFLoader` gives. */
export interface LoadedGltf {
  /** The model. */
  scene: Object3D;
  /** The loader's parser, from which a VRM's bone map is read. */
  parser: {
    json: unknown;
    associations: ReadonlyMap<unknown, { nodes?: number; meshes?: number } | undefined>;
  };
}

export type SurfaceSampler = (
  root: Object3D,
  atRest: RestMesh[],
  matrices: Matrices,
  indices: Indices,
) => SkinSample | undefined;

type Transform = Pick<RigNode, 'position' | 'rotation' | 'scale'>;
type Rest = Transform & { saved?: Transform };

const rests = new WeakMap<Object3D, Rest>();

/**
 * `describeRig` less the viewpoint, the choice of rest pose and, without `sample`, the skin. Those need code that the
 * built-in wardrobe does without.
 */
export function describeNodes(root: Object3D, sample?: SurfaceSampler): RigDescription {
  const meshes = skinnedMeshesOf(root);
  const skinned = new Set<Object3D>(meshes.flatMap((mesh) => mesh.skeleton.bones));
  const isJoint = (object: Object3D): boolean =>
    'isBone' in object || skinned.has(object) || declaredBone(object) !== undefined;
  const objects = depthFirst(isJoint(root) ? [root] : root.children);
  const indices = new Map<Object3D | null, number>(objects.map((object, index) => [object, index]));

  const matrices = new Map<Object3D | null, Matrix4>();
  for (const object of objects) {
    matrices.set(object, matrixOf(restOf(object)).premultiply(matrices.get(object.parent) ?? new Matrix4()));
  }
  const { deforming, centres, bounds, meshes: atRest } = surveySkins(root, matrices, indices, isJoint);
  const skin = sample?.(root, atRest, matrices, indices);

  const rig: Rig = {
    nodes: objects.map((object) => ({
      name: originalNameOf(object),
      parent: indices.get(object.parent) ?? -1,
      ...restOf(object),
      isJoint: isJoint(object),
      ...(deforming.size > 0 && { deforms: deforming.has(object) }),
      ...(centres.has(object) && { skinCentre: centres.get(object) }),
    })),
  };
  if (bounds) rig.bounds = bounds;
  if (skin) rig.skin = skin;
  const declared = objects.flatMap((object, index) => {
    const bone = declaredBone(object);
    return bone ? [[bone, index] as const] : [];
  });
  if (declared.length > 0) rig.declared = Object.fromEntries(declared);
  return { rig, objects };
}

/** Marks a loaded scene as a model, and notes its rest pose. */
export function adoptScene({ scene, parser }: LoadedGltf): void {
  scene.userData.isModel = true;
  scene.traverse((object) => {
    const isNode = parser.associations.get(object)?.nodes !== undefined;
    // The loader makes an object of each primitive. Without them, nodes are numbered as the CLI numbers them.
    if (!isNode && 'isMesh' in object && object.children.length === 0) leaveOutOfRig(object);
    restOf(object);
  });
}

/** Makes `describeRig` skip an object and all below it. */
export function leaveOutOfRig(object: Object3D): void {
  object.userData.outsideRig = true;
}

/** The loaded model that an object is in, or else the top of its tree short of the scene. */
export function modelAround(object: Object3D): Object3D {
  const { parent } = object;
  return object.userData.isModel || !parent || 'isScene' in parent ? object : modelAround(parent);
}

/** An object's matrix in the rest pose, in the space of `model`'s rig. */
export function restMatrixOf(object: Object3D, model: Object3D): Matrix4 {
  if (object === model && !('isBone' in object)) return new Matrix4();
  const local = matrixOf(restOf(object));
  return object === model || !object.parent ? local : local.premultiply(restMatrixOf(object.parent, model));
}

export function matrixOf({ position, rotation, scale }: Rest): Matrix4 {
  return new Matrix4().compose(
    new Vector3().fromArray(position),
    new Quaternion().fromArray(rotation),
    new Vector3().fromArray(scale),
  );
}

function depthFirst(tops: readonly Object3D[]): Object3D[] {
  const found: Object3D[] = [];
  for (const pending = tops.toReversed(); pending.length > 0;) {
    const object = pending.pop()!;
    if (object.userData.outsideRig) continue;
    found.push(object);
    pending.push(...object.children.toReversed());
  }
  return found;
}

export function setRest(object: Object3D, { position, rotation, scale, saved }: Rest): void {
  rests.set(object, { position, rotation, scale, saved });
}

function restOf(object: Object3D): Rest {
  const rest = rests.get(object) ?? {
    position: object.position.toArray(),
    rotation: object.quaternion.toArray(),
    scale: object.scale.toArray(),
  };
  rests.set(object, rest);
  return rest;
}

/** An object's name as its file spells it. Loaders rewrite names, and keep the original in `userData`. */
export function originalNameOf({ name, userData }: Object3D): string {
  return [userData.name, userData.originalName].find((kept) => typeof kept === 'string') ?? name;
}

function declaredBone({ userData }: Object3D): string | undefined {
  const bone: unknown = userData.humanoidBone;
  return typeof bone === 'string' && isBoneName(bone) ? bone : undefined;
}
