// Moves the player rig where the server says.
import { vec3, type Move } from '@kinroom/core';
import { Placement, followMoves } from '@kinroom/solver-worker';
import { Vector3, type Object3D } from 'three';
import type { RoomSpace } from '../input/room-space.ts';
import type { Feature, FeatureContext } from './feature.ts';

/** How long a move waits for the app to add its platform, which may still be loading. */
const PLATFORM_WAIT_MS = 10_000;

export function start({ topics, tracking, options, emit }: FeatureContext): Feature {
  let waiting: { move: Move; since?: number } | undefined;
  followMoves(topics, (move) => (waiting = { move }));

  function carryOut(move: Move, platform: Object3D | undefined, isInXr: boolean): void {
    let isPrevented = false;
    emit('move', { ...move, preventDefault: () => void (isPrevented = true) });
    if (isPrevented) return;
    const { playerRig, bodyOptions } = tracking;
    if (move.platform !== 0 && !platform)
      return emit(
        'error',
        new Error(`the server moved the wearer to platform ${move.platform}, which is not in room.platforms`),
      );
    if (isInXr && !playerRig)
      return emit('error', new Error('the server moved the wearer, but in XR that needs a player rig'));
    land(tracking.space, playerRig ?? options.camera, options.camera, move, platform);
    bodyOptions.platform = move.platform;
  }

  return {
    // In a frame, so that an app has added its listener by the time of a move from `onJoin`.
    prepare(xrFrame) {
      if (!waiting) return;
      const { move } = waiting;
      const platform = move.platform === 0 ? undefined : tracking.platforms.get(move.platform);
      waiting.since ??= performance.now();
      if (move.platform !== 0 && !platform && performance.now() - waiting.since < PLATFORM_WAIT_MS) return;
      waiting = undefined;
      carryOut(move, platform, xrFrame !== undefined);
    },
  };
}

/**
 * Turns and shifts `carrier` so that the camera is over the move's position, wherever the person stands in their play
 * space. A camera that is its own carrier keeps its height.
 */
export function land(
  space: RoomSpace,
  carrier: Object3D,
  camera: Object3D,
  move: Move,
  platform?: Object3D,
): void {
  const ground = platform ? space.place(new Placement(), platform) : new Placement();
  const target = new Vector3().fromArray(
    vec3.transform(vec3.create(), ground.position, ground.rotation, Float64Array.from(move.position)),
  );
  const toParent = space
    .matrixOf(carrier.parent ?? undefined)
    .clone()
    .invert();
  if (move.heading !== undefined) {
    // A camera looks along -Z.
    const looking = headingOf(space.place(new Placement(), camera)) + Math.PI;
    const up = new Vector3(0, 1, 0).transformDirection(toParent);
    carrier.rotateOnWorldAxis(up, move.heading + headingOf(ground) - looking);
  }
  const head = new Vector3().setFromMatrixPosition(space.matrixOf(camera));
  const origin = new Vector3().setFromMatrixPosition(space.matrixOf(carrier));
  const y = carrier === camera ? head.y : target.y;
  carrier.position.copy(origin.add(target).sub(head).setY(y).applyMatrix4(toParent));
  carrier.updateMatrixWorld();
}

/** That of its +Z. It is read from +X, which stays level when someone looks straight up or down. */
function headingOf({ rotation }: Placement): number {
  const [x, , z] = vec3.rotate(vec3.create(), rotation, vec3.X);
  return Math.atan2(-z, x);
}
