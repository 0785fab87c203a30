import { withTimeout } from '@kinroom/core';
import { microphonePermission } from './permission.ts';

/** A headset may never show the browser's prompt, and then the request never settles. */
const ANSWER_MS = 30_000;
const CHECK_MS = 1000;
/** A longer time between two checks means that the machine has slept. */
const SLEEP_MS = 5000;
/** How often a lost device is asked for while the page is visible. After that, its return would be a surprise. */
const MAX_TRIES = 60;

export async function openDevice(deviceId: string | undefined): Promise<MediaStreamTrack> {
  const request = navigator.mediaDevices
    .getUserMedia({
      audio: {
        deviceId: deviceId ? { exact: deviceId } : undefined,
        channelCount: 1,
        echoCancellation: true,
        noiseSuppression: true,
        autoGainControl: true,
      },
    })
    .then((stream) => stream.getAudioTracks()[0]);
  try {
    return await withTimeout(request, ANSWER_MS, 'the request for it was not answered');
  } catch (error) {
    request.then((late) => late.stop()).catch(() => {});
    throw error;
  }
}

/** Changes when the system takes another microphone as its default. */
async function defaultDevice(): Promise<string | undefined> {
  const devices = await navigator.mediaDevices.enumerateDevices();
  return devices.find(({ kind }) => kind === 'audioinput')?.groupId;
}

/**
 * Keeps a device open until `signal` aborts. It opens it again if its track ends, is still muted after a sleep, or is no
 * longer the default that was asked for. `onTrack` gets each new track, or undefined when there is none.
 */
export function keepDevice(
  first: MediaStreamTrack,
  deviceId: string | undefined,
  signal: AbortSignal,
  onTrack: (track: MediaStreamTrack | undefined) => void,
): void {
  let track: MediaStreamTrack | undefined;
  let tries = 0;
  let isOpening = false;
  let hasWoken = false;
  let checkedAt = Date.now();
  let knownDefault = defaultDevice();

  function adopt(next: MediaStreamTrack): void {
    track = next;
    tries = 0;
    next.addEventListener('ended', () => track === next && lose(), { signal });
  }

  function lose(): void {
    track?.stop();
    onTrack((track = undefined));
  }

  /** The old track goes first, as a phone opens only one microphone at a time. */
  async function reopen(): Promise<void> {
    if (isOpening) return;
    isOpening = true;
    try {
      // A track also ends when its permission is taken back, and that must bring no prompt.
      if ((await microphonePermission()) !== 'granted' || signal.aborted) return;
      track?.stop();
      const next = await openDevice(deviceId);
      if (signal.aborted) return next.stop();
      adopt(next);
      onTrack(next);
    } catch {
      if (track && !signal.aborted) lose();
    } finally {
      isOpening = false;
    }
  }

  function check(): void {
    if (track?.readyState === 'ended' && !isOpening) lose();
    else if (!track && tries < MAX_TRIES) {
      if (!document.hidden) tries++;
      void reopen();
    }
    // At any other time, a muted track is the person's own choice in the browser or the system.
    else if (hasWoken && track?.muted) void reopen();
    hasWoken = Date.now() - checkedAt > SLEEP_MS;
    checkedAt = Date.now();
  }

  async function followDefault(): Promise<void> {
    const [before, now] = await Promise.all([knownDefault, (knownDefault = defaultDevice())]);
    if (before !== now && track) await reopen();
  }

  adopt(first);
  const timer = setInterval(check, CHECK_MS);
  signal.addEventListener('abort', () => (clearInterval(timer), track?.stop()));
  document.addEventListener('visibilitychange', () => (hasWoken = !document.hidden), { signal });
  if (!deviceId)
    navigator.mediaDevices.addEventListener('devicechange', () => void followDefault(), { signal });
}
