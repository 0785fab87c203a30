// Moves the player rig where the server says.
import { vec3, type Move } from '@kinroom/core';
import { Placement, followMoves } from '@kinroom/solver-worker';
import { Object3D, Vector3 } from 'three';
import type { RoomSpace } from '../input/room-space.ts';
import type { Feature, FeatureContext } from './feature.ts';

/** How long a move waits for the app to add its platform, which may still be loading. */
const PLATFORM_WAIT_MS = 10_000;

export function start({ topics, tracking, options, features, emit }: FeatureContext): Feature {
  let waiting: { move: Move; since?: number } | undefined;
  followMoves(topics, (move) => (waiting = { move }));

  function carryOut(move: Move, platform: Object3D | undefined, viewer: XRViewerPose | undefined): void {
    let isPrevented = false;
    emit('move', { ...move, preventDefault: () => void (isPrevented = true) });
    if (isPrevented) return;
    const { playerRig, bodyOptions } = tracking;
    if (move.platform !== 0 && !platform)
      return emit(
        'error',
        new Error(`the server moved the wearer to platform ${move.platform}, which is not in room.platforms`),
      );
    if (viewer && !playerRig)
      return emit('error', new Error('the server moved the wearer, but in XR that needs a player rig'));
    // Rising from a seat would go on moving the rig.
    (features.get('seats') as { putBack(): void } | undefined)?.putBack();
    // In XR the camera has its pose only once it has been rendered with.
    const head = viewer ? headOf(viewer, playerRig!) : options.camera;
    land(tracking.space, playerRig ?? head, head, move, platform);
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
      const reference = xrFrame && options.renderer.xr.getReferenceSpace();
      const viewer = reference ? xrFrame.getViewerPose(reference) : undefined;
      if (reference && !viewer) return;
      waiting = undefined;
      carryOut(move, platform, viewer);
    },
  };
}

/** An object at the headset, which follows the rig without being among its children. */
function headOf({ transform: { position, orientation } }: XRViewerPose, rig: Object3D): Object3D {
  const head = new Object3D();
  head.position.copy(position);
  head.quaternion.copy(orientation);
  head.parent = rig;
  return head;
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
