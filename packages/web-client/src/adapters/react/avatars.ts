import { addEffect, useFrame, useStore } from '@react-three/fiber';
import { useEffect, useLayoutEffect, useRef, type RefObject } from 'react';
import type { Object3D } from 'three';
import { CanvasView } from './canvas-view.ts';
import { useRoomStore } from './provider.ts';

/** The props of `Avatars`. */
export interface AvatarsProps {
  /** What the app moves to move the player. @default the `XROrigin`, or else the camera's parent */
  playerRig?: RefObject<Object3D | null>;
}

/**
 * Puts the room's members in a `Canvas`, and tracks the wearer. Use one. It runs each frame in `useFrame`, so put it
 * after whatever moves the camera or the player rig.
 */
export function Avatars({ playerRig }: AvatarsProps): null {
  const store = useRoomStore();
  const canvas = useStore();
  const runFrame = useRef<(xrFrame: XRFrame | undefined) => void>(undefined);
  const isSuspended = useRef(false);

  useEffect(() => {
    const view = new CanvasView(store);
    const run = (runFrame.current = (xrFrame) => {
      view.read(canvas.getState(), playerRig?.current);
      view.update(canvas.getState(), xrFrame);
    });
    const stops = [
      store.subscribe(() => canvas.getState().invalidate()),
      // `useFrame` stops while something else in the boundary is loading, but the room must go on.
      addEffect(() => {
        const { xr } = canvas.getState().gl;
        const xrFrame = xr.isPresenting ? xr.getFrame() : undefined;
        if (isSuspended.current && xrFrame !== null) run(xrFrame);
      }),
    ];
    // By then, an `XROrigin` that comes later in the tree has mounted too.
    queueMicrotask(() => runFrame.current === run && view.read(canvas.getState(), playerRig?.current));
    return () => {
      for (const stop of stops) stop();
      runFrame.current = undefined;
      view.stop();
    };
  }, [store, canvas, playerRig]);

  useLayoutEffect(() => {
    isSuspended.current = false;
    return () => void (isSuspended.current = true);
  }, []);

  useFrame((_state, _seconds, xrFrame) => runFrame.current?.(xrFrame));
  return null;
}
