import { Vector3 } from 'three';

const METRES_A_SECOND = 7.5;
const GRAVITY = 9.8;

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

  /** From 0 at the hand to 1 on the floor. */
  pointAt(share: number, out: Vector3): Vector3 {
    const time = share * this.seconds;
    out.copy(this.origin).addScaledVector(this.velocity, this.scale * time);
    out.y -= (this.scale * GRAVITY * time * time) / 2;
    return out;
  }
}
