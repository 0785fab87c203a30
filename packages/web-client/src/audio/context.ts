const OPUS_RATE = 48_000;
const GESTURES = ['pointerup', 'touchend', 'keydown'];
const RETRY_MS = 3000;

let shared: AudioContext | undefined;
let holders = 0;
let retry: ReturnType<typeof setInterval> | undefined;

export interface ContextLease {
  readonly context: AudioContext;
  release(): void;
}

/** The page's one context for capture and playback. It is closed when the last lease is released. */
export function leaseContext(): ContextLease {
  const context = (shared ??= openContext());
  let isHeld = true;
  holders++;
  resume();
  return {
    context,
    release() {
      if (!isHeld) return;
      isHeld = false;
      if (--holders === 0) closeContext();
    },
  };
}

function openContext(): AudioContext {
  const context = atOpusRate(new AudioContext());
  for (const type of GESTURES) addEventListener(type, resume, true);
  document.addEventListener('visibilitychange', resume);
  // A sleep or a call stops a context that has run, and in XR no gesture reaches the page.
  let hasRun = context.state === 'running';
  context.addEventListener('statechange', () => {
    if (context !== shared) return;
    clearInterval(retry);
    if (context.state === 'running') hasRun = true;
    else if (hasRun) retry = setInterval(resume, RETRY_MS);
  });
  return context;
}

/** A context at 48 kHz in place of `native`, unless the browser cannot resample a MediaStream into one. */
function atOpusRate(native: AudioContext): AudioContext {
  if (native.sampleRate === OPUS_RATE) return native;
  const resampled = new AudioContext({ sampleRate: OPUS_RATE });
  try {
    resampled.createMediaStreamSource(native.createMediaStreamDestination().stream);
  } catch {
    void resampled.close();
    return native;
  }
  void native.close();
  return resampled;
}

function closeContext(): void {
  for (const type of GESTURES) removeEventListener(type, resume, true);
  document.removeEventListener('visibilitychange', resume);
  clearInterval(retry);
  void shared?.close();
  shared = undefined;
}

/** Browsers keep a context suspended until a gesture on the page, so each gesture tries again. */
function resume(): void {
  if (shared?.state !== 'running') shared?.resume().catch(() => {});
}
