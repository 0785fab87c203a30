import { SCALING_STEPS, clamp } from '@kinroom/core';
import type { Placement, TrackingSample } from '@kinroom/solver-worker';
import { Matrix4, Vector3, type Object3D } from 'three';
import { placeFromMatrix } from './placement.ts';

/** The share by which the axes' scales may differ, and still count as even. */
const EVEN = 1e-3;

const matrix = new Matrix4();
const size = new Vector3();

/** The space of the scene given to `joinRoom`, and where the app's objects are in it. With no scene, the world's. */
export class RoomSpace {
  /** The scales that the wearer may have. */
  scales: readonly number[] = [1, 1];
  /** False for a spectator, whose camera may have any scale. */
  isLimited = true;
  /** Told when the player rig's scale becomes one that the wearer cannot have. */
  onFault: ((error: Error) => void) | undefined;
  private readonly scene: Object3D | undefined;
  private hasFault = false;

  constructor(scene: Object3D | undefined) {
    this.scene = scene;
  }

  /** From an object's space, or else the world's, to the room's. The next call overwrites it. */
  matrixOf(object: Object3D | undefined): Matrix4 {
    const { scene } = this;
    scene?.updateWorldMatrix(true, false);
    object?.updateWorldMatrix(true, false);
    if (scene) matrix.copy(scene.matrixWorld).invert();
    else matrix.identity();
    return object ? matrix.multiply(object.matrixWorld) : matrix;
  }

  place<Out extends Placement>(out: Out, object: Object3D | undefined): Out {
    placeFromMatrix(out, this.matrixOf(object));
    return out;
  }

  /** Writes the rig's place and scale into a sample, in the room and on its parent. */
  readRig(rig: Object3D | undefined, sample: TrackingSample): void {
    this.place(sample.rig, rig);
    const { x, y, z } = size.setFromMatrixScale(matrix);
    const wanted = Math.round(y * SCALING_STEPS) / SCALING_STEPS;
    const scale = (this.isLimited ? clamp(wanted, this.scales[0], this.scales[1]) : wanted) || 1;
    const isUneven = Math.abs(x - y) + Math.abs(z - y) > EVEN * y || matrix.determinant() < 0;
    // A rig that is not finite is reported when its pose is not sent.
    const hasFault = isUneven || Math.abs(wanted - scale) > 0;
    const isNew = hasFault && !this.hasFault;
    this.hasFault = hasFault;
    if (rig) placeFromMatrix(sample.rigOnGround, rig.matrix);
    else sample.rigOnGround.copy(sample.rig);
    sample.scale = scale;
    sample.scaleOnGround = (rig && (size.setFromMatrixScale(rig.matrix).y * scale) / y) || scale;
    if (!isNew) return;
    const rule = isUneven
      ? 'positive and the same along x, y and z'
      : `from ${this.scales.join(' to ')} in this room, not ${wanted}`;
    this.onFault?.(new RangeError(`the player rig's scale must be ${rule}: ${scale} is used`));
  }
}
