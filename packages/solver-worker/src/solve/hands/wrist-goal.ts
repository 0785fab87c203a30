// Where a hand pose puts the wrist, in the body's space and with the axes of WebXR's hand joints.
import { DEGREE, clamp, quat, vec3, type Quat, type Vec3 } from '@kinroom/core';
import { Placement } from '../sample.ts';
import type { BodySpace } from './body-space.ts';
import type { HandPose, HandTarget } from './hand-pose.ts';

/** From the wrist to the middle of the palm's skin, in the default hand. */
const PALM = vec3.create(0, -0.02, -0.07);
const AHEAD = vec3.create(0, 0, -1);
/** How far round from straight ahead an arm goes: across the chest, and out and back. */
const MOST_ACROSS = 65 * DEGREE;
const MOST_OUT = 130 * DEGREE;
/** In arm lengths. Within this of the shoulder's vertical, a hand may be in any direction. */
const BESIDE_BODY = 0.2;
const POINTING_REACH = 0.95;
/** How far a straight index finger leans toward the thumb. */
const INDEX_SPREAD = 6 * DEGREE;

/** For the default body's right hand: the palm's x, y and z, then yaw, pitch and roll in degrees. */
const GESTURES = {
  carry: [0.17, -0.27, -0.35, 8, 0, -90],
  toast: [0.17, 0.12, -0.47, 5, 12, -90],
  highFive: [0.12, 0.24, -0.4, 0, 80, 0],
  wave: [0.33, 0.13, -0.3, 0, 80, 0],
} as const;

const target = new Placement();
const shoulder = vec3.create();
const way = vec3.create();
const up = vec3.create();
const turn = quat.create();

/** `outward` is 1 for the right hand and -1 for the left. `seconds` is how long the pose has been held. */
export function findWristGoal(
  out: Placement,
  pose: HandPose,
  body: BodySpace,
  outward: number,
  seconds: number,
): void {
  const { gesture, rotation } = pose;
  body.shoulder(shoulder, outward);
  readTarget(pose, body);
  if (gesture === 'point') point(out, pose, body, outward);
  else if (gesture) placeGesture(out, gesture, pose.target !== undefined, body, outward, seconds);
  else {
    limitDirection(vec3.copy(out.position, target.position), body, outward);
    alongForearm(out, body, outward);
  }
  if (rotation) {
    if ('w' in rotation) quat.set(turn, rotation.x, rotation.y, rotation.z, rotation.w);
    else turn.set(rotation);
    quat.multiply(out.rotation, target.rotation, quat.normalize(turn, turn));
  }
  vec3.transform(out.position, out.position, out.rotation, vec3.scale(way, PALM, -body.size));
  const excess = vec3.distance(shoulder, out.position) / body.armLength;
  if (excess > 1) vec3.lerp(out.position, shoulder, out.position, 1 / excess);
}

/** Sets `target`. Its rotation is that of the space which the pose's own rotation is given in. */
function readTarget({ target: given, space }: HandPose, body: BodySpace): void {
  quat.copy(target.rotation, quat.IDENTITY);
  const isObject = given !== undefined && readPlace(target, given, body);
  if (isObject || space !== 'body') body.fromWorld(target);
}

/** True for an `Object3D`, whose rotation is read too. */
function readPlace({ position, rotation }: Placement, given: HandTarget, body: BodySpace): boolean {
  if (!('matrixWorld' in given)) {
    if ('x' in given) vec3.set(position, given.x, given.y, given.z);
    else vec3.set(position, given[0], given[1], given[2]);
    return false;
  }
  const m = body.matrixOf(given);
  vec3.set(position, m[12], m[13], m[14]);
  quat.fromXY(rotation, vec3.set(way, m[0], m[1], m[2]), vec3.set(up, m[4], m[5], m[6]));
  return true;
}

/** Swings a palm round the shoulder, so that the arm does not pass through the trunk. */
function limitDirection(palm: Vec3, body: BodySpace, outward: number): void {
  vec3.subtract(way, palm, shoulder);
  const radius = Math.hypot(way[0], way[2]);
  const angle = Math.atan2(outward * way[0], -way[2]);
  if (angle >= 0 && radius < BESIDE_BODY * body.armLength) return;
  const limited = clamp(angle, -MOST_ACROSS, MOST_OUT);
  vec3.set(palm, shoulder[0] + outward * radius * Math.sin(limited), palm[1], -radius * Math.cos(limited));
}

/** The hand continues the forearm, whose elbow hangs lower the nearer the hand is. */
function alongForearm({ position, rotation }: Placement, body: BodySpace, outward: number): void {
  const reach = vec3.length(vec3.subtract(way, position, shoulder)) / (body.armLength - PALM[2] * body.size);
  way[1] += 0.5 * body.armLength * Math.sqrt(Math.max(0, 1 - reach * reach));
  aim(rotation, way, outward * -65 * DEGREE);
}

function aim(out: Quat, direction: Vec3, roll: number): void {
  quat.multiply(out, quat.between(out, AHEAD, direction), quat.fromAxisAngle(turn, vec3.Z, roll));
}

/** The arm and the index finger lie on the line from the shoulder to the target, or the way the head looks. */
function point(out: Placement, pose: HandPose, body: BodySpace, outward: number): void {
  const { position } = out;
  if (pose.target) vec3.copy(position, target.position);
  else vec3.transform(position, body.head.position, body.head.rotation, vec3.scale(way, AHEAD, 5));
  limitDirection(position, body, outward);
  const distance = vec3.length(vec3.subtract(way, position, shoulder));
  const palm = -PALM[2] * body.size;
  // The fingertip stops short of something near.
  const reach = clamp(distance - 2 * palm, 0.5 * body.armLength, POINTING_REACH * body.armLength + palm);
  vec3.addScaled(position, shoulder, vec3.normalize(way, way), reach);
  aim(out.rotation, way, outward * -45 * DEGREE);
  quat.multiply(out.rotation, out.rotation, quat.fromAxisAngle(turn, vec3.Y, -outward * INDEX_SPREAD));
}

function placeGesture(
  { position, rotation }: Placement,
  gesture: keyof typeof GESTURES,
  isAimed: boolean,
  body: BodySpace,
  outward: number,
  seconds: number,
): void {
  const values = GESTURES[gesture];
  const swing = gesture === 'wave' ? Math.sin(11 * seconds) : 0;
  vec3.scale(
    position,
    vec3.set(position, outward * (values[0] + 0.05 * swing), values[1], values[2]),
    body.size,
  );
  quat.fromYawPitchRoll(
    rotation,
    outward * values[3] * DEGREE,
    values[4] * DEGREE,
    outward * values[5] * DEGREE,
  );
  quat.multiply(rotation, quat.fromAxisAngle(turn, vec3.Z, -outward * 18 * DEGREE * swing), rotation);
  if (!isAimed) return;
  const bearing = Math.atan2(-target.position[0], -target.position[2]);
  quat.fromAxisAngle(turn, vec3.Y, clamp(bearing, -MOST_ACROSS, MOST_ACROSS));
  quat.multiply(rotation, turn, rotation);
  vec3.rotate(position, turn, position);
  if (gesture === 'highFive') {
    // Both people work out the same place: half way between their heads, where the shorter one reaches.
    vec3.lerp(position, body.head.position, target.position, 0.5);
    position[1] = Math.min(body.head.position[1], target.position[1]) + 0.08;
  }
  limitDirection(position, body, outward);
}
