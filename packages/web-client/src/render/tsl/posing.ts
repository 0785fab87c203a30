// Poses a vertex from the room's palette, step for step as `webgl/crowd-shader.ts` does.
import { RowAt } from '@kinroom/solver-worker';
import {
  If,
  Loop,
  attribute,
  cos,
  cross,
  dot,
  int,
  ivec2,
  mix,
  normalGeometry,
  normalLocal,
  positionGeometry,
  positionPrevious,
  select,
  sin,
  tangentGeometry,
  tangentLocal,
  uintBitsToFloat,
  vec2,
  vec3,
  vec4,
  vertexIndex,
} from 'three/tsl';
import { TSL, type Node, type NodeBuilder } from 'three/webgpu';
import { MORPH_TEXTURE_WIDTH } from '../crowd/morph-texture.ts';
import { Shown, TRUNK_CONE } from '../first-person.ts';
import { fromCone, headless, morphs, palette, paletteWidth, toCone } from './inputs.ts';

/** What posing needs to know of an avatar and its skeleton. */
export interface Posed {
  row: Node<'float'>;
  headRest: Node<'vec3'>;
  headBone: Node<'float'>;
  jawRest: Node<'vec3'>;
  jawAxis: Node<'vec3'>;
  hasMorphs: boolean;
}

export const instance = attribute<'vec4'>('crowdInstance', 'vec4');
export const traits = attribute<'vec3'>('crowdVertex', 'vec3');
const joints = attribute<'vec4'>('crowdJoints', 'vec4');
const weights = attribute<'vec4'>('crowdWeights', 'vec4');

const AXES = ['x', 'y', 'z', 'w'] as const;

/** An upload's row may run on into the next lines of the texture. */
function texel(row: Node<'float'>, at: Node<'int'>): Node<'vec4'> {
  const line = at.div(paletteWidth);
  return palette.node.load(ivec2(at.sub(line.mul(paletteWidth)), int(row).add(line)));
}

/** `at` is one of `RowAt`, which all lie in a row's first line. */
export const vectorAt = (row: Node<'float'>, at: number): Node<'vec4'> =>
  palette.node.load(ivec2(int(Math.floor(at / 4)), int(row)));

const numberAt = (row: Node<'float'>, at: number): Node<'float'> => vectorAt(row, at)[AXES[at % 4]];

function turned(turn: Node<'vec4'>, vector: Node<'vec3'>): Node<'vec3'> {
  return vector.add(cross(turn.xyz, cross(turn.xyz, vector).add(vector.mul(turn.w))).mul(2));
}

function morph(row: Node<'float'>, point: Node<'vec3'>, facing: Node<'vec3'>): void {
  const load = (at: Node<'ivec2'>) => (morphs.node.load(at) as unknown as Node<'uvec4'>).toVar();
  Loop(int(numberAt(row, RowAt.activeChannels)).toVar(), ({ i }) => {
    const pairs = palette.node.load(ivec2(i.div(2).add(RowAt.face / 4), int(row))).toVar();
    const channel = select(i.bitAnd(1).equal(0), pairs.xy, pairs.zw).toVar();
    const header = load(ivec2(int(channel.x), int(0)));
    const inSpan = int(vertexIndex).sub(int(header.y)).toVar();
    If(inSpan.greaterThanEqual(0).and(inSpan.lessThan(int(header.z))), () => {
      const at = inSpan.add(int(header.x)).toVar();
      const halves = load(ivec2(at.mod(MORPH_TEXTURE_WIDTH), at.div(MORPH_TEXTURE_WIDTH)));
      // Not imported by name: three.js 0.181 lacks it, and a bundler would then refuse a WebGL app too.
      const [x, y, z] = [halves.x, halves.y, halves.z].map((pair) =>
        vec2(TSL.unpackHalf2x16(pair) as never).toVar(),
      );
      const weight = channel.y.mul(uintBitsToFloat(header.w) as unknown as Node<'float'>).toVar();
      point.addAssign(vec3(x.x, y.x, z.x).mul(weight));
      facing.addAssign(vec3(x.y, y.y, z.y).mul(weight));
    });
  });
}

function openJaw({ row, jawRest, jawAxis }: Posed, point: Node<'vec3'>, facing: Node<'vec3'>): void {
  const half = numberAt(row, RowAt.jawAngle).mul(numberAt(row, RowAt.needsJaw)).mul(0.5).toVar();
  const turn = vec4(jawAxis.mul(sin(half)), cos(half)).toVar();
  point.assign(mix(point, jawRest.add(turned(turn, point.sub(jawRest))), traits.z));
  facing.assign(mix(facing, turned(turn, facing), traits.z));
}

function drawInToCone(point: Node<'vec3'>): void {
  const { side, front, slope } = TRUNK_CONE;
  const inCone = toCone.mul(vec4(point, 1)).xyz.toVar();
  const height = inCone.y.min(0).toVar();
  const radii = vec2(side, select(inCone.z.greaterThan(0), front, side)).sub(height.mul(slope));
  const across = inCone.xz.div(inCone.xz.div(radii).length().max(1)).toVar();
  point.assign(fromCone.mul(vec4(across.x, height, across.y, 1)).xyz);
}

/** Call it in a `Fn`. It sets the normal and any tangent, and returns the position. */
export function pose(posed: Posed, builder: NodeBuilder): Node<'vec3'> {
  const row = posed.row.toVar();
  const point = vec3(positionGeometry).toVar();
  const facing = vec3(normalGeometry).toVar();
  if (posed.hasMorphs) morph(row, point, facing);
  If(traits.z.greaterThan(0), () => openJaw(posed, point, facing));

  const boneRows = (bone: Node<'float'>): Node<'vec4'>[] => {
    const first = int(bone)
      .mul(3)
      .add(RowAt.bones / 4)
      .toVar();
    return [0, 1, 2].map((at) => texel(row, first.add(at)));
  };
  const skin = boneRows(joints.x).map((values) => values.mul(weights.x).toVar());
  for (const axis of AXES.slice(1))
    If(weights[axis].greaterThan(0), () => {
      boneRows(joints[axis]).forEach((values, at) => skin[at].addAssign(values.mul(weights[axis])));
    });
  const skinned = (vector: Node<'vec4'>): Node<'vec3'> =>
    vec3(dot(vector, skin[0]), dot(vector, skin[1]), dot(vector, skin[2])).toVar();

  const isOwn = row.equal(headless).toVar();
  If(isOwn.and(traits.y.lessThan(Shown.none + 0.5)), () => {
    point.assign(posed.headRest);
    boneRows(posed.headBone).forEach((values, at) => skin[at].assign(values));
  });
  point.assign(skinned(vec4(point, 1)));
  If(isOwn.and(traits.y.lessThan(Shown.inCone + 0.5)), () => drawInToCone(point));

  const scaledTurn = vectorAt(row, RowAt.turn).toVar();
  const scale = scaledTurn.length().toVar();
  const turn = scaledTurn.div(scale).toVar();
  normalLocal.assign(turned(turn, skinned(vec4(facing, 0))));
  if (builder.geometry!.hasAttribute('tangent'))
    tangentLocal.assign(turned(turn, skinned(vec4(tangentGeometry.xyz, 0))));
  point.assign(vectorAt(row, RowAt.origin).xyz.add(turned(turn, point).mul(scale)));
  // The last frame's pose is not kept, so motion vectors hold only the camera's motion.
  if ((builder as NodeBuilder & { needsPreviousData(): boolean }).needsPreviousData())
    positionPrevious.assign(point);
  return point;
}
