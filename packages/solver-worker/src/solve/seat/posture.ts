// How someone sits. All of it is in the seat's own space.
import {
  ARMS,
  BODY_BONE_COUNT,
  DEGREE,
  Joint,
  LEGS,
  LIMBS,
  clamp,
  quat,
  seatDepth,
  smoothstep,
  vec3,
  wrapAngle,
  type Joints,
  type Pose,
  type Quat,
  type Shape,
  type Vec3,
} from '@kinroom/core';
import { bendLimb, limbLength } from '../ik/limb-ik.ts';
import { limitTurn } from '../ik/limits.ts';
import { Placement } from '../sample.ts';
import type { SeatForm } from './seat-sample.ts';

/** From the spine to the neck: each bone's share of the head's turn, and of a slump. */
const TWIST_SHARES = [0.08, 0.2, 0.34, 0.66];
const SLUMP_SHARES = [-0.55, -0.1, 0.55, 0.9];
/** Each bone's share of a lean beyond the trunk's own, so that the spine curves. */
const CURVE_SHARES = [-0.3, 0, 0.2, 0.2];
const MOST_SLUMP = 0.9;
const MOST_LEAN = 65 * DEGREE;
const MOST_LOOK = 115 * DEGREE;
/** The pelvis takes this share of the lean against a seat's back. */
const PELVIS_SHARE = 0.8;
/** At rest the spine is this share of its full length, so that the head can rise a little. */
const AT_REST = 0.98;
/** How far a thigh slopes down for its foot to reach the floor. Beyond that the foot hangs. */
const MOST_THIGH_SLOPE = Math.sin(20 * DEGREE);
const HANGING_FOOT = 25 * DEGREE;

const wanted = vec3.create();
const span = vec3.create();
const point = vec3.create();
const pole = vec3.create();
const turn = quat.create();
const lean = quat.create();
const look = quat.create();
const spine = TWIST_SHARES.map(() => quat.create());
const foot = new Placement();

const spineLength = ({ lengths }: Shape): number =>
  lengths[Joint.chest] + lengths[Joint.upperChest] + lengths[Joint.neck] + lengths[Joint.head];

/** Where the hips joint is, and how the pelvis is turned. */
export function seatedHips(out: Vec3, rotation: Quat, shape: Shape, back: number): Vec3 {
  quat.fromAxisAngle(rotation, vec3.X, -PELVIS_SHARE * back);
  vec3.lerp(out, shape.offsets[Joint.leftUpperLeg], shape.offsets[Joint.rightUpperLeg], 0.5);
  vec3.scale(out, vec3.rotate(out, rotation, out), -1)[1] += seatDepth(shape);
  return out;
}

/** Where the head joint is at rest. */
export function seatedHead(out: Vec3, shape: Shape, back: number): Vec3 {
  vec3.transform(out, seatedHips(out, turn, shape, back), turn, shape.offsets[Joint.spine]);
  const length = AT_REST * spineLength(shape);
  const pitch = 4 * DEGREE - back;
  return vec3.add(out, out, vec3.set(span, 0, length * Math.cos(pitch), length * Math.sin(pitch)));
}

/** Fills `spine`, and `span` with the way from its root to the head. */
function curveSpine(shape: Shape, yaw: number, slump: number): Vec3 {
  span.fill(0);
  for (let i = 0; i < spine.length; i++) {
    quat.fromAxisAngle(spine[i], vec3.X, slump * SLUMP_SHARES[i]);
    quat.multiply(spine[i], spine[i], quat.fromAxisAngle(turn, vec3.Y, yaw * TWIST_SHARES[i]));
    quat.multiply(spine[i], quat.nlerp(turn, quat.IDENTITY, lean, CURVE_SHARES[i]), spine[i]);
    vec3.add(span, span, vec3.rotate(point, spine[i], shape.offsets[Joint.chest + i]));
  }
  return span;
}

/** Fixes the hips on the seat, and bends the spine to bring the head as near to `head` as it goes. */
export function seatTrunk(pose: Pose, joints: Joints, head: Placement, back: number): void {
  const { shape } = pose;
  seatedHips(pose.hips, pose.rotations[Joint.hips], shape, back);
  joints.update(pose, 0, Joint.spine + 1);
  vec3.subtract(wanted, head.position, joints.positions[Joint.spine]);
  const distance = vec3.length(wanted);
  limitTurn(quat.between(lean, vec3.Y, wanted), quat.IDENTITY, MOST_LEAN);
  vec3.rotate(wanted, lean, vec3.Y);

  // Someone who looks straight behind them faces forward again, so that the head never flips from side to side.
  const heading = wrapAngle(quat.heading(quat.relative(look, lean, head.rotation)));
  const yaw = clamp(heading, -MOST_LOOK, MOST_LOOK) * smoothstep(Math.PI, MOST_LOOK, Math.abs(heading));
  quat.multiply(look, quat.fromAxisAngle(turn, vec3.Y, yaw - heading), look);
  quat.multiply(look, lean, look);

  // A nearly straight spine bends a lot for a small change of length, so its last few millimetres are eased.
  const straight = vec3.length(curveSpine(shape, yaw, 0));
  const slack = straight - distance;
  const length = straight - (slack + Math.hypot(slack, 0.008 * straight)) / 2;
  let slump = MOST_SLUMP / 2;
  for (let step = MOST_SLUMP / 4; step > 0.0005; step /= 2)
    slump += vec3.length(curveSpine(shape, yaw, slump)) > length ? step : -step;
  quat.between(lean, curveSpine(shape, yaw, slump), wanted);
  for (let i = 0; i < spine.length; i++)
    joints.orient(pose, Joint.spine + i, quat.multiply(turn, lean, spine[i]));
  joints.orient(pose, Joint.head, look);
  joints.update(pose, 0, BODY_BONE_COUNT);
}

/** Where an ankle goes: on the floor or the rest, farther out from a low seat, and hanging from a high one. */
export function seatedFoot(out: Placement, shape: Shape, side: number, seat: SeatForm): Placement {
  const { sign, upper, lower, end, toes } = LEGS[side];
  const thigh = shape.lengths[lower];
  const shin = shape.lengths[end];
  const needed = seatDepth(shape) + seat.height - seat.footRest - shape.rest[end][1];
  const drop = Math.min(needed, shin + MOST_THIGH_SLOPE * thigh);
  const ahead = seat.footRest > 0 ? 0.7 * thigh : thigh + 0.55 * shin * smoothstep(1.1 * shin, 0, drop);
  vec3.set(out.position, 1.35 * shape.offsets[upper][0], seatDepth(shape) - drop, ahead);
  const pitch = Math.asin(clamp((needed - drop) / (shape.lengths[toes] || 1), 0, Math.sin(HANGING_FOOT)));
  quat.fromYawPitchRoll(out.rotation, sign * 6 * DEGREE, pitch, 0);
  return out;
}

/** Puts an ankle on `goal`, or as near as the leg reaches. `knee` is the way that the knee points. */
export function placeFoot(pose: Pose, joints: Joints, side: number, goal: Placement, knee: Vec3): void {
  bendLimb(pose, joints, LIMBS[2 + side], goal.position, knee);
  joints.orient(pose, LEGS[side].end, goal.rotation);
}

export function seatLegs(pose: Pose, joints: Joints, seat: SeatForm): void {
  for (let side = 0; side < 2; side++) {
    vec3.normalize(pole, vec3.set(pole, 0.15 * LEGS[side].sign, 1, 0.6));
    placeFoot(pose, joints, side, seatedFoot(foot, pose.shape, side, seat), pole);
    quat.copy(pose.rotations[LEGS[side].toes], quat.IDENTITY);
  }
}

/** A wrist whose hand lies palm down on the thigh, and the way that its elbow points. */
export function handOnThigh(out: Placement, elbow: Vec3, pose: Pose, joints: Joints, side: number): void {
  const { sign, upper, lower } = LEGS[side];
  const { positions } = joints;
  const depth = seatDepth(pose.shape);
  vec3.normalize(span, vec3.subtract(span, positions[lower], positions[upper]));
  const slope = -Math.asin(clamp(span[1], -1, 1));
  quat.fromAxisAngle(turn, vec3.X, slope);
  vec3.lerp(out.position, positions[upper], positions[lower], 0.4 + 0.5 * Math.max(span[1], 0));
  vec3.transform(out.position, out.position, turn, vec3.set(point, 0.4 * sign * depth, 1.2 * depth, 0));
  quat.multiply(out.rotation, turn, quat.fromAxisAngle(out.rotation, vec3.Y, -sign * 102 * DEGREE));

  const shoulder = positions[ARMS[side].upper];
  const reach = vec3.distance(shoulder, out.position) / (0.97 * limbLength(pose, LIMBS[side]));
  if (reach > 1) vec3.lerp(out.position, shoulder, out.position, 1 / reach);
  vec3.normalize(elbow, vec3.set(elbow, 0.55 * sign, -0.2, -0.8));
}
