import { Quaternion, Vector3 } from 'three';
import { GESTURE_JOINTS, readGestures } from './gestures.ts';
import type { HandInput } from './hand-input.ts';

/** The squeeze button's index in the xr-standard gamepad mapping. */
const SQUEEZE = 1;
const UPPER_BUTTON = 5;
const STICK_AXES = 2;

const joints = GESTURE_JOINTS.map(() => new Vector3());
const rotation = new Quaternion();

export function readRay({ transform }: XRPose, origin: Vector3, direction: Vector3): void {
  origin.copy(transform.position);
  direction.set(0, 0, -1).applyQuaternion(rotation.copy(transform.orientation));
}

/** One side's input source. A side can be listed twice, and then its bare hand wins. */
export function sourceOf({ inputSources }: XRSession, side: XRHandedness): XRInputSource | undefined {
  let found: XRInputSource | undefined;
  for (let i = 0; i < inputSources.length; i++) {
    const source = inputSources[i];
    if (source.handedness === side && source.targetRayMode === 'tracked-pointer' && !found?.hand)
      found = source;
  }
  return found;
}

export function readHand(
  frame: XRFrame,
  space: XRSpace,
  source: XRInputSource,
  hand: HandInput,
  head: Vector3,
): boolean {
  const kind = source.hand ? 'hand' : 'controller';
  // A swap between controller and hand gives one lost frame, so that no gesture begun with one ends with the other.
  if (hand.kind !== kind && hand.kind !== 'lost') return false;
  const ray = frame.getPose(source.targetRaySpace, space);
  if (!ray) return false;
  readRay(ray, hand.rayOrigin, hand.rayDirection);
  hand.kind = kind;

  if (source.hand) {
    for (let i = 0; i < joints.length; i++) {
      const joint = source.hand.get(GESTURE_JOINTS[i]);
      const pose = joint && frame.getJointPose?.(joint, space);
      if (!pose) return false;
      joints[i].copy(pose.transform.position);
      if (i === 0) hand.rotation.copy(pose.transform.orientation);
    }
    readGestures(hand, joints, head);
    return true;
  }

  const { transform } = (source.gripSpace && frame.getPose(source.gripSpace, space)) ?? ray;
  hand.position.copy(transform.position);
  hand.rotation.copy(transform.orientation);
  if (!source.gamepad) return true;
  const { axes, buttons } = source.gamepad;
  // With no stick, the touchpad's axes come alone.
  const first = axes.length > STICK_AXES ? STICK_AXES : 0;
  hand.stick.x = axes[first] ?? 0;
  hand.stick.y = -(axes[first + 1] ?? 0);
  hand.isGrabbing = buttons[SQUEEZE]?.pressed ?? false;
  hand.isMenuDown = buttons[UPPER_BUTTON]?.pressed ?? false;
  return true;
}
