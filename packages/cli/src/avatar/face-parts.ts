// An avatar's morph targets and VRM expressions, as its file describes them.
import type { GLTF, Mesh } from '@gltf-transform/core';
import { Joint, type FaceParts } from '@kinroom/core';
import { fields, list } from './json-fields.ts';
import { lookAtOf } from './look-at.ts';
import type { OpenAvatar } from './open-avatar.ts';

export interface Expression {
  name: string;
  isBinary: boolean;
  /** `none`, `block` or `blend`: what it does to blinks, to the gaze and to the visemes. */
  overrides: unknown[];
  binds: { mesh: number; target: number; weight: number }[];
}

export interface AvatarFace {
  parts: FaceParts;
  /** Parallel to `parts.meshes` and `parts.expressions`. */
  meshes: Mesh[];
  expressions: Expression[];
}

export function faceOf(avatar: OpenAvatar): AvatarFace {
  const { document, json } = avatar;
  const { nodes } = avatar.mapping;
  const meshes = document.getRoot().listMeshes();
  const names = meshes.map((mesh, at) => {
    const { extras, primitives } = json.meshes![at];
    // Older VRM exporters name the targets on each primitive.
    const given = fields(extras).targetNames ?? fields(primitives.at(0)?.extras).targetNames;
    return (mesh.listPrimitives().at(0)?.listTargets() ?? []).map((_, target) =>
      String((Array.isArray(given) ? given[target] : undefined) ?? target),
    );
  });
  const expressions = [...version1(json), ...version0(json)].filter(
    ({ name, binds }) => name && binds.length > 0,
  );
  for (const expression of expressions) {
    expression.binds = expression.binds.filter(
      ({ mesh, target, weight }) => names[mesh]?.[target] !== undefined && Number.isFinite(weight),
    );
  }
  const parts = {
    meshes: names,
    expressions: expressions.map(({ name }) => name),
    hasJaw: nodes[Joint.jaw] >= 0,
    hasEyes: (nodes[Joint.leftEye] >= 0 || nodes[Joint.rightEye] >= 0) && !lookAtOf(avatar)?.byExpression,
  };
  return { parts, meshes, expressions };
}

function version1(json: GLTF.IGLTF): Expression[] {
  const { preset, custom } = fields(fields(json.extensions?.VRMC_vrm).expressions);
  return Object.entries({ ...fields(custom), ...fields(preset) }).map(([name, value]) => {
    const { isBinary, overrideBlink, overrideLookAt, overrideMouth, morphTargetBinds } = fields(value);
    return {
      name,
      isBinary: isBinary === true,
      overrides: [overrideBlink, overrideLookAt, overrideMouth],
      binds: list(morphTargetBinds).map(({ node, index, weight = 1 }) => ({
        mesh: json.nodes?.[Number(node)]?.mesh ?? -1,
        target: Number(index),
        weight: Number(weight),
      })),
    };
  });
}

function version0(json: GLTF.IGLTF): Expression[] {
  const { blendShapeGroups } = fields(fields(json.extensions?.VRM).blendShapeMaster);
  return list(blendShapeGroups).map(({ name, presetName, isBinary, binds }) => ({
    name:
      [presetName, name].find(
        (each): each is string => typeof each === 'string' && !/^(unknown)?$/.test(each),
      ) ?? '',
    isBinary: isBinary === true,
    overrides: [],
    binds: list(binds).map(({ mesh, index, weight = 100 }) => ({
      mesh: Number(mesh),
      target: Number(index),
      weight: Number(weight) / 100,
    })),
  }));
}
