import { POSE_SIZE, Pose, clamp, views, type Shape } from '@kinroom/core';

const CAPACITY = 32;
/** The delay covers the latest recent arrival, and forgets it at this many milliseconds a frame. */
const FORGETTING = 0.3;
const LONGEST_DELAY_MS = 600;
/** The delay changes by at most this share of the time that passes. */
const MAX_SPEED_CHANGE = 0.1;

const before = new Pose();
const after = new Pose();

/** One member's recent poses, shown a little late so that there are always two to blend. */
export class Playout {
  /** Milliseconds between when a pose was true and when it is shown. */
  delay = NaN;
  private readonly frames = views(new Float64Array(CAPACITY * POSE_SIZE), 0, CAPACITY, POSE_SIZE);
  private readonly times = new Float64Array(CAPACITY);
  private readonly shapes: Shape[] = [];
  private readonly frameMs: number;
  private count = 0;
  private lateness = 0;
  private lastAsked = NaN;

  constructor(frameMs: number) {
    this.frameMs = frameMs;
  }

  /** `time` is when the pose was true, and `now` when it came, on the room's clock. */
  add(pose: Pose, time: number, now: number): void {
    const slot = this.count++ % CAPACITY;
    this.frames[slot].set(pose.data);
    this.times[slot] = time;
    this.shapes[slot] = pose.shape;
    // An old pose of someone standing still says nothing of the network.
    if (now - time < LONGEST_DELAY_MS) this.lateness = Math.max(now - time, this.lateness - FORGETTING);
  }

  /** The pose to show at `displayTime`, which lies `lead` ms ahead. False before the first has come. */
  sample(displayTime: number, lead: number, out: Pose): boolean {
    if (this.count === 0) return false;
    const wanted = this.lateness + this.frameMs + lead;
    const change = Math.abs(displayTime - this.lastAsked) * MAX_SPEED_CHANGE;
    this.delay = Number.isNaN(this.delay) ? wanted : clamp(wanted, this.delay - change, this.delay + change);
    this.lastAsked = displayTime;

    const time = displayTime - this.delay;
    const oldest = Math.max(0, this.count - CAPACITY);
    let index = this.count - 1;
    while (index > oldest && this.times[index % CAPACITY] > time) index--;
    const from = index % CAPACITY;
    const to = Math.min(index + 1, this.count - 1) % CAPACITY;
    const amount = clamp((time - this.times[from]) / (this.times[to] - this.times[from] || 1), 0, 1);
    out.blend(this.read(from, before), this.read(to, after), amount);
    return true;
  }

  private read(slot: number, out: Pose): Pose {
    out.data.set(this.frames[slot]);
    out.shape = this.shapes[slot];
    return out;
  }
}
