import { DEFAULT_SHAPE, quat, vec3, type Shape } from '@kinroom/core';
import { HAND_FROM_XR, Placement, Source, Tracker, type TrackingSample } from '../sample.ts';

const back = vec3.create();

/** A sample made safe and put in the humanoid's axes. A lost point keeps its last place. */
export class BodyInput {
  shape: Shape = DEFAULT_SHAPE;
  /** Until a head is tracked, someone standing at the origin and facing -Z. */
  readonly eyes = new Tracker();
  /** The head joint. */
  readonly head = new Placement();
  readonly wrists = [new Tracker(), new Tracker()] as const;

  constructor() {
    vec3.set(this.eyes.position, 0, DEFAULT_SHAPE.eyeHeight, 0);
    quat.copy(this.eyes.rotation, quat.HALF_TURN_Y);
  }

  read(sample: TrackingSample): void {
    convert(this.eyes, sample.head, quat.HALF_TURN_Y);
    for (let side = 0; side < 2; side++)
      convert(this.wrists[side], sample.hands[side].wrist, HAND_FROM_XR[side]);
  }

  /** Finds the head joint behind the eyes of this body. */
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

function convert(out: Tracker, tracker: Tracker, axes: Float64Array): void {
  out.source = tracker.isUsable ? tracker.source : Source.lost;
  if (out.source === Source.lost) return;
  vec3.copy(out.position, tracker.position);
  quat.multiply(out.rotation, quat.normalize(out.rotation, tracker.rotation), axes);
}
