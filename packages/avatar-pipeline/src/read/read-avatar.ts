import type { Document, GLTF, Node, Skin } from '@gltf-transform/core';
import {
  inBindPose,
  morphTargetNames,
  vrmHumanoid,
  type Binding,
  type Mapping,
  type Rig,
  type RigNode,
  type RigProfile,
  type SkinBinding,
} from '@kinroom/core';
import { readGltf } from './gltf-file.ts';
import { surveySkins } from './skin-survey.ts';
import { viewpointOf } from './viewpoint.ts';

export interface AvatarFile {
  document: Document;
  /** The file's own JSON, with the extensions that `document` drops. */
  json: GLTF.IGLTF;
  rig: Rig;
  /** Parallel to `rig.nodes`: the scene, depth first. */
  nodes: Node[];
}

export interface OpenAvatar extends AvatarFile {
  profile: RigProfile;
  mapping: Mapping;
  binding: Binding;
  /** Whole sentences, for the creator. */
  warnings: string[];
}

interface ReadOptions {
  /** The rig also has the nodes that are in no scene, which a clip may still move. */
  allNodes?: boolean;
  /** For the file and those that it names. */
  maxMegabytes?: number;
}

/** Reads a .glb, .gltf or .vrm. Any failure is one line that starts with the path. */
export async function readAvatar(path: string, options?: ReadOptions): Promise<AvatarFile> {
  try {
    const { document, json } = await readGltf(path, undefined, options?.maxMegabytes);
    nameMorphs(document, json);
    return describeAvatar(document, json, options);
  } catch (cause) {
    throw new Error(`${path}: ${(cause as Error).message}`.replace(/\s*\n\s*/g, ' '), { cause });
  }
}

export function describeAvatar(
  document: Document,
  json: GLTF.IGLTF,
  { allNodes }: ReadOptions = {},
): AvatarFile {
  const root = document.getRoot();
  const inFileOrder = root.listNodes();
  checkForLoops(inFileOrder);
  const humanoid = Object.entries(vrmHumanoid(json) ?? {}).map(([bone, at]) => ({
    bone,
    node: inFileOrder[at],
  }));
  const declaredNodes = humanoid.map(({ node }) => node);

  const scene = root.getDefaultScene() ?? root.listScenes().at(0);
  const shown = depthFirst(scene?.listChildren() ?? topsOf(inFileOrder));
  const joints = new Set([...shown.flatMap((node) => node.getSkin()?.listJoints() ?? []), ...declaredNodes]);
  // A file of clips has a skin that no mesh uses.
  if (joints.size === 0)
    for (const joint of root.listSkins().flatMap((skin) => skin.listJoints())) joints.add(joint);
  // Some exporters leave the skeleton out of the scene.
  const nodes = depthFirst(topsOf([...shown, ...joints, ...(allNodes ? inFileOrder : [])]));

  const indices = new Map<Node | null, number>(nodes.map((node, index) => [node, index]));
  const describe = (posed?: readonly RigNode[]): Rig => {
    const { deforming, centres, bounds, skin } = surveySkins(nodes, joints);
    const rig: Rig = {
      nodes: nodes.map((node, index) => ({
        ...posed?.[index],
        name: node.getName(),
        parent: indices.get(node.getParentNode()) ?? -1,
        position: node.getTranslation(),
        rotation: node.getRotation(),
        scale: node.getScale(),
        isJoint: joints.has(node),
        ...(deforming.size > 0 && { deforms: deforming.has(node) }),
        ...(centres.has(node) && { skinCentre: centres.get(node) }),
      })),
    };
    if (bounds) rig.bounds = bounds;
    if (skin) rig.skin = skin;
    if (humanoid.length > 0)
      rig.declared = Object.fromEntries(humanoid.map(({ bone, node }) => [bone, indices.get(node)]));
    const viewpoint = viewpointOf(rig, nodes, root.listMeshes(), json);
    if (viewpoint) rig.viewpoint = viewpoint;
    return rig;
  };
  const saved = describe();
  const bound = inBindPose(saved, skinBindings(root.listSkins(), nodes, indices));
  if (!bound) return { document, json, rig: saved, nodes };
  place(nodes, bound);
  const rig = describe(bound);
  place(nodes, saved.nodes);
  return { document, json, rig, nodes };
}

/** glTF-Transform looks for names only on the mesh, and writes them there. */
export function nameMorphs(document: Document, json: GLTF.IGLTF): void {
  for (const [at, mesh] of document.getRoot().listMeshes().entries()) {
    const names = morphTargetNames(json, at);
    for (const primitive of mesh.listPrimitives())
      primitive.listTargets().forEach((target, index) => target.setName(names[index]));
  }
}

function skinBindings(
  skins: Skin[],
  nodes: Node[],
  indices: ReadonlyMap<Node | null, number>,
): SkinBinding[] {
  return skins.map((skin) => {
    const matrices = skin.getInverseBindMatrices();
    return {
      mesh: nodes.findIndex((node) => node.getSkin() === skin),
      joints: skin.listJoints().map((joint) => indices.get(joint) ?? -1),
      inverseBinds: Array.from({ length: matrices?.getCount() ?? 0 }, (_, index) =>
        matrices!.getElement(index, [] as number[]),
      ),
    };
  });
}

function place(nodes: Node[], transforms: readonly RigNode[]): void {
  transforms.forEach(({ position: p, rotation: q }, index) =>
    nodes[index].setTranslation([p[0], p[1], p[2]]).setRotation([q[0], q[1], q[2], q[3]]),
  );
}

function checkForLoops(nodes: Node[]): void {
  const reachable = depthFirst(nodes.filter((node) => !node.getParentNode()));
  if (reachable.length < nodes.length)
    throw new Error('the glTF data is damaged (a node is its own ancestor)');
}

/** The topmost ancestors of some nodes. No ancestor is visited twice. */
function topsOf(nodes: Node[]): Node[] {
  const seen = new Set<Node>();
  return nodes.flatMap((node) => {
    for (let at: Node | null = node; at && !seen.has(at); at = at.getParentNode()) {
      seen.add(at);
      if (!at.getParentNode()) return at;
    }
    return [];
  });
}

/** Without recursion, so that a very long chain gets as far as being refused. */
function depthFirst(tops: Node[]): Node[] {
  const found: Node[] = [];
  for (const pending = [...new Set(tops)].reverse(); pending.length > 0;) {
    found.push(pending.pop()!);
    for (const child of found.at(-1)!.listChildren().toReversed()) pending.push(child);
  }
  return found;
}
