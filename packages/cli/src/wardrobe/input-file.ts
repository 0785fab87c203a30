import type { Node } from '@gltf-transform/core';
import { readAvatar, type AvatarFile } from '@kinroom/avatar-pipeline/read';
import { RigError, bindRig, type Mapping, type RigProfile } from '@kinroom/core';
import { MAX_INPUT_MEGABYTES } from './limits.ts';
import { regionOfBone, type Region } from './slots.ts';

/** One input file. */
export interface InputFile extends AvatarFile {
  path: string;
  /** The nodes that have meshes. */
  holders: Node[];
  /** Absent where the file has no humanoid skeleton, or only a piece of one. */
  mapping?: Mapping;
  /** Whether its meshes reach from head to legs. */
  isFigure: boolean;
}

export async function readInputFile(path: string, profile?: RigProfile): Promise<InputFile> {
  const file = await readAvatar(path, { maxMegabytes: MAX_INPUT_MEGABYTES });
  // The skeleton's file may be written with no skin, and then nothing in it would tell the bind pose.
  file.rig.nodes.forEach(({ saved, position: p, rotation: q }, node) => {
    if (saved) file.nodes[node].setTranslation([p[0], p[1], p[2]]).setRotation([q[0], q[1], q[2], q[3]]);
  });
  const holders = file.nodes.filter((node) => node.getMesh()?.listPrimitives().length);
  // The skin of a hat says nothing about which bones are the legs.
  const bare = { nodes: file.rig.nodes.map((node) => ({ ...node, deforms: undefined })) };
  const source = { ...file, path, holders, isFigure: false };
  const [asFigure, asPart] = [file.rig, bare].map((rig) => {
    const mapping = mappingOf(rig, profile) ?? mappingOf(rig);
    const weights = weightsByRegion({ ...source, mapping }, holders);
    return { ...source, mapping, isFigure: weights.has('head') && weights.has('legs') };
  });
  return asFigure.isFigure ? asFigure : asPart;
}

function mappingOf(...rigAndProfile: Parameters<typeof bindRig>): Mapping | undefined {
  try {
    return bindRig(...rigAndProfile).mapping;
  } catch (error) {
    if (error instanceof RigError) return undefined;
    throw error;
  }
}

/** Where most of these meshes' vertices are. */
export function regionOf(source: InputFile, holders: readonly Node[]): Region | undefined {
  return [...weightsByRegion(source, holders)].sort((a, b) => b[1] - a[1]).at(0)?.[0];
}

/** The joint that a mesh without a skin hangs from. */
export function carrierOf(file: AvatarFile, node: Node | null): Node | undefined {
  if (!node) return undefined;
  return file.rig.nodes[file.nodes.indexOf(node)].isJoint ? node : carrierOf(file, node.getParentNode());
}

function weightsByRegion({ mapping, nodes }: InputFile, holders: readonly Node[]): Map<Region, number> {
  const regionAt = (node: Node | null): Region | undefined => {
    if (!node || !mapping) return undefined;
    const bone = mapping.nodes.indexOf(nodes.indexOf(node));
    return bone >= 0 ? regionOfBone(bone) : regionAt(node.getParentNode());
  };
  const totals = new Map<Region, number>();
  const add = (region: Region | undefined, weight: number): void => {
    if (region && weight > 0) totals.set(region, (totals.get(region) ?? 0) + weight);
  };
  const [joints, weights]: number[][] = [[], []];
  for (const holder of holders) {
    const regions = holder.getSkin()?.listJoints().map(regionAt);
    for (const primitive of holder.getMesh()!.listPrimitives()) {
      const [indices, shares] = ['JOINTS_0', 'WEIGHTS_0'].map((name) => primitive.getAttribute(name));
      if (!regions || !indices || !shares) {
        add(regionAt(holder), primitive.getAttribute('POSITION')?.getCount() ?? 0);
        continue;
      }
      for (let at = 0; at < indices.getCount(); at++) {
        indices.getElement(at, joints);
        shares.getElement(at, weights).forEach((weight, slot) => add(regions[joints[slot]], weight));
      }
    }
  }
  return totals;
}
