import { DEFAULT_SHAPE, Joint, Pose, gazeFromFace, quat, vec3 } from '@kinroom/core';
import { TrackerKind, copyFace, type TrackingSample } from '@kinroom/solver-worker';
import { BodyMixer } from './body-mixer.ts';
import { Expressions } from './expressions.ts';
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

/** Puts what the active sources give into each frame's sample. Whatever is not shared is not read. */
export class SourceMixer {
  readonly sources: Sources;
  readonly expressions = new Expressions();
  readonly share = { face: false, gaze: false };
  /** Set by `room.setSpeaking`. The microphone can also make the wearer speak. */
  isSpeaking = false;
  /** The face, the gaze and the flags, as last composed. */
  readonly face = new Pose();
  private readonly body = new BodyMixer();
  private readonly faces = new FaceMixer();
  private readonly eyes = new CrossFade(FACE_CROSS_FADE_SECONDS);
  private readonly head = new CrossFade(HEAD_CROSS_FADE_SECONDS);
  private readonly expressionPose = new Pose();
  private readonly given = new Pose();
  private readonly points = new PointMixer();
  /** By subject: the sources that have been shared, or warned of. */
  private readonly known = { face: new WeakSet<LiveSource>(), eye: new WeakSet<LiveSource>() };

  constructor(sources: Sources) {
    this.sources = sources;
  }

  /** Call once the sample has this frame's head. */
  update(sample: TrackingSample, seconds: number, xrFrame?: XRFrame): void {
    const { sources, share, face, given } = this;
    sources.poll(sample.time, xrFrame);
    const body = sources.find('body');
    const lips = sources.find('face', MICROPHONE);
    const first = share.face ? sources.find('face') : lips;
    const tracker = first === lips ? undefined : first;
    const eyes = share.gaze ? sources.find('eye') : undefined;

    sample.sourceWeight = this.body.update(body && !sources.isDevice(body) ? body : undefined, seconds);
    this.composeFace(tracker, lips, seconds);
    this.composeGaze(eyes, seconds);
    this.addExpressions();
    face.speaking = this.isSpeaking || (sources.microphone()?.pose.speaking ?? false);
    if (!share.face) this.points.drop();
    this.points.update(sources, tracker, sample, seconds);
    this.turnHead(tracker, sample, seconds);
    this.warnOfUnshared();
    copyFace(given.copy(this.body.pose), face);
    sample.sourcePose.set(given.data);
    sample.sourceShape.set(given.shape.data);

    sources.setActive('body', body);
    sources.setActive('face', first);
    sources.setActive('eye', eyes);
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
