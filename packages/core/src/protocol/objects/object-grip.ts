// Where a held object is, from its holder's hands.
import { Joint } from '../../humanoid/bones.ts';
import type { Joints } from '../../humanoid/kinematics.ts';
import * as quat from '../../math/quat.ts';
import * as vec3 from '../../math/vec3.ts';
import type { Grip, HandName } from './objects.ts';

/** A position in metres and a rotation, to write into. */
export interface RigidTransform {
  readonly position: vec3.Vec3;
  readonly rotation: quat.Quat;
}

export const createRigidTransform = (): RigidTransform => ({
  position: vec3.create(),
  rotation: quat.create(),
});

export const otherHand = (hand: HandName): HandName => (hand === 'leftHand' ? 'rightHand' : 'leftHand');

/** The middle of the palm, in lengths from the wrist to the middle finger's knuckle: along it, and out of the hand. */
const PALM_ALONG = 0.7;
const PALM_OUT = 0.3;
/** Metres. Two grips closer than this give no direction to aim in. */
const LEAST_SPAN = 0.02;

const point = vec3.create();
const toward = vec3.create();
const turn = quat.create();

/**
 * A hand bone's rotation times this is its palm's, which has +Y toward the thumb and -Z along the fingers. A hand that
 * is held out to shake another thus holds an object upright.
 */
export const PALM_FROM_HAND: Record<HandName, quat.Quat> = {
  leftHand: quat.create(0.5, -0.5, -0.5, 0.5),
  rightHand: quat.create(0.5, 0.5, 0.5, 0.5),
};

/** The middle of a palm, with its axes. */
export function palmOf(
  { positions, rotations }: Joints,
  hand: HandName,
  out: RigidTransform,
): RigidTransform {
  const wrist = positions[Joint[hand]];
  const knuckle = positions[hand === 'leftHand' ? Joint.leftMiddleProximal : Joint.rightMiddleProximal];
  quat.copy(out.rotation, rotations[Joint[hand]]);
  vec3.set(point, 0, -PALM_OUT * vec3.distance(wrist, knuckle), 0);
  vec3.transform(out.position, vec3.lerp(toward, wrist, knuckle, PALM_ALONG), out.rotation, point);
  quat.multiply(out.rotation, out.rotation, PALM_FROM_HAND[hand]);
  return out;
}

/** With a second palm, the object turns about the first until its second grip points there. */
export function applyGrip(
  grip: Grip,
  palm: RigidTransform,
  secondPalm: RigidTransform | undefined,
  out: RigidTransform,
): void {
  const { position, rotation } = out;
  point.set(grip.position);
  turn.set(grip.rotation);
  vec3.transform(position, palm.position, palm.rotation, point);
  quat.multiply(rotation, palm.rotation, turn);
  if (!grip.second || !secondPalm) return;
  point.set(grip.second);
  vec3.subtract(point, vec3.transform(point, position, rotation, point), palm.position);
  vec3.subtract(toward, secondPalm.position, palm.position);
  if (vec3.length(point) < LEAST_SPAN || vec3.length(toward) < LEAST_SPAN) return;
  quat.between(turn, vec3.normalize(point, point), vec3.normalize(toward, toward));
  vec3.transform(position, palm.position, turn, vec3.subtract(point, position, palm.position));
  quat.multiply(rotation, turn, rotation);
}
