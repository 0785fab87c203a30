import { SCALING_STEPS, clamp, readRotation, readVector, vec3 } from '@kinroom/core';
import { Placement, TrackerKind, TrackingSample } from '@kinroom/solver-worker';
import type { BaseTracking } from '../input/base-tracking.ts';
import { CameraSource, HeadsetSource } from '../input/sources/device-sources.ts';
import { SourceMixer } from '../input/sources/source-mixer.ts';
import { Sources, type EmitSourceEvent } from '../input/sources/sources.ts';
import type { GripOffset } from '../input/xr/grip-offset.ts';
import { XrReader } from '../input/xr/xr-reader.ts';
import type { HeadlessView, Located } from './types.ts';

const FARTHEST_METRES = 1e6;
const ORIGIN: Located = { position: [0, 0, 0], rotation: [0, 0, 0, 1] };

const position = [0, 0, 0];
const rotation = [0, 0, 0, 1];
const placement = new Placement();

/** Changes `out` only if all of it is good. */
function locate(out: Placement, located: Located | undefined, name: string): Placement {
  try {
    readVector(located?.position, 'position', FARTHEST_METRES, position);
    readRotation(located?.rotation, rotation);
  } catch (error) {
    throw new TypeError(`the ${name}'s ${(error as Error).message}`, { cause: error });
  }
  out.position.set(position);
  out.rotation.set(rotation);
  return out;
}

/** Fills a sample each frame from the view that the app gives. */
export class ViewTracking implements BaseTracking {
  readonly sample = new TrackingSample();
  readonly platforms = new Map<number, Located>();
  readonly bodyOptions = { riding: false, platform: 0 };
  readonly space = { scales: [1, 1] as readonly number[], isLimited: true };
  readonly mixer: SourceMixer;
  hasBody = false;
  /** Set it before `read`. */
  view: HeadlessView = {};
  private readonly xr: XrReader;
  private readonly emit: EmitSourceEvent;
  /** What has been wrong in this frame or the last. A fault that lasts is told once. */
  private readonly faults = new Map<string, number>();
  private frame = 0;

  constructor(emit: EmitSourceEvent, gripOffset?: GripOffset) {
    this.emit = emit;
    this.xr = new XrReader(gripOffset);
    this.mixer = new SourceMixer(new Sources([new CameraSource(), new HeadsetSource()], emit));
  }

  read(time: number, frame: XRFrame | undefined): TrackingSample {
    const { sample, bodyOptions } = this;
    const seconds = clamp((time - sample.time) / 1000, 0, 0.1);
    this.frame++;
    sample.time = time;
    sample.head.kind = sample.hands[0].wrist.kind = sample.hands[1].wrist.kind = TrackerKind.lost;
    for (const joint of sample.body) joint.kind = TrackerKind.lost;
    this.hasBody = false;
    try {
      locate(sample.rig, this.view.rig ?? ORIGIN, 'rig');
      sample.scale = sample.scaleOnGround = this.readScale();
      if (frame) this.readXr(frame, seconds);
      else this.readCamera();
    } catch (error) {
      this.report('view', error as Error);
    }
    const platform = this.platformPlacement(bodyOptions.platform);
    sample.platform = platform ? bodyOptions.platform : 0;
    if (platform) sample.rigOnGround.relative(platform, sample.rig);
    else sample.rigOnGround.copy(sample.rig);
    sample.riding = bodyOptions.riding;
    this.mixer.update(sample, seconds, frame);
    return sample;
  }

  platformPlacement(id: number): Placement | undefined {
    const platform = id === 0 ? undefined : this.platforms.get(id);
    try {
      return platform && locate(placement, platform, 'platform');
    } catch (error) {
      this.report('platform', error as Error);
      return undefined;
    }
  }

  dispose(): void {
    this.xr.dispose();
  }

  private readScale(): number {
    const { scales, isLimited } = this.space;
    const { scale = 1 } = this.view;
    const wanted = Math.round(scale * SCALING_STEPS) / SCALING_STEPS;
    const isScale = wanted > 0 && wanted < Infinity;
    const used = !isScale ? 1 : isLimited ? clamp(wanted, scales[0], scales[1]) : wanted;
    if (used !== wanted) {
      const rule = `from ${scales.join(' to ')} in this room, not ${scale}`;
      this.report('scale', new RangeError(`the wearer's scale must be ${rule}: ${used} is used`));
    }
    return used;
  }

  private readXr(frame: XRFrame, seconds: number): void {
    const { sample, xr } = this;
    const { referenceSpace } = this.view;
    if (!referenceSpace) throw new TypeError('an xrFrame needs its referenceSpace');
    xr.read(frame, referenceSpace, seconds, sample);
    this.hasBody = xr.readBody(frame, referenceSpace, 'full', sample.body);
  }

  private readCamera(): void {
    const { head, rig, scale } = this.sample;
    const { camera } = this.view;
    if (!camera) throw new TypeError('update needs a camera, or an xrFrame');
    head.relative(rig, locate(placement, camera, 'camera')).kind = TrackerKind.camera;
    vec3.scale(head.position, head.position, 1 / scale);
  }

  private report(subject: string, error: Error): void {
    const isNew = this.frame - (this.faults.get(subject) ?? -Infinity) > 1;
    this.faults.set(subject, this.frame);
    if (isNew) this.emit('error', error);
  }
}
