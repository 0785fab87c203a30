import { Motion, type Tracking } from '@kinroom/core';
import { TrackingSample } from '../sample.ts';
import { BodySolver, type SolverOptions } from './body-solver.ts';

/** Runs the solver over a recording of head and wrists: one pose for each frame. */
export function solveTracking({ shape, frames }: Tracking, options: SolverOptions = {}): Motion {
  const solver = new BodySolver({ shape, ...options });
  const sample = new TrackingSample();
  const motion = new Motion();
  for (const frame of frames) {
    const seconds = frame.t - frames[0].t;
    sample.time = seconds * 1000;
    sample.head.set(frame.head);
    sample.hands[0].wrist.set(frame.leftWrist);
    sample.hands[1].wrist.set(frame.rightWrist);
    motion.push(seconds, solver.solve(sample));
  }
  return motion;
}
