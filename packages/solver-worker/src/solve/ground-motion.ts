import { DEGREE, quat, vec3, wrapAngle, type Vec3 } from '@kinroom/core';
import { Placement } from './sample.ts';
import { isTeleport } from './teleport.ts';

/** A turn this large and this fast is a snap turn. */
const SNAP_RADIANS = 14 * DEGREE;
const SNAP_RADIANS_A_SECOND = 540 * DEGREE;

const before = vec3.create();
const after = vec3.create();
const turn = quat.create();

/** How the ground moved under the player rig in the last frame, in the rig's space. Planted feet must move with it. */
export class GroundMotion {
  /** The app teleported or snap-turned the player. The ground then counts as still. */
  teleported = false;
  snapTurned = false;
  /** Radians about Y. */
  turn = 0;
  /** How far the person was moved, in metres. */
  distance = 0;
  private readonly shift = vec3.create();
  private readonly last = new Placement();
  private started = false;

  /** Forgets where the rig was, so that the next frame counts as still. */
  reset(): void {
    this.started = false;
  }

  /**
   * `head` is in the rig's space: a turn about the head moves the rig, but not the person. `rig` is in the wearer's
   * own metres.
   */
  update(rig: Placement, head: Vec3, seconds: number): void {
    const { last, shift } = this;
    if (!this.started) last.copy(rig);
    this.started = true;
    vec3.transform(before, last.position, last.rotation, head);
    vec3.transform(after, rig.position, rig.rotation, head);
    this.turn = wrapAngle(quat.heading(quat.relative(turn, rig.rotation, last.rotation)));
    this.snapTurned = Math.abs(this.turn) > Math.max(SNAP_RADIANS, SNAP_RADIANS_A_SECOND * seconds);
    this.teleported = this.snapTurned || isTeleport(vec3.distance(before, after), seconds);
    last.copy(rig);
    shift.fill(0);
    this.distance = this.teleported ? 0 : vec3.flatDistance(after, before);
    if (this.teleported) this.turn = 0;
    else {
      vec3.untransform(before, rig.position, rig.rotation, before);
      vec3.subtract(shift, before, this.carry(vec3.copy(after, head)));
    }
  }

  /** Moves a point that is fixed to the ground by this frame's motion. It is in the player rig's space. */
  carry(point: Vec3): Vec3 {
    const sine = Math.sin(this.turn);
    const cosine = Math.cos(this.turn);
    const x = point[0] * cosine + point[2] * sine + this.shift[0];
    point[2] = point[2] * cosine - point[0] * sine + this.shift[2];
    point[0] = x;
    return point;
  }
}
