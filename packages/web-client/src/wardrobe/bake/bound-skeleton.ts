import { findNode, type Binding, type Mapping, type Rig, type RigProfile } from '@kinroom/core';
import type { Matrix4, Object3D } from 'three';
import { describeNodes, matrixOf } from '../../model/load/describe-rig.ts';

/** The skeleton that parts follow. A skinning matrix is a bone's world matrix × its inverse bind. */
export class BoundSkeleton {
  readonly rig: Rig;
  /** The model's own objects, parallel to `rig.nodes`. */
  readonly objects: readonly Object3D[];
  /** The profile that it was made with, which its figures use too. */
  readonly profile: RigProfile;
  readonly mapping: Mapping;
  readonly binding: Binding;
  /** @internal The nodes of `rig` that parts may be skinned to, in the palette's order. Parents come first. */
  readonly bones: readonly number[];
  /** @internal By node: its matrix at rest, in the rig's space. */
  readonly restMatrices: readonly Matrix4[];
  /** @internal Parallel to `bones`. */
  readonly inverseBinds: readonly Matrix4[];
  /** @internal Its file's springs, unchecked: `readSprings` takes them. */
  readonly springs: unknown;
  private readonly nodesByName = new Map<string, number>();

  constructor(
    model: Object3D,
    profile: RigProfile,
    bind: (rig: Rig, profile: RigProfile) => { mapping: Mapping; binding: Binding },
    describe = describeNodes,
  ) {
    const { rig, objects } = describe(model);
    this.objects = objects;
    this.springs = model.userData.kinroomSprings;
    // In a file with no skin no node is marked as a joint, so all of them count.
    const hasJoints = rig.nodes.some(({ isJoint }) => isJoint);
    this.rig = hasJoints ? rig : { ...rig, nodes: rig.nodes.map((node) => ({ ...node, isJoint: true })) };
    this.profile = profile;
    ({ mapping: this.mapping, binding: this.binding } = bind(this.rig, profile));
    const { nodes } = this.rig;
    const rests: Matrix4[] = [];
    for (const node of nodes) {
      rests.push(node.parent < 0 ? matrixOf(node) : matrixOf(node).premultiply(rests[node.parent]));
    }
    this.restMatrices = rests;
    this.bones = [...nodes.keys()].filter((node) => nodes[node].isJoint || this.binding.nodes.includes(node));
    this.inverseBinds = this.bones.map((node) => rests[node].clone().invert());
    for (const node of this.bones.toReversed()) this.nodesByName.set(nodes[node].name, node);
  }

  /** @internal `springs`, or undefined if they are at fault. The built-in wardrobe's need no check. */
  checkedSprings(): unknown {
    return this.springs;
  }

  /** @internal The place in `bones` of the bone with this name, or -1. */
  indexOf(name: string): number {
    if (name === '') return -1;
    if (!this.nodesByName.has(name)) this.nodesByName.set(name, findNode(this.rig, name));
    return this.bones.indexOf(this.nodesByName.get(name)!);
  }

  /** @internal The humanoid bone that a node plays, or else that its nearest such ancestor does, or -1. */
  humanoidBoneAt(node: number): number {
    if (node < 0) return -1;
    const bone = this.binding.nodes.indexOf(node);
    return bone >= 0 ? bone : this.humanoidBoneAt(this.rig.nodes[node].parent);
  }
}
