import { Joint, isBoneName } from '../../humanoid/bones.ts';
import { RigError, type BoneMap, type Rig } from '../rig.ts';

/**
 * The node that a name means, or -1. The name may be spelt as in the file or as three.js rewrites it, and
 * `#12` means the node at index 12. A joint is preferred to a mesh of the same name.
 */
export function findNode(rig: Rig, name: string): number {
  const { nodes } = rig;
  if (/^#\d+$/.test(name) && Number(name.slice(1)) < nodes.length) return Number(name.slice(1));
  if (name === '') return -1;
  const matching = (test: (other: string) => boolean): number[] =>
    nodes.flatMap((node, index) => (node.name !== '' && test(node.name) ? [index] : []));

  const loaded = sanitise(name);
  const exact = matching((other) => other === name);
  const sanitised = matching((other) => sanitise(other) === loaded);
  // three.js numbers the repeats of a name, and either the rig or the name asked for may have been through it.
  const [, stem, repeat] = /^(.+)_([1-9]\d*)$/.exec(loaded) ?? [];
  const namesakes = matching((other) => sanitise(other) === stem);
  // The first of the name may have been a mesh or a scene, which is no node.
  const numbered =
    namesakes.length >= Number(repeat) ? [...namesakes.slice(Number(repeat)), ...namesakes] : [];
  const renamed = sanitised.length > 0 ? matching((other) => other.replace(/_[1-9]\d*$/, '') === loaded) : [];

  const candidates = [...exact, ...sanitised, ...numbered, ...renamed];
  return candidates.find((index) => nodes[index].isJoint) ?? candidates.at(0) ?? -1;
}

/** What to call a node so that `findNode` finds it again. */
export function nodeLabel(rig: Rig, index: number): string {
  const { name } = rig.nodes[index];
  return findNode(rig, name) === index ? name : `#${index}`;
}

/** A node by its own name, or else by the humanoid bone that it plays. */
export function nodeNamed(rig: Rig, { nodes }: { nodes: BoneMap }, name: string): number {
  const own = findNode(rig, name);
  const node = own < 0 && isBoneName(name) ? nodes[Joint[name]] : own;
  if (node < 0) throw new RigError(`the rig has no bone named ${JSON.stringify(name)}`);
  return node;
}

function sanitise(name: string): string {
  return name.replace(/\s/g, '_').replace(/[[\].:/]/g, '');
}
