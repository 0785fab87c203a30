import { Joint, vec3, type Joints } from '@kinroom/core';
import type { BodyInput } from '../body-input.ts';
import { TrackerKind } from '../sample.ts';

/** Metres by which trackers are farther apart than ankles: none on top of the feet, and more outside the ankles. */
const WIDER = 0.03;
/** How far the pair is moved toward its trackers, which may be on the ankles or well ahead of them. */
const TRUST = 0.4;

const middle = vec3.create();
const gap = vec3.create();

/**
 * Sets the ankles of `shown` as far apart, and one as far ahead, as a pair of strapped trackers are. How a tracker is
 * worn is learned from that body, so a wrong guess at the stance would otherwise last.
 */
export function spaceFeetAsWorn({ positions }: Joints, { body }: BodyInput): void {
  const left = body[Joint.leftFoot];
  const right = body[Joint.rightFoot];
  if (left.kind !== TrackerKind.strapped || right.kind !== TrackerKind.strapped) return;
  vec3.lerp(middle, positions[Joint.leftFoot], positions[Joint.rightFoot], 0.5);
  vec3.lerp(gap, left.position, right.position, 0.5)[1] = middle[1];
  vec3.lerp(middle, middle, gap, TRUST);
  vec3.subtract(gap, left.position, right.position)[1] = 0;
  const half = 0.5 - WIDER / 2 / Math.max(WIDER, vec3.length(gap));
  vec3.addScaled(positions[Joint.leftFoot], middle, gap, half);
  vec3.addScaled(positions[Joint.rightFoot], middle, gap, -half);
}
