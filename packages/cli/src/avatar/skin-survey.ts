import type { Node, Primitive, Skin } from '@gltf-transform/core';
import type { Rig } from '@kinroom/core';

export interface SkinSurvey {
  /** The nodes that some vertex follows. */
  deforming: Set<Node>;
  bounds: Rig['bounds'];
}

type Matrix = readonly number[];
export const IDENTITY: Matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** Skins every vertex in the nodes' rest pose. */
export function surveySkins(nodes: readonly Node[], joints: ReadonlySet<Node>): SkinSurvey {
  const deforming = new Set<Node>();
  const min = [Infinity, Infinity, Infinity];
  const max = [-Infinity, -Infinity, -Infinity];
  const include = (point: number[]): void => {
    for (let axis = 0; axis < 3; axis++) {
      if (point[axis] < min[axis]) min[axis] = point[axis];
      if (point[axis] > max[axis]) max[axis] = point[axis];
    }
  };

  for (const node of nodes) {
    const skin = node.getSkin();
    for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
      if (skin && primitive.getAttribute('JOINTS_0')) {
        skinVertices(primitive, skin, deforming, include);
        continue;
      }
      for (let at: Node | null = node; at; at = joints.has(at) ? null : at.getParentNode()) deforming.add(at);
    }
  }
  return { deforming, bounds: min[0] <= max[0] ? { min, max } : undefined };
}

function skinVertices(
  primitive: Primitive,
  skin: Skin,
  deforming: Set<Node>,
  visit: (point: number[]) => void,
): void {
  const positions = primitive.getAttribute('POSITION');
  if (!positions) return;
  const joints = skin.listJoints();
  const inverseBinds = skin.getInverseBindMatrices();
  const palette = joints.map((joint, index) =>
    multiply(joint.getWorldMatrix(), inverseBinds?.getElement(index, [] as number[]) ?? IDENTITY),
  );
  const influenceSets = primitive.listSemantics().flatMap((semantic) => {
    if (!semantic.startsWith('JOINTS_')) return [];
    const weights = primitive.getAttribute(semantic.replace('JOINTS', 'WEIGHTS'));
    return weights ? [{ indices: primitive.getAttribute(semantic)!, weights }] : [];
  });

  const [vertex, indices, weights, sum]: number[][] = [[], [], [], [0, 0, 0]];
  for (let at = 0; at < positions.getCount(); at++) {
    const [x, y, z] = positions.getElement(at, vertex);
    let total = 0;
    sum.fill(0);
    for (const set of influenceSets) {
      set.indices.getElement(at, indices);
      set.weights.getElement(at, weights);
      for (let slot = 0; slot < 4; slot++) {
        const m = palette[indices[slot]] as Matrix | undefined;
        if (!m || !(weights[slot] > 0)) continue;
        deforming.add(joints[indices[slot]]);
        total += weights[slot];
        for (let i = 0; i < 3; i++)
          sum[i] += weights[slot] * (m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i]);
      }
    }
    for (let i = 0; i < 3; i++) sum[i] /= total;
    if (total > 0) visit(sum);
  }
}

export function multiply(a: Matrix, b: Matrix): Matrix {
  return IDENTITY.map((_, index) => {
    const row = index % 4;
    const column = index - row;
    return (
      a[row] * b[column] +
      a[row + 4] * b[column + 1] +
      a[row + 8] * b[column + 2] +
      a[row + 12] * b[column + 3]
    );
  });
}
