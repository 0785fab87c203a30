import { Pose, PoseAt } from '../humanoid/pose.ts';
import type { Shape } from '../humanoid/shape.ts';
import * as vec3 from '../math/vec3.ts';

/** Frame times in files are rounded, so a tick this little past the last frame still counts. */
const END_SLACK_SECONDS = 0.002;

const MAX_MOTION_SECONDS = 86_400;

/** Hips that go this far beyond a sprint between two frames, and not by keeping their speed, have teleported. */
const TELEPORT_METRES = 0.6;
const SPRINT_METRES_A_SECOND = 10;

const step = vec3.create();
const expected = vec3.create();

/** What a reader made of a file that may be flawed. */
export interface MotionFile {
  /** The frames that could be read. */
  motion: Motion;
  /** Set if the file is cut short or lacks something. The motion then holds its whole frames. */
  warning?: string;
}

/**
 * One person's poses over time. The motion file readers and `motionFromClip` make one, and `room.emote` and
 * `bot.play` perform it.
 * @example
 * ```ts
 * import { BodyNode } from 'kinroom/client';
 * import { Pose, readBvh } from 'kinroom/core';
 *
 * const motion = readBvh(text);
 * const body = new BodyNode(model);
 * const pose = new Pose();
 * renderer.setAnimationLoop((time) => {
 *   body.update(motion.sample((time / 1000) % motion.seconds, pose));
 *   renderer.render(scene, camera);
 * });
 * ```
 */
export class Motion {
  /** The performer's name, or '' where it is not known. */
  name = '';
  /** What the reader guessed or left out, in plain words, such as a BVH's unit. */
  readonly notes: string[] = [];
  /** Each frame's time, in seconds from the first. They never fall. */
  readonly times: number[] = [];
  private readonly frames: Float64Array[] = [];
  private readonly shapes: Shape[] = [];
  private readonly after = new Pose();
  private unmarkedTeleports = 0;

  /** The number of frames. */
  get length(): number {
    return this.times.length;
  }

  /** The time of the last frame, or 0 if there is none. */
  get seconds(): number {
    return this.times.at(-1) ?? 0;
  }

  /** Adds a copy of the pose as the last frame. A jump too fast for a sprint counts as a teleport. */
  push(seconds: number, pose: Pose): void {
    const data = pose.data.slice();
    if (this.isUnmarkedTeleport(seconds, pose)) this.unmarkedTeleports++;
    data[PoseAt.cuts] += this.unmarkedTeleports;
    this.times.push(seconds);
    this.frames.push(data);
    this.shapes.push(pose.shape);
  }

  /** Copies one frame into `out`, and returns `out`. `index` is from 0 to `length - 1`. */
  frame(index: number, out: Pose): Pose {
    out.data.set(this.frames[index]);
    out.shape = this.shapes[index];
    return out;
  }

  /**
   * Interpolates the pose at any time into `out`. Outside the motion it gives the first or last frame, and
   * across a teleport the nearer one.
   */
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
    const from = this.frame(low, out);
    const to = this.frame(high, this.after);
    const isTeleport = from.cuts !== to.cuts || from.platform !== to.platform;
    return out.blend(from, to, isTeleport ? Math.round(amount) : amount);
  }

  /** @internal How many ticks at this rate the motion covers, the one at time 0 included. */
  tickCount(rate: number): number {
    if (this.seconds > MAX_MOTION_SECONDS) throw new RangeError('the motion is over 24 hours long');
    return Math.floor((this.seconds + END_SLACK_SECONDS) * rate) + 1;
  }

  private isUnmarkedTeleport(seconds: number, pose: Pose): boolean {
    const { frames, times } = this;
    const last = frames.length - 1;
    if (last < 0 || frames[last][PoseAt.cuts] !== pose.cuts + this.unmarkedTeleports) return false;
    if (frames[last][PoseAt.platform] !== pose.platform) return false;
    const elapsed = seconds - times[last];
    const limit = (TELEPORT_METRES + SPRINT_METRES_A_SECOND * elapsed) * pose.scale;
    if (!(vec3.length(vec3.subtract(step, pose.hips, frames[last])) > limit)) return false;
    if (last === 0 || times[last] === times[last - 1]) return true;
    vec3.subtract(expected, frames[last], frames[last - 1]);
    vec3.scale(expected, expected, elapsed / (times[last] - times[last - 1]));
    return vec3.distance(step, expected) > limit;
  }
}
