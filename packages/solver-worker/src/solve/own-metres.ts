import { quat, vec3 } from '@kinroom/core';
import { Placement } from './sample.ts';

const step = vec3.create();

/** Follows a scaled player rig in the wearer's own metres, so that a mouse takes mouse steps. */
export class OwnMetres {
  private readonly placement = new Placement();
  private readonly last = vec3.create();

  /** Each move is divided by the scale, and not the place itself, which would leap as the scale changed. */
  follow({ position, rotation }: Placement, scale: number): Placement {
    const { placement, last } = this;
    vec3.addScaled(step, placement.position, vec3.subtract(step, position, last), 1 / scale);
    // A rig that is broken for a frame must not spoil those that follow.
    if (Number.isFinite(vec3.length(step))) {
      vec3.copy(placement.position, step);
      vec3.copy(last, position);
    }
    quat.copy(placement.rotation, rotation);
    return placement;
  }
}
