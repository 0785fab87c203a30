import type { SeatOptions } from '@kinroom/core';
import type { Object3D } from 'three';
import {
  checkedSettings,
  type BodySettings,
  type HandName,
  type HandPose,
  type SavedCalibration,
} from '@kinroom/solver-worker';
import type { BodyOptions } from '../input/body-options.ts';
import type { WorkerClient } from '../worker/worker-client.ts';
import type { Features } from './features.ts';

/**
 * The wearer's body, as `room.body`: what tracks it, and how it is sized.
 * @example
 * ```ts
 * button.onclick = async () => {
 *   await room.body.calibrateTPose(); // while the wearer holds both arms straight out
 *   localStorage.body = JSON.stringify(await room.body.save());
 * };
 * if (localStorage.body) room.body.restore(JSON.parse(localStorage.body));
 * ```
 */
export interface OwnBody extends BodyOptions {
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
  /**
   * Sits on a seat, or on an object: its origin is under the hips, its +Z is the way to face, and its name is the seat's
   * id. It moves the player rig. Resolves once the room has given the seat, and rejects if it is taken or refused.
   */
  sit(chair: Object3D | SeatOptions, options?: Partial<SeatOptions>): Promise<void>;
  /** Stands up in front of the seat. Rejects if the room has locked it. */
  stand(): Promise<void>;
}

/** Adds the calibration, which lives in the worker, to the options that the page reads each frame. */
export function createOwnBody(
  options: BodyOptions,
  worker: WorkerClient,
  initial: BodySettings,
  features: Features,
): OwnBody {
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
    setHand: async (hand: HandName, pose?: HandPose) => (await features.load('hands')).poser.set(hand, pose),
    sit: async (...chair: Parameters<OwnBody['sit']>) => (await features.load('seats')).sit(...chair),
    stand: async () => (await features.load('seats')).stand(),
  });
  replace(initial);
  return body;
}
