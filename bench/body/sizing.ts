import { type TrackedPose, type TrackingFrame } from '@kinroom/core';
import { BodySolver, TrackingSample } from '@kinroom/solver-worker';

const DECIDED_SECONDS = 3;
/** A ten-year-old's size. */
const CHILD = 0.78;
/** Metres: adults' eyes are below the first on a chair, and above the second when they stand. */
const SEATED_EYES = 1.36;
const STANDING_EYES = 1.45;
/** Metres by which a chair lowers the eyes. */
const CHAIR_DROP = 0.42;

function isSeatedAfter(frames: TrackingFrame[], scale: number, drop = 0): boolean {
  const solver = new BodySolver();
  const sample = new TrackingSample();
  const changed = (pose: TrackedPose): number[] | null =>
    pose && pose.map((value, i) => (i < 3 ? scale * value - (i === 1 ? drop : 0) : value));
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

/**
 * Counts the right guesses after 3 s: for adults who sit, and for adults who stand, shrunk to a child's size. Few
 * headset recordings are seated, so with `lowers` those who stand are also lowered to a chair's height.
 */
export function seatedOrChild(recordings: TrackingFrame[][], lowers = false): object {
  const within = (low: number, high: number): TrackingFrame[][] =>
    recordings.filter((frames) =>
      frames.every(({ t, head }) => t - frames[0].t > DECIDED_SECONDS || (head![1] > low && head![1] < high)),
    );
  const [adults, standing] = [within(1, SEATED_EYES), within(STANDING_EYES, 1.85)];
  return {
    seatedAdults: { of: adults.length, right: adults.filter((frames) => isSeatedAfter(frames, 1)).length },
    standingChildren: {
      of: standing.length,
      right: standing.filter((frames) => !isSeatedAfter(frames, CHILD)).length,
    },
    ...(lowers && {
      loweredAdults: {
        of: standing.length,
        right: standing.filter((frames) => isSeatedAfter(frames, 1, CHAIR_DROP)).length,
      },
    }),
  };
}
