import type { Build } from '@kinroom/core';
import {
  Group,
  Matrix4,
  Skeleton,
  SkinnedMesh,
  type Bone,
  type ColorRepresentation,
  type Material,
  type Object3D,
} from 'three';
import { leaveOutOfRig } from '../../model/load/describe-rig.ts';
import type { BakedMesh } from '../../wardrobe/bake/bake.ts';
import { inverseBindsFor } from '../../wardrobe/bake/build.ts';
import type { MasterSkeleton } from '../../wardrobe/bake/master-skeleton.ts';
import { tintOnDraw, tintedMaterial } from './tint.ts';

/**
 * Baked parts that share one set of bone matrices, whatever moves the bones. Use it to dress a model that you
 * animate yourself. Add it anywhere in the bones' scene.
 */
export class MasterPose extends Group {
  /** What all its parts are skinned to. */
  readonly skeleton: Skeleton;
  private readonly worn = new Map<string, { group: Group; materials: Material[] }>();

  /** It follows the bones of the master's own model, unless `objects` gives an object for each node of its rig. */
  constructor(master: MasterSkeleton, build?: Build, objects: readonly Object3D[] = master.objects) {
    super();
    const bones = master.bones.map((node) => objects[node] as Bone);
    this.skeleton = new Skeleton(bones, inverseBindsFor(master, build));
    leaveOutOfRig(this);
  }

  /** Replaces what the slot holds. The meshes' geometry and textures are shared, and stay the caller's. */
  wear(slot: string, meshes: readonly BakedMesh[], tint?: ColorRepresentation): Group {
    this.takeOff(slot);
    const group = Object.assign(new Group(), { name: slot });
    const materials = meshes.map((mesh) => tintedMaterial(mesh, tint));
    meshes.forEach(({ geometry }, index) => {
      const mesh = new SkinnedMesh(geometry, materials[index]);
      const names = (geometry.userData.morphNames ?? []) as string[];
      mesh.name = geometry.name;
      if (names.length > 0)
        mesh.morphTargetDictionary = Object.fromEntries(names.map((name, at) => [name, at]));
      mesh.bind(this.skeleton, new Matrix4());
      // three.js keeps the first bounds that it computes, and a moving body soon leaves them.
      mesh.frustumCulled = false;
      mesh.castShadow = mesh.receiveShadow = true;
      mesh.onBeforeRender = tintOnDraw;
      group.add(mesh);
    });
    this.worn.set(slot, { group, materials });
    this.add(group);
    return group;
  }

  /** Empties a slot. The meshes stay the caller's. */
  takeOff(slot: string): void {
    const part = this.worn.get(slot);
    part?.group.removeFromParent();
    for (const material of part?.materials ?? []) material.dispose();
    this.worn.delete(slot);
  }

  /** Takes off all parts, frees the skeleton's texture, and leaves the scene. */
  override dispose(): void {
    for (const slot of this.worn.keys()) this.takeOff(slot);
    this.skeleton.dispose();
    this.removeFromParent();
    // Older releases of three.js have none.
    super.dispose?.();
  }
}
