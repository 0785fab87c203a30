import { BODY_BONE_COUNT, RigError, bindRig, type Binding } from '@kinroom/core';
import { Matrix4, Quaternion, Vector3, type Object3D } from 'three';
import { describeAtRest } from '../../model/load/describe-model.ts';
import { describeNodes, restMatrixOf, originalNameOf } from '../../model/load/describe-rig.ts';
import { sampleSurface } from '../../model/load/sample-surface.ts';
import type { MasterSkeleton } from './master-skeleton.ts';

/** How one object of a part follows the master. */
export interface JointMatch {
  /** A place in the master's `bones`. */
  bone: number;
  /** False for an extra joint, which follows its nearest ancestor's bone. */
  isShared: boolean;
  /** Moves what the joint carries from the part's rest pose into the master's. */
  refit: Matrix4;
}

interface Pair {
  joint: Object3D;
  bone: number;
  own: Matrix4;
  target: Matrix4;
}

interface Humanoid {
  binding: Binding;
  objects: readonly Object3D[];
}

const SAME_PLACE_METRES = 0.001;
const NAMES_SHOWN = 8;

const placeOf = (matrix: Matrix4): Vector3 => new Vector3().setFromMatrixPosition(matrix);

/**
 * Matches a part's objects to the master's bones by name. Throws `RigError` if any of the `needed` joints
 * shows that the part was made for another skeleton.
 */
export function matchJoints(
  model: Object3D,
  needed: ReadonlySet<Object3D>,
  master: MasterSkeleton,
): Map<Object3D, JointMatch> {
  // A part of a skeleton that was saved in a frame of a clip is likely to have been saved so too.
  if (master.rig.nodes.some(({ saved }) => saved)) describeAtRest(model);
  const bones = new Map<Object3D, number>();
  model.traverse((object) => {
    const isCandidate = !('isMesh' in object) && (object !== model || 'isBone' in object);
    const bone = isCandidate ? master.indexOf(originalNameOf(object)) : -1;
    if (bone >= 0) bones.set(object, bone);
  });
  const pairsOf = (): Pair[] =>
    Array.from(bones, ([joint, bone]) => ({
      joint,
      bone,
      own: restMatrixOf(joint, model),
      target: master.restMatrices[master.bones[bone]],
    }));

  const unmatched = [...needed].filter((joint) => !bones.has(joint));
  let pairs = pairsOf();
  let refit = plainRefit(pairs, master);
  const humanoid = unmatched.length > 0 || !refit ? humanoidOf(model) : undefined;
  refuseOtherSkeleton(unmatched, bones, humanoid, master);
  if (humanoid && !refit) {
    matchFingers(bones, humanoid, master);
    pairs = pairsOf();
    refit = (pair) => throughTPose(pair, humanoid.binding, master);
  }
  refit ??= ({ own, target }) => new Matrix4().makeTranslation(placeOf(target).sub(placeOf(own)));

  const matches = new Map<Object3D, JointMatch>();
  for (const pair of pairs) matches.set(pair.joint, { bone: pair.bone, isShared: true, refit: refit(pair) });
  model.traverse((object) => {
    const above = object.parent && matches.get(object.parent);
    if (above && !matches.has(object)) matches.set(object, { ...above, isShared: false });
  });
  return matches;
}

/**
 * The refit for a part on a copy of the master's skeleton, or undefined for any other. A copy has its joints at the
 * same places with any axes, or has the same axes in any pose.
 */
function plainRefit(pairs: readonly Pair[], master: MasterSkeleton): ((pair: Pair) => Matrix4) | undefined {
  const isNear = (a: Vector3, b: Vector3): boolean =>
    a.distanceTo(b) * master.binding.metresPerUnit < SAME_PLACE_METRES;
  if (pairs.every(({ own, target }) => isNear(placeOf(own), placeOf(target)))) return () => new Matrix4();

  const byAxes = ({ own, target }: Pair): Matrix4 => own.clone().invert().premultiply(target);
  const links = pairs.flatMap((pair) => {
    const parent = pairs.find(({ joint }) => joint === pair.joint.parent);
    return parent ? [isNear(placeOf(pair.own).applyMatrix4(byAxes(parent)), placeOf(pair.target))] : [];
  });
  return links.length > 0 && links.every(Boolean) ? byAxes : undefined;
}

function humanoidOf(model: Object3D): Humanoid | undefined {
  const { rig, objects } = describeNodes(model, sampleSurface);
  try {
    return { binding: bindRig(rig).binding, objects };
  } catch (error) {
    if (error instanceof RigError) return undefined;
    throw error;
  }
}

/**
 * Throws unless every joint with no namesake in the master is an extra, such as a skirt's. It is not one if nothing
 * above it matches, or if the master has that limb under another name.
 */
function refuseOtherSkeleton(
  unmatched: readonly Object3D[],
  bones: ReadonlyMap<Object3D, number>,
  humanoid: Humanoid | undefined,
  master: MasterSkeleton,
): void {
  const isCarried = (object: Object3D | null): boolean =>
    object !== null && (bones.has(object) || isCarried(object.parent));
  const taken = new Set(Array.from(bones.values(), (bone) => master.bones[bone]));
  const isRenamed = (joint: Object3D): boolean => {
    const role = humanoid?.binding.nodes.indexOf(humanoid.objects.indexOf(joint)) ?? -1;
    const node = role >= 0 && role < BODY_BONE_COUNT ? master.binding.nodes[role] : -1;
    return node >= 0 && !taken.has(node);
  };
  if (unmatched.every((joint) => isCarried(joint) && !isRenamed(joint))) return;
  const names = [...new Set(unmatched.map(originalNameOf))];
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
  throw new RigError(
    `the part is for another skeleton: this one lacks ${names.slice(0, NAMES_SHOWN).join(', ')}${more}`,
  );
}

/** Matches fingers by humanoid role and not by name, since similar skeletons number them differently. */
function matchFingers(bones: Map<Object3D, number>, own: Humanoid, master: MasterSkeleton): void {
  own.binding.nodes.forEach((node, role) => {
    const bone = master.bones.indexOf(master.binding.nodes[role]);
    if (role >= BODY_BONE_COUNT && node >= 0 && bone >= 0) bones.set(own.objects[node], bone);
  });
}

/** The refit for a part with other proportions, units or rest pose. It goes by way of each skeleton's T-pose. */
function throughTPose({ bone, own, target }: Pair, binding: Binding, master: MasterSkeleton): Matrix4 {
  const role = Math.max(0, master.humanoidBoneAt(master.bones[bone]));
  const toTPose = ({ turns, axes }: Binding): Quaternion =>
    new Quaternion().fromArray(turns[role]).multiply(new Quaternion().fromArray(axes));
  const turn = toTPose(master.binding).invert().multiply(toTPose(binding));
  const scale = new Vector3().setScalar(binding.metresPerUnit / master.binding.metresPerUnit);
  return new Matrix4()
    .compose(placeOf(target), turn, scale)
    .multiply(new Matrix4().makeTranslation(placeOf(own).negate()));
}
