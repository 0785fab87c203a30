import type { TopicClient } from '@kinroom/solver-worker';

type SessionEvent = 'sessionstart' | 'sessionend';

/** What is used of a renderer's `xr`. */
interface XrSessions {
  getSession(): XRSession | null;
  addEventListener(type: SessionEvent, listener: () => void): void;
  removeEventListener(type: SessionEvent, listener: () => void): void;
}

/**
 * Tells the room while the page or its XR session is hidden, and `setUnworn` while the session is. It is in the first
 * download, as a headset that is put down may sleep before it could fetch anything. Returns a function that stops it.
 */
export function watchPresence(
  topics: TopicClient,
  xr: XrSessions,
  setUnworn: (isUnworn: boolean) => void,
): () => void {
  const watching = new AbortController();
  let told = false;
  const check = (): void => {
    const session = xr.getSession();
    session?.addEventListener('visibilitychange', check, { signal: watching.signal });
    // A page may count as hidden behind its own session.
    const isHidden = (session ?? document).visibilityState === 'hidden';
    setUnworn(isHidden && !!session);
    // It is not sent to a server that knows no presence, or during a drop, after which the snapshot asks again.
    if (isHidden !== told) topics.send('presence', (told = isHidden)).catch(() => {});
  };
  document.addEventListener('visibilitychange', check, { signal: watching.signal });
  xr.addEventListener('sessionstart', check);
  xr.addEventListener('sessionend', check);
  topics.follow('presence', { reset: (isHidden) => ((told = !!isHidden), check()), handle() {} });
  return () => {
    watching.abort();
    xr.removeEventListener('sessionstart', check);
    xr.removeEventListener('sessionend', check);
  };
}
