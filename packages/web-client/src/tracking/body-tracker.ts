import { Pose } from '@kinroom/core';
import { BodySolver, createEngine, loadWeights } from '@kinroom/solver-worker';
import { Tracking, type TrackingOptions } from './tracking.ts';

/** The wearer's whole body with no room and no worker: it reads the headset and solves on this thread. */
export class BodyTracker {
  /** In world space, reused from frame to frame. */
  readonly pose = new Pose();
  private readonly tracking: Tracking;
  private readonly solver = new BodySolver();

  constructor(options: TrackingOptions) {
    this.tracking = new Tracking(options, () => {});
    // The analytic solver serves until the weights come, and for good if they do not.
    loadWeights().then((weights) => this.solver.useEngine(createEngine(weights)), console.warn);
  }

  /** Call once a frame with the animation loop's arguments, after moving the player rig. */
  update(time = performance.now(), xrFrame?: XRFrame): Pose {
    const sample = this.tracking.read(time, xrFrame);
    return this.pose.copy(this.solver.solve(sample)).transform(sample.rig.position, sample.rig.rotation);
  }

  dispose(): void {
    this.tracking.dispose();
  }
}
