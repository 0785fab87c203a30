import { Pose } from '@kinroom/core';
import { copyFace, type TrackingSample } from '@kinroom/solver-worker';
import { Expressions } from './expressions.ts';
import type { SourceComposer } from './source-composer.ts';
import { MICROPHONE, type Sources } from './sources.ts';

/** Puts what the active sources give into each frame's sample. Whatever is not shared is not read. */
export class SourceMixer {
  readonly sources: Sources;
  readonly expressions = new Expressions();
  readonly share = { face: false, gaze: false };
  /** Set by `room.setSpeaking`. The microphone can also make the wearer speak. */
  isSpeaking = false;
  /** The face, the gaze and the flags, as last composed. */
  readonly face = new Pose();
  /** Its owner sets it, as a desktop with no source, microphone or expression does not download it. */
  composer: SourceComposer | undefined;
  /** Called once, in the first frame that has something to compose and no composer. */
  onNeedsComposer: (() => void) | undefined;
  private readonly given = new Pose();

  constructor(sources: Sources) {
    this.sources = sources;
  }

  askForComposer(): void {
    this.onNeedsComposer?.();
    this.onNeedsComposer = undefined;
  }

  /** Call once the sample has this frame's head. */
  update(sample: TrackingSample, seconds: number, xrFrame?: XRFrame): void {
    const { sources, share, face, given, composer } = this;
    sources.poll(sample.time, xrFrame);
    const body = sources.find('body');
    const lips = sources.find('face', MICROPHONE);
    const first = share.face ? sources.find('face') : lips;
    const tracker = first === lips ? undefined : first;
    const eyes = share.gaze ? sources.find('eye') : undefined;

    if (composer) {
      composer.update(sample, seconds, body, tracker, lips, eyes);
      given.copy(composer.bodyPose);
    } else if (first || eyes || sources.hasOthers || !this.expressions.isEmpty) this.askForComposer();
    face.speaking = this.isSpeaking || (sources.microphone()?.pose.speaking ?? false);
    copyFace(given, face);
    sample.sourcePose.set(given.data);
    sample.sourceShape.set(given.shape.data);

    sources.setActive('body', body);
    sources.setActive('face', first);
    sources.setActive('eye', eyes);
  }
}
