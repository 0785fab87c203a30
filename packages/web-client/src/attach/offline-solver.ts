import { Pose, SCALE_RANGE } from '@kinroom/core';
import { IdleFace, LocalBody, SourceBody } from '@kinroom/solver-worker';
import { Microphone } from '../audio/microphone/microphone.ts';
import { Share, checkedShare } from '../input/sources/share.ts';
import { SourceComposer } from '../input/sources/source-composer.ts';
import type { EmitSourceEvent } from '../input/sources/sources.ts';
import { Tracking, type TrackingOptions } from '../input/tracking.ts';
import { XrReader } from '../input/xr/xr-reader.ts';

/** Reads the page's sources and solves the body on this thread, with no room and no worker. */
export class OfflineSolver {
  /** In world space, reused from frame to frame. */
  readonly pose = new Pose();
  readonly microphone = new Microphone();
  readonly tracking: Tracking;
  readonly share: Share;
  private readonly body = new LocalBody();
  private readonly idleFace: IdleFace | undefined;

  constructor(options: TrackingOptions & { lively?: boolean }, emit: EmitSourceEvent) {
    const shared = checkedShare(options.share);
    const report = (error: Error): void => emit('error', error);
    const { mixer, space } = (this.tracking = new Tracking(options, emit));
    this.tracking.xr = new XrReader(options.gripOffset);
    this.body.source = new SourceBody();
    mixer.composer = new SourceComposer(mixer);
    space.scales = SCALE_RANGE;
    space.onFault = report;
    mixer.sources.add(this.microphone);
    this.share = Object.assign(new Share(mixer.share, this.microphone, report), shared);
    this.idleFace = options.lively === false ? undefined : new IdleFace();
    this.body.loadPrior().catch((cause: Error) => {
      report(new Error(`the body is solved without its learned prior: ${cause.message}`, { cause }));
    });
  }

  update(time: number, xrFrame?: XRFrame): Pose {
    const { tracking, pose } = this;
    const seconds = (time - tracking.sample.time) / 1000;
    const sample = tracking.read(time, xrFrame);
    pose
      .copy(this.body.solve(sample))
      .resize(sample.scale)
      .transform(sample.rig.position, sample.rig.rotation);
    this.idleFace?.apply(pose, seconds);
    return pose;
  }

  dispose(): void {
    this.microphone.dispose();
    this.tracking.dispose();
  }
}
