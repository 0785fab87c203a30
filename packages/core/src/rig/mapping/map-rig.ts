import { BONE_NAMES, type BoneName } from '../../humanoid/bones.ts';
import type { BoneMap, Rig } from '../rig.ts';

export interface Mapping {
  nodes: BoneMap;
}

const CMU_TRUNK = {
  hips: 'Hips',
  spine: 'LowerBack',
  chest: 'Spine',
  upperChest: 'Spine1',
  neck: 'Neck',
  head: 'Head',
};
const CMU_LIMBS = {
  Shoulder: 'Shoulder',
  UpperArm: 'Arm',
  LowerArm: 'ForeArm',
  Hand: 'Hand',
  UpperLeg: 'UpLeg',
  LowerLeg: 'Leg',
  Foot: 'Foot',
  Toes: 'ToeBase',
};

/** Finds which node plays each humanoid bone, by CMU's names. */
export function mapRig(rig: Rig): Mapping {
  const names: Partial<Record<BoneName, string>> = { ...CMU_TRUNK };
  for (const [part, name] of Object.entries(CMU_LIMBS)) {
    names[`left${part}` as BoneName] = `Left${name}`;
    names[`right${part}` as BoneName] = `Right${name}`;
  }
  return {
    nodes: Int32Array.from(BONE_NAMES, (bone) => rig.nodes.findIndex((node) => node.name === names[bone])),
  };
}
