// Data augmentation: plays a clip on another body and at another speed, with other arms, glances or a made-up posture.
import {
  ARMS,
  BODY_BONE_COUNT,
  DEFAULT_SHAPE,
  DEGREE,
  Joint,
  Joints,
  LIMBS,
  MIRRORED,
  Pose,
  Shape,
  lerp,
  quat,
  smoothstep,
  vec3,
} from '@kinroom/core';
import { randomWristBend } from '../data/wrist-bend.ts';
import { supportHeight, type Clip } from './clip.ts';
import {
  applyPosture,
  holdingControllers,
  randomPosture,
  restingHands,
  type PostureName,
} from './postures.ts';
import type { Random } from './random.ts';

/** `still` is one standing frame of the clip, in which only the head and arms move. */
export type Stance = 'as captured' | 'still' | PostureName;

export interface AugmentedMotion {
  stance: Stance;
  shape: Shape;
  seconds: number;
  /** How far before 0 it can be played. */
  secondsBefore: number;
  /** The floor is y = 0. */
  poseAt(seconds: number, out: Pose): Pose;
}

type Change = (pose: Pose, seconds: number) => void;

const LONGEST_SECONDS = 6;

const joints = new Joints();
const other = new Pose();
const turn = quat.create();
const point = vec3.create();

/** Partly the performer's build and partly the default one, at any height, with each limb's length varied. */
function variedShape(own: Shape, eyeHeight: number, random: Random): Shape {
  const standard = DEFAULT_SHAPE.scaled(own.rest[Joint.head][1] / DEFAULT_SHAPE.rest[Joint.head][1]);
  const likeness = random.chance(0.5) ? 0 : Math.min(1, random.between(0.3, 1.6));
  const [trunk, arms, legs, width] = [0.04, 0.04, 0.03, 0.07].map(
    (deviation) => 1 + random.spread(deviation),
  );
  const data = own.data.map((value, i) => {
    const joint = Math.floor(i / 3);
    const limb = LIMBS.findIndex(({ lower, end }) => joint === lower || joint === end);
    const factor =
      limb >= 2 ? legs : limb >= 0 ? arms : i % 3 === 0 ? width : joint <= Joint.head ? trunk : 1;
    return lerp(value, standard.data[i], likeness) * factor;
  });
  const ankle = lerp(own.rest[Joint.leftFoot][1], standard.rest[Joint.leftFoot][1], likeness);
  data[1] += ankle - new Shape(data).rest[Joint.leftFoot][1];
  const shape = new Shape(data);
  return shape.scaled(eyeHeight / shape.eyeHeight);
}

/** The clip's own arms, another's, or arms that hold controllers. Wrists that do not bend are bent at random. */
function variedArms(
  clip: Clip,
  stance: Stance,
  shape: Shape,
  gestures: readonly Clip[],
  random: Random,
): Change {
  const source = random.choose(
    stance === 'as captured'
      ? { own: 84, borrowed: 8, holding: 8 }
      : { own: stance === 'still' ? 10 : 45, borrowed: 40, holding: 35 },
  );
  const donor = source === 'borrowed' ? random.pick(gestures) : clip;
  const start = donor.standing.length > 0 ? random.pick(donor.standing) : 0;
  const speed = random.chance(0.25) ? 0 : random.between(0.4, 1.1);
  const hold = source === 'holding' ? holdingControllers(shape, random) : undefined;
  const bendWrists = hold || !donor.take.hasWristBend ? randomWristBend(random.next) : undefined;
  const wristPace = random.chance(0.25) ? 0 : random.between(0.3, 1.3);
  return (pose, seconds) => {
    hold?.(pose, seconds);
    if (source === 'borrowed') {
      donor.capture.sample(start + seconds * speed, other);
      for (let bone = ARMS[0].shoulder; bone <= ARMS[1].end; bone++)
        quat.copy(pose.rotations[bone], other.rotations[bone]);
    }
    bendWrists?.(pose, seconds * wristPace);
  };
}

function lookingAround(random: Random): Change {
  const extent = random.between(0.3, 1);
  const [yaw, pitch] = [80, 45].map((degrees) => random.glances(degrees * DEGREE * extent));
  const [chest, neck] = [random.between(0, 0.06), random.between(0.15, 0.6)];
  const shares = [chest, neck, 1 - chest - neck];
  return (pose, seconds) => {
    const [aside, down] = [yaw(seconds), pitch(seconds)];
    shares.forEach((share, i) => {
      const rotation = pose.rotations[Joint.upperChest + i];
      quat.multiply(rotation, quat.fromYawPitchRoll(turn, aside * share, down * share, 0), rotation);
    });
  };
}

/** Holds the posture, or gets into or out of it. */
function takingPosture(name: PostureName, shape: Shape, random: Random): Change {
  const posture = randomPosture(name, shape, random);
  const hasLap = name === 'on a chair' || name === 'cross-legged' || name === 'on the heels';
  const restHands = hasLap && random.chance(0.5) ? restingHands(name === 'on a chair', random) : undefined;
  const way =
    name === 'lying' || name === 'legs out' ? 'holds' : random.choose({ holds: 60, down: 28, up: 12 });
  const from = way === 'down' ? random.between(0, 1.2) : random.between(2, 4);
  const to = from + random.between(1.2, 2) + (name === 'on a chair' ? 0 : 0.6);
  const lean = random.glances(name === 'lying' || random.chance(0.4) ? 0 : 16);
  const { chestPitch } = posture;
  return (pose, seconds) => {
    const progress = way === 'holds' ? 0 : smoothstep(from, to, seconds);
    posture.chestPitch = chestPitch + lean(seconds);
    const amount = way === 'down' ? progress : 1 - progress;
    applyPosture(pose, posture, amount);
    restHands?.(pose, amount);
  };
}

/** `gestures` are clips of people standing and using their arms. A stance other than `as captured` needs one as `clip`. */
export function augment(
  clip: Clip,
  stance: Stance,
  eyeHeight: number,
  gestures: readonly Clip[],
  random: Random,
): AugmentedMotion {
  const { capture } = clip;
  const isCaptured = stance === 'as captured';
  const own = capture.shape;
  const shape = variedShape(own, eyeHeight, random);
  const legLength = ({ rest }: Shape): number => rest[Joint.leftUpperLeg][1] - rest[Joint.leftFoot][1];
  const stride = legLength(shape) / legLength(own);
  const speed = isCaptured ? Math.exp(random.spread(0.13)) : stance === 'still' ? 0 : random.between(0, 0.9);
  const seconds = isCaptured ? Math.min(LONGEST_SECONDS, capture.seconds / speed) : LONGEST_SECONDS;
  const start = isCaptured
    ? random.between(0, capture.seconds - seconds * speed)
    : random.pick(clip.standing);

  const moveArms = variedArms(clip, stance, shape, gestures, random);
  const look = random.chance(isCaptured ? 0.2 : stance === 'still' ? 0.9 : 0.6)
    ? lookingAround(random)
    : undefined;
  const takePosture = isCaptured || stance === 'still' ? undefined : takingPosture(stance, shape, random);
  const isMirrored = random.chance(0.5);
  const shown = isMirrored ? mirroredShape(shape) : shape;

  const poseAt = (time: number, out: Pose): Pose => {
    capture.sample(start + time * speed, out);
    const clearance = isCaptured
      ? supportHeight(joints.update(out, 0, BODY_BONE_COUNT), own) - clip.floor
      : 0;
    out.shape = shape;
    vec3.scale(out.hips, out.hips, stride);
    moveArms(out, time);
    look?.(out, time);
    if (takePosture) takePosture(out, time);
    else out.hips[1] += clearance * stride - supportHeight(joints.update(out, 0, BODY_BONE_COUNT), shape);
    if (isMirrored) mirror(out, shown);
    return out;
  };
  return { stance, shape: shown, seconds, secondsBefore: isCaptured ? start / speed : 0, poseAt };
}

function mirroredShape({ offsets }: Shape): Shape {
  return new Shape(
    offsets.flatMap((_, joint) =>
      [...vec3.copy(point, offsets[MIRRORED[joint]])].map((value, axis) => (axis === 0 ? -value : value)),
    ),
  );
}

function mirror(pose: Pose, shape: Shape): void {
  other.copy(pose);
  for (let bone = 0; bone < BODY_BONE_COUNT; bone++)
    quat.mirror(pose.rotations[bone], other.rotations[MIRRORED[bone]]);
  pose.hips[0] *= -1;
  pose.shape = shape;
}
