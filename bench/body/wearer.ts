import { BODY_BONE_COUNT, Joint, Joints, Pose, quat, smoothstep, vec3 } from '@kinroom/core';
import {
  BodySolver,
  Placement,
  TrackerKind,
  TrackingSample,
  type SolverOptions,
} from '@kinroom/solver-worker';
import { standingPose, trackHeadAndHands } from '../../tools/data/simulated-tracking.ts';

export const RATE = 30;
const TRACKED_BONES = [Joint.hips, Joint.leftFoot, Joint.rightFoot];
/** Where a strapped tracker is worn, from its joint. */
const STRAP = new Placement();
vec3.set(STRAP.position, 0.02, 0.03, 0.08);
quat.fromYawPitchRoll(STRAP.rotation, 1, 0.4, 0.7);

const joint = new Placement();

/** Someone in a headset, whose true poses go through the real solver a frame at a time. */
export class Wearer {
  readonly truth = new Joints();
  readonly solved = new Joints();
  private readonly solver: BodySolver;
  private readonly sample = new TrackingSample();
  private trackers: TrackerKind = TrackerKind.lost;

  constructor(options: SolverOptions) {
    this.solver = new BodySolver(options);
  }

  get pose(): Pose {
    return this.solver.pose;
  }

  move(pose: Pose): void {
    const { sample, truth, trackers } = this;
    sample.time += 1000 / RATE;
    trackHeadAndHands(sample, truth.update(pose, 0, BODY_BONE_COUNT), pose.shape);
    for (const bone of TRACKED_BONES) {
      vec3.copy(joint.position, truth.positions[bone]);
      quat.copy(joint.rotation, truth.rotations[bone]);
      if (trackers === TrackerKind.strapped) sample.body[bone].compose(joint, STRAP);
      else sample.body[bone].copy(joint);
      sample.body[bone].kind = trackers;
    }
    this.solved.update(this.solver.solve(sample), 0, BODY_BONE_COUNT);
  }

  /** Stands upright for 2 s, turning on any trackers half way, and then takes a second to get into `first`. */
  standBefore(first: Pose, trackers: TrackerKind): void {
    const standing = standingPose(first);
    const pose = new Pose();
    for (let frame = 0; frame < 3 * RATE; frame++) {
      if (frame === RATE) this.trackers = trackers;
      this.move(pose.blend(standing, first, smoothstep(2, 3, frame / RATE)));
    }
  }
}
