import { Vector3 } from 'three';

const METRES_A_SECOND = 7.5;
const GRAVITY = 9.8;
/** An arc over uneven ground is followed in such steps, for so long, and its last step is then halved so often. */
const STEP_SECONDS = 0.02;
const LONGEST_SECONDS = 3;
const HALVINGS = 10;
/** Metres. An arc that ends this far under the ground has hit a wall. */
const WALL_HEIGHT = 0.35;

/** The parabola that aims a teleport, from the hand down to the floor. */
export class Trajectory {
  readonly landing = new Vector3();
  isWalkable = false;
  /** The player rig's. A giant's arc is as many of their own paces long as anyone's. */
  scale = 1;
  private readonly origin = new Vector3();
  private readonly velocity = new Vector3();
  private seconds = 0;

  trace(origin: Vector3, direction: Vector3, floorHeight: number, scale: number): void {
    this.scale = scale;
    this.origin.copy(origin);
    const { y: climb } = this.velocity.copy(direction).multiplyScalar(METRES_A_SECOND);
    const drop = Math.max(0, origin.y - floorHeight) / scale;
    this.seconds = (climb + Math.sqrt(climb * climb + 2 * GRAVITY * drop)) / GRAVITY;
    this.pointAt(1, this.landing).setY(floorHeight);
  }

  /** Ends the traced arc where it meets the ground. False if it meets a wall, or nothing. */
  landOn(ground: (x: number, z: number) => number): boolean {
    this.seconds = 0;
    do this.seconds += STEP_SECONDS;
    while (!(this.depthIn(ground) >= 0) && this.seconds < LONGEST_SECONDS);
    for (let i = 0, step = STEP_SECONDS / 2; i < HALVINGS; i++, step /= 2) {
      this.seconds -= step;
      if (!(this.depthIn(ground) >= 0)) this.seconds += step;
    }
    const depth = this.depthIn(ground);
    if (!(depth >= 0 && depth < WALL_HEIGHT * this.scale)) return false;
    this.landing.y += depth;
    return true;
  }

  /** From 0 at the hand to 1 on the floor. */
  pointAt(share: number, out: Vector3): Vector3 {
    const time = share * this.seconds;
    out.copy(this.origin).addScaledVector(this.velocity, this.scale * time);
    out.y -= (this.scale * GRAVITY * time * time) / 2;
    return out;
  }

  /** Sets `landing` to the arc's end, and says how far under the ground that is. */
  private depthIn(ground: (x: number, z: number) => number): number {
    const { x, y, z } = this.pointAt(1, this.landing);
    return ground(x, z) - y;
  }
}
