import { easeAmount } from '@kinroom/core';
import { Matrix4, Vector3, type Object3D } from 'three';
import type { BodyOptions } from '../body-options.ts';
import type { RoomSpace } from '../room-space.ts';

/** Metres. The ground this far ahead decides whether the way is open, whatever the frame rate. */
const LOOK_AHEAD = 0.2;
/** Time constants. Legs bend to a step up, but cannot stretch to a step down. */
const RISE_SECONDS = 0.13;
const SINK_SECONDS = 0.06;

const toRoom = new Matrix4();
const from = new Vector3();
const to = new Vector3();

/** Moves the walker by `step`, which is in its parent's space, as far as the app's ground and collisions let it. */
export function walkOnGround(
  walker: Object3D,
  step: Vector3,
  { groundHeight, stepHeight, collide, riding, platform }: BodyOptions,
  space: RoomSpace,
  seconds: number,
): void {
  const { position } = walker;
  const ground = riding || platform !== 0 ? undefined : groundHeight;
  if (!ground && !collide) return void position.add(step);
  toRoom.copy(space.matrixOf(walker.parent ?? undefined));
  const scale = walker.scale.y * toRoom.getMaxScaleOnAxis();
  from.copy(position).applyMatrix4(toRoom);
  to.addVectors(position, step).applyMatrix4(toRoom);
  collide?.(from, to);
  if (ground) {
    const highest = ground(from.x, from.z) + stepHeight * scale;
    const { x, z } = to;
    // Against a wall, whichever axis is open slides along it.
    for (let tries = 0; tries < 4; tries++) {
      to.x = tries & 1 ? from.x : x;
      to.z = tries & 2 ? from.z : z;
      const reach = (LOOK_AHEAD * scale) / (Math.hypot(to.x - from.x, to.z - from.z) || 1);
      const ahead = ground(from.x + (to.x - from.x) * reach, from.z + (to.z - from.z) * reach);
      const height = ground(to.x, to.z);
      if (!Number.isFinite(ahead + height) || Math.max(ahead, height) > highest) continue;
      // A camera with no player rig keeps its height over the room's floor.
      if (!('isCamera' in walker))
        to.y += (height - to.y) * easeAmount(seconds, height > to.y ? RISE_SECONDS : SINK_SECONDS);
      break;
    }
  }
  if (Number.isFinite(to.lengthSq())) position.copy(to).applyMatrix4(toRoom.invert());
}
