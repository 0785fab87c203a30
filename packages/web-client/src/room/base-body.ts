import {
  checkedSettings,
  type BodySettings,
  type HandName,
  type HandPose,
  type SavedCalibration,
} from '@kinroom/solver-worker';
import type { WorkerClient } from '../worker/worker-client.ts';

/** What `room.body` has with any renderer, or none. */
export interface BaseBody {
  /** The settings that have been fixed. Whatever is undefined here is being estimated. */
  readonly settings: Readonly<BodySettings>;
  /** Changes the settings that are given; `undefined` hands one back to estimation. Throws for a bad value. */
  configure(settings: BodySettings): void;
  /** Forgets height, arm span and how trackers are worn, and estimates them anew. */
  recalibrate(): void;
  /** Fixes height and arm span from the pose held now. Rejects unless it is a T-pose. */
  calibrateTPose(): Promise<void>;
  /** The calibration as plain JSON, for `restore` or for `joinRoom`'s `calibration`. */
  save(): Promise<SavedCalibration>;
  /** Replaces all settings with what `save` gave. Throws a `RangeError` for a bad value or another version. */
  restore(saved: SavedCalibration): void;
  /**
   * Gives a hand a target, a gesture or a finger pose, in place of the last. With no pose it returns to the body.
   * Resolves once the hand sets off, and rejects with a `RangeError` for a bad pose.
   */
  setHand(hand: HandName, pose?: HandPose): Promise<void>;
}

/** Adds the calibration, which lives in the worker, to the options that the page reads each frame. */
export function withCalibration<Options extends object>(
  options: Options,
  worker: WorkerClient,
  initial: BodySettings,
): Options & Omit<BaseBody, 'setHand'> {
  const { localBody } = worker.api;
  const replace = (settings: BodySettings): void => {
    body.settings = checkedSettings(settings);
    worker.tell(() => localBody.configure(body.settings));
  };
  const body = Object.assign(options, {
    settings: initial,
    configure: (settings: BodySettings) => replace({ ...body.settings, ...settings }),
    restore: replace,
    recalibrate() {
      replace({ ...body.settings, height: undefined, armSpan: undefined });
      worker.tell(() => localBody.recalibrate());
    },
    async calibrateTPose() {
      body.settings = await worker.ask(() => localBody.calibrateTPose());
    },
    save: () => worker.ask(() => localBody.saveCalibration()),
  });
  replace(initial);
  return body;
}
