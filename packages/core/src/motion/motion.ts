import { Pose } from '../humanoid/pose.ts';
import type { Shape } from '../humanoid/shape.ts';

/** Frame times in files are rounded, so a tick this little past the last frame still counts. */
const END_SLACK_SECONDS = 0.002;

export const MAX_MOTION_SECONDS = 86_400;

/** One person's poses over time. */
export class Motion {
  /** The performer's, where it is known. */
  name = '';
  /** Seconds from the first frame, never falling. */
  readonly times: number[] = [];
  private readonly frames: Float64Array[] = [];
  private readonly shapes: Shape[] = [];
  private readonly after = new Pose();

  get length(): number {
    return this.times.length;
  }

  get seconds(): number {
    return this.times.at(-1) ?? 0;
  }

  /** Adds a copy of the pose. */
  push(seconds: number, pose: Pose): void {
    this.times.push(seconds);
    this.frames.push(pose.data.slice());
    this.shapes.push(pose.shape);
  }

  frame(index: number, out: Pose): Pose {
    out.data.set(this.frames[index]);
    out.shape = this.shapes[index];
    return out;
  }

  /** The pose at any time; the first or last frame outside the motion. */
  sample(seconds: number, out: Pose): Pose {
    const { times } = this;
    let low = 0;
    let high = times.length - 1;
    if (seconds >= times[high]) return this.frame(high, out);
    if (seconds <= times[low]) return this.frame(low, out);
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (times[middle] <= seconds) low = middle;
      else high = middle;
    }
    const amount = (seconds - times[low]) / (times[high] - times[low]);
    return out.blend(this.frame(low, out), this.frame(high, this.after), amount);
  }

  /** How many ticks at this rate the motion covers, the one at time 0 included. */
  tickCount(rate: number): number {
    if (this.seconds > MAX_MOTION_SECONDS) throw new RangeError('the motion is over 24 hours long');
    return Math.floor((this.seconds + END_SLACK_SECONDS) * rate) + 1;
  }
}
