// How tall a rig's figure is, and what that says of its unit.
import { Joint } from '../humanoid/bones.ts';
import * as vec3 from '../math/vec3.ts';
import type { Vec3 } from '../math/vec3.ts';
import { findAxes, type AxisOptions } from './axes.ts';
import { guessUnit, type UnitGuess } from './unit-guess.ts';
import { RigPose, isDescendant, type BoneMap, type Rig } from './rig.ts';

/** The share of the height that is above the head's joint, beyond which a figure is a cartoon. */
const BIG_HEAD = 0.22;

/** From the top of the head to the soles by the bones alone, in the rig's units, whatever the pose. */
export function roughHeight(rig: Rig, nodes: BoneMap): number {
  const { worldPositions } = new RigPose(rig);
  const chain = [Joint.head, Joint.hips, Joint.leftLowerLeg, Joint.leftFoot].flatMap(
    (bone) => (worldPositions[nodes[bone]] as Vec3 | undefined) ?? [],
  );
  const length = chain.slice(1).reduce((sum, point, i) => sum + vec3.distance(point, chain[i]), 0);
  return length * [3, 1.6, 1.16][chain.length - 2];
}

/**
 * The lowest and highest that the surface on some nodes gets along `up`, rigid parts included. With none they are
 * infinite.
 */
export function extentOfSkin(
  rig: Rig,
  up: Vec3,
  counts: (node: number) => boolean,
): [lowest: number, highest: number] {
  const { nodes, skin } = rig;
  const counted = nodes.map((_, node) => counts(node));
  let [lowest, highest] = [Infinity, -Infinity];
  skin?.nodes.forEach((node, i) => {
    if (!counted[node]) return;
    const height = vec3.dot(up, vec3.from(skin.points.subarray(3 * i, 3 * i + 3)));
    [lowest, highest] = [Math.min(lowest, height), Math.max(highest, height)];
  });
  return [lowest, highest];
}

/** Whether a node is a joint or hangs from one. A floor or a backdrop does not. */
export function isInFigure({ nodes }: Rig, node: number): boolean {
  while (node >= 0 && !nodes[node].isJoint) node = nodes[node].parent;
  return node >= 0;
}

/** An avatar's unit, from its bones and all that is on its head. */
export function guessAvatarUnit(rig: Rig, nodes: BoneMap, options: AxisOptions): UnitGuess {
  const { worldPositions } = new RigPose(rig);
  const at = Array.from(nodes, (node) => worldPositions[node] as Vec3 | undefined);
  const up = vec3.unrotate(vec3.create(), findAxes(at, options), vec3.Y);
  const head = nodes[Joint.head];
  const byBones = roughHeight(rig, nodes);
  const [, top] = extentOfSkin(rig, up, (node) => node === head || isDescendant(rig, node, head));
  const crown = top - vec3.dot(up, worldPositions[head]);
  const height = Math.max(byBones, 0.9 * byBones + crown);
  const isFromMmd = nodes.some((node) => /^(頭|[左右](腕|ひざ))$/.test(rig.nodes[node]?.name ?? ''));
  return guessUnit(height, {
    figure: crown > BIG_HEAD * height ? 'cartoon' : 'avatar',
    // VRM requires metres.
    likely: rig.declared ? 'metres' : isFromMmd ? 'MMD units' : undefined,
  });
}

/** A sentence on a guess, unless it is that a figure of an ordinary size is in metres. */
export function unitNote({
  metresPerUnit,
  name,
  height,
  confidence,
  runnerUp,
}: UnitGuess): string | undefined {
  const isSure = confidence >= 0.8;
  if (metresPerUnit === 1 && isSure) return undefined;
  const tall = (metres: number): string => `about ${metres.toFixed(metres < 3 ? 2 : 1)} m`;
  const doubt = isSure ? '' : ` That is doubtful: in ${runnerUp.name} it would be ${tall(runnerUp.height)}.`;
  return (
    `The unit is guessed to be ${name}, which makes the figure ${tall(height)} tall.${doubt} ` +
    'If it is wrong, set metresPerUnit in the profile.'
  );
}
