import { checkAppearance, readSprings, visibleParts, type Appearance } from '@kinroom/core';
import {
  Bone,
  Color,
  Matrix4,
  MeshStandardMaterial,
  Scene,
  Skeleton,
  SkinnedMesh,
  type BufferGeometry,
  type Object3D,
} from 'three';
import { GLTFExporter } from 'three/addons/exporters/GLTFExporter.js';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { inverseBindsFor } from '../bake/build.ts';
import { rebind } from '../bake/rebind.ts';
import type { Wardrobe } from '../wardrobe.ts';
import { withColourAtlas } from './colour-atlas.ts';
import { springExtension, vrmExtension } from './vrm-extensions.ts';

/** What is used of the writer that three.js gives an exporter's plugin. */
interface Writer {
  json: { extensions?: object };
  extensionsUsed: Record<string, boolean>;
  nodeMap: Map<Object3D, number>;
}

/** For the default wardrobe, whose skeleton is as a VRM's must be: in metres, in a T-pose, and facing +Z. */
export async function writeVrm(wardrobe: Wardrobe, wish: Appearance, name: string): Promise<ArrayBuffer> {
  const { manifest, master } = wardrobe;
  const { tints, build } = wish;
  const appearance = checkAppearance(
    manifest,
    { parts: wish.parts, tints, build },
    { current: { parts: {}, tints } },
  );
  const parts = await Promise.all(visibleParts(manifest, appearance).map(({ id }) => wardrobe.part(id)));
  const pieces = parts.flatMap(({ entry, levels }) =>
    levels[0].map(({ geometry }) => tinted(geometry, appearance.tints[entry.tint ?? ''])),
  );

  // The bones of hair and skirts that are not worn are left out.
  const worn = new Set(
    pieces.flatMap(({ attributes }) => Array.from(attributes.skinIndex.array, (bone) => master.bones[bone])),
  );
  const nodes = master.bones.filter((node) => worn.has(node) || master.binding.nodes.includes(node));
  const built = inverseBindsFor(master, manifest.builds[appearance.build ?? '']);
  const influences = master.bones.map((node, bone) => ({
    bone: Math.max(0, nodes.indexOf(node)),
    matrix: built[bone].premultiply(master.restMatrices[node]),
  }));
  for (const piece of pieces) rebind(piece, influences);

  const scene = new Scene();
  const bones = new Map<number, Bone>();
  const addBone = (boneName: string, parent: number, position: ArrayLike<number>): Bone => {
    const bone = Object.assign(new Bone(), { name: boneName });
    bone.position.fromArray(position);
    (bones.get(parent) ?? scene).add(bone);
    return bone;
  };
  for (const node of nodes) {
    const { name: boneName, parent, position } = master.rig.nodes[node];
    bones.set(node, addBone(boneName, parent, position));
  }
  const springs = readSprings(master.springs, master.rig);
  const chains = springs.chains.filter(({ joints }) => joints.every(({ node }) => worn.has(node)));
  const ends = chains.map(({ joints }) => {
    const { node, tail } = joints.at(-1)!;
    return addBone(`${bones.get(node)!.name}End`, node, tail);
  });
  const skeleton = new Skeleton(
    [...bones.values()],
    nodes.map((node) => master.restMatrices[node].clone().invert()),
  );

  const facePiece = pieces.find(({ morphAttributes }) => morphAttributes.position?.length)!;
  const morphs = facePiece.userData.morphNames as string[];
  const rest = pieces.filter((piece) => piece !== facePiece);
  for (const piece of rest) Object.assign(piece, { morphAttributes: {}, morphTargetsRelative: false });
  const { geometries, map } = withColourAtlas([facePiece, mergeGeometries(rest)]);
  const material = new MeshStandardMaterial({ name: 'Outfit', map, metalness: 0, roughness: 0.75 });
  const [face] = ['Face', 'Body'].map((meshName, at) => {
    const mesh = new SkinnedMesh(Object.assign(geometries[at], { userData: {} }), material);
    mesh.name = meshName;
    mesh.bind(skeleton, new Matrix4());
    scene.add(mesh);
    return mesh;
  });
  face.morphTargetDictionary = Object.fromEntries(morphs.map((morph, at) => [morph, at]));

  const addExtensions = ({ json, extensionsUsed, nodeMap }: Writer): void => {
    const nodeOf = (node: number): number => nodeMap.get(bones.get(node)!)!;
    const endNodes = ends.map((end) => nodeMap.get(end)!);
    json.extensions = {
      VRMC_vrm: vrmExtension(name, Array.from(master.binding.nodes, nodeOf), {
        node: nodeMap.get(face)!,
        morphs,
      }),
      ...(chains.length > 0 && {
        VRMC_springBone: springExtension({ ...springs, chains }, nodeOf, endNodes),
      }),
    };
    for (const extension of Object.keys(json.extensions)) extensionsUsed[extension] = true;
  };
  const exporter = new GLTFExporter().register((writer) => ({
    afterParse: () => addExtensions(writer as unknown as Writer),
  }));
  return (await exporter.parseAsync(scene, { binary: true })) as ArrayBuffer;
}

/** A copy with the tint in its vertex colours. */
function tinted(source: BufferGeometry, tint = 'white'): BufferGeometry {
  const geometry = source.clone();
  const { color, _tint: shares } = geometry.attributes;
  const [full, own, factor] = [new Color(tint), new Color(), new Color()];
  for (let vertex = 0; vertex < color.count; vertex++) {
    own.fromBufferAttribute(color, vertex).multiply(factor.setScalar(1).lerp(full, shares.getX(vertex)));
    color.setXYZ(vertex, own.r, own.g, own.b);
  }
  return geometry.deleteAttribute('_tint');
}
