import {
  FACE_CHANNELS,
  FeedBit,
  Joint,
  Pose,
  addExpression,
  clamp,
  faceRegion,
  gazeFromFace,
  quat,
} from '@kinroom/core';

/** A model has fewer blend shapes than this. */
const MAX_NAMES = 256;
const MAX_NAME_LENGTH = 64;
const EYES = [Joint.leftEye, Joint.rightEye];

const channelsOf = (region: string): number[] =>
  FACE_CHANNELS.arkit.flatMap((_, channel) => (faceRegion('arkit', channel) === region ? channel : []));
const LOOKS = channelsOf('look');
const BLINKS = ['eyeBlinkLeft', 'eyeBlinkRight'].map((name) => FACE_CHANNELS.arkit.indexOf(name));

/**
 * One VMC sender's blend shapes, as ARKit weights. Senders list every shape that the model has, tracked or not,
 * so lids and gaze count as tracked only once they have moved.
 */
export class VmcFace {
  private readonly held = new Map<string, number>();
  private readonly applied = new Pose();
  private hasBlinked = false;
  private hasLooked = false;

  constructor() {
    this.applied.faceSet = 'arkit';
  }

  /** It shows at the next `apply`, and stays until it is set again. */
  hold(name: string, weight: number): void {
    const { held } = this;
    if (name.length <= MAX_NAME_LENGTH && (held.has(name) || held.size < MAX_NAMES))
      held.set(name, clamp(weight, 0, 1));
  }

  /** Returns whether any of the names means something. */
  apply(): boolean {
    const { face } = this.applied;
    let isKnown = false;
    face.fill(0);
    for (const [name, weight] of this.held) if (addExpression(name, weight, 'arkit', face)) isKnown = true;
    this.hasBlinked ||= BLINKS.some((channel) => face[channel] > 0);
    this.hasLooked ||= LOOKS.some((channel) => face[channel] > 0);
    gazeFromFace(this.applied);
    return isKnown;
  }

  /** Returns the `FeedBit`s of what it wrote. */
  write(pose: Pose): number {
    pose.face.set(this.applied.face);
    if (this.hasLooked) for (const eye of EYES) quat.copy(pose.rotations[eye], this.applied.rotations[eye]);
    return FeedBit.face | (this.hasBlinked ? FeedBit.lids : 0) | (this.hasLooked ? FeedBit.eye : 0);
  }
}
