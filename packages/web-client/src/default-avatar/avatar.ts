import { Group, Matrix4, MeshStandardMaterial, SkinnedMesh, Sphere, Vector3 } from 'three';
import { outfitColours } from './colours.ts';
import { MasterPose } from './master-pose.ts';
import type { AvatarPart } from './parts.ts';

/** The wearer's own head is on this layer alone. Enable it on a mirror's camera. */
export const OWN_HEAD_LAYER = 30;

/** The group follows the hips, and no pose of the tallest person leaves this sphere around them. */
const BOUNDS = new Sphere(new Vector3(), 2);

/** The default avatar: shared parts, tinted for one member, that follow one master pose. */
export class Avatar extends Group {
  readonly masterPose = new MasterPose();
  private readonly materials: MeshStandardMaterial[] = [];

  constructor(parts: readonly AvatarPart[], seed: number, isOwn: boolean) {
    super();
    const colours = outfitColours(seed);
    for (const { name, geometry, onHead, tint } of parts) {
      const color = tint === 'none' ? 0xffffff : colours[tint];
      const material = new MeshStandardMaterial({ color, vertexColors: true, roughness: 0.75 });
      const mesh = new SkinnedMesh(geometry, material);
      mesh.name = name;
      mesh.bindMode = 'detached';
      mesh.bind(this.masterPose, new Matrix4());
      mesh.boundingSphere = BOUNDS;
      mesh.castShadow = true;
      // three.js would test rays against the unposed mesh.
      mesh.raycast = () => {};
      if (isOwn && onHead) mesh.layers.set(OWN_HEAD_LAYER);
      this.materials.push(material);
      this.add(mesh);
    }
  }

  /** The parts' geometry is shared, and stays. */
  override dispose(): void {
    this.removeFromParent();
    this.masterPose.dispose();
    for (const material of this.materials) material.dispose();
  }
}
