import { BONE_COUNT, Pose, quat, vec3 } from '@kinroom/core';

/** Half a display frame at 60 Hz. */
export const MOST_AHEAD_MS = 8.4;
/** A part is predicted at no more than this many times its speed before, so that a jump is not overshot. */
const MOST_SPEEDING = 4;

/** The pose at any time between the last two that were given, or just after them. */
export class PoseResampler {
  time = -Infinity;
  private earlierTime = -Infinity;
  private pose = new Pose();
  private earlier = new Pose();
  /** Of each bone and then of the hips: the last speed, and the share of it that is predicted to go on. */
  private readonly speeds = new Float64Array(BONE_COUNT + 1);
  private readonly shares = new Float64Array(BONE_COUNT + 1);
  private readonly out = new Pose();

  /** The latest time to read. A time after it is nearer to the next pose. */
  get reach(): number {
    return this.time + Math.min((this.time - this.earlierTime) / 2, MOST_AHEAD_MS);
  }

  add(given: Pose, time: number): void {
    const { pose: earlier, earlier: pose, speeds, shares } = this;
    this.pose = pose.copy(given);
    this.earlier = earlier;
    this.earlierTime = this.time;
    this.time = time;
    const isSteady =
      pose.cuts === earlier.cuts && pose.platform === earlier.platform && pose.scale === earlier.scale;
    for (let part = 0; part <= BONE_COUNT; part++) {
      const step =
        part < BONE_COUNT
          ? quat.angle(earlier.rotations[part], pose.rotations[part])
          : vec3.distance(earlier.hips, pose.hips);
      const speed = (isSteady && step / (time - this.earlierTime)) || 0;
      shares[part] = speed && Math.min(1, (MOST_SPEEDING * speeds[part]) / speed);
      speeds[part] = speed;
    }
  }

  /** The result is reused. A face is not predicted, since it changes too quickly. */
  read(time: number): Pose {
    const { pose, earlier, shares, out } = this;
    const ahead = (time - this.time) / (this.time - this.earlierTime);
    if (ahead < 0) return out.blend(earlier, pose, Math.max(0, 1 + ahead));
    out.copy(pose);
    for (let bone = 0; bone < BONE_COUNT; bone++)
      quat.nlerp(
        out.rotations[bone],
        earlier.rotations[bone],
        pose.rotations[bone],
        1 + ahead * shares[bone],
      );
    vec3.lerp(out.hips, earlier.hips, pose.hips, 1 + ahead * shares[BONE_COUNT]);
    return out;
  }
}
