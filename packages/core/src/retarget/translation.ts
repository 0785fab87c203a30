// Where each node's translation comes from when a clip moves to another rig.
import { Joint } from '../humanoid/bones.ts';
import type { Binding } from '../rig/binding.ts';
import { RigError, isDescendant, type Rig } from '../rig/rig.ts';
import { nodeNamed } from '../rig/mapping/find-node.ts';
import { bindRig, type RigProfile, type TranslationMode, type TranslationRule } from './profile.ts';

const MARKER_WORDS = new Set(
  'ik target pole control ctrl weapon prop socket slot handslot attach marker locator camera'.split(' '),
);

/** IK, weapon and marker bones. Words are split at punctuation, digits and changes of case. */
function isMarkerName(name: string): boolean {
  const words = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  return words.some((word) => MARKER_WORDS.has(word.toLowerCase()));
}

/**
 * By node. Without rules it is what suits a biped: the root, IK, weapon and marker bones follow the animation,
 * the hips follow it scaled, and the rest keep the skeleton's own.
 */
export function translationModes(
  binding: Binding,
  rules: readonly TranslationRule[] = [],
): TranslationMode[] {
  const { rig, nodes } = binding;
  const hips = nodes[Joint.hips];
  const modes = rig.nodes.map(({ name, isJoint, deforms }, node): TranslationMode => {
    if (nodes.includes(node)) return node === hips ? 'animation-scaled' : 'skeleton';
    if (isDescendant(rig, hips, node)) return 'animation';
    if (nodes.some((mapped) => mapped >= 0 && isDescendant(rig, mapped, node))) return 'skeleton';
    const isLoose =
      deforms === false && !nodes.some((mapped) => mapped >= 0 && isDescendant(rig, node, mapped));
    return !isJoint || isLoose || isMarkerName(name) ? 'animation' : 'skeleton';
  });
  for (const { node: name, mode, branch } of rules) {
    const top = nodeNamed(rig, binding, name);
    for (let node = top; node < modes.length; node++) {
      if (node === top || (branch && isDescendant(rig, node, top))) modes[node] = mode;
    }
  }
  return modes;
}

/** The factor on an animated translation, given the bone's length in each rig. */
export function translationFactor(
  mode: Exclude<TranslationMode, 'skeleton'>,
  sourceLength: number,
  targetLength: number,
): number {
  return mode === 'animation' || sourceLength < 1e-6 ? 1 : targetLength / sourceLength;
}

/** The rig with the proportions of one of its profile's named retarget sources. */
export function withRetargetSource(rig: Rig, profile: RigProfile, name: string): Rig {
  const sources = profile.sources ?? {};
  if (!Object.hasOwn(sources, name)) {
    const known = Object.keys(sources).join(', ') || 'none';
    throw new RigError(`the profile has no retarget source ${JSON.stringify(name)}; it has ${known}`);
  }
  const { mapping } = bindRig(rig, profile);
  const nodes = rig.nodes.map((node) => ({ ...node }));
  for (const [node, position] of Object.entries(sources[name])) {
    nodes[nodeNamed(rig, mapping, node)].position = position;
  }
  // The mesh's bounds are those of the other proportions.
  return { nodes, declared: rig.declared };
}
