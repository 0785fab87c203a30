import type { Renderer, XrEvents } from '../model/renderer.ts';

const MODES = ['immersive-vr', 'immersive-ar'] as const;

/**
 * Calls `prepare` as soon as a session is known to be possible, which is well before one starts. It calls it again at
 * the start of each, as a polyfill may come later. Returns a function that stops it.
 */
export function whenXrIsPossible({ xr }: Renderer, prepare: () => void): () => void {
  const events: XrEvents = xr;
  if (xr.isPresenting) prepare();
  events.addEventListener('sessionstart', prepare);
  for (const mode of MODES) {
    // It rejects where a permissions policy forbids XR.
    navigator.xr?.isSessionSupported(mode).then(
      (isSupported) => isSupported && prepare(),
      () => {},
    );
  }
  return () => events.removeEventListener('sessionstart', prepare);
}
