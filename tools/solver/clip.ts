import { BODY_BONE_COUNT, Joint, Joints, LEGS, Pose, percentile, vec3, type Shape } from '@kinroom/core';
import type { BodyTake } from '../data/body-takes.ts';
import type { Capture } from '../data/capture.ts';

export interface Clip {
  take: BodyTake;
  capture: Capture;
  /** The height at which its planted soles are. */
  floor: number;
  /** Times at which the person stands upright on both feet. */
  standing: number[];
}

/** The height of whatever bears the weight: a sole, a knee, or the back of someone who lies. */
export function supportHeight({ positions }: Joints, { rest }: Shape): number {
  let lowest = positions[Joint.hips][1] - 0.1;
  for (const { lower, end, toes } of LEGS) {
    lowest = Math.min(
      lowest,
      positions[lower][1] - 0.06,
      positions[end][1] - rest[end][1],
      positions[toes][1] - rest[toes][1],
    );
  }
  return lowest;
}

export function describeClip(take: BodyTake, capture: Capture): Clip {
  const pose = new Pose();
  const joints = new Joints();
  const supports: number[] = [];
  const standing: number[] = [];
  let before: Float64Array[] | undefined;
  for (let seconds = 0; seconds <= capture.seconds; seconds += 0.1) {
    const { positions } = joints.update(capture.sample(seconds, pose), 0, BODY_BONE_COUNT);
    const feet = LEGS.map((leg) => vec3.from(positions[leg.toes]));
    supports.push(supportHeight(joints, pose.shape));
    const isUpright = positions[Joint.head][1] - supports.at(-1)! > 0.965 * pose.shape.rest[Joint.head][1];
    const isPlanted = feet.every((foot, side) => before && vec3.distance(foot, before[side]) < 0.006);
    const isNarrow = Math.abs(feet[0][1] - feet[1][1]) < 0.03 && vec3.distance(feet[0], feet[1]) < 0.5;
    if (isUpright && isPlanted && isNarrow) standing.push(seconds);
    before = feet;
  }
  return { take, capture, floor: percentile(supports, 0.25), standing };
}
