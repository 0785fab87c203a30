import { Joint, Pose, clamp, quat, smoothstep, vec3 } from '@kinroom/core';
import { blendBodies } from '@kinroom/solver-worker';
import { CrossFade } from './cross-fade.ts';
import type { LiveSource } from './source.ts';

const CROSS_FADE_SECONDS = 0.3;

/** A turn about Y and a shift along the floor. The pose given to `set` comes to stand at the origin, facing +Z. */
export class Recentring {
  private readonly shift = vec3.create();
  private readonly turn = quat.create();

  set(pose: Pose): void {
    const { shift, turn } = this;
    quat.fromAxisAngle(turn, vec3.Y, -quat.heading(pose.rotations[Joint.hips]));
    vec3.rotate(shift, turn, vec3.set(shift, -pose.hips[0], 0, -pose.hips[2]));
  }

  apply(pose: Pose): Pose {
    return pose.transform(this.shift, this.turn);
  }
}

/** The body from the active pose source, cross-faded, and recentred to where that source was when it took over. */
export class BodyMixer {
  private readonly crossFade = new CrossFade(CROSS_FADE_SECONDS);
  private readonly recentring = new Recentring();
  private readonly latest = new Pose();
  private source: LiveSource | undefined;
  private cuts = 0;
  private weight = 0;

  get pose(): Pose {
    return this.crossFade.shown;
  }

  /** Returns how much `pose` counts, from 0 to 1. */
  update(source: LiveSource | undefined, seconds: number): number {
    if (source) this.follow(source, seconds);
    this.source = source;
    this.weight = clamp(this.weight + (source ? seconds : -seconds) / CROSS_FADE_SECONDS, 0, 1);
    return smoothstep(0, 1, this.weight);
  }

  private follow(source: LiveSource, seconds: number): void {
    const { crossFade, recentring, latest } = this;
    latest.copy(source.pose).resize(1);
    for (const rotation of latest.rotations) quat.normalize(rotation, rotation);
    if (source !== this.source || latest.cuts !== this.cuts) {
      recentring.set(latest);
      crossFade.restart();
    }
    this.cuts = latest.cuts;
    latest.cuts = latest.platform = 0;
    recentring.apply(latest);
    if (this.weight === 0) crossFade.from.copy(latest);
    blendBodies(crossFade.shown, crossFade.from, latest, crossFade.update(undefined, seconds));
  }
}
