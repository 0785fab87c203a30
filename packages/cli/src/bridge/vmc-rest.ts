// VMC never says what a model's rest pose is. This works it out from where each bone lies in its parent's axes.
import {
  ARMS,
  BONE_COUNT,
  DEFAULT_SHAPE,
  DEGREE,
  Joint,
  LEGS,
  NEXT,
  PARENTS,
  quat,
  shapeFromRest,
  vec3,
  type Quat,
  type Shape,
  type Vec3,
} from '@kinroom/core';
import type { Transform } from './vmc-packet.ts';

/** By bone, each relative to the nearest ancestor that the sender has. */
export type SentBones = readonly (Transform | undefined)[];

/** Metres. Some senders give rotations alone, with every position zero. */
const SHORTEST_OFFSET = 0.002;
const ANKLE_HEIGHT_PER_LEG = 0.09;
const MOST_SLANT = 60 * DEGREE;
/** These lie along a known axis in any T-pose. */
const TELLING_BONES = [...ARMS, ...LEGS].flatMap(({ lower, end }) => [lower, end]);

const DIRECTIONS = [vec3.X, vec3.Y, vec3.Z].flatMap((axis) => [axis, vec3.scale(vec3.create(), axis, -1)]);
/** The 24 rotations that take axes to axes, as a rig's mostly do in a T-pose. */
const SQUARE_TURNS = DIRECTIONS.flatMap((x) =>
  DIRECTIONS.filter((y) => vec3.dot(x, y) === 0).map((y) => quat.fromXY(quat.create(), x, y)),
);

export function sentParent(bones: SentBones, bone: number): number {
  let parent = PARENTS[bone];
  while (parent >= 0 && !bones[parent]) parent = PARENTS[parent];
  return parent;
}

function offsetOf(bones: SentBones, bone: number): Vec3 | undefined {
  const position = bones[bone]?.position;
  return position && vec3.length(position) > SHORTEST_OFFSET ? position : undefined;
}

/** By bone: its world rotation in the T-pose. All are the identity for a normalised rig. */
export function restRotations(bones: SentBones): Quat[] {
  const isNormalised = TELLING_BONES.every((bone) => {
    const offset = offsetOf(bones, bone);
    return !offset || vec3.angle(offset, DEFAULT_SHAPE.offsets[bone]) < MOST_SLANT;
  });
  const rests: Quat[] = [];
  for (let bone = 0; bone < BONE_COUNT; bone++) {
    const rest = quat.from(rests[sentParent(bones, bone)] ?? quat.IDENTITY);
    const sent = bones[bone];
    if (sent && !isNormalised) settle(quat.multiply(rest, rest, sent.rotation), bones, bone);
    rests.push(rest);
  }
  return rests;
}

/** Corrects `rest`, which starts as if the bone were at rest now. A roll that nothing shows is the nearest square one. */
function settle(rest: Quat, bones: SentBones, bone: number): void {
  let next = NEXT[bone];
  while (next >= 0 && next < Joint.head && !bones[next]) next = NEXT[next];
  const along = offsetOf(bones, next);
  const aim = DEFAULT_SHAPE.offsets[next];
  const [from, to] = crosswiseBones(bones, bone).map((child) => offsetOf(bones, child));
  const across = from && to && vec3.subtract(vec3.create(), to, from);
  const point = (have: Vec3, want: Vec3): Quat =>
    quat.multiply(rest, quat.between(quat.create(), vec3.rotate(vec3.create(), rest, have), want), rest);

  const isHand = ARMS.some(({ end }) => end === bone);
  if (along && across) quat.align(rest, along, across, aim, isHand ? vec3.Z : vec3.X);
  else if (along) point(along, aim);
  else if (across) point(across, isHand ? vec3.Z : vec3.X);
  const nearness = (turn: Quat): number => Math.abs(quat.dot(turn, rest));
  quat.copy(
    rest,
    SQUARE_TURNS.reduce((best, turn) => (nearness(turn) > nearness(best) ? turn : best)),
  );
  // The trunk and the clavicles keep the curve that they were modelled with.
  if (along && bone > Joint.head && !ARMS.some(({ shoulder }) => shoulder === bone)) point(along, aim);
}

/** Two children that lie side by side: right then left, or little finger then index. */
function crosswiseBones(bones: SentBones, bone: number): number[] {
  const hand = ARMS.find(({ end }) => end === bone);
  if (hand) return [hand.firstFinger + 12, hand.firstFinger + 3];
  if (bone === Joint.hips) return [Joint.rightUpperLeg, Joint.leftUpperLeg];
  if (bone === Joint.head) return [Joint.rightEye, Joint.leftEye];
  return bone === sentParent(bones, Joint.leftShoulder) ? [Joint.rightShoulder, Joint.leftShoulder] : [];
}

/** The sender's proportions, or the default ones if it gives too few offsets. */
export function shapeOf(bones: SentBones, rests: readonly Quat[]): Shape {
  if (![Joint.spine, Joint.head].every((bone) => offsetOf(bones, bone))) return DEFAULT_SHAPE;
  const places = [vec3.create()];
  const known: (Vec3 | undefined)[] = [places[0]];
  for (let bone = 1; bone < BONE_COUNT; bone++) {
    const parent = Math.max(0, sentParent(bones, bone));
    const offset = offsetOf(bones, bone);
    places[bone] = vec3.transform(vec3.create(), places[parent], rests[parent], offset ?? vec3.ZERO);
    if (offset) known[bone] = places[bone];
  }
  const { rest } = shapeFromRest(known);
  const ankle = Math.min(rest[Joint.leftFoot][1], rest[Joint.rightFoot][1]);
  const lift = ANKLE_HEIGHT_PER_LEG * (rest[Joint.leftUpperLeg][1] - ankle) - ankle;
  for (const place of places) place[1] += lift;
  return shapeFromRest(known);
}
