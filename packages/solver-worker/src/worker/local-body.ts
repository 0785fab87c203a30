import { Pose, clamp } from '@kinroom/core';
import type { BodySettings, SavedCalibration } from '../solve/calibration/settings.ts';
import { createEngine } from '../solve/prior/engine.ts';
import { weightsUrl } from '../solve/prior/weights-url.ts';
import { loadWeightsAt } from '../solve/prior/weights.ts';
import type { TrackingSample } from '../solve/sample.ts';
import type { SeatedBody } from '../solve/seat/seated-body.ts';
import { ThreePointSolver } from '../solve/body-solver.ts';
import type { EmoteLayer } from '../solve/layers/emote.ts';
import type { PackedEmote } from '../solve/layers/packed-emote.ts';
import type { SourceBody } from '../solve/layers/source-body.ts';
import { applySourceFace } from '../solve/layers/source-face.ts';

/** The wearer's own body and face: the solver, any pose source, and any emotes over them. */
export class LocalBody {
  readonly pose = new Pose();
  /** The last step, once its code has loaded. */
  seated: SeatedBody | undefined;
  /** In a worker it is from a script, and pose sources and body trackers have no effect until that has loaded. */
  source: SourceBody | undefined;
  private readonly solver = new ThreePointSolver();
  /** The last is the one playing. Those before it are fading out. */
  private readonly emotes: { emote: EmoteLayer; ended: () => void }[] = [];
  private lastTime = NaN;

  /** Whether a head has been tracked yet. */
  get started(): boolean {
    return this.solver.started;
  }

  /** How far the pose is an emote's rather than the trackers'. */
  get emoteWeight(): number {
    let weight = 0;
    for (const { emote } of this.emotes) weight += (1 - weight) * emote.weight;
    return weight;
  }

  /** The analytic solver serves until this resolves, and for good if it rejects. */
  async loadPrior(url = weightsUrl()): Promise<void> {
    this.solver.useEngine(createEngine(await loadWeightsAt(url)));
  }

  /** May add trackers to the sample. */
  solve(sample: TrackingSample): Pose {
    const { pose, emotes, solver } = this;
    const seconds = clamp((sample.time - this.lastTime) / 1000, 0, 1) || 0;
    this.lastTime = sample.time;
    this.seated?.prepare(sample);
    this.source ??= Reflect.get(globalThis, 'kinroomSourceBody') as SourceBody | undefined;
    if (this.source && !solver.tracked) solver.useTrackers(this.source.tracked);
    this.source?.track(sample, solver.pose.shape, solver.floor, seconds);
    pose.copy(solver.solve(sample));
    this.source?.replace(sample, pose, solver.floor);
    applySourceFace(pose, sample);
    for (const { emote } of emotes) emote.apply(pose, sample, seconds, solver.floor);
    while (emotes[0]?.emote.isOver) emotes.shift()!.ended();
    this.seated?.apply(pose, sample, seconds, solver.floor, this.emoteWeight);
    return pose;
  }

  configure(settings: BodySettings): void {
    this.solver.calibration.configure(settings);
  }

  recalibrate(): void {
    this.solver.recalibrate();
  }

  calibrateTPose(): BodySettings {
    this.solver.calibrateTPose();
    return this.solver.calibration.settings;
  }

  saveCalibration(): SavedCalibration {
    return this.solver.calibration.save();
  }

  /** Resolves once the emote has ended, been stopped or been replaced. In a worker, `Layer` is from a script. */
  emote(
    packed: PackedEmote,
    Layer = Reflect.get(globalThis, 'kinroomEmoteLayer') as typeof EmoteLayer,
  ): Promise<void> {
    this.stopEmote();
    return new Promise((ended) => this.emotes.push({ emote: new Layer(packed, this.solver.pose), ended }));
  }

  stopEmote(): void {
    for (const { emote } of this.emotes) emote.stop();
  }
}
