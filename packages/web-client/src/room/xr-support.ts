import type { WebGLRenderer } from 'three';

const MODES = ['immersive-vr', 'immersive-ar'] as const;

/**
 * Calls `prepare` as soon as a session is known to be possible, which is well before one starts. It calls it again at
 * the start of each, as a polyfill may come later. Returns a function that stops it.
 */
export function whenXrIsPossible({ xr }: WebGLRenderer, prepare: () => void): () => void {
  if (xr.isPresenting) prepare();
  xr.addEventListener('sessionstart', prepare);
  for (const mode of MODES) {
    // It rejects where a permissions policy forbids XR.
    navigator.xr?.isSessionSupported(mode).then(
      (isSupported) => isSupported && prepare(),
      () => {},
    );
  }
  return () => xr.removeEventListener('sessionstart', prepare);
}
