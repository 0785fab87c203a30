import { type TrackedPose, type TrackingFrame } from '@kinroom/core';
import { BodySolver, TrackingSample } from '@kinroom/solver-worker';

const DECIDED_SECONDS = 3;
/** A ten-year-old's size. */
const CHILD = 0.78;
/** Metres: adults' eyes are below the first on a chair, and above the second when they stand. */
const SEATED_EYES = 1.36;
const STANDING_EYES = 1.45;

function isSeatedAfter(frames: TrackingFrame[], scale: number): boolean {
  const solver = new BodySolver();
  const sample = new TrackingSample();
  const changed = (pose: TrackedPose): number[] | null =>
    pose && pose.map((value, i) => (i < 3 ? scale * value : value));
  for (const { t, head, leftWrist, rightWrist } of frames) {
    if (t - frames[0].t > DECIDED_SECONDS) break;
    sample.time = 1000 * t;
    sample.head.set(changed(head));
    sample.hands[0].wrist.set(changed(leftWrist));
    sample.hands[1].wrist.set(changed(rightWrist));
    solver.solve(sample);
  }
  return solver.calibration.seated;
}

/** Counts the right guesses after 3 s: for adults who sit, and for adults who stand, shrunk to a child's size. */
export function seatedOrChild(recordings: TrackingFrame[][]): object {
  const within = (low: number, high: number): TrackingFrame[][] =>
    recordings.filter((frames) =>
      frames.every(({ t, head }) => t - frames[0].t > DECIDED_SECONDS || (head![1] > low && head![1] < high)),
    );
  const [adults, children] = [within(1, SEATED_EYES), within(STANDING_EYES, 1.85)];
  return {
    seatedAdults: { of: adults.length, right: adults.filter((frames) => isSeatedAfter(frames, 1)).length },
    standingChildren: {
      of: children.length,
      right: children.filter((frames) => !isSeatedAfter(frames, CHILD)).length,
    },
  };
}
