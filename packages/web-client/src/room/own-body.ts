import type { SeatOptions } from '@kinroom/core';
import type { BodySettings, HandName, HandPose } from '@kinroom/solver-worker';
import type { Object3D } from 'three';
import type { BodyOptions } from '../input/body-options.ts';
import type { WorkerClient } from '../worker/worker-client.ts';
import { withCalibration, type BaseBody } from './base-body.ts';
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
export interface OwnBody extends BodyOptions, BaseBody {
  /**
   * Sits on a seat, or on an object: its origin is under the hips, its +Z is the way to face, and its name is the seat's
   * id. It moves the player rig. Resolves once the room has given the seat, and rejects if it is taken or refused.
   */
  sit(chair: Object3D | SeatOptions, options?: Partial<SeatOptions>): Promise<void>;
  /** Stands up in front of the seat. Rejects if the room has locked it. */
  stand(): Promise<void>;
}

export function createOwnBody(
  options: BodyOptions,
  worker: WorkerClient,
  initial: BodySettings,
  features: Features,
): OwnBody {
  return Object.assign(withCalibration(options, worker, initial), {
    setHand: async (hand: HandName, pose?: HandPose) => (await features.load('hands')).poser.set(hand, pose),
    sit: async (...chair: Parameters<OwnBody['sit']>) => (await features.load('seats')).sit(...chair),
    stand: async () => (await features.load('seats')).stand(),
  });
}
