import { Document, NodeIO, type Node } from '@gltf-transform/core';
import { BoxGeometry } from 'three';

type Bone = [name: string, parent: string, x: number, y: number];

/** In a T-pose, in metres. */
const BONES: Bone[] = [
  ['Hips', '', 0, 0.95],
  ['Spine', 'Hips', 0, 1.1],
  ['Chest', 'Spine', 0, 1.3],
  ['Neck', 'Chest', 0, 1.48],
  ['Head', 'Neck', 0, 1.6],
  ...Object.entries({ Left: 1, Right: -1 }).flatMap(([side, sign]): Bone[] => [
    [`${side}UpperArm`, 'Chest', 0.18 * sign, 1.42],
    [`${side}LowerArm`, `${side}UpperArm`, 0.45 * sign, 1.42],
    [`${side}Hand`, `${side}LowerArm`, 0.7 * sign, 1.42],
    [`${side}UpperLeg`, 'Hips', 0.1 * sign, 0.9],
    [`${side}LowerLeg`, `${side}UpperLeg`, 0.1 * sign, 0.5],
    [`${side}Foot`, `${side}LowerLeg`, 0.1 * sign, 0.08],
  ]),
];
const BOX_METRES = 0.16;

/** A glb of a humanoid with a box at each joint. Each number gives another colour, and so another file. */
export function generatedAvatar(number: number): Promise<Uint8Array> {
  const document = new Document();
  const [scene, skin, buffer] = [document.createScene(), document.createSkin(), document.createBuffer()];
  const accessor = (
    type: 'VEC3' | 'VEC4' | 'MAT4',
    array: Float32Array<ArrayBuffer> | Uint16Array<ArrayBuffer>,
  ) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const nodes = new Map<string, Node>();
  for (const [name, parentName, x, y] of BONES) {
    const parent = nodes.get(parentName);
    const [fromX, fromY] = parent?.getWorldTranslation() ?? [0, 0];
    const node = document.createNode(name).setTranslation([x - fromX, y - fromY, 0]);
    (parent ?? scene).addChild(node);
    nodes.set(name, node);
    skin.addJoint(node);
  }
  const binds = BONES.flatMap(([, , x, y]) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, 0, 1]);
  skin.setInverseBindMatrices(accessor('MAT4', new Float32Array(binds)));

  const box = new BoxGeometry(BOX_METRES, BOX_METRES, BOX_METRES).toNonIndexed().attributes.position;
  const corners = (read: (joint: number, corner: number) => number[]): number[] =>
    BONES.flatMap((_, joint) =>
      Array.from({ length: box.count }, (__, corner) => read(joint, corner)).flat(),
    );
  const positions = corners((joint, at) => [
    BONES[joint][2] + box.getX(at),
    BONES[joint][3] + box.getY(at),
    box.getZ(at),
  ]);
  const primitive = document
    .createPrimitive()
    .setAttribute('POSITION', accessor('VEC3', new Float32Array(positions)))
    .setAttribute('JOINTS_0', accessor('VEC4', new Uint16Array(corners((joint) => [joint, 0, 0, 0]))))
    .setAttribute('WEIGHTS_0', accessor('VEC4', new Float32Array(corners(() => [1, 0, 0, 0]))))
    .setMaterial(
      document.createMaterial().setBaseColorFactor([(0.618 * number) % 1, 1 / (1 + number), 0.5, 1]),
    );
  scene.addChild(
    document.createNode('Body').setMesh(document.createMesh().addPrimitive(primitive)).setSkin(skin),
  );
  return new NodeIO().writeBinary(document);
}
