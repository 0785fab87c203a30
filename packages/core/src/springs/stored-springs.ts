// A wardrobe's springs are in its skeleton's file, as the scene's `extras.kinroomSprings`. A reader that knows nothing of
// them skips that, where it would refuse a new field in the manifest.
import { RigError, type Rig } from '../rig/rig.ts';
import { faultIn, listOf, record, rule, type Check } from '../util/json-checks.ts';
import type { SpringChain, SpringCollider, SpringJoint, SpringRig } from './spring-rig.ts';

const VERSION = 1;

type Named<Item> = Omit<Item, 'node'> & { node: string };

/** A `SpringRig`'s colliders and chains, with each node by its name. */
export interface StoredSprings {
  version: number;
  colliders: readonly Named<SpringCollider>[];
  chains: readonly (Pick<SpringChain, 'colliders'> & {
    joints: readonly Named<SpringJoint>[];
    center?: string;
  })[];
}

/** `names` is by node. Those of the nodes that it uses must not be repeated. */
export function storeSprings(
  { colliders, chains }: Omit<SpringRig, 'constraints'>,
  names: readonly string[],
): StoredSprings {
  const named = <Item extends { node: number }>(item: Item): Named<Item> => ({
    ...item,
    node: names[item.node],
  });
  return {
    version: VERSION,
    colliders: colliders.map(named),
    chains: chains.map(({ joints, colliders, center }) => ({
      joints: joints.map(named),
      colliders,
      ...(center !== undefined && { center: names[center] }),
    })),
  };
}

/** Throws `RigError`, naming the field at fault. */
export function readSprings(json: unknown, rig: Rig): SpringRig {
  const stored = json as StoredSprings;
  const all = (checks: Record<string, Check>, optional: Record<string, Check> = {}): Check =>
    record({ ...checks, ...optional }, Object.keys(checks));
  const node = rule("the name of one of the skeleton's nodes", (name) =>
    rig.nodes.some((each) => each.name === name),
  );
  const amount = rule('a number from 0 up', (value) => Number.isFinite(value) && (value as number) >= 0);
  const triple = rule(
    'three numbers',
    (value) => Array.isArray(value) && value.length === 3 && value.every(Number.isFinite),
  );
  const collider = rule(
    'a place in colliders',
    (index) => Number.isInteger(index) && (index as number) in stored.colliders,
  );
  const joint = all({
    node,
    tail: triple,
    hitRadius: amount,
    stiffness: amount,
    drag: amount,
    gravity: triple,
  });
  const fault = faultIn(
    json,
    all({
      version: rule(`${VERSION}, which is the one that this kinroom reads`, (version) => version === VERSION),
      colliders: listOf(all({ node, offset: triple, radius: amount }, { tail: triple })),
      chains: listOf(all({ joints: listOf(joint), colliders: listOf(collider) }, { center: node })),
    }),
  );
  if (fault) throw new RigError(`in the skeleton's springs, ${fault}`);
  return resolveSprings(stored, rig);
}

/** `readSprings` without its checks. */
export function resolveSprings(stored: StoredSprings, { nodes }: Rig): SpringRig {
  const nodeOf = (name: string): number => nodes.findIndex((node) => node.name === name);
  return {
    constraints: [],
    colliders: stored.colliders.map((each) => ({ ...each, node: nodeOf(each.node) })),
    chains: stored.chains.map(({ joints, colliders, center }) => ({
      joints: joints.map((each) => ({ ...each, node: nodeOf(each.node) })),
      colliders,
      center: center === undefined ? undefined : nodeOf(center),
    })),
  };
}
