import { DEGREE, Joint, LEGS, easeAmount, quat, vec3, type Shape } from '@kinroom/core';
import { Placement } from '../sample.ts';
import { TRUNK_BONES, type BodyEstimate } from './body-estimate.ts';

/** By place in `TRUNK_BONES`: degrees of roll with the weight on the left leg. That hip rises, and its shoulder drops. */
const ROLLS = [4.5, 4, 2, -1.5, 0, -2, -2];
/** A head that keeps within these is still. */
const STILL_METRES = 0.015;
const STILL_RADIANS = 12 * DEGREE;
/** A shift is undone once the head is this far off, which no turn of the neck takes it. */
const MOVED_METRES = 0.12;
/** A shift comes after between one and two times this long with a still head. */
const WAIT_SECONDS = 6;
const EASE_SECONDS = 0.45;
const FREE_HEEL_LIFT = 6 * DEGREE;

const toes = vec3.create();
const ahead = vec3.create();
const turn = quat.create();

/**
 * Moves the hips of someone who stands still over one leg, and after a while over the other. A head that moves shows
 * the real shifts, which the prior follows.
 */
export class WeightShift {
  /** Each is 1 for the left leg and -1 for the right. Easing twice makes a shift start as gently as it ends. */
  private goal = 0;
  private eased = 0;
  private shown = 0;
  private shifts = 0;
  private stillFor = 0;
  private readonly still = new Placement();

  /** `atEase` is from 0 to 1. */
  update({ rotations }: BodyEstimate, head: Placement, atEase: number, seconds: number): void {
    const { still } = this;
    if (
      atEase < 0.5 ||
      vec3.distance(head.position, still.position) > (this.goal ? MOVED_METRES : STILL_METRES)
    ) {
      vec3.copy(still.position, head.position);
      this.goal = this.stillFor = 0;
    }
    if (quat.angle(head.rotation, still.rotation) > STILL_RADIANS) {
      quat.copy(still.rotation, head.rotation);
      // Hips that moved now would seem to follow the head's turn.
      if (this.goal) this.goal = this.eased = this.shown;
      this.stillFor = 0;
    }
    this.stillFor += seconds;
    // Multiples of the golden ratio give uneven waits, and the same result in every run.
    if (this.stillFor > WAIT_SECONDS * (1 + ((0.618 * this.shifts) % 1))) {
      this.goal = this.shifts++ % 2 ? -1 : 1;
      this.stillFor = 0;
    }
    const amount = easeAmount(seconds, EASE_SECONDS);
    this.eased += (this.goal - this.eased) * amount;
    this.shown += (this.eased - this.shown) * amount;

    vec3.rotate(ahead, rotations[Joint.hips], vec3.Z);
    for (let i = 0; i < TRUNK_BONES.length; i++) {
      const rotation = rotations[TRUNK_BONES[i]];
      quat.multiply(rotation, quat.fromAxisAngle(turn, ahead, this.shown * ROLLS[i] * DEGREE), rotation);
    }
  }

  /** Eases the heel of the leg that bears no weight, so that its knee bends. Its toes stay. */
  freeLeg({ feet }: BodyEstimate, { offsets }: Shape): void {
    const side = this.shown > 0 ? 1 : 0;
    const { position, rotation } = feet[side];
    const toToes = offsets[LEGS[side].toes];
    vec3.transform(toes, position, rotation, toToes);
    quat.multiply(
      rotation,
      rotation,
      quat.fromAxisAngle(turn, vec3.X, Math.abs(this.shown) * FREE_HEEL_LIFT),
    );
    vec3.subtract(position, toes, vec3.rotate(position, rotation, toToes));
  }
}
