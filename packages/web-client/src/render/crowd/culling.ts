import { RowAt } from '@kinroom/solver-worker';
import {
  Frustum,
  Matrix4,
  Sphere,
  type BufferGeometry,
  type Camera,
  type Material,
  type Mesh,
  type Vector3,
} from 'three';

/** A factor on `reach`, as a morph or a blend of bones takes a vertex farther from its bone than it is at rest. */
const REACH_MARGIN = 1.5;

/** What drawing and culling need of one avatar. */
export interface CrowdInstance {
  /** Its row of the palette. */
  readonly row: number;
  /** Its hips, in the room's space. */
  readonly position: Vector3;
  readonly scale: Vector3;
  /** How far its vertices stand out from their bones, in the rig's units. */
  readonly reach: number;
  readonly opacity: number;
  readonly standIn: Mesh<BufferGeometry, Material> | undefined;
}

const AT_ORIGIN = new Matrix4();
const toClip = new Matrix4();
const sphere = new Sphere();

/** Of a sphere about an avatar's hips that holds all of it. Its row begins at `start`. */
export function radiusOf({ scale, reach }: CrowdInstance, palette: Float32Array, start: number): number {
  return scale.x * (palette[start + RowAt.spread] + REACH_MARGIN * reach * palette[start + RowAt.scale]);
}

/** Frustum culling for one camera at a time, by bounding spheres that follow their poses. */
export class Culling {
  private readonly frustum = new Frustum();
  private readonly view = new Matrix4();
  private readonly projection = new Matrix4();
  private readonly room = new Matrix4();

  /** `room` is from the room's space to the world. */
  lookThrough(camera: Camera, room = AT_ORIGIN): void {
    if (
      this.view.equals(camera.matrixWorldInverse) &&
      this.projection.equals(camera.projectionMatrix) &&
      this.room.equals(room)
    )
      return;
    this.view.copy(camera.matrixWorldInverse);
    this.projection.copy(camera.projectionMatrix);
    toClip
      .multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse)
      .multiply(this.room.copy(room));
    this.frustum.setFromProjectionMatrix(toClip, camera.coordinateSystem, camera.reversedDepth);
  }

  sees(avatar: CrowdInstance, palette: Float32Array, start: number): boolean {
    sphere.center = avatar.position;
    sphere.radius = radiusOf(avatar, palette, start);
    return this.frustum.intersectsSphere(sphere);
  }
}
