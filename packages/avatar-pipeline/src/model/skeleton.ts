// The skeleton that is written: only the nodes that move by themselves, upright and unscaled.
import {
  BODY_BONE_COUNT,
  BONE_NAMES,
  Joint,
  MAX_UPLOAD_NODES,
  NEXT,
  followersOf,
  isDescendant,
  quat,
  vec3,
  type Binding,
  type Quat,
  type SpringRig,
  type Triple,
  type UploadSkeleton,
  type Vec3,
} from '@kinroom/core';
import type { MergedMesh } from './merge-meshes.ts';
import { groupBy } from './topology.ts';
import { place, type Matrix } from './upright.ts';

export interface Skeleton extends Omit<UploadSkeleton, 'inverseBinds'> {
  /** Upright, at rest. */
  worldPositions: Vec3[];
  worldRotations: Quat[];
  /** How many nodes, from the first, are the trunk and limbs. */
  bodyNodes: number;
  /** By node of the file's rig: the node that it is, or else the one that it moves with. */
  carriers: number[];
  /** By node: the node of the file's rig that it is. */
  sources: number[];
  /** How many bones that would move by themselves there was no room for. */
  overLimit: number;
}

const LONGEST_NAME = 64;

export const rounded = (value: number): number => Math.round(value * 1e6) / 1e6 + 0;
export const tripleOf = (values: ArrayLike<number>): Triple => [
  rounded(values[0]),
  rounded(values[1]),
  rounded(values[2]),
];

export function buildSkeleton(
  binding: Binding,
  matrices: readonly Matrix[],
  mesh: Pick<MergedMesh, 'nodes' | 'weights'>,
  springs: SpringRig,
): Skeleton {
  const { rig, nodes: mapped, rest, axes } = binding;
  const parents = hierarchyOf(binding);
  const wanted = movingNodes(binding, parents, mesh, springs);
  const kept = new Set(wanted.slice(0, MAX_UPLOAD_NODES));
  const carrierOf = (node: number): number => {
    while (node >= 0 && !kept.has(node)) node = parents[node];
    return node < 0 ? mapped[Joint.hips] : node;
  };
  const parentOf = (node: number): number => (node === mapped[Joint.hips] ? -1 : carrierOf(parents[node]));

  const [BODY, SMALL, SPRING] = [0, 1, 2];
  const swinging = new Set(springs.chains.flatMap(({ joints }) => joints.map(({ node }) => node)));
  const children = groupBy(
    [...kept].sort((a, b) => a - b),
    parentOf,
  );
  const groups = new Map<number, number>();
  const visit = (node: number, swings: boolean): number => {
    const bone = mapped.indexOf(node);
    swings = bone < 0 && (swings || swinging.has(node));
    groups.set(node, swings ? SPRING : bone >= 0 && bone < BODY_BONE_COUNT ? BODY : SMALL);
    for (const child of children.get(node) ?? [])
      groups.set(node, Math.min(groups.get(node)!, visit(child, swings)));
    return groups.get(node)!;
  };
  visit(mapped[Joint.hips], false);
  const sources = [...groups.keys()].sort((a, b) => groups.get(a)! - groups.get(b)!);
  const places = new Map(sources.map((node, index) => [node, index]));

  const worldPositions = sources.map((node) => place(matrices[node], vec3.ZERO));
  const worldRotations = sources.map((node) => quat.multiply(quat.create(), axes, rest.worldRotations[node]));
  const names = distinctNames(
    sources.map((node) => rig.nodes[node].name || (BONE_NAMES[mapped.indexOf(node)] ?? 'bone')),
  );
  const nodes = sources.map((node, index) => {
    const parent = places.get(parentOf(node)) ?? -1;
    const [origin, turn] = [worldPositions[parent] ?? vec3.ZERO, worldRotations[parent] ?? quat.IDENTITY];
    const rotation = quat.relative(quat.create(), turn, worldRotations[index]);
    return {
      name: names[index],
      parent,
      position: tripleOf(vec3.untransform(vec3.create(), origin, turn, worldPositions[index])),
      rotation: [...tripleOf(quat.normalize(rotation, rotation)), rounded(rotation[3])] as const,
    };
  });
  return {
    nodes,
    humanoid: Object.fromEntries(
      BONE_NAMES.flatMap((name, bone) => (mapped[bone] < 0 ? [] : [[name, places.get(mapped[bone])!]])),
    ),
    worldPositions,
    worldRotations,
    bodyNodes: sources.filter((node) => groups.get(node) === BODY).length,
    carriers: rig.nodes.map((_, node) => places.get(carrierOf(node))!),
    sources,
    overLimit: wanted.length - kept.size,
  };
}

/** A figure finds an upload's bones by name, after three.js has taken out their punctuation. */
function distinctNames(names: readonly string[]): string[] {
  const taken = new Set<string>();
  const plain = (name: string): string => name.replace(/[\s_[\].:/]/g, '');
  return names.map((given) => {
    let name = given.slice(0, LONGEST_NAME);
    for (let count = 2; !plain(name) || taken.has(plain(name)); count++)
      name = `${given.slice(0, LONGEST_NAME - 6)}-${count}`;
    taken.add(plain(name));
    return name;
  });
}

/** By node: its parent, once controls, copies and stray bones hang from what they follow, and all from the hips. */
function hierarchyOf(binding: Binding): number[] {
  const { rig, nodes, mappedParents } = binding;
  const followers = followersOf(binding);
  const parents = rig.nodes.map(({ parent }, node) => {
    const follower = followers[node];
    return follower?.isDetached ? (follower.original ?? nodes[follower.bone]) : parent;
  });
  nodes.forEach((node, bone) => {
    if (node < 0) return;
    const above = nodes[mappedParents[bone]] ?? -1;
    let at = rig.nodes[node].parent;
    while (at >= 0 && !nodes.includes(at) && !followers[at]?.isDetached) at = rig.nodes[at].parent;
    if (at !== above || above < 0) parents[node] = above;
  });
  // A control's original may itself hang from that control.
  parents.forEach((_, node) => {
    if (!followers[node]?.isDetached) return;
    let at = parents[node];
    for (let steps = 0; at >= 0 && at !== node && steps < parents.length; steps++) at = parents[at];
    if (at === node) parents[node] = nodes[followers[node].bone];
  });
  return parents;
}

/** The nodes that are worth keeping, the most needed first. */
function movingNodes(
  binding: Binding,
  parents: readonly number[],
  mesh: Pick<MergedMesh, 'nodes' | 'weights'>,
  { chains, constraints }: SpringRig,
): number[] {
  const { rig, nodes } = binding;
  const followers = followersOf(binding);
  const all = [...rig.nodes.keys()];
  const [carriesSkin, carriesOwnSkin] = [new Set<number>(), new Set<number>()];
  const mark = (marks: Set<number>, from: number, stopsAtBones: boolean): void => {
    for (let at = from; at >= 0 && !marks.has(at) && !(stopsAtBones && nodes.includes(at)); at = parents[at])
      marks.add(at);
  };
  for (const node of new Set(mesh.nodes.filter((_, slot) => mesh.weights[slot] > 0))) {
    mark(carriesSkin, node, false);
    mark(carriesOwnSkin, node, true);
  }
  const following = all.filter((node) => {
    const follower = followers[node];
    if (!follower || follower.original !== undefined) return false;
    return follower.swing ? carriesSkin.has(node) : !follower.isDetached && carriesOwnSkin.has(node);
  });
  // Where a limb or a finger stops short, the joint after it says how long its last bone is.
  const isLast = (bone: number): boolean =>
    bone > Joint.head && !(bone >= Joint.leftEye && bone <= Joint.jaw) && !(nodes[NEXT[bone]] >= 0);
  const lastChildren = all.filter((node) => {
    const { parent, isJoint } = rig.nodes[node];
    return isJoint && parent >= 0 && parents[node] === parent && isLast(nodes.indexOf(parent));
  });
  // Of several, the one that the T-pose points along the arm was chosen, and rounding must not choose another.
  const isAlongArm = (node: number): boolean => {
    const { parent } = rig.nodes[node];
    const span = vec3.subtract(vec3.create(), binding.uprightRest(node), binding.uprightRest(parent));
    vec3.rotate(span, binding.turns[nodes.indexOf(parent)], span);
    return Math.hypot(span[1], span[2]) < 1e-6 * Math.abs(span[0]);
  };
  const ends = [...groupBy(lastChildren, (node) => parents[node]).values()].flatMap((children) =>
    children.some(isAlongArm) ? children.filter(isAlongArm) : children,
  );
  const isFree = (node: number): boolean =>
    carriesSkin.has(node) && !isDescendant(rig, nodes[Joint.hips], node);
  const constrained = constraints
    .filter(({ node }) => isFree(node))
    .flatMap(({ node, source }) => [source, node]);
  // Chains are cut from their ends.
  const depths = new Map<number, number>();
  for (const { node } of chains.flatMap(({ joints }) => joints).sort((a, b) => a.node - b.node))
    if (isFree(node)) depths.set(node, (depths.get(parents[node]) ?? 0) + 1);
  const swinging = [...depths.keys()].sort((a, b) => depths.get(a)! - depths.get(b)!);
  return [
    ...new Set([...nodes.filter((node) => node >= 0), ...following, ...ends, ...constrained, ...swinging]),
  ];
}

/** A vertex's four nodes and weights on the first `count` nodes, heaviest first. The weights are bytes that sum to 255. */
export function foldWeights(
  { nodes, carriers }: Skeleton,
  mesh: Pick<MergedMesh, 'nodes' | 'weights'>,
  vertex: number,
  count: number,
): [node: number, weight: number][] {
  const shares: [number, number][] = [];
  for (let slot = 4 * vertex; slot < 4 * vertex + 4 && mesh.weights[slot] > 0; slot++) {
    let node = carriers[mesh.nodes[slot]];
    while (node >= count) node = nodes[node].parent;
    const same = shares.find(([other]) => other === node);
    if (same) same[1] += mesh.weights[slot];
    else shares.push([node, mesh.weights[slot]]);
  }
  shares.sort((a, b) => b[1] - a[1]);
  for (const share of shares) share[1] = Math.round(255 * share[1]);
  shares[0][1] += 255 - shares.reduce((sum, [, weight]) => sum + weight, 0);
  return shares.filter(([, weight]) => weight > 0);
}
