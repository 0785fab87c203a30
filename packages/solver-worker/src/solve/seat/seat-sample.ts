import { quat, vec3, type Seat } from '@kinroom/core';
import { Placement, type TrackingSample } from '../sample.ts';

/** How long sitting down and standing up take. */
export const SIT_SECONDS = 1;
export const STAND_SECONDS = 0.8;
/** Someone farther than this from a seat, in eye heights, is moved there by a teleport. */
export const FARTHEST_STEP = 0.8;

/** What the body needs of a seat, in the person's own metres. */
export type SeatForm = Pick<Seat, 'height' | 'footRest' | 'back'>;

/** A seat's own space: the origin on its surface under the hips, and +Z the way that the sitter faces. */
export function placeSeat(out: Placement, { position, heading }: Seat): Placement {
  out.position.set(position);
  quat.fromAxisAngle(out.rotation, vec3.Y, heading);
  return out;
}

/** A window onto the seat in a `TrackingSample`. */
export class SeatSample implements SeatForm {
  /** The seat in the player rig's space. */
  readonly placement: Placement;
  /** The same before the rig was moved to it, which is the space of the last standing pose. */
  readonly before: Placement;
  private readonly data: Float64Array;

  constructor({ seat }: TrackingSample) {
    const kept = seat.slice();
    this.data = seat;
    this.placement = new Placement(seat.subarray(0, 7));
    this.before = new Placement(seat.subarray(7, 14));
    // A new placement resets its rotation.
    seat.set(kept);
  }

  get height(): number {
    return this.data[14];
  }

  get footRest(): number {
    return this.data[15];
  }

  get back(): number {
    return this.data[16];
  }

  /** Above 0 while seated, with a new number for each seat. -1 while standing up, and then 0. */
  get sitting(): number {
    return this.data[17];
  }

  set sitting(sitting: number) {
    this.data[17] = sitting;
  }

  /** `scale` is the player rig's. */
  setForm({ height, footRest, back }: SeatForm, scale = 1): void {
    this.data[14] = height / scale;
    this.data[15] = footRest / scale;
    this.data[16] = back;
  }
}
