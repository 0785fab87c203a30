import { createRigidTransform, quat, vec3, type RigidTransform, type Vec3 } from '@kinroom/core';

/** Long enough to even out a tracker's noise, and short against a throw's swing. */
const WINDOW_MS = 80;
/** Enough for the window at 240 Hz. */
const KEPT_FRAMES = 20;
/** No arm is this fast, in metres a second: the tracker has jumped. */
const FASTEST = 35;

const turn = quat.create();

/** Estimates how fast a hand moves and turns, from its last frames. */
export class HandVelocity {
  /** Metres a second, as of the last `estimate`. */
  readonly linear = vec3.create();
  /** An axis whose length is radians a second. */
  readonly angular = vec3.create();
  /** Newest first. */
  private readonly frames = Array.from({ length: KEPT_FRAMES }, () => ({
    time: 0,
    ...createRigidTransform(),
  }));
  private count = 0;

  clear(): void {
    this.count = 0;
  }

  /** `time` is in milliseconds. */
  add(time: number, { position, rotation }: RigidTransform): void {
    const { frames } = this;
    const seconds = (time - frames[0].time) / 1000;
    if (this.count > 0 && !(seconds > 0)) return;
    if (vec3.distance(position, frames[0].position) > FASTEST * seconds) this.clear();
    const frame = frames[KEPT_FRAMES - 1];
    frames.copyWithin(1, 0)[0] = frame;
    frame.time = time;
    vec3.copy(frame.position, position);
    quat.copy(frame.rotation, rotation);
    this.count = Math.min(this.count + 1, KEPT_FRAMES);
  }

  /** The slope of a least-squares line through the window, or through the last two frames of a slow page. */
  estimate(): this {
    const { frames, linear, angular } = this;
    linear.fill(0);
    angular.fill(0);
    if (this.count < 2) return this;
    let count = 2;
    while (count < this.count && frames[0].time - frames[count].time <= WINDOW_MS) count++;
    let meanAge = 0;
    for (let i = 0; i < count; i++) meanAge += (frames[0].time - frames[i].time) / count;
    let spread = 0;
    for (let i = 0; i < count; i++) {
      const seconds = (meanAge - (frames[0].time - frames[i].time)) / 1000;
      vec3.addScaled(linear, linear, frames[i].position, seconds);
      spread += seconds * seconds;
    }
    vec3.scale(linear, linear, 1 / spread);
    const oldest = frames[count - 1];
    quat.divide(turn, frames[0].rotation, oldest.rotation);
    writeRotationVector(angular, turn, 1000 / (frames[0].time - oldest.time));
    return this;
  }
}

function writeRotationVector(out: Vec3, rotation: Float64Array, factor: number): void {
  const sine = vec3.length(vec3.set(out, rotation[0], rotation[1], rotation[2]));
  if (sine > 0) vec3.scale(out, out, (factor * 2 * Math.atan(sine / rotation[3])) / sine);
}
