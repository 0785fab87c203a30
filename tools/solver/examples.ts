// Turns an augmented motion into rows for the network: its features at each tick, and the truth a little later.
// The shape behind the features is what the solver's own calibration makes of the motion, errors and all.
import {
  BODY_BONE_COUNT,
  Joint,
  LEGS,
  LIMBS,
  Pose,
  clamp,
  lerp,
  smoothstep,
  vec3,
  type Joints,
  type Limb,
  type Vec3,
} from '@kinroom/core';
import { BodySolver } from '@kinroom/solver-worker';
import { BodyInput } from '../../packages/solver-worker/src/solve/body-input.ts';
import { poleOf } from '../../packages/solver-worker/src/solve/ik/limb-ik.ts';
import {
  FEATURE_COUNT,
  Features,
  LEAD_TICKS,
  TICK_SECONDS,
  sizeOf,
  trackersOf,
} from '../../packages/solver-worker/src/solve/prior/features.ts';
import { TURNED_BONES } from '../../packages/solver-worker/src/solve/prior/outputs.ts';
import { standingPose } from '../data/simulated-tracking.ts';
import type { AugmentedMotion } from './augmentation.ts';
import { Headset } from './headset.ts';
import type { Random } from './random.ts';

/** The joints whose offsets `finish` in model.py turns, in its order. */
const HUNG_JOINTS = [1, 2, 3, 4, 5, 6, 10, 7, 11, 14, 18, 17, 21];

/** The parts of a row, in order. Lengths are in default sizes; vectors are in the room's axes, from the first head. */
export const COLUMNS = {
  features: FEATURE_COUNT,
  heading: 1,
  head: 3,
  velocity: 3,
  tracked: LIMBS.length,
  // The body that the solver believes in.
  size: 1,
  offsets: 3 * HUNG_JOINTS.length,
  lengths: 2 * LIMBS.length,
  plantedHeight: 1,
  // How much the row counts, and whether the hips must be still.
  weight: 1,
  still: 1,
  // What is tracked a little later, and the truth then.
  laterHead: 3,
  trackedAnkles: 3 * LEGS.length,
  positions: 3 * BODY_BONE_COUNT,
  axes: 6 * TURNED_BONES.length,
  poles: 3 * LIMBS.length,
  contacts: 2,
  extensions: 2,
};
export const ROW_SIZE = Object.values(COLUMNS).reduce((sum, count) => sum + count);

/** Metres a second below which a toe is planted. */
const PLANTED_SPEED = 0.22;
/** What comes before an example is played in steps this long, which are enough for calibration. */
const COARSE_SECONDS = 0.2;

/** What the solver knows of the person when an example starts. */
type Start = 'nothing' | 'earlier motion' | 'seen standing' | 'height' | 'seated' | 'shape';

const pose = new Pose();
const vector = vec3.create();
const bend = vec3.create();

function chooseStart(motion: AugmentedMotion, random: Random): Start {
  const height = motion.poseAt(0, pose).hips[1] / motion.shape.rest[Joint.hips][1];
  if (height > 0.8)
    return random.choose({ nothing: 20, 'earlier motion': 28, 'seen standing': 20, height: 5, shape: 27 });
  const seated = height > 0.5 && (motion.stance === 'on a chair' || motion.stance === 'as captured') ? 16 : 0;
  return random.choose({
    nothing: seated ? 24 : 8,
    'earlier motion': 10,
    'seen standing': 26,
    height: 6,
    seated,
    shape: 22,
  });
}

/** A solver without a network, which is enough to calibrate, and has seen whatever comes before the example. */
function startSolver(start: Start, motion: AugmentedMotion, headset: Headset, random: Random): BodySolver {
  const { shape } = motion;
  const height = start === 'height' ? clamp(shape.height * (1 + random.spread(0.015)), 0.8, 2.4) : undefined;
  const solver = new BodySolver({
    shape: start === 'shape' ? shape : undefined,
    settings: { height, seated: start === 'seated' || undefined },
  });
  const standing = standingPose(motion.poseAt(0, pose));
  standing.hips[1] += random.between(-0.025, 0.015);
  const seconds =
    start === 'seen standing' ? 7 : start === 'earlier motion' ? Math.min(12, motion.secondsBefore) : 0;
  for (let step = Math.floor(seconds / COARSE_SECONDS); step > 0; step--) {
    const time = -step * COARSE_SECONDS;
    motion.poseAt(start === 'seen standing' ? 0 : time, pose);
    if (start === 'seen standing') pose.blend(standing, pose, smoothstep(-1, 0, time));
    headset.wear(pose, time);
    headset.sample.time = 1000 * time;
    solver.solve(headset.sample);
  }
  return solver;
}

/** One example's rows. It stops early at a jump in the capture, which the solver takes for a recentre. */
export function exampleRows(motion: AugmentedMotion, random: Random): Float32Array {
  const { shape } = motion;
  const size = sizeOf(shape);
  const start = chooseStart(motion, random);
  const headset = new Headset(motion, start === 'shape', random);
  const { sample, joints } = headset;
  const solver = startSolver(start, motion, headset, random);
  const input = new BodyInput();
  const trackers = trackersOf(input, input.body);
  const features = new Features();
  const ticks = Math.floor(motion.seconds / TICK_SECONDS) - 1;
  const rows = new Float32Array(ticks * ROW_SIZE);
  const origin = vec3.create();
  let at = 0;
  const add = (value: number): void => void (rows[at++] = value);
  const addVector = (value: Vec3, factor = 1): void => {
    for (let axis = 0; axis < 3; axis++) add(value[axis] * factor);
  };
  const addPlace = (point: Vec3): void => addVector(vec3.subtract(vector, point, origin), 1 / size);
  const wearAt = (tick: number): void =>
    headset.wear(motion.poseAt(tick * TICK_SECONDS, pose), tick * TICK_SECONDS);
  const toesBefore = LEGS.map(() => vec3.create());
  let cuts: number | undefined;

  for (let tick = 0; tick < ticks; tick++) {
    wearAt(tick);
    sample.time = 1000 * tick * TICK_SECONDS;
    const believed = solver.solve(sample).shape;
    if (solver.pose.cuts !== (cuts ??= solver.pose.cuts)) break;
    input.read(sample);
    input.fit(believed);
    if (tick === 0) vec3.copy(origin, input.head.position)[1] = 0;
    LEGS.forEach(({ toes }, side) => vec3.copy(toesBefore[side], joints.positions[toes]));
    rows.set(features.update(trackers, believed, solver.calibration.seated, start === 'shape'), at);
    at += FEATURE_COUNT;
    add(features.heading);
    addPlace(input.head.position);
    addVector(features.velocity, 1 / size);
    for (const tracker of input.wrists) add(Number(tracker.isUsable));
    for (const { end } of LEGS) add(Number(input.body[end].isUsable));

    add(sizeOf(believed) / size);
    for (const joint of HUNG_JOINTS) addVector(believed.offsets[joint], 1 / size);
    for (const { lower } of LIMBS) add(believed.lengths[lower] / size);
    for (const { end } of LIMBS) add(believed.lengths[end] / size);
    add((believed.rest[Joint.leftToes][1] + (start === 'shape' ? headset.floor : 0)) / size);
    // No pose fits a body of quite the wrong size, and the nearest one is contorted.
    add(lerp(1, 0.05, smoothstep(0.09, 0.18, Math.abs(Math.log(believed.eyeHeight / shape.eyeHeight)))));
    add(Number(motion.stance === 'still'));

    wearAt(tick + LEAD_TICKS);
    const { positions, rotations } = joints;
    vec3.rotate(vector, rotations[Joint.head], believed.eyes);
    addPlace(vec3.subtract(vector, sample.head.position, vector));
    for (const { end } of LEGS) addPlace(sample.body[end].position);
    for (let joint = 0; joint < BODY_BONE_COUNT; joint++) addPlace(positions[joint]);
    for (const bone of TURNED_BONES) {
      addVector(vec3.rotate(vector, rotations[bone], vec3.X));
      addVector(vec3.rotate(vector, rotations[bone], vec3.Y));
    }
    for (const limb of LIMBS) addVector(truePole(joints, limb));
    LEGS.forEach(({ toes }, side) => {
      const speed = vec3.distance(positions[toes], toesBefore[side]) / (LEAD_TICKS * TICK_SECONDS);
      add(Number(speed < PLANTED_SPEED && positions[toes][1] - headset.floor - shape.rest[toes][1] < 0.08));
    });
    for (const { upper, lower, end } of LEGS)
      add(vec3.distance(positions[upper], positions[end]) / (shape.lengths[lower] + shape.lengths[end]));
  }
  return rows.subarray(0, at);
}

/** By the bend where there is one, since capture skeletons roll their bones as they like. */
function truePole(joints: Joints, limb: Limb): Vec3 {
  const { positions } = joints;
  vec3.normalize(vector, vec3.subtract(vector, positions[limb.end], positions[limb.upper]));
  vec3.reject(bend, vec3.subtract(bend, positions[limb.lower], positions[limb.upper]), vector);
  return vec3.normalize(bend, vec3.addScaled(bend, bend, poleOf(vector, joints, limb), 0.008));
}
