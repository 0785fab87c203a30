import { DEGREE, clamp, easeAmount, lerp, smoothstep, vec3, wrapAngle, type Vec3 } from '@kinroom/core';

/** Above this many leg lengths a second, steps keep a rhythm. */
const SLOWEST_PACE = 0.25;
/** Further from ahead than this, a person walks backwards. */
const BACKWARDS = 105 * DEGREE;
const MOST_TWIST = 65 * DEGREE;
const HIPS_SWING = 7 * DEGREE;
const RUNNING_LEAN = 8 * DEGREE;

/** The rhythm of a walk or run at a given velocity. Its numbers are fitted to captured walks: see `bench body`. */
export class Stride {
  /** How much the person is walking at all, and running: each from 0 to 1. */
  moving = 0;
  running = 0;
  /** Between the lift of one foot and of the other. It is infinite at a stand. */
  stepSeconds = Infinity;
  swingSeconds = 0;
  stanceSeconds = 0;
  /** Since the last foot was lifted. */
  sinceLift = 0;
  /** Radians that the feet turn from the trunk toward the line of travel, so that they do not cross. */
  twist = 0;
  /** In leg lengths: how far the body is lower than when it stands. */
  dip = 0;
  /** Radians that the hips turn with the leading leg, and that the trunk leans forward. */
  swing = 0;
  lean = 0;
  /** From 1 for a walk forwards to -1 for one backwards. */
  forwards = 1;
  /** A body that cannot dip takes shorter steps, which its legs can reach. */
  canDip = false;

  /** `pace` is in leg lengths a second. `lead` is how far the left foot is ahead of the right, in leg lengths. */
  update(pace: Vec3, heading: number, lead: number, seconds: number): void {
    const { canDip } = this;
    const speed = vec3.length(pace);
    const way = wrapAngle(Math.atan2(pace[0], pace[2]) - heading);
    const moving = (this.moving = smoothstep(0.1, 0.9, speed));
    const running = (this.running = smoothstep(2, 2.9, speed));
    const shortened = (canDip ? 1 : lerp(0.82, 1, running)) * (0.9 + 0.1 * Math.max(0, Math.cos(way)));
    const cycle = shortened * clamp(1.27 * speed ** -0.42, 0.5, 1.55);
    this.stanceSeconds = Math.min(lerp(0.6, 0.33, running) * cycle, (canDip ? 0.95 : 0.75) / speed);
    this.swingSeconds = cycle - this.stanceSeconds;
    this.stepSeconds = speed > SLOWEST_PACE ? cycle / 2 : Infinity;
    this.sinceLift += seconds;

    const line = Math.abs(way) > BACKWARDS ? wrapAngle(way + Math.PI) : way;
    const slowly = easeAmount(seconds, 0.2);
    this.twist += (moving * clamp(0.75 * line, -MOST_TWIST, MOST_TWIST) - this.twist) * slowly;
    this.forwards += ((Math.abs(way) > BACKWARDS ? -1 : 1) - this.forwards) * slowly;
    this.lean += (RUNNING_LEAN * smoothstep(1, 3.5, speed) * Math.cos(way) - this.lean) * slowly;
    this.swing = -HIPS_SWING * moving * clamp(1.4 * lead, -1, 1);
    // A walker is lowest as a foot lands, and a runner in the middle of its stance.
    const lowestAt = this.swingSeconds + 0.4 * running * this.stanceSeconds;
    const bob = Math.cos((4 * Math.PI * (this.sinceLift - lowestAt)) / cycle);
    const dip = Math.min(1, speed / 1.5) * (lerp(0.036, 0.045, running) + lerp(0.032, 0.055, running) * bob);
    this.dip += (dip - this.dip) * easeAmount(seconds, 0.04);
  }
}
