import { Joint } from '../humanoid/bones.ts';
import { FACE_CHANNELS, MAX_FACE_CHANNELS } from '../humanoid/face.ts';
import type { Pose } from '../humanoid/pose.ts';
import { ALL_FACE_CHANNELS, FIRST_FACE_CHANNEL } from './channels.ts';
import { FULL_LOOK, GazeLimits, LOOK_CHANNELS } from './gaze.ts';
import type { FaceSettings } from './reader-settings.ts';

/** A weight under this moves nothing visibly, and is left out. */
const INACTIVE = 0.002;

const LIDS = ['eyeBlinkLeft', 'eyesClosedLeft', 'eyeBlinkRight', 'eyesClosedRight'];
/** By channel: the side whose lid it closes, or a negative number. */
const LID_SIDES = Int8Array.from(ALL_FACE_CHANNELS, (name) => LIDS.indexOf(name) >> 1);

/**
 * What a pose's face comes to under a profile, as a list of active channels: its weights, made-up blinks and the
 * gaze as look weights, after modifiers and limits. Everything that draws a face starts from this.
 */
export class FaceReader {
  /** Places in `ALL_FACE_CHANNELS`, and their weights. The first `count` hold. */
  readonly channels = new Uint8Array(MAX_FACE_CHANNELS);
  readonly weights = new Float64Array(MAX_FACE_CHANNELS);
  count = 0;
  /** Radians that a jaw bone must open, beyond the pose's own turn of it. */
  jawAngle = 0;
  private readonly gaze: GazeLimits;
  private readonly settings: FaceSettings;
  private readonly values = new Float64Array(ALL_FACE_CHANNELS.length);

  constructor(settings: FaceSettings) {
    this.gaze = new GazeLimits(settings.eyes);
    this.settings = settings;
  }

  read(pose: Pose): void {
    const { values, gaze } = this;
    const { faceSet, face } = pose;
    // ARKit's channels carry the lids, the gaze and any minimum for a set that has no place for them.
    const fullSet = faceSet === 'meta' ? 'meta' : 'arkit';
    const fullAt = FIRST_FACE_CHANNEL[fullSet];
    const fullEnd = fullAt + FACE_CHANNELS[fullSet].length;
    const ownAt = FIRST_FACE_CHANNEL[faceSet];
    const ownCount = FACE_CHANNELS[faceSet].length;
    if (faceSet !== fullSet) values.fill(0, fullAt, fullEnd);
    for (let i = 0; i < ownCount; i++) values[ownAt + i] = face[i];
    for (let side = 0; side < 2; side++) {
      const looks = LOOK_CHANNELS[fullSet][side];
      gaze.read(pose, side);
      values[fullAt + looks[1]] = -(values[fullAt + looks[0]] = gaze.yaw / FULL_LOOK);
      values[fullAt + looks[3]] = -(values[fullAt + looks[2]] = gaze.pitch / FULL_LOOK);
    }
    this.count = this.jawAngle = 0;
    this.list(pose, fullAt, fullEnd);
    if (faceSet === 'visemes') this.list(pose, ownAt, ownAt + ownCount);
    const jaw = pose.rotations[Joint.jaw];
    const posed = Math.max(0, 2 * Math.atan(jaw[0] / jaw[3]));
    this.jawAngle = Math.max(0, Math.min(this.jawAngle, 1) * this.settings.fullJaw - posed) || 0;
  }

  private list({ blink }: Pose, start: number, end: number): void {
    const { values } = this;
    const { modifiers, jawGains } = this.settings;
    for (let channel = start; channel < end; channel++) {
      const side = LID_SIDES[channel];
      let weight = values[channel] > 0 ? values[channel] : 0;
      if (side >= 0 && blink[side] > weight) weight = blink[side];
      const at = 3 * channel;
      weight = Math.min(Math.max(weight * modifiers[at + 2], modifiers[at]), modifiers[at + 1]);
      if (!(weight >= INACTIVE)) continue;
      this.channels[this.count] = channel;
      this.weights[this.count++] = weight;
      this.jawAngle += weight * jawGains[channel];
    }
  }
}
