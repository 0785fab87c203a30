// Postures that the captures lack, made by IK under a captured upper body.
import {
  ARMS,
  BODY_BONE_COUNT,
  DEGREE,
  Joint,
  Joints,
  LEGS,
  LIMBS,
  Pose,
  lerp,
  quat,
  vec3,
  type Quat,
  type Shape,
  type Vec3,
} from '@kinroom/core';
import { bendLimb } from '../../packages/solver-worker/src/solve/ik/limb-ik.ts';
import { sizeOf } from '../../packages/solver-worker/src/solve/prior/features.ts';
import type { Random } from './random.ts';

export type PostureName = 'on a chair' | 'cross-legged' | 'legs out' | 'on the heels' | 'kneeling' | 'lying';

/** As for a left leg. The ankle is from the floor under the hip joints, and its height is above a standing ankle's. */
interface LegPosture {
  ankle: Vec3;
  knee: Vec3;
  foot: Quat;
}

/** Lengths are metres on a default body that faces +Z. Pitches are degrees forward. */
export interface Posture {
  /** Of the hip joints. */
  height: number;
  pelvisPitch: number;
  chestPitch: number;
  legs: LegPosture[];
}

function leg(ankle: number[], knee: number[], [yaw, pitch, roll = 0]: number[]): LegPosture {
  const foot = quat.fromYawPitchRoll(quat.create(), yaw * DEGREE, pitch * DEGREE, roll * DEGREE);
  return { ankle: vec3.from(ankle), knee: vec3.from(knee), foot };
}

export function randomPosture(name: PostureName, shape: Shape, random: Random): Posture {
  const between = random.between.bind(random);
  const posture = (
    height: number,
    pelvisPitch: number,
    chestPitch: number,
    legOf: (side: number) => LegPosture,
  ) => ({
    height,
    pelvisPitch,
    chestPitch,
    legs: [legOf(0), legOf(1)],
  });
  const apart = between(0.07, 0.2);
  if (name === 'on a chair') {
    const [ahead, lean] = [between(0.24, 0.52), between(-16, 22)];
    // People set a chair to their size only in part.
    const height = Math.min(0.66, between(0.48, 0.64) / Math.sqrt(sizeOf(shape)));
    return posture(height, lean / 2 - between(5, 22), lean, () =>
      leg([apart, 0, ahead + random.spread(0.04)], [1.5 * apart - 0.05, 0.6, 1], [between(0, 18), 0]),
    );
  }
  if (name === 'cross-legged') {
    const near = random.pick([0, 1]);
    return posture(between(0.1, 0.14), between(-28, -10), between(2, 20), (side) =>
      leg([-0.07, 0, side === near ? 0.27 : 0.38], [1, between(0.25, 0.45), 0.5], [-50, 10, -45]),
    );
  }
  if (name === 'legs out') {
    return posture(0.1, between(-38, -20), between(-15, 12), () =>
      random.chance(0.5)
        ? leg([apart, 0, 0.79], [0.2, 1, 0], [10, -55])
        : leg([apart, 0, between(0.4, 0.6)], [0.25, 1, 0.2], [10, 0]),
    );
  }
  if (name === 'lying') {
    const pitch = between(-90, -80);
    const isStraight = random.chance(0.75);
    return posture(0.1, -88, pitch, () =>
      isStraight ? leg([apart, 0, 0.8], [0.2, 1, 0], [10, -55]) : leg([apart, 0, 0.5], [0.1, 1, 0], [5, 0]),
    );
  }
  const [height, back] = name === 'kneeling' ? [0.465, -0.37] : [between(0.3, 0.36), -0.11];
  return posture(height, between(-10, 2), between(-2, 14), () =>
    leg([0.09, 0.065, back], [0.12, -0.4, 1], [0, 62]),
  );
}

const joints = new Joints();
const chest = quat.create();
const facing = quat.create();
const turn = quat.create();
const other = quat.create();
const ankle = vec3.create();
const knee = vec3.create();
const hips = vec3.create();
const STANDING_LEG = leg([0.11, 0, -0.02], [0.1, 0, 1], [8, 0]);

/**
 * Replaces the pelvis and legs of a standing pose, and leans its chest. `amount` goes from 0 for standing to 1 for
 * the posture, over feet that stay where they are. The result faces +Z.
 */
export function applyPosture(pose: Pose, posture: Posture, amount: number): void {
  const { shape } = pose;
  const size = sizeOf(shape);
  const pitched = (degrees: number): Quat => quat.fromAxisAngle(turn, vec3.X, degrees * DEGREE);
  // People lean over their feet on the way down and up.
  const lean = 30 * Math.sin(Math.PI * amount);
  joints.update(pose, 0, Joint.chest + 1);
  quat.fromAxisAngle(facing, vec3.Y, quat.heading(pose.rotations[Joint.hips]));
  quat.relative(chest, facing, joints.rotations[Joint.chest]);
  quat.multiply(chest, pitched(posture.chestPitch * amount + lean), chest);
  joints.orient(pose, Joint.hips, pitched(posture.pelvisPitch * amount + 0.7 * lean));
  joints.orient(pose, Joint.spine, quat.nlerp(other, pose.rotations[Joint.hips], chest, 0.5));
  joints.orient(pose, Joint.chest, chest);

  const ahead = (posture.legs[0].ankle[2] + posture.legs[1].ankle[2]) / 2;
  const height = lerp(0.998 * shape.rest[Joint.leftUpperLeg][1], posture.height * size, amount);
  vec3.set(hips, 0, height, -size * lerp(STANDING_LEG.ankle[2], ahead, amount));
  vec3.lerp(pose.hips, shape.offsets[Joint.leftUpperLeg], shape.offsets[Joint.rightUpperLeg], 0.5);
  vec3.subtract(pose.hips, hips, vec3.rotate(pose.hips, pose.rotations[Joint.hips], pose.hips));
  joints.update(pose, 0, BODY_BONE_COUNT);
  LEGS.forEach(({ sign, end, toes }, side) => {
    const goal = posture.legs[side];
    const isFlat = Math.abs(goal.foot[0]) < 0.01 && goal.ankle[0] > 0;
    vec3.scale(ankle, vec3.lerp(ankle, STANDING_LEG.ankle, goal.ankle, amount), size);
    if (isFlat) vec3.set(ankle, goal.ankle[0] * size, 0, (goal.ankle[2] - ahead) * size - hips[2]);
    vec3.set(ankle, sign * ankle[0], ankle[1] + shape.rest[end][1], ankle[2] + hips[2]);
    vec3.lerp(knee, STANDING_LEG.knee, goal.knee, amount)[0] *= sign;
    bendLimb(pose, joints, LIMBS[2 + side], ankle, knee);
    quat.nlerp(other, STANDING_LEG.foot, goal.foot, isFlat ? 1 : amount);
    joints.orient(pose, end, sign > 0 ? other : quat.mirror(other, other));
    quat.copy(pose.rotations[toes], quat.IDENTITY);
  });
}

/**
 * Arms that hold controllers before the body, as people in a headset mostly do and people in a capture seldom.
 * `lift` swings the whole arms forward, in degrees.
 */
export function holdingControllers(
  shape: Shape,
  random: Random,
  lift = 0,
): (pose: Pose, seconds: number) => void {
  const size = sizeOf(shape);
  const keys = [0, 1].map(() => {
    const pose = new Pose(shape);
    joints.update(pose, 0, BODY_BONE_COUNT);
    const raised = random.between(25, 110);
    ARMS.forEach(({ upper, lower, end, sign }, side) => {
      // From the shoulder: the upper arm hangs, and the forearm is raised from there.
      const [forward, bend] = [random.spread(11) + raised / 12 + lift, raised + random.spread(12)].map(
        (d) => d * DEGREE,
      );
      const [arm, forearm] = [shape.lengths[lower], shape.lengths[end]];
      const down = arm * Math.cos(forward) + forearm * Math.cos(forward + bend);
      const ahead = arm * Math.sin(forward) + forearm * Math.sin(forward + bend);
      vec3.set(ankle, sign * size * random.between(-0.07, 0.1), -0.97 * down, 0.97 * ahead);
      vec3.set(knee, sign * random.between(0.25, 0.6), -0.5, -0.7);
      bendLimb(pose, joints, LIMBS[side], vec3.add(ankle, ankle, joints.positions[upper]), knee);
      quat.fromAxisAngle(pose.rotations[end], vec3.X, random.between(-15, 55) * DEGREE);
    });
    return pose;
  });
  const progress = random.chance(0.35) ? () => 0 : random.glances(0.5);
  return (pose, seconds) => {
    const amount = 0.5 + progress(seconds);
    for (const { upper, end } of ARMS) {
      for (let bone = upper; bone <= end; bone++)
        quat.nlerp(pose.rotations[bone], keys[0].rotations[bone], keys[1].rotations[bone], amount);
    }
  };
}

/** Hands that go anywhere before the chest and the face, each in its own way, as at a menu or in a game. */
export function reachingAbout(random: Random): (pose: Pose, seconds: number) => void {
  const sides = ARMS.map(() => ({
    outward: random.between(-55, 25),
    upward: random.between(-55, 45),
    reach: random.between(0.35, 0.85),
    wander: [25, 25, 0.2].map((extent) => random.glances(extent)),
    elbowOut: random.between(0.2, 1.2),
    wrist: random.turn(28 * DEGREE),
  }));
  return (pose, seconds) => {
    const { positions, rotations } = joints.update(pose, 0, BODY_BONE_COUNT);
    quat.fromAxisAngle(facing, vec3.Y, quat.heading(rotations[Joint.upperChest]));
    sides.forEach(({ outward, upward, reach, wander, elbowOut, wrist }, side) => {
      const { upper, lower, end, sign } = ARMS[side];
      const [yaw, pitch] = [sign * (outward + wander[0](seconds)), -upward - wander[1](seconds)];
      quat.multiply(turn, facing, quat.fromYawPitchRoll(turn, yaw * DEGREE, pitch * DEGREE, 0));
      const metres = (reach + wander[2](seconds) / 2) * (pose.shape.lengths[lower] + pose.shape.lengths[end]);
      vec3.addScaled(ankle, positions[upper], vec3.rotate(ankle, turn, vec3.Z), metres);
      vec3.rotate(knee, facing, vec3.set(knee, sign * elbowOut, -1, -0.3));
      bendLimb(pose, joints, LIMBS[side], ankle, knee);
      quat.copy(pose.rotations[end], wrist);
    });
  };
}

/** Lays one hand or both on the thighs or on a table. `amount` goes from 0 for the pose's own arms to 1. */
export function restingHands(mayHaveTable: boolean, random: Random): (pose: Pose, amount: number) => void {
  const table = mayHaveTable && random.chance(0.4) ? random.between(0.76, 0.86) : undefined;
  const [forward, inward] = [random.between(0.15, 0.85), random.between(-0.05, 0.07)];
  const sides = random.pick([[0], [1], [0, 1], [0, 1], [0, 1], [0, 1]]).map((side) => ({
    side,
    forward: forward + random.spread(0.08),
    out: random.between(0.3, 1),
  }));
  const own = new Pose();
  return (pose, amount) => {
    own.copy(pose);
    const { positions } = joints.update(pose, 0, BODY_BONE_COUNT);
    for (const { side, forward: share, out } of sides) {
      const { upper, lower, sign } = ARMS[side];
      vec3.lerp(ankle, positions[LEGS[side].upper], positions[LEGS[side].lower], share);
      ankle[0] -= sign * inward;
      ankle[1] = table ?? ankle[1] + 0.11 * sizeOf(pose.shape);
      if (table) ankle[2] = positions[upper][2] + 0.18 + 0.25 * share;
      bendLimb(pose, joints, LIMBS[side], ankle, vec3.set(knee, sign * out, -0.5, -0.7));
      for (const bone of [upper, lower])
        quat.nlerp(pose.rotations[bone], own.rotations[bone], pose.rotations[bone], amount);
    }
  };
}
