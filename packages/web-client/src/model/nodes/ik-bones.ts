import { IK_ENDS, LIMBS, quat, vec3, type IkEnd, type Retargeter } from '@kinroom/core';
import { Matrix4, Object3D, Quaternion, Vector3 } from 'three';
import { leaveOutOfRig } from '../load/describe-rig.ts';

const matrix = new Matrix4();
const position = new Vector3();
const rotation = new Quaternion();
const scale = new Vector3();

/** Objects at the source's wrists and ankles, and the app's own goals for the limbs. */
export class IkBones {
  readonly bones = Object.fromEntries(
    IK_ENDS.map((end) => [end, Object.assign(new Object3D(), { name: `ik_${end}` })]),
  ) as Record<IkEnd, Object3D>;
  readonly targets: Partial<Record<IkEnd, Object3D>> = {};
  /** A child of the model that undoes the model's transform, so that it is the pose's space. */
  readonly space = new Object3D();
  private readonly goals = LIMBS.map(() => ({ position: vec3.create(), rotation: quat.create() }));

  constructor() {
    leaveOutOfRig(this.space);
    this.space.name = 'ik_root';
    this.space.matrixAutoUpdate = false;
    this.space.add(...Object.values(this.bones));
  }

  /** Puts the bones on the retargeter's person, then hands it the targets, which may hang from those bones. */
  update(model: Object3D, { person, goals }: Retargeter, poseScale: number): void {
    if (this.space.parent !== model) model.add(this.space);
    for (let limb = 0; limb < LIMBS.length; limb++) {
      const bone = this.bones[IK_ENDS[limb]];
      bone.position.fromArray(person.positions[LIMBS[limb].end]);
      bone.quaternion.fromArray(person.rotations[LIMBS[limb].end]);
    }
    this.followModel(model, poseScale);
    for (let limb = 0; limb < LIMBS.length; limb++) {
      const target = this.targets[IK_ENDS[limb]];
      const goal = this.goals[limb];
      goals[limb] = target && goal;
      if (!target) continue;
      target.updateWorldMatrix(true, false);
      this.space.updateWorldMatrix(true, false);
      matrix
        .copy(this.space.matrixWorld)
        .invert()
        .multiply(target.matrixWorld)
        .decompose(position, rotation, scale);
      vec3.set(goal.position, position.x, position.y, position.z);
      quat.set(goal.rotation, rotation.x, rotation.y, rotation.z, rotation.w);
    }
  }

  followModel(model: Object3D, poseScale: number): void {
    if (model.matrixAutoUpdate) model.updateMatrix();
    this.space.matrix.copy(model.matrix).invert().scale(scale.setScalar(poseScale));
    this.space.matrixWorldNeedsUpdate = true;
  }
}
