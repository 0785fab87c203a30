// A body for the `place` tier, which carries only a position, a heading and a height.
import {
  ARMS,
  DEFAULT_SHAPE,
  DEGREE,
  FINGER_BONES_PER_HAND,
  Joint,
  LEGS,
  Pose,
  lowerArms,
  quat,
  smoothstep,
  vec3,
  type Place,
  type Shape,
} from '@kinroom/core';
import { RELAXED_CURLS, curlFingers } from '../solve/finger-poses.ts';

/** Standing with loose arms and hands. */
export const AT_EASE = lowerArms(new Pose());
ARMS.forEach(({ firstFinger }, side) => {
  curlFingers(AT_EASE.rotations.slice(firstFinger, firstFinger + FINGER_BONES_PER_HAND), side, RELAXED_CURLS);
});

const SAME_HEIGHT = 0.03;

/**
 * Writes a pose that stands at ease at `place`. `known` is the member's last shape, which is kept while its height
 * matches.
 */
export function poseAtPlace(out: Pose, place: Place, known: Shape | undefined): Pose {
  const fits = known && Math.abs(known.eyeHeight - place.eyeHeight) < SAME_HEIGHT;
  out.copy(AT_EASE).shape = fits ? known : DEFAULT_SHAPE.scaled(place.eyeHeight / DEFAULT_SHAPE.eyeHeight);
  vec3.copy(out.hips, place.position)[1] += out.shape.rest[Joint.hips][1];
  quat.fromAxisAngle(out.rotations[Joint.hips], vec3.Y, place.heading);
  out.cuts = place.teleports;
  out.platform = place.platform;
  return out;
}

const STRIDE_METRES = 1.3;
const FASTEST_STRIDES_A_SECOND = 1.6;
const turn = quat.create();

/** A walk cycle for someone of whom only the place is known, so that they do not glide. */
export class ProceduralWalk {
  private readonly last = vec3.create();
  private phase = 0;
  private speed = 0;

  /** Swings the limbs of a pose at ease by how fast it moves. `weight` fades the walk in and out. */
  apply(pose: Pose, elapsedMs: number, weight: number): void {
    const seconds = elapsedMs / 1000;
    const speed =
      seconds > 0 ? Math.min(vec3.flatDistance(pose.hips, this.last) / pose.scale / seconds, 4) : this.speed;
    vec3.copy(this.last, pose.hips);
    this.speed += (speed - this.speed) * Math.min(1, 6 * seconds);
    this.phase += 2 * Math.PI * Math.min(this.speed / STRIDE_METRES, FASTEST_STRIDES_A_SECOND) * seconds;
    const amount = weight * smoothstep(0.1, 0.9, this.speed);
    for (let side = 0; side < 2 && amount > 0; side++) {
      const swing = ARMS[side].sign * Math.sin(this.phase);
      const lifted = Math.max(0, -ARMS[side].sign * Math.cos(this.phase));
      pitch(pose, LEGS[side].upper, amount * (22 * swing - 14 * lifted));
      pitch(pose, LEGS[side].lower, amount * (4 + 48 * lifted));
      pitch(pose, ARMS[side].upper, amount * -16 * swing);
    }
  }
}

function pitch({ rotations }: Pose, bone: number, degrees: number): void {
  quat.multiply(rotations[bone], quat.fromAxisAngle(turn, vec3.X, degrees * DEGREE), rotations[bone]);
}
