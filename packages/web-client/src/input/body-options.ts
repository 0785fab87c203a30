import type { Object3D, Vector3 } from 'three';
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
  /** Whether mouse and keyboard walk and look outside XR. @default `joinRoom`'s option of this name */
  desktopControls: boolean;
  /** The highest rise of `groundHeight` that the desktop controls step up, in the wearer's own metres. @default 0.35 */
  stepHeight: number;
  /** Is given each frame's move by the desktop controls, in the room's space, and may change `to`. */
  collide: ((from: Vector3, to: Vector3) => void) | undefined;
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
    desktopControls: true,
    stepHeight: 0.35,
    collide: undefined,
    riding: false,
    platform: 0,
  };
}
