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

const ahead = new Fall();

/** The jitter buffer of an object that someone else moves. */
export class FlightPlayout {
  /** What is shown, in the object's platform's space. */
  private readonly shown = new MotionSample();
  /** The newest state at or before the time shown. */
  private readonly last = new MotionSample();
  /** Those after it, oldest first. */
  private readonly samples: MotionSample[] = [];
  private readonly spare: MotionSample[] = [];
  /** The plain fall from `last`, and how far it misses the sample of `missedTime` by. */
  private readonly fall = new Fall();
  private readonly miss = vec3.create();
  private missedTime = NaN;

  /** Whether a newer sample would change what is shown now. */
  get isGuessing(): boolean {
    return this.samples.length === 0;
  }

  start(placement: Placement): void {
    this.last.copy(this.fall.start(placement));
    this.missedTime = NaN;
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
  sample(time: number, end: number, settings: ObjectSettings, floorAt: FloorAt): MotionSample {
    const { samples, last, shown, fall } = this;
    while (samples.length > 0 && samples[0].time <= time && samples[0].time < end) {
      fall.copy(last.copy(samples[0])).resume();
      this.spare.push(samples.shift()!);
    }
    const next = samples.length > 0 && samples[0].time < end && time > last.time ? samples[0] : undefined;
    if (last.falls) fall.advance(time, settings, floorAt);
    shown.copy(last.falls ? fall : last);
    if (!next) {
      const seconds = last.falls ? 0 : Math.max(0, Math.min(time - last.time, LONGEST_GUESS_MS)) / 1000;
      vec3.addScaled(shown.position, shown.position, last.velocity, seconds);
      return shown;
    }
    const t = (time - last.time) / (next.time - last.time);
    quat.slerp(shown.rotation, last.rotation, next.rotation, t);
    if (!last.falls) return this.interpolate(next, t);
    // A curve would cut the corner of a bounce, so the fall itself is shown, bent to meet the next sample.
    if (this.missedTime !== next.time) {
      ahead.copy(last).resume().advance(next.time, settings, floorAt);
      vec3.subtract(this.miss, next.position, ahead.position);
      this.missedTime = next.time;
    }
    vec3.addScaled(shown.position, shown.position, this.miss, t);
    return shown;
  }

  /** A cubic through both samples, with their velocities. */
  private interpolate(next: MotionSample, t: number): MotionSample {
    const { last, shown } = this;
    const { position } = shown;
    const seconds = (next.time - last.time) / 1000;
    vec3.lerp(position, last.position, next.position, t * t * (3 - 2 * t));
    vec3.addScaled(position, position, last.velocity, seconds * t * (1 - t) ** 2);
    vec3.addScaled(position, position, next.velocity, seconds * t * t * (t - 1));
    vec3.lerp(shown.velocity, last.velocity, next.velocity, t);
    return shown;
  }
}
