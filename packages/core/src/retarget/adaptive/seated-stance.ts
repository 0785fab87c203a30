// Seats an avatar with legs of any length where the person sits: its seat on theirs, and its feet never under the floor.
import { ARMS, Joint, LEGS } from '../../humanoid/bones.ts';
import { LIMBS, swingLimb } from '../../humanoid/limbs.ts';
import { seatDepth } from '../../humanoid/seat-depth.ts';
import * as quat from '../../math/quat.ts';
import type { Quat } from '../../math/quat.ts';
import { smoothstep } from '../../math/scalar.ts';
import * as vec3 from '../../math/vec3.ts';
import type { Vec3 } from '../../math/vec3.ts';
import type { BoneMap } from '../../rig/rig.ts';
import type { PlacedBody } from '../body/body.ts';
import type { Box } from '../body/box.ts';
import { shiftBody } from './stance.ts';

/** A stout avatar sits higher on its seat, by at most this factor. */
const STOUTEST = 1.5;
/** Between these shares of the person's thigh, the knee no longer clears the seat, so the shin sticks out as a child's. */
const [KNEE_CLEARS, KNEE_ON_SEAT] = [0.8, 0.55];
/** How far a foot reaches down for the floor, as a share of its shin. */
const MOST_REACH = 0.2;

const shift = vec3.create();
const point = vec3.create();
const thigh = vec3.create();
const shin = vec3.create();
const goal = vec3.create();
const feet = [vec3.create(), vec3.create()];
const turn = quat.create();

/** A long trunk sits higher than its wearer's eyes, so `shift` slides it back on the seat until they can see out. */
function keepChestBehindEyes(avatar: PlacedBody, person: PlacedBody): void {
  const { positions, rotations } = person.joints;
  const { centre, size, volume } = avatar.volumes[1];
  vec3.transform(point, positions[Joint.head], rotations[Joint.upperChest], person.body.shape.eyes);
  vec3.subtract(point, vec3.add(goal, centre, shift), point);
  vec3.rotate(goal, quat.fromAxisAngle(turn, vec3.Y, quat.heading(rotations[Joint.hips])), vec3.Z);
  const ahead = Math.max(0, vec3.dot(point, goal) + size * volume.extents[5]);
  vec3.addScaled(shift, shift, goal, -ahead * smoothstep(-0.1, 0, point[1] + size * volume.extents[3]));
}

/** Moves an avatar from its stance onto the seat. `weight` is `Pose.seated`. */
export function placeSeated(
  avatar: PlacedBody,
  person: PlacedBody,
  nodes: BoneMap,
  weight: number,
  isFirstPerson: boolean,
): void {
  const { positions, rotations } = avatar.joints;
  const theirs = person.joints.positions;
  const { size, body } = avatar;
  const { belly, shape } = person.body;
  const girth = (size * (body.belly.max[2] - body.belly.min[2])) / (belly.max[2] - belly.min[2]);
  vec3.lerp(shift, theirs[LEGS[0].upper], theirs[LEGS[1].upper], 0.5);
  shift[1] += seatDepth(shape) * (Math.min(girth, STOUTEST) - 1);
  vec3.subtract(shift, shift, vec3.lerp(point, positions[LEGS[0].upper], positions[LEGS[1].upper], 0.5));
  if (isFirstPerson) keepChestBehindEyes(avatar, person);
  for (let side = 0; side < 2; side++) vec3.copy(feet[side], positions[LEGS[side].end]);
  shiftBody(avatar, vec3.scale(shift, shift, weight));

  for (let side = 0; side < 2; side++) {
    const { upper, lower, end, toes } = LEGS[side];
    if (nodes[lower] < 0) continue;
    const thighLength = size * body.shape.lengths[lower];
    const shinLength = size * body.shape.lengths[end];
    const out = smoothstep(KNEE_CLEARS, KNEE_ON_SEAT, thighLength / shape.lengths[lower]);
    vec3.normalize(thigh, vec3.subtract(thigh, theirs[lower], theirs[upper]));
    vec3.normalize(shin, vec3.subtract(shin, theirs[end], theirs[lower]));
    // Legs that lie on the seat are level, and not sloped down to a floor that they cannot reach.
    if (thigh[1] < 0) thigh[1] *= 1 - out;
    vec3.normalize(point, vec3.lerp(point, shin, vec3.set(point, thigh[0], -0.1, thigh[2]), out));
    vec3.addScaled(goal, vec3.addScaled(goal, positions[upper], thigh, thighLength), point, shinLength);

    const floor = theirs[end][1] + person.body.feet[side].min[1] - size * body.feet[side].min[1];
    const gap = goal[1] - floor;
    goal[1] -= gap * smoothstep(2 * MOST_REACH * shinLength, MOST_REACH * shinLength, gap);
    quat.nlerp(turn, quat.IDENTITY, quat.between(turn, shin, point), weight * smoothstep(0, 0.1, gap));

    vec3.subtract(point, positions[toes], positions[end]);
    swingLimb(avatar.joints, LIMBS[ARMS.length + side], vec3.lerp(goal, feet[side], goal, weight), 0.1);
    quat.multiply(rotations[end], turn, rotations[end]);
    quat.multiply(rotations[toes], turn, rotations[toes]);
    vec3.transform(positions[toes], positions[end], turn, point);
  }
}

/** How far a bone's box reaches from its joint, up for a `way` of 1 and down for -1. */
function reachOf({ min, max }: Box, rotation: Quat, way: number): number {
  vec3.unrotate(goal, rotation, vec3.set(goal, 0, way, 0));
  let reach = 0;
  for (let axis = 0; axis < 3; axis++) reach += Math.max(goal[axis] * min[axis], goal[axis] * max[axis]);
  return reach;
}

/** Feet that stick out are where the person's knees are, so a hand that rests there goes on top of its foot. */
export function liftOverFoot(wrist: Vec3, avatar: PlacedBody, side: number, weight: number): void {
  const { positions, rotations } = avatar.joints;
  const { size, body } = avatar;
  const hand = body.hands[side];
  const foot = body.feet[side];
  const { end } = LEGS[side];
  const toesUp = smoothstep(0.3, 0.8, vec3.rotate(shin, rotations[end], vec3.Z)[1]);
  if (toesUp === 0) return;
  vec3.scale(point, vec3.lerp(point, hand.min, hand.max, 0.5), size);
  vec3.transform(point, wrist, rotations[ARMS[side].end], point);
  const radius = (size * (hand.max[0] - hand.min[0] + foot.max[0] - foot.min[0])) / 2;
  const length = size * (foot.max[2] - foot.min[2]);
  const top = positions[end][1] + size * reachOf(foot, rotations[end], 1);
  const depth = Math.max(0, top - wrist[1] + size * reachOf(hand, rotations[ARMS[side].end], -1));
  const nearness = smoothstep(2 * radius, radius, vec3.flatDistance(point, positions[end]));
  wrist[1] += depth * weight * toesUp * nearness * smoothstep(3 * length, length, depth);
}
