// Examples for the guess between a seated adult and a standing child: the cues of each wrist over a first 3 s.
import { DEFAULT_SHAPE, DEGREE, Joint, Pose, quat, vec3 } from '@kinroom/core';
import { BodyInput } from '../../packages/solver-worker/src/solve/body-input.ts';
import { HeightEstimate } from '../../packages/solver-worker/src/solve/calibration/height-estimate.ts';
import { SeatedGuess } from '../../packages/solver-worker/src/solve/calibration/seated-guess.ts';
import { Headset } from './headset.ts';
import { adultEyeHeight, type Motions, type Shares } from './motions.ts';
import { holdingControllers, reachingAbout } from './postures.ts';
import type { Random } from './random.ts';

const SEATED: Shares = { 'on a chair': 52, sitting: 40, 'cross-legged': 4, 'on the heels': 3, floor: 1 };
const STANDING: Shares = { still: 35, talking: 30, waiting: 20, moving: 15 };
const STEPS = 10;
const STEP_SECONDS = 0.3;
/** Each controller sits in the hand at an angle of its own. */
const GRIP_ERROR = 14 * DEGREE;
/** A hand that aims a controller or a ray points up from its forearm by as much as this. */
const MOST_TILT = 70 * DEGREE;
/**
 * How the arms are used. People in a headset hold their hands up whether they sit or stand, which people in a capture
 * do not. Raised hands then say little, and most who wear a headset so low are seated adults: so they get more of these.
 */
const SEATED_ARMS = { captured: 45, holding: 20, reaching: 35 };
const STANDING_ARMS = { captured: 72, holding: 15, reaching: 13 };
/** They also look down at their hands, or at a menu, by as much as this. */
const MOST_LOOK_DOWN = 45 * DEGREE;

export interface SeatedExample {
  isSeated: boolean;
  size: number;
  /** For each step and wrist. A lost wrist has none. */
  cues: number[][];
}

const pose = new Pose();
const left = vec3.create();
const up = quat.create();

/** Undefined if the motion drawn does not keep to the posture. */
export function seatedExample(
  motions: Motions,
  isSeated: boolean,
  random: Random,
): SeatedExample | undefined {
  const eyeHeight = isSeated ? adultEyeHeight(random) : random.between(0.9, 1.47);
  const motion = motions.draw(isSeated ? SEATED : STANDING, eyeHeight, random);
  const headset = new Headset(motion, false, random);
  const grips = [random.turn(GRIP_ERROR), random.turn(GRIP_ERROR)];
  const arms = random.choose(isSeated ? SEATED_ARMS : STANDING_ARMS);
  const moveArms = {
    captured: () => undefined,
    holding: () => holdingControllers(motion.shape, random, random.between(0, 40)),
    reaching: () => reachingAbout(random),
  }[arms]();
  const lookDown = random.chance(moveArms ? 0.6 : 0.2) ? random.between(0, MOST_LOOK_DOWN) : 0;
  const nod = quat.fromAxisAngle(quat.create(), vec3.X, lookDown / 2);
  const tilt = arms !== 'reaching' && random.chance(0.6) ? random.between(0, MOST_TILT) : 0;
  const [input, height, guess] = [new BodyInput(), new HeightEstimate(), new SeatedGuess()];
  const cues: number[][] = [];
  for (let step = 0; step < STEPS; step++) {
    const seconds = step * STEP_SECONDS;
    motion.poseAt(seconds, pose);
    moveArms?.(pose, seconds);
    for (const bone of [Joint.neck, Joint.head])
      quat.multiply(pose.rotations[bone], pose.rotations[bone], nod);
    headset.wear(pose, seconds);
    vec3.rotate(left, headset.joints.rotations[Joint.upperChest], vec3.X);
    quat.fromAxisAngle(up, left, -tilt);
    input.read(headset.sample);
    height.observe(input.eyes, STEP_SECONDS);
    if (isSeated ? height.current > 0.87 * eyeHeight : height.current < 0.9 * eyeHeight) return undefined;
    input.wrists.forEach(({ rotation, isUsable }, side) => {
      quat.multiply(rotation, up, quat.multiply(rotation, rotation, grips[side]));
      guess.observe(input, side, height.current, STEP_SECONDS);
      if (isUsable) cues.push(Array.from(guess.cues, (cue) => Math.round(1000 * cue) / 1000));
    });
  }
  return cues.length > 0 ? { isSeated, size: eyeHeight / DEFAULT_SHAPE.eyeHeight, cues } : undefined;
}
