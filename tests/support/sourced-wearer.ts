import { FACE_CHANNELS, Joint, Joints, Pose, vec3 } from '@kinroom/core';
import { TrackerKind, TrackingSample, LocalBody, SourceBody } from '@kinroom/solver-worker';
import { SourceComposer } from '../../packages/web-client/src/input/sources/source-composer.ts';
import { SourceMixer } from '../../packages/web-client/src/input/sources/source-mixer.ts';
import { Sources } from '../../packages/web-client/src/input/sources/sources.ts';
import { CameraSource, HeadsetSource } from '../../packages/web-client/src/input/sources/device-sources.ts';
import { placed } from './person.ts';

export const weightOf = (pose, name) => pose.face[FACE_CHANNELS[pose.faceSet].indexOf(name)] ?? 0;

/** An app's source, which has the subjects in `has`. */
export function sourceOf(name, has, faceSet = 'none', weights = {}) {
  const pose = Object.assign(new Pose(), { faceSet });
  for (const [channel, weight] of Object.entries(weights))
    pose.face[FACE_CHANNELS[faceSet].indexOf(channel)] = weight;
  const source = { name, pose, has, supports: (subject) => source.has.includes(subject) };
  return source;
}

/** The page's sources and the worker's wearer, in made-up time. Set `xr` to a head and hands to wear a headset. */
export class SourcedWearer {
  events = [];
  errors = [];
  sources = new Sources([new CameraSource(), new HeadsetSource()], (type, value) =>
    type === 'error' ? this.errors.push(value.message) : this.events.push(`${value.subject} ${value.name}`),
  );
  mixer = new SourceMixer(this.sources);
  wearer = Object.assign(new LocalBody(), { source: new SourceBody() });
  sample = new TrackingSample();
  camera = placed([0, 1.58, 0]);
  xr = undefined;

  constructor(share = { face: true, gaze: true }) {
    this.mixer.composer = new SourceComposer(this.mixer);
    Object.assign(this.mixer.share, share);
  }

  /** Gives each frame's pose as it would be sent, with its joints. */
  run(seconds) {
    const { sample, xr } = this;
    return Array.from({ length: Math.max(1, Math.round(seconds * 60)) }, () => {
      sample.time += 1000 / 60;
      sample.head.set(xr?.head ?? this.camera, xr ? TrackerKind.device : TrackerKind.camera);
      sample.hands[0].wrist.set(xr?.left ?? null, TrackerKind.controller);
      sample.hands[1].wrist.set(xr?.right ?? null, TrackerKind.controller);
      for (const joint of sample.body) joint.kind = TrackerKind.lost;
      this.mixer.update(sample, 1 / 60, xr);
      const pose = new Pose().copy(this.wearer.solve(sample));
      const { positions, rotations } = new Joints().update(pose);
      return {
        pose,
        eyes: vec3.lerp(vec3.create(), positions[Joint.leftEye], positions[Joint.rightEye], 0.5),
        at: (name) => positions[Joint[name]],
        turn: (name) => rotations[Joint[name]],
        weight: (name) => weightOf(pose, name),
      };
    });
  }

  after(seconds) {
    return this.run(seconds).at(-1);
  }
}
