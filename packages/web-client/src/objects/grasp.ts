import { Joint, vec3, quat, views } from '@kinroom/core';
import { HAND_JOINT_COUNT, type HandSample } from '@kinroom/solver-worker';

/**
 * A fingertip's distance from the wrist, as a share of the straight finger's. On a Quest a resting hand is over 0.85,
 * and a fist under 0.55.
 */
const FIST = { starts: 0.68, ends: 0.76 };
/** From the thumb's tip to the index finger's, in palm lengths. A resting hand is over 0.4, and a pinch under 0.15. */
const PINCH = { starts: 0.2, ends: 0.36 };

const MIDDLE_KNUCKLE = Joint.leftMiddleProximal - Joint.leftThumbMetacarpal;

const tips = views(new Float64Array(15), 0, 5, 3);
const reaches = new Float64Array(5);
const offset = vec3.create();
const turn = quat.create();

function readOffset({ offsets }: HandSample, slot: number): number {
  return vec3.length(vec3.set(offset, offsets[3 * slot], offsets[3 * slot + 1], offsets[3 * slot + 2]));
}

/** Tells whether a bare hand grasps: by a fist, or by a pinch of thumb and index finger. */
export class Grasp {
  private isFist = false;
  private isPinch = false;

  update(hand: HandSample): boolean {
    for (let finger = 0; finger < 5; finger++) {
      const tip = vec3.copy(tips[finger], vec3.ZERO);
      let straight = 0;
      quat.copy(turn, quat.IDENTITY);
      for (let part = 0; part < 4; part++) {
        const slot = part < 3 ? 3 * finger + part : HAND_JOINT_COUNT - 5 + finger;
        straight += readOffset(hand, slot);
        vec3.transform(tip, tip, turn, offset);
        if (part < 3) quat.multiply(turn, turn, hand.fingers[slot]);
      }
      reaches[finger] = vec3.length(tip) / straight;
    }
    const gap = vec3.distance(tips[0], tips[1]) / readOffset(hand, MIDDLE_KNUCKLE);
    // A hand that points is no fist, but one that holds something may lift its index finger.
    this.isFist = this.isFist
      ? (reaches[2] + reaches[3]) / 2 < FIST.ends
      : Math.max(reaches[1], reaches[2], reaches[3]) < FIST.starts;
    this.isPinch = gap < (this.isPinch ? PINCH.ends : PINCH.starts);
    return this.isFist || this.isPinch;
  }
}
