import {
  Fall,
  MotionSample,
  quat,
  vec3,
  type FloorAt,
  type ObjectSettings,
  type Placement,
} from '@kinroom/core';

/** Two seconds' worth, which covers the longest playout delay. */
const MAX_SAMPLES = 64;
/** How long an object that is not in a plain fall goes on at its last velocity. */
const LONGEST_GUESS_MS = 250;

/** The jitter buffer of an object that someone else moves. */
export class FlightPlayout {
  /** What is shown, in the object's platform's space. */
  readonly shown = new Fall();
  /** The newest state at or before the time shown. */
  private readonly last = new MotionSample();
  /** Those after it, oldest first. */
  private readonly samples: MotionSample[] = [];
  private readonly spare: MotionSample[] = [];
  /** Whether `shown` is a fall that goes on from `last`. */
  private isFalling = false;

  /** Whether a newer sample would change what is shown now. */
  get isGuessing(): boolean {
    return this.samples.length === 0;
  }

  start(placement: Placement): void {
    this.last.copy(this.shown.start(placement));
    this.isFalling = true;
    while (this.samples[0]?.time <= placement.time) this.spare.push(this.samples.shift()!);
  }

  /** One that comes late or twice is dropped. */
  add(sample: MotionSample): void {
    const { samples } = this;
    if (sample.time <= (samples.at(-1) ?? this.last).time) return;
    samples.push((this.spare.pop() ?? new MotionSample()).copy(sample));
    if (samples.length > MAX_SAMPLES) this.spare.push(samples.shift()!);
  }

  /** Samples from `end` on belong to a later flight. */
  sample(time: number, end: number, settings: ObjectSettings, floorAt: FloorAt): Fall {
    const { samples, last, shown } = this;
    while (samples.length > 0 && samples[0].time <= time && samples[0].time < end) {
      last.copy(samples[0]);
      this.spare.push(samples.shift()!);
      this.isFalling = false;
    }
    const next = samples.length > 0 && samples[0].time < end ? samples[0] : undefined;
    if (next && time > last.time) this.interpolate(next, time, settings);
    else if (last.falls) {
      if (!this.isFalling) shown.copy(last).resume();
      this.isFalling = true;
      shown.advance(time, settings, floorAt);
    } else {
      const seconds = Math.max(0, Math.min(time - last.time, LONGEST_GUESS_MS)) / 1000;
      vec3.addScaled(shown.copy(last).position, last.position, last.velocity, seconds);
    }
    return shown;
  }

  /** A cubic through both samples with their velocities, which is exact in free fall. */
  private interpolate(next: MotionSample, time: number, { floor, radius }: ObjectSettings): void {
    const { last, shown } = this;
    const { position } = shown;
    const seconds = (next.time - last.time) / 1000;
    const t = (time - last.time) / (next.time - last.time);
    vec3.lerp(position, last.position, next.position, t * t * (3 - 2 * t));
    vec3.addScaled(position, position, last.velocity, seconds * t * (1 - t) ** 2);
    vec3.addScaled(position, position, next.velocity, seconds * t * t * (t - 1));
    // The curve round a bounce may dip.
    if (last.falls)
      position[1] = Math.max(position[1], Math.min(floor + radius, last.position[1], next.position[1]));
    vec3.lerp(shown.velocity, last.velocity, next.velocity, t);
    quat.slerp(shown.rotation, last.rotation, next.rotation, t);
    this.isFalling = false;
  }
}
