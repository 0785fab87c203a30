import { lerp, smoothstep, vec3, type Vec3 } from '@kinroom/core';
import { TICK_SECONDS } from './features.ts';

/** Metres on a default body: how far held toes may be from their goal, for someone who stands and who walks. */
const STANDING_SLACK = 0.14;
const WALKING_SLACK = 0.027;
/** Metres, and metres a second: a goal this high is in the air, and one this slow has landed. */
const LIFTED = 0.055;
const LANDED_SPEED = 0.45;
const STEP_TICKS = 6;

/** Holds toes still while the network only shuffles them, and lets go for a real step. It runs once a tick. */
export class FootLock {
  /** Along the floor, from the goal to the toes when they were last held. */
  private readonly offset = vec3.create();
  private readonly lastGoal = vec3.create();
  /** Ticks into a step. It is 0 while the toes are held. */
  private ticks = 0;
  private speed = 0;

  start(toes: Vec3): void {
    vec3.copy(this.lastGoal, toes);
    this.offset.fill(0);
    this.ticks = this.speed = 0;
  }

  /** Moves `toes`, which are `height` above their place at rest. `headStep` is the head's move in this tick. */
  update(toes: Vec3, height: number, headStep: Vec3, size: number): void {
    const { offset, lastGoal } = this;
    const isLifted = height > LIFTED * size;
    const hasLanded = !isLifted && vec3.flatDistance(toes, lastGoal) < LANDED_SPEED * size * TICK_SECONDS;
    if (this.ticks === 0) vec3.subtract(offset, vec3.add(offset, offset, lastGoal), toes)[1] = 0;
    else if (this.ticks >= STEP_TICKS && hasLanded) {
      this.ticks = 0;
      offset.fill(0);
    }
    vec3.copy(lastGoal, toes);

    this.speed = lerp(this.speed, vec3.length(headStep) / size / TICK_SECONDS, 0.15);
    const slack = size * lerp(STANDING_SLACK, WALKING_SLACK, smoothstep(0.22, 0.55, this.speed));
    const stray = vec3.length(offset);
    if (this.ticks > 0 || isLifted || stray > slack) this.ticks++;
    const left = smoothstep(STEP_TICKS, 0, this.ticks);
    vec3.addScaled(toes, toes, offset, left)[1] += stray * left * (1 - left);
  }
}
