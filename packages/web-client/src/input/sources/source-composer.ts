import { DEFAULT_SHAPE, Joint, Pose, gazeFromFace, quat, vec3 } from '@kinroom/core';
import { TrackerKind, type TrackingSample } from '@kinroom/solver-worker';
import { BodyMixer } from './body-mixer.ts';
import type { Expressions } from './expressions.ts';
import { FACE_CROSS_FADE_SECONDS, FaceMixer, LOOK_CHANNELS_BY_SET } from './face-mixer.ts';
import { CrossFade } from './cross-fade.ts';
import { PointMixer } from './point-mixer.ts';
import type { LiveSource } from './source.ts';
import { MICROPHONE, type Sources } from './sources.ts';

const HEAD_CROSS_FADE_SECONDS = 0.3;

const SWITCHED = [
  ['face', 'face'],
  ['eye', 'gaze'],
] as const;

const turn = quat.create();
const point = vec3.create();

/** What it reads of a `SourceMixer`, and the face that it writes. */
interface Mixer {
  sources: Sources;
  expressions: Expressions;
  share: { face: boolean; gaze: boolean };
  face: Pose;
}

/** Fades between a mixer's active sources, and composes their body, face, gaze and points. */
export class SourceComposer {
  private readonly sources: Sources;
  private readonly expressions: Expressions;
  private readonly share: Mixer['share'];
  private readonly face: Pose;
  private readonly body = new BodyMixer();
  private readonly faces = new FaceMixer();
  private readonly eyes = new CrossFade(FACE_CROSS_FADE_SECONDS);
  private readonly head = new CrossFade(HEAD_CROSS_FADE_SECONDS);
  private readonly expressionPose = new Pose();
  private readonly points = new PointMixer();
  /** By subject: the sources that have been shared, or warned of. */
  private readonly known = { face: new WeakSet<LiveSource>(), eye: new WeakSet<LiveSource>() };

  constructor({ sources, expressions, share, face }: Mixer) {
    this.sources = sources;
    this.expressions = expressions;
    this.share = share;
    this.face = face;
  }

  /** The pose source's body, as last composed. */
  get bodyPose(): Pose {
    return this.body.pose;
  }

  /** Writes the mixer's face, and the sample's points and `sourceWeight`. */
  update(
    sample: TrackingSample,
    seconds: number,
    body: LiveSource | undefined,
    tracker: LiveSource | undefined,
    lips: LiveSource | undefined,
    eyes: LiveSource | undefined,
  ): void {
    const { sources, share } = this;
    sample.sourceWeight = this.body.update(body && !sources.isDevice(body) ? body : undefined, seconds);
    this.composeFace(tracker, lips, seconds);
    this.composeGaze(eyes, seconds);
    this.addExpressions();
    if (!share.face) this.points.drop();
    this.points.update(sources, tracker, sample, seconds);
    this.turnHead(tracker, sample, seconds);
    this.warnOfUnshared();
  }

  /** A source that was never shared is likely a mistake. One that is switched off later is the wearer's choice. */
  private warnOfUnshared(): void {
    for (const [subject, name] of SWITCHED) {
      const source = this.sources.find(subject);
      if (!source || source.name === MICROPHONE || this.known[subject].has(source)) continue;
      this.known[subject].add(source);
      if (!this.share[name])
        console.warn(`kinroom: the ${name} from "${source.name}" does not show until share.${name} is true`);
    }
  }

  private composeFace(tracker: LiveSource | undefined, lips: LiveSource | undefined, seconds: number): void {
    const { faces, face, expressions } = this;
    if (!this.share.face) faces.drop();
    expressions.update(seconds);
    faces.update(tracker, lips, !expressions.isEmpty, seconds, face);
    if (!this.share.gaze) for (const channel of LOOK_CHANNELS_BY_SET[face.faceSet]) face.face[channel] = 0;
  }

  private composeGaze(source: LiveSource | undefined, seconds: number): void {
    const { eyes, face } = this;
    if (!this.share.gaze) eyes.drop();
    const amount = eyes.update(source, seconds);
    face.tracksGaze = source !== undefined || amount < 1;
    for (let eye = Joint.leftEye; eye <= Joint.rightEye; eye++) {
      quat.normalize(turn, source?.pose.rotations[eye] ?? quat.IDENTITY);
      quat.nlerp(face.rotations[eye], eyes.from.rotations[eye], turn, amount);
      quat.copy(eyes.shown.rotations[eye], face.rotations[eye]);
    }
  }

  private addExpressions(): void {
    const { face, expressionPose, expressions } = this;
    if (expressions.isEmpty) return;
    expressionPose.faceSet = face.faceSet;
    expressions.write(expressionPose);
    for (let channel = 0; channel < face.face.length; channel++)
      face.face[channel] = Math.min(1, Math.max(face.face[channel], expressionPose.face[channel]));
    let looks = false;
    for (const channel of LOOK_CHANNELS_BY_SET[face.faceSet]) looks ||= expressionPose.face[channel] > 0;
    if (!looks) return;
    gazeFromFace(expressionPose);
    for (let eye = Joint.leftEye; eye <= Joint.rightEye; eye++)
      quat.copy(face.rotations[eye], expressionPose.rotations[eye]);
    face.tracksGaze = true;
  }

  /** On a desktop, the face source's neck and head turn the head that the camera gives. */
  private turnHead(tracker: LiveSource | undefined, sample: TrackingSample, seconds: number): void {
    const { head } = this;
    if (!this.share.face) head.drop();
    const amount = head.update(tracker, seconds);
    const rotations = tracker?.pose.rotations;
    if (rotations) quat.normalize(turn, quat.multiply(turn, rotations[Joint.neck], rotations[Joint.head]));
    else quat.copy(turn, quat.IDENTITY);
    const shown = quat.nlerp(head.shown.rotations[Joint.head], head.from.rotations[Joint.head], turn, amount);
    if (sample.head.kind !== TrackerKind.camera || Math.abs(shown[3]) === 1) return;

    // A camera looks along -Z and a humanoid along +Z. The head turns about its joint, which is behind the eyes.
    quat.nlerp(turn, shown, quat.IDENTITY, sample.sourceWeight);
    quat.set(turn, -turn[0], turn[1], -turn[2], turn[3]);
    const { position, rotation } = sample.head;
    vec3.rotate(point, quat.HALF_TURN_Y, DEFAULT_SHAPE.eyes);
    vec3.transform(position, position, rotation, vec3.scale(point, point, -1));
    quat.multiply(rotation, rotation, turn);
    vec3.transform(position, position, rotation, vec3.scale(point, point, -1));
  }
}
