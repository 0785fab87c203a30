import {
  FACE_CHANNELS,
  convertFace,
  gazeFromFace,
  setGaze,
  type FaceSet,
  type Pose,
} from '@kinroom/core/public';
import { MathUtils } from 'three';

const { DEG2RAD } = MathUtils;
const MOST_CHANNELS = Math.max(...Object.values(FACE_CHANNELS).map((names) => names.length));

/** What the face panel's sliders lay over the motion. It is not part of the profile. */
export class TrialFace {
  set: Exclude<FaceSet, 'none'> = 'arkit';
  readonly weights = new Float64Array(MOST_CHANNELS);
  /** Degrees to the figure's left, and up. */
  readonly gaze = new Float64Array(2);

  reset(): void {
    this.weights.fill(0);
    this.gaze.fill(0);
  }

  apply(pose: Pose): void {
    const { set, weights, gaze } = this;
    if (weights.some(Boolean)) {
      convertFace(pose.faceSet, pose.face, set, pose.face);
      pose.faceSet = set;
      weights.forEach((weight, channel) => (pose.face[channel] = weight || pose.face[channel]));
      if (FACE_CHANNELS[set].some((name, at) => weights[at] > 0 && name.includes('Look'))) gazeFromFace(pose);
    }
    if (gaze.some(Boolean))
      for (const side of [0, 1]) setGaze(pose, side, gaze[0] * DEG2RAD, -gaze[1] * DEG2RAD);
  }
}
