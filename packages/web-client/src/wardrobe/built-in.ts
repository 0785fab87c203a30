// The built-in wardrobe is one file whose bones have the humanoid's own names, so nothing in it needs recognising.
import {
  BONE_COUNT,
  BONE_NAMES,
  Binding,
  DEFAULT_MANIFEST,
  findNode,
  loadOwnFile,
  type Manifest,
  type Mapping,
  type Rig,
  type RigProfile,
} from '@kinroom/core';
import { Matrix4, type Object3D } from 'three';
import { adoptScene } from '../model/load/describe-rig.ts';
import type { LoadAvatarOptions } from '../model/load/load-avatar.ts';
import { bakeMatched } from './bake/bake-matched.ts';
import type { MasterSkeleton, bakeMeshes } from './bake/bake.ts';
import { BoundSkeleton } from './bake/bound-skeleton.ts';
import type { JointMatch } from './bake/match-joints.ts';

/** A wardrobe's manifest, and the functions that read its files. The built-in ones need far less code. */
export interface WardrobeReader {
  manifest: Manifest;
  /** The URL that its skeleton's and parts' files are relative to. Absent for the built-in ones. */
  partsUrl?: URL;
  load: (url: URL, options: LoadAvatarOptions) => Promise<{ scene: Object3D }>;
  masterOf: (model: Object3D, profile?: RigProfile) => MasterSkeleton;
  bake: typeof bakeMeshes;
}

export const BUILT_IN: WardrobeReader = {
  manifest: DEFAULT_MANIFEST,
  load: ({ href }) => loadOwnFile(href, loadModel),
  masterOf: (model, profile = {}) => new BoundSkeleton(model, profile, bindByName),
  bake: (source, master, options = {}) => bakeMatched(source, master, options, () => ownJoints(master)),
};

async function loadModel(url: string): Promise<{ scene: Object3D }> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const [bytes, { GLTFLoader }, { MeshoptDecoder }] = await Promise.all([
    response.arrayBuffer(),
    import('three/addons/loaders/GLTFLoader.js'),
    import('three/addons/libs/meshopt_decoder.module.js'),
  ]);
  // A server that lacks the file often answers with its home page.
  if (new TextDecoder().decode(bytes.slice(0, 4)) !== 'glTF')
    throw new Error('this is not a glTF, GLB or VRM file');
  const gltf = await new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).parseAsync(bytes, '');
  adoptScene(gltf);
  return gltf;
}

function bindByName(rig: Rig, profile: RigProfile): { mapping: Mapping; binding: Binding } {
  const nodes = Int32Array.from(BONE_NAMES, (name) => findNode(rig, name));
  const boneConfidence = new Float64Array(BONE_COUNT).fill(1);
  return {
    mapping: { nodes, method: 'names', confidence: 1, boneConfidence, notes: [] },
    binding: new Binding(rig, nodes, profile),
  };
}

function ownJoints({ bones, objects }: MasterSkeleton): Map<Object3D, JointMatch> {
  return new Map(bones.map((node, bone) => [objects[node], { bone, isShared: true, refit: new Matrix4() }]));
}
