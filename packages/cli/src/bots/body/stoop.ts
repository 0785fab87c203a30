import { clamp, easeAmount, vec3, type Vec3 } from '@kinroom/core';

/** In eye heights: the shoulders' height, a comfortable reach from between them, and how far the head goes. */
const SHOULDERS = 0.84;
const REACH = 0.32;
const MOST_LEAN = 0.2;
const MOST_DROP = 0.45;
/** Someone does not stoop for what is farther off than this. */
const FARTHEST = 0.65;
const SECONDS = 0.16;

/** Lowers the head and brings it forward, for a hand's target that is low or just out of reach. */
export class Stoop {
  /** In the player rig's space, in eye heights. */
  readonly offset = vec3.create();
  private readonly lead = vec3.create();
  private readonly wanted = vec3.create();

  /** Call for each target, before `advance`. It is in the player rig's space, in eye heights. */
  reachFor(target: Vec3): void {
    const across = vec3.flatDistance(target, vec3.ZERO);
    if (across > FARTHEST || target[2] > 0) return;
    const below = SHOULDERS - target[1];
    const lean = clamp(Math.max(across - 0.75 * REACH, Math.min(below - REACH, across / 2)), 0, MOST_LEAN);
    const down = Math.sqrt(Math.max(0, REACH ** 2 - (across - lean) ** 2));
    const drop = clamp(below - down, 0.4 * lean, MOST_DROP);
    if (drop > -this.wanted[1]) vec3.scale(this.wanted, target, lean / (across || 1))[1] = -drop;
  }

  advance(seconds: number): void {
    const { offset, lead, wanted } = this;
    const amount = easeAmount(seconds, SECONDS);
    vec3.lerp(offset, offset, vec3.lerp(lead, lead, wanted, amount), amount);
    wanted.fill(0);
  }
}
