import { vec3, type Vec3 } from '@kinroom/core';
import { LengthHistogram } from './length-histogram.ts';

/**
 * Metres. A longer reach is ignored as a controller that was put down. So is one that lies still while the head
 * moves.
 */
const LONGEST_REACH = 0.85;
const STILL_WRIST_METRES_A_SECOND = 0.003;
const MOVING_HEAD_METRES_A_SECOND = 0.01;
/** A faster one has been found again by the cameras, and not picked up. */
const FASTEST_WRIST_METRES_A_SECOND = 15;

/** How far one wrist gets from its shoulder. */
export class ReachEstimate {
  readonly histogram = new LengthHistogram(60);
  private readonly lastWrist = vec3.create();
  private readonly lastHead = vec3.create();
  isPutDown = false;

  observe(metres: number, wrist: Vec3, head: Vec3, seconds: number): void {
    const moved = vec3.distance(wrist, this.lastWrist);
    if (moved < FASTEST_WRIST_METRES_A_SECOND * seconds) {
      this.isPutDown =
        moved < STILL_WRIST_METRES_A_SECOND * seconds &&
        (this.isPutDown || vec3.distance(head, this.lastHead) > MOVING_HEAD_METRES_A_SECOND * seconds);
    }
    vec3.copy(this.lastWrist, wrist);
    vec3.copy(this.lastHead, head);
    if (metres < LONGEST_REACH && !this.isPutDown) this.histogram.add(metres, seconds);
  }

  /** The longest reach, in metres, that has been held for 0.4 s and for this share of the time. */
  held(share: number): number {
    return this.histogram.heldFor(Math.max(0.4, share * this.histogram.total));
  }
}
