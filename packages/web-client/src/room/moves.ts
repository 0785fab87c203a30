// Moves the player rig where the server says.
import type { Move } from '@kinroom/core';
import { followMoves } from '@kinroom/solver-worker';
import { Quaternion, Vector3, type Object3D } from 'three';
import type { Feature, FeatureContext } from './feature.ts';

/** How long a move waits for the app to add its platform, which may still be loading. */
const PLATFORM_WAIT_MS = 10_000;
const UP = new Vector3(0, 1, 0);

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
    land(playerRig ?? options.camera, options.camera, move, platform);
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
  carrier: Object3D,
  camera: Object3D,
  { position, heading }: Move,
  platform?: Object3D,
): void {
  const { parent } = carrier;
  const target = new Vector3(...position);
  platform?.localToWorld(target);
  if (heading !== undefined) {
    const wanted = heading + (platform ? headingOf(platform) : 0);
    // A camera looks along -Z.
    const turn = wanted - (headingOf(camera) + Math.PI);
    const up = UP.clone().applyQuaternion(
      parent?.getWorldQuaternion(new Quaternion()).invert() ?? new Quaternion(),
    );
    carrier.rotateOnWorldAxis(up, turn);
  }
  const head = camera.getWorldPosition(new Vector3());
  const origin = carrier.getWorldPosition(new Vector3());
  origin.set(
    origin.x + target.x - head.x,
    carrier === camera ? head.y : target.y,
    origin.z + target.z - head.z,
  );
  carrier.position.copy(parent?.worldToLocal(origin) ?? origin);
  carrier.updateMatrixWorld();
}

/** That of its +Z. It is read from +X, which stays level when someone looks straight up or down. */
function headingOf(object: Object3D): number {
  const { x, z } = new Vector3(1, 0, 0).applyQuaternion(object.getWorldQuaternion(new Quaternion()));
  return Math.atan2(-z, x);
}
