import {
  ARMS,
  BODY_BONE_COUNT,
  DEFAULT_SHAPE,
  Joint,
  quat,
  vec3,
  type Quat,
  type Shape,
} from '@kinroom/core';
import { HAND_FROM_XR, Placement, TrackerKind, Tracker, type TrackingSample } from './sample.ts';

/** A seat above this share of the hip joints' height is under someone who really stands. */
const HIGHEST_SEAT = 0.75;
const RIG_ORIGIN = new Placement();
const back = vec3.create();

/**
 * A sample with unusable trackers marked lost, and rotations in the humanoid's axes. A lost tracker keeps its last
 * place.
 */
export class BodyInput {
  shape: Shape = DEFAULT_SHAPE;
  /** Until a head is tracked, someone standing at the origin and facing -Z. */
  readonly eyes = new Tracker();
  /** The head joint. */
  readonly head = new Placement();
  readonly wrists = [new Tracker(), new Tracker()] as const;
  readonly body = Array.from({ length: BODY_BONE_COUNT }, () => new Tracker());
  /** The surface of a seat that the person really sits on, under the hips, with +Z the way that it faces. */
  readonly seat = new Tracker();

  constructor() {
    vec3.set(this.eyes.position, 0, DEFAULT_SHAPE.eyeHeight, 0);
    quat.copy(this.eyes.rotation, quat.HALF_TURN_Y);
  }

  /** Reads a sample. `origin` is in the player rig's space, and the results are relative to it. */
  read(sample: TrackingSample, origin = RIG_ORIGIN): void {
    convert(this.eyes, sample.head, origin, quat.HALF_TURN_Y);
    for (let side = 0; side < 2; side++)
      convert(this.wrists[side], sample.hands[side].wrist, origin, HAND_FROM_XR[side]);
    for (let bone = 0; bone < BODY_BONE_COUNT; bone++)
      convert(this.body[bone], sample.body[bone], origin, quat.IDENTITY);
    convert(this.seat, sample.seatSurface, origin, quat.IDENTITY);
    if (this.seat.position[1] > HIGHEST_SEAT * this.shape.rest[Joint.leftUpperLeg][1])
      this.seat.kind = TrackerKind.lost;
    // A tracked body still places a hand that the cameras cannot see.
    for (let side = 0; side < 2; side++) {
      const joint = this.body[ARMS[side].end];
      if (this.wrists[side].kind === TrackerKind.lost && joint.kind !== TrackerKind.lost)
        this.wrists[side].data.set(joint.data);
    }
  }

  /** Sets `head` from `eyes`, by this shape's offset between the two. */
  fit(shape: Shape): void {
    this.shape = shape;
    quat.copy(this.head.rotation, this.eyes.rotation);
    vec3.transform(
      this.head.position,
      this.eyes.position,
      this.eyes.rotation,
      vec3.scale(back, shape.eyes, -1),
    );
  }
}

function convert(out: Tracker, tracker: Tracker, origin: Placement, axes: Quat): void {
  out.kind = tracker.kind !== TrackerKind.lost && tracker.isUsable ? tracker.kind : TrackerKind.lost;
  if (out.kind === TrackerKind.lost) return;
  quat.multiply(out.rotation, quat.normalize(out.rotation, out.relative(origin, tracker).rotation), axes);
}
