import { ARMS, BODY_BONE_COUNT, BONE_COUNT, FINGER_BONES_PER_HAND, Joint, LEGS } from '../humanoid/bones.ts';
import type { Joints } from '../humanoid/kinematics.ts';
import { LIMBS, swingLimb, type Placed } from '../humanoid/limbs.ts';
import type { Shape } from '../humanoid/shape.ts';
import * as quat from '../math/quat.ts';
import type { Quat } from '../math/quat.ts';
import { clamp, views } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import type { Vec3 } from '../math/vec3.ts';
import type { Binding } from '../rig/binding.ts';
import { adaptationOf, type LimbPlacer } from './adaptation.ts';
import type { RetargetFit } from './fit.ts';
import { IK_ENDS, type IkBlend, type RetargetOptions } from './options.ts';

/** Where IK draws a limb's end, in the pose's space. The rotation is from the T-pose. */
export interface IkGoal {
  position: Vec3;
  rotation: Quat;
}

const have = vec3.create();
const want = vec3.create();
const swing = quat.create();
const wrist = quat.create();

/** Where an avatar's humanoid bones go for one pose, in the pose's space. Rotations are from the T-pose. */
export class Targets implements Placed {
  readonly positions: readonly Vec3[] = views(new Float64Array(BONE_COUNT * 3), 0, BONE_COUNT, 3);
  readonly rotations: readonly Quat[] = views(new Float64Array(BONE_COUNT * 4), 0, BONE_COUNT, 4);
  isFirstPerson = false;
  /** The pose's `seated`. */
  seated = 0;
  private readonly binding: Binding;
  /** Made on first use, since most avatars never need it. */
  private placer: LimbPlacer | undefined;
  /** The mapped bones, and the limbs' ends, which IK and the floor need even where the rig has none. */
  private readonly bones: Int8Array;
  /** `bones` in two lists: trunk and limbs, then face and fingers. */
  private readonly bodyBones: Int8Array;
  private readonly smallBones: Int8Array;
  /** Pairs of a bone and the next, between which a pinned trunk or clavicle is stretched. */
  private readonly struts: readonly (readonly [number, number])[];

  constructor(binding: Binding) {
    const { nodes, mappedParents } = binding;
    this.binding = binding;
    const all = Array.from(nodes.keys());
    this.bones = Int8Array.from(
      all.filter(
        (bone) => nodes[bone] >= 0 || LIMBS.some(({ lower, end }) => end === bone && nodes[lower] >= 0),
      ),
    );
    this.bodyBones = this.bones.filter((bone) => bone < BODY_BONE_COUNT);
    this.smallBones = this.bones.slice(this.bodyBones.length);
    this.struts = [Joint.chest, Joint.upperChest, Joint.neck, Joint.head, ...ARMS.map((arm) => arm.upper)]
      .map((bone) => [mappedParents[bone], bone] as const)
      .filter(
        ([parent, bone]) =>
          nodes[bone] >= 0 && parent > Joint.hips && (bone <= Joint.head || parent === bone - 1),
      );
  }

  update(
    person: Joints,
    fit: RetargetFit,
    ik: RetargetOptions['ik'],
    goals: readonly (IkGoal | undefined)[],
    withSmallBones = true,
  ): void {
    const { positions, rotations } = this;
    const bones = withSmallBones ? this.bones : this.bodyBones;
    for (let i = 0; i < bones.length; i++) {
      const bone = bones[i];
      quat.multiply(rotations[bone], person.rotations[fit.bones[bone].source], fit.bones[bone].turn);
    }
    vec3.add(positions[0], person.positions[0], fit.bones[0].offset);
    this.place(person, fit, this.bodyBones);
    if (fit.bones[0].pin >= 0) this.aimStruts(fit);
    else if (fit.isAdaptive) {
      this.placer ??= adaptationOf(this.binding)!.createPlacer(this, person);
      this.placer.update(fit, this.isFirstPerson, this.seated);
    } else {
      this.settle(person, fit);
      this.place(person, fit, this.bodyBones);
    }
    if (withSmallBones) this.place(person, fit, this.smallBones);
    for (let limb = 0; ik && limb < LIMBS.length; limb++) {
      const blend = ik[IK_ENDS[limb]];
      if (blend?.position || blend?.rotation) this.blendIk(person, fit, limb, blend, goals[limb]);
    }
  }

  private place(person: Joints, fit: RetargetFit, bones: Int8Array): void {
    const { positions, rotations } = this;
    for (let i = 0; i < bones.length; i++) {
      const bone = bones[i];
      const { pin, parent, offset } = fit.bones[bone];
      const from = pin < 0 ? parent : pin;
      if (from < 0) continue;
      const origin = (pin < 0 ? positions : person.positions)[from];
      if (offset[0] === 0 && offset[1] === 0 && offset[2] === 0) vec3.copy(positions[bone], origin);
      else vec3.transform(positions[bone], origin, (pin < 0 ? rotations : person.rotations)[from], offset);
    }
  }

  /** Moves the hips until the lower sole is as high as the person's, or on a seat the thighs, or with no legs the head. */
  private settle(person: Joints, fit: RetargetFit): void {
    const { shape, hasLegs, nodes } = this.binding;
    const hips = this.positions[Joint.hips];
    if (hasLegs && nodes[Joint.leftLowerLeg] >= 0 && nodes[Joint.rightLowerLeg] >= 0) {
      const soles = lowestSole(person, fit.person, 1) - lowestSole(this, shape, fit.bones[0].size);
      const sockets = person.positions[Joint.leftUpperLeg][1] - this.positions[Joint.leftUpperLeg][1];
      hips[1] += soles + (sockets - soles) * this.seated;
      hips[1] += fit.bones[0].offset[1];
    } else {
      vec3.subtract(hips, vec3.add(hips, hips, person.positions[Joint.head]), this.positions[Joint.head]);
    }
  }

  private aimStruts(fit: RetargetFit): void {
    const { positions, rotations, struts } = this;
    for (let i = 0; i < struts.length; i++) {
      const bone = struts[i][0];
      const next = struts[i][1];
      // Both are taken from the T-pose, so that stretching alone turns nothing.
      const pinned = fit.bones[next];
      const from = fit.bones[bone];
      vec3.add(have, fit.person.rest[pinned.pin], pinned.offset);
      vec3.subtract(have, vec3.subtract(have, have, fit.person.rest[from.pin]), from.offset);
      if (vec3.length(have) < 0.03 * from.size) continue;
      vec3.rotate(have, quat.divide(swing, rotations[bone], from.turn), have);
      quat.between(swing, have, vec3.subtract(want, positions[next], positions[bone]));
      quat.multiply(rotations[bone], swing, rotations[bone]);
    }
  }

  private blendIk(
    person: Joints,
    fit: RetargetFit,
    index: number,
    blend: IkBlend,
    goal: IkGoal | undefined,
  ): void {
    const { positions, rotations } = this;
    const { nodes, shape } = this.binding;
    const limb = LIMBS[index];
    const isArm = index < ARMS.length;
    const { pin, turn } = fit.bones[limb.end];
    if ((pin >= 0 && !goal) || (nodes[limb.end] < 0 && nodes[limb.lower] < 0)) return;
    const goalRotation = goal?.rotation ?? person.rotations[limb.end];
    const lift = isArm ? 0 : shape.rest[limb.end][1] * fit.bones[0].size - fit.person.rest[limb.end][1];
    vec3.transform(
      want,
      goal?.position ?? person.positions[limb.end],
      goalRotation,
      vec3.set(want, 0, lift, 0),
    );
    vec3.lerp(want, positions[limb.end], want, clamp(blend.position ?? 0, 0, 1));
    vec3.copy(have, positions[limb.end]);

    // With no rotation IK, the hand or foot keeps its angle to the limb.
    quat.copy(wrist, rotations[limb.end]);
    if (nodes[limb.upper] < 0 || nodes[limb.lower] < 0) vec3.copy(positions[limb.end], want);
    else if (blend.position) {
      quat.relative(wrist, rotations[limb.lower], wrist);
      swingLimb(this, limb, want);
      quat.multiply(wrist, rotations[limb.lower], wrist);
    }
    quat.slerp(wrist, wrist, quat.multiply(swing, goalRotation, turn), clamp(blend.rotation ?? 0, 0, 1));
    quat.divide(swing, wrist, rotations[limb.end]);
    quat.copy(rotations[limb.end], wrist);

    const first = isArm ? ARMS[index].firstFinger : limb.end + 1;
    for (let bone = first; bone < first + (isArm ? FINGER_BONES_PER_HAND : 1); bone++) {
      if (nodes[bone] < 0) continue;
      quat.multiply(rotations[bone], swing, rotations[bone]);
      vec3.transform(positions[bone], positions[limb.end], swing, vec3.subtract(want, positions[bone], have));
    }
  }
}

/** The height of the lowest heel or ball. */
function lowestSole({ positions, rotations }: Placed, shape: Shape, size: number): number {
  let lowest = Infinity;
  for (let side = 0; side < 2; side++) {
    const { end, toes } = LEGS[side];
    for (let ball = 0; ball < 2; ball++) {
      vec3.set(have, 0, -shape.rest[end][1] * size, ball * shape.offsets[toes][2] * size);
      lowest = Math.min(lowest, vec3.transform(have, positions[end], rotations[end], have)[1]);
    }
  }
  return lowest;
}
