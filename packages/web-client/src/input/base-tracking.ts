import type { Pose } from '@kinroom/core';
import type { Placement, TrackingSample } from '@kinroom/solver-worker';
import type { SourceMixer } from './sources/source-mixer.ts';

/** What reads the wearer's trackers each frame, with three.js or without. */
export interface BaseTracking {
  readonly sample: TrackingSample;
  readonly mixer: SourceMixer;
  /** The scales that the wearer may have, and whether they hold. */
  readonly space: { scales: readonly number[]; isLimited: boolean };
  /** Whether the last frame had a tracked body. */
  readonly hasBody: boolean;
  /** Fills and returns `sample`. */
  read(time: number, frame: XRFrame | undefined, lastPose?: Pose): TrackingSample;
  /** A platform's place in the room. The result is reused by the next call. */
  platformPlacement(id: number): Placement | undefined;
}
