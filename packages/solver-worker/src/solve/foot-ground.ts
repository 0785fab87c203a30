import { LEGS, allFinite, clamp, easeAmount, quat, vec3, type Shape } from '@kinroom/core';
import type { Placement, TrackingSample } from './sample.ts';

const GROUND_SECONDS = 0.05;
/** Metres above or below the floor. */
const FARTHEST_GROUND = 1;

const point = vec3.create();
const tilt = quat.create();

/** The app's ground under each foot, smoothed. It is in a space whose floor is at y = 0. */
export class FootGround {
  /** By side. */
  readonly heights = new Float64Array(2);
  private readonly tilts = [quat.create(), quat.create()];

  /** `origin` is that space in the player rig's. */
  update(sample: TrackingSample, origin: Placement, seconds: number): void {
    const amount = easeAmount(seconds, GROUND_SECONDS);
    for (let side = 0; side < 2; side++) {
      const height = sample.groundHeights[side] - origin.position[1];
      this.heights[side] +=
        ((clamp(height, -FARTHEST_GROUND, FARTHEST_GROUND) || 0) - this.heights[side]) * amount;
      vec3.unrotate(point, origin.rotation, sample.groundNormals[side]);
      quat.between(
        tilt,
        vec3.Y,
        Number.isFinite(height) && allFinite(point) && point[1] > 0 ? point : vec3.Y,
      );
      quat.nlerp(this.tilts[side], this.tilts[side], tilt, amount);
    }
  }

  /** Takes a foot from over the floor to over the ground, tilting it about the place under its middle. */
  place({ position, rotation }: Placement, side: number, shape: Shape): void {
    vec3.scale(point, vec3.rotate(point, rotation, shape.offsets[LEGS[side].toes]), -0.5)[1] = position[1];
    vec3.subtract(position, position, point)[1] = this.heights[side];
    vec3.transform(position, position, this.tilts[side], point);
    quat.multiply(rotation, this.tilts[side], rotation);
  }
}
