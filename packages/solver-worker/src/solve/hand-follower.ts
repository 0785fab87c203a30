import {
  ARMS,
  FINGER_BONES_PER_HAND,
  Joint,
  allFinite,
  quat,
  smoothstep,
  vec3,
  type Joints,
  type Pose,
  type Quat,
} from '@kinroom/core';
import { Placement, TrackerKind, type HandSample, type Tracker } from './sample.ts';
import { RELAXED_CURLS, curlFingers } from './finger-poses.ts';
import { keepInReach } from './ik/arm-range.ts';

/** Most losses of tracking are brief, so a lost hand waits before it sinks to rest. */
const WAIT_SECONDS = 0.25;
const SINK_SECONDS = 0.9;
/** A found or swapped hand takes longer the farther it has to go. */
const SHORTEST_RETURN_SECONDS = 0.1;
const RETURN_SECONDS_A_METRE = 0.25;
const LONGEST_RETURN_SECONDS = 0.3;
/** A hand goes to an app's target at a person's pace, and leaves it with no wait. */
const TARGET_SECONDS = 0.4;

const quats = (): Quat[] => Array.from({ length: FINGER_BONES_PER_HAND }, () => quat.create());
const point = vec3.create();

/** One hand's wrist and fingers: eased when its tracker is lost, found or changes kind, and exact otherwise. */
export class HandFollower {
  /** Where to put the hand, in the solver's space. */
  readonly wrist = new Placement();
  private readonly side: number;
  private readonly relaxed = quats();
  /** The wrist and fingers as last shown, and as shown when the tracker changed. Positions are relative to the head. */
  private readonly shown = new Placement();
  private readonly shownFingers = quats();
  private readonly from = new Placement();
  private readonly fromFingers = quats();
  private kind: TrackerKind | undefined;
  private elapsed = Infinity;
  private returnSeconds = SHORTEST_RETURN_SECONDS;
  /** How much of the easing was left after the last frame. */
  private left = 0;
  private wasTarget = false;

  constructor(side: number) {
    this.side = side;
    curlFingers(this.relaxed, side, RELAXED_CURLS);
  }

  /** How far the wrist is an app's target, from 0 to 1. */
  get targetShare(): number {
    return this.kind === TrackerKind.target ? 1 - this.left : this.wasTarget ? this.left : 0;
  }

  /** Seconds since the hand was lost; 0 while it is tracked. A target tells nothing of where the real hand is. */
  get lostFor(): number {
    if (this.kind === TrackerKind.target || this.wasTarget) return Infinity;
    return this.kind === TrackerKind.lost || this.kind === undefined ? this.elapsed : 0;
  }

  reset(): void {
    this.kind = undefined;
    this.wasTarget = false;
    this.elapsed = Infinity;
  }

  /** `rest` is where a lost hand goes. Sets `wrist` and the pose's fingers. */
  update(
    tracked: Tracker,
    rest: Placement,
    hand: HandSample,
    seconds: number,
    pose: Pose,
    joints: Joints,
  ): void {
    const { wrist, from } = this;
    const { firstFinger } = ARMS[this.side];
    const head = joints.positions[Joint.head];
    const isLost = tracked.kind === TrackerKind.lost;
    const isTarget = tracked.kind === TrackerKind.target;
    wrist.copy(isLost ? rest : tracked);
    keepInReach(wrist.position, pose, joints, this.side, !isTarget);

    if (this.kind !== undefined && tracked.kind !== this.kind) {
      from.copy(this.shown);
      for (let i = 0; i < FINGER_BONES_PER_HAND; i++) quat.copy(this.fromFingers[i], this.shownFingers[i]);
      const gap = vec3.distance(vec3.add(point, head, from.position), wrist.position);
      this.returnSeconds = Math.min(
        SHORTEST_RETURN_SECONDS + gap * RETURN_SECONDS_A_METRE,
        LONGEST_RETURN_SECONDS,
      );
      if (isTarget) this.returnSeconds = TARGET_SECONDS;
      this.wasTarget = isLost && this.kind === TrackerKind.target;
      this.elapsed = this.wasTarget ? WAIT_SECONDS : 0;
      this.left = 1;
    }
    this.kind = tracked.kind;
    this.elapsed += seconds;
    const left =
      1 -
      (isLost
        ? smoothstep(0, SINK_SECONDS, this.elapsed - WAIT_SECONDS)
        : smoothstep(0, this.returnSeconds, this.elapsed));

    if (left > 0) {
      vec3.lerp(wrist.position, wrist.position, vec3.add(point, head, from.position), left);
      // Easing from the last frame's rotation keeps the turn going the same way round.
      quat.slerp(wrist.rotation, wrist.rotation, this.shown.rotation, left / this.left);
    }
    this.left = left;
    const hasFingers = tracked.hasFingers || hand.hasPosedFingers;
    for (let i = 0; i < FINGER_BONES_PER_HAND; i++) {
      const finger = this.shownFingers[i];
      quat.normalize(finger, hasFingers && allFinite(hand.fingers[i]) ? hand.fingers[i] : this.relaxed[i]);
      // Posed fingers come eased already.
      if (hand.hasPosedFingers) quat.copy(this.fromFingers[i], finger);
      else if (left > 0) quat.nlerp(finger, finger, this.fromFingers[i], left);
      quat.copy(pose.rotations[firstFinger + i], finger);
    }
    vec3.subtract(this.shown.copy(wrist).position, wrist.position, head);
  }
}
