import type { Object3D } from 'three';
import type { JointSet } from './xr/xr-body.ts';

/**
 * `three-point` solves the body from head and hands. `tracked` also uses the browser's body tracking, if it
 * has any.
 */
export type Fidelity = 'three-point' | 'tracked';

/** What moves the wearer's body besides head and hands. Any of it may be changed while running. */
export interface BodyOptions {
  /** Whether the browser's body tracking is used, where there is any. @default 'tracked' */
  fidelity: Fidelity;
  /** With `upper`, the legs are solved even while the body is tracked. @default 'full' */
  jointSet: JointSet;
  /** Objects that the app moves with trackers worn at any angle. One that is not `visible` is lost. */
  trackers: { hips?: Object3D; leftFoot?: Object3D; rightFoot?: Object3D };
  /** The ground's height at a place, both in the room's space. By default it is the player rig's floor. */
  groundHeight: ((x: number, z: number) => number) | undefined;
  /** While true, moving the player rig carries the person instead of making them walk. @default false */
  riding: boolean;
  /** The key in `room.platforms` of what the wearer stands on, or 0. Others then see them move with it, with no lag. */
  platform: number;
}

export function defaultBodyOptions(): BodyOptions {
  return {
    fidelity: 'tracked',
    jointSet: 'full',
    trackers: {},
    groundHeight: undefined,
    riding: false,
    platform: 0,
  };
}
