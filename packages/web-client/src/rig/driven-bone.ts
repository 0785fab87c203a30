import { quat, vec3, type Quat, type Vec3 } from '@kinroom/core';
import type { Object3D, Vector3 } from 'three';

const now = quat.create();

/**
 * One bone that a body node shares with other writers. It remembers what lay under its own last write, so that
 * a partial weight blends with that and not with the last blend.
 */
export class DrivenBone {
  private readonly object: Object3D;
  private readonly position = { under: vec3.create(), written: vec3.create(NaN) };
  private readonly scale = { under: vec3.create(), written: vec3.create(NaN) };
  private readonly rotation = { under: quat.create(), written: quat.create(NaN) };
  private isWritten = false;

  constructor(object: Object3D) {
    this.object = object;
  }

  write(position: Vec3, rotation: Quat, scale: Vec3, weight: number): void {
    if (!(weight > 0) && !this.isWritten) return;
    this.isWritten = weight > 0;
    const amount = weight > 0 ? Math.min(weight, 1) : 0;
    const { object } = this;
    blend(object.position, this.position, position, amount);
    blend(object.scale, this.scale, scale, amount);

    const { under, written } = this.rotation;
    const { x, y, z, w } = object.quaternion;
    if (x !== written[0] || y !== written[1] || z !== written[2] || w !== written[3])
      quat.set(under, x, y, z, w);
    if (amount === 1) quat.copy(written, rotation);
    else quat.copy(written, amount === 0 ? under : quat.slerp(now, under, rotation, amount));
    object.quaternion.fromArray(written);
    if (!object.matrixAutoUpdate) object.updateMatrix();
  }

  /** Gives the bone back as the other writers left it. */
  release(): void {
    this.write(vec3.ZERO, quat.IDENTITY, vec3.ZERO, 0);
  }
}

function blend(
  value: Vector3,
  { under, written }: { under: Vec3; written: Vec3 },
  to: Vec3,
  amount: number,
): void {
  const { x, y, z } = value;
  if (x !== written[0] || y !== written[1] || z !== written[2]) vec3.set(under, x, y, z);
  value.fromArray(vec3.lerp(written, under, to, amount));
}
