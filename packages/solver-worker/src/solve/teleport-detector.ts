import { vec3, type Vec3 } from '@kinroom/core';
import { Placement } from './sample.ts';
import { isTeleport } from './teleport.ts';

const now = vec3.create();
const expected = vec3.create();

/** Tells a teleport of the player rig from fast, steady movement, such as a vehicle's. */
export class TeleportDetector {
  private readonly carrier = new Placement();
  private readonly last = vec3.create();
  private readonly velocity = vec3.create();
  private started = false;

  /** True if `carrier` has teleported since the last call. `head` is in its space. */
  update(carrier: Placement, head: Vec3, seconds: number): boolean {
    const { last, velocity } = this;
    vec3.transform(now, carrier.position, carrier.rotation, head);
    vec3.transform(last, this.carrier.position, this.carrier.rotation, head);
    vec3.addScaled(expected, last, velocity, seconds);
    const teleported =
      this.started &&
      isTeleport(vec3.distance(now, last), seconds) &&
      isTeleport(vec3.distance(now, expected), seconds);
    vec3.scale(velocity, vec3.subtract(velocity, now, last), this.started && seconds > 0 ? 1 / seconds : 0);
    this.carrier.copy(carrier);
    this.started = true;
    return teleported;
  }
}
