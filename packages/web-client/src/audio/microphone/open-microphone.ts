import { holdAudioSession } from '../audio-session.ts';
import { CaptureNode, loadLipModel } from '../capture/capture-node.ts';
import { leaseContext } from '../context.ts';
import { StreamInput } from '../capture/stream-input.ts';
import { Output } from '../output/output.ts';
import { keepDevice, openDevice } from './device.ts';
import { microphonePermission } from './permission.ts';

export { AttachedLips } from '@kinroom/solver-worker';

/** Chromium on Android, where only a peer connection's playback is cancelled. Headsets' browsers may claim Linux. */
const NEEDS_LOOPBACK = /Android.*Chrome|OculusBrowser|PicoBrowser/;

export interface OpenMicrophone {
  readonly input: StreamInput;
  readonly capture: CaptureNode;
}

/**
 * Opens the local member's sound, from the app's track, a device's id or the default device. It never reaches the speakers.
 * Aborting `signal` frees all of it, however far it has got. `onLive` tells when the sound is lost, and when a device is back.
 */
export async function openMicrophone(
  from: MediaStreamTrack | string | undefined,
  signal: AbortSignal,
  echoLoopback: boolean | 'auto',
  onLive: (isLive: boolean) => void,
): Promise<OpenMicrophone> {
  const atEnd = (free: () => void): void => {
    if (signal.aborted) free();
    else signal.addEventListener('abort', free);
    signal.throwIfAborted();
  };
  signal.throwIfAborted();
  holdAudioSession('play-and-record', signal);
  const track = from instanceof MediaStreamTrack ? from : await openDevice(from);
  if (track !== from) atEnd(() => track.stop());
  const lease = leaseContext();
  atEnd(() => lease.release());
  const model = await loadLipModel(lease.context);
  signal.throwIfAborted();
  const input = new StreamInput(lease.context, track);
  atEnd(() => input.close());
  const capture = new CaptureNode(input.output, model);
  atEnd(() => capture.close());
  if (track.readyState === 'ended') throw new DOMException('its track ended', 'NotFoundError');
  if (from instanceof MediaStreamTrack) track.addEventListener('ended', () => onLive(false), { signal });
  else
    keepDevice(track, from, signal, (next) => {
      if (next) input.setTrack(next);
      onLive(next !== undefined);
    });
  const isNeeded = NEEDS_LOOPBACK.test(navigator.userAgent) && track.getSettings().echoCancellation !== false;
  if (echoLoopback === 'auto' ? isNeeded : echoLoopback) Output.of(lease.context).hold('loopback', signal);
  return { input, capture };
}

/** Asks for the microphone and lets go of it at once. */
export async function requestPermission(): Promise<boolean> {
  const permission = await microphonePermission();
  if (permission === 'granted' || permission === 'denied') return permission === 'granted';
  const asking = new AbortController();
  holdAudioSession('play-and-record', asking.signal);
  try {
    (await openDevice(undefined)).stop();
    return true;
  } catch {
    return false;
  } finally {
    asking.abort();
  }
}
