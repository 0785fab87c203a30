import { Vector3 } from 'three';
import type { HandInput } from './hand-input.ts';

export const GESTURE_JOINTS = [
  'wrist',
  'middle-finger-phalanx-proximal',
  'thumb-tip',
  'index-finger-tip',
  'middle-finger-tip',
  'ring-finger-tip',
] as const;

/** Metres between fingertips. Each gesture has hysteresis, so that it does not flicker. */
const PINCH = { starts: 0.02, ends: 0.04, indexClear: 0.04 };
/** From wrist to fingertip, in palm lengths. An open hand has about 1.9. */
const FIST = { starts: 1.1, ends: 1.35 };
/** The cosine of the angle between the palm and the way to the head. */
const FACING = 0.6;

const palm = new Vector3();
const toHead = new Vector3();

/** Reads a bare hand from the places of `GESTURE_JOINTS`. Its `rotation` is already the wrist's. */
export function readGestures(hand: HandInput, joints: readonly Vector3[], head: Vector3): void {
  const [wrist, knuckle, thumb, index, middle, ring] = joints;
  hand.position.copy(wrist);
  hand.indexTip.copy(index);
  palm.set(0, -1, 0).applyQuaternion(hand.rotation);
  hand.facesHead = palm.dot(toHead.subVectors(head, wrist).normalize()) > FACING;

  const farthestTip = Math.max(wrist.distanceTo(index), wrist.distanceTo(middle), wrist.distanceTo(ring));
  const palmLength = wrist.distanceTo(knuckle);
  hand.isGrabbing = farthestTip < palmLength * (hand.isGrabbing ? FIST.ends : FIST.starts);

  // A fist and a pointing hand rest the thumb on the middle finger too, but they curl the ring finger in.
  const ringReach = wrist.distanceTo(ring) / palmLength;
  const gap = thumb.distanceTo(middle);
  hand.isSteering = hand.isSteering
    ? gap < PINCH.ends && ringReach > FIST.starts
    : gap < PINCH.starts &&
      ringReach > FIST.ends &&
      thumb.distanceTo(index) > PINCH.indexClear &&
      !hand.facesHead;
}
