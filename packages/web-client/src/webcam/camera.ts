import { withTimeout } from '@kinroom/core';
import { WebcamFailure, type WebcamState } from './failure.ts';

/** A browser's prompt may never be answered. */
const ANSWER_MS = 60_000;

type Cause = readonly [WebcamState, string];
const DENIED: Cause = ['denied', 'permission was denied'];
const NO_DEVICE: Cause = ['no-device', 'no such device was found'];
const BUSY: Cause = ['busy', 'it could not be read, and another app may be using it'];
const CAUSES: Record<string, Cause | undefined> = {
  NotAllowedError: DENIED,
  SecurityError: DENIED,
  NotFoundError: NO_DEVICE,
  OverconstrainedError: NO_DEVICE,
  NotReadableError: BUSY,
  // Firefox's name for a camera that is in use.
  AbortError: BUSY,
};

/** Opens a camera until `signal` aborts, even if that is before the person answers the prompt. */
export async function openCamera(deviceId: string | undefined, signal: AbortSignal): Promise<MediaStream> {
  if (!isSecureContext)
    throw new WebcamFailure('insecure', 'it needs a page served over HTTPS or from localhost');
  const device = deviceId ? { deviceId: { exact: deviceId } } : { facingMode: 'user' };
  const request = navigator.mediaDevices
    .getUserMedia({ video: { ...device, width: 640, height: 480, frameRate: 30 } })
    .then((stream) => {
      const release = (): void => stream.getTracks().forEach((track) => track.stop());
      if (signal.aborted) release();
      signal.addEventListener('abort', release);
      return stream;
    });
  try {
    return await withTimeout(request, ANSWER_MS, 'the request for it was not answered');
  } catch (error) {
    const cause = CAUSES[(error as Error).name];
    throw cause ? new WebcamFailure(...cause, error) : error;
  }
}
