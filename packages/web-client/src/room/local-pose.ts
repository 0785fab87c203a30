import { Pose } from '@kinroom/core';
import {
  EMOTE_WEIGHT_AT,
  LateLatch,
  SlotReader,
  TrackerKind,
  TrackingSample,
  applySourceFace,
  copyIdleFace,
  copyOut,
} from '@kinroom/solver-worker';

/**
 * Composes the local member's pose for this frame. The worker's solve is a frame old, so its head and hands are moved
 * to where they are tracked now (late latching), and the layers that the worker put over them are put back.
 */
export class LocalPose {
  /** False until the worker has solved once. */
  isSolved = false;
  private readonly latch = new LateLatch();
  /** The worker's last solve, in the player rig's space, and the sample that it was made from. */
  private readonly solved = new Pose();
  private readonly solvedFrom = new TrackingSample();
  private readonly slot = new SlotReader(this.solved);
  private emoteWeight = 0;

  /** Reads the worker's solve from the slot at `start` of an exchange's poses. */
  read(poses: Float64Array, start: number): void {
    this.slot.read(poses, start);
    copyOut(this.solvedFrom.data, poses, 0, TrackingSample.SIZE);
    this.emoteWeight = poses[EMOTE_WEIGHT_AT];
    this.isSolved = true;
  }

  /** Writes the pose for this frame's sample, in the room's space. */
  compose(sample: TrackingSample, out: Pose): void {
    const { solved, solvedFrom, emoteWeight } = this;
    out.copy(this.latch.apply(solved, solvedFrom, sample));
    // On a desktop a pose source moves the head too, so the latch to the camera is undone by the source's weight.
    const sourceWeight = solvedFrom.head.kind === TrackerKind.camera ? solvedFrom.sourceWeight : 0;
    if (sourceWeight > 0) out.blend(out, solved, sourceWeight);
    applySourceFace(out, sample);
    if (emoteWeight > 0) out.blend(out, solved, emoteWeight);
    out.resize(sample.scale).transform(sample.rig.position, sample.rig.rotation);
  }

  /** The blinks and gaze that the worker made up, for a mirror. */
  addIdleFace(out: Pose): void {
    copyIdleFace(out, this.solved);
  }
}
