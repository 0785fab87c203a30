// The feature behind `room.body.setHand`, and behind the arm and fingers of a hand that holds an object.
import { HandPoser, type TrackingSample } from '@kinroom/solver-worker';
import type { Object3D } from 'three';
import type { Feature, FeatureContext } from './feature.ts';

export interface Hands extends Feature {
  readonly poser: HandPoser;
  /** Runs each frame, once the trackers are read. */
  pose(sample: TrackingSample): void;
}

export function start({ roster, tracking }: FeatureContext): Hands {
  const poser = new HandPoser((object) => tracking.space.matrixOf(object as Object3D).elements);
  return { poser, pose: (sample) => poser.apply(sample, roster.local.pose.shape) };
}
