import type { XrInputs } from '@kinroom/web-client';
import { Euler, Vector3, type Object3D } from 'three';

/** Radians that the head may turn before what follows it moves. */
const SLACK = 0.45;
const EASE_SECONDS = 0.3;

const facing = new Euler(0, 0, 0, 'YXZ');
const offset = new Vector3();

/** Puts a panel in a direction from the head, and turns it to face the head. */
export function placeBefore(
  panel: Object3D,
  head: Vector3,
  yaw: number,
  pitch: number,
  metres: number,
): void {
  panel.quaternion.setFromEuler(facing.set(pitch, yaw, 0));
  panel.position.copy(head).add(offset.set(0, 0, -metres).applyQuaternion(panel.quaternion));
}

/** A heading that lags the head's, so that a panel stays in view and can still be looked at. */
export class LazyHeading {
  private yaw = NaN;

  follow({ heading }: XrInputs, seconds: number): number {
    if (Number.isNaN(this.yaw)) this.yaw = heading;
    const gap = Math.atan2(Math.sin(heading - this.yaw), Math.cos(heading - this.yaw));
    const excess = Math.sign(gap) * Math.max(0, Math.abs(gap) - SLACK);
    return (this.yaw += excess * (1 - Math.exp(-seconds / EASE_SECONDS)));
  }

  reset(): void {
    this.yaw = NaN;
  }
}
