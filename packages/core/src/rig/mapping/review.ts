import { BODY_BONE_COUNT, BONE_NAMES, PARENTS, type BoneName } from '../../humanoid/bones.ts';
import { isDescendant, type BoneMap, type Rig } from '../rig.ts';
import { nodeLabel } from './find-node.ts';
import { readName } from './names.ts';
import type { Bone } from './skeleton.ts';

/** Confidence in a bone, by what its node's name says of it. */
export const CONFIDENCE = { agrees: 1, silent: 0.75, disagrees: 0.55 };

export function nameVerdict(name: BoneName, bone: Bone): keyof typeof CONFIDENCE {
  const expected = readName(name);
  if (bone.side && expected.side && bone.side !== expected.side) return 'disagrees';
  if (bone.parts.length === 0) return 'silent';
  if (bone.finger && !expected.finger) return 'disagrees';
  const part = expected.finger ? 'finger' : expected.parts[0];
  return bone.parts.includes(part) ? 'agrees' : 'disagrees';
}

/** A sentence for each bone that does not hang from the mapped bone above it. */
export function hierarchyNotes(rig: Rig, nodes: BoneMap): string[] {
  return BONE_NAMES.flatMap((name, bone) => {
    let parent = PARENTS[bone];
    while (parent >= 0 && nodes[parent] < 0) parent = PARENTS[parent];
    if (nodes[bone] < 0 || parent < 0 || isDescendant(rig, nodes[bone], nodes[parent])) return [];
    const [own, above] = [bone, parent].map((index) => nodeLabel(rig, nodes[index]));
    return [`${name} ("${own}") does not hang from ${BONE_NAMES[parent]} ("${above}").`];
  });
}

export function overallConfidence(nodes: BoneMap, boneConfidence: Float64Array): number {
  const mapped = boneConfidence.filter((_, bone) => bone < BODY_BONE_COUNT && nodes[bone] >= 0);
  return mapped.reduce((total, value) => total + value, 0) / mapped.length;
}
