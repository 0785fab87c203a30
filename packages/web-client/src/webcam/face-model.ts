import { FACE_MODEL_PATH, isModelBundle } from '@kinroom/core';

export const PUBLISHED_MODEL =
  'https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1/face_landmarker.task';

/** The model at `url`, or with none the room server's copy, or else the makers' own. Throws with the URL at fault. */
export async function fetchFaceModel(
  url: string | URL | undefined,
  server: string,
  signal: AbortSignal,
): Promise<Uint8Array> {
  if (url === undefined) {
    const { origin, pathname } = new URL(server.replace(/^ws/i, 'http'));
    const { bytes, response } = await get(
      `${origin}${pathname.replace(/\/+$/, '')}${FACE_MODEL_PATH}?optional`,
      signal,
    );
    // An app's own route may answer for any path.
    if (isModelBundle(bytes)) return bytes;
    // A server that fails may well have a copy, and its pages must not go elsewhere for one.
    if (response.status >= 500) throw new Error(`${response.url} answered ${response.status}`);
  }
  const from = String(url ?? PUBLISHED_MODEL);
  const { bytes, response } = await get(from, signal);
  if (!response.ok) throw new Error(`${from} answered ${response.status}`);
  if (!isModelBundle(bytes)) throw new Error(`${from} is not a MediaPipe .task file`);
  return bytes;
}

async function get(url: string, signal: AbortSignal): Promise<{ bytes: Uint8Array; response: Response }> {
  try {
    const response = await fetch(url, { signal, referrerPolicy: 'no-referrer' });
    return { response, bytes: new Uint8Array(await response.arrayBuffer()) };
  } catch (cause) {
    throw new Error(`${url} could not be reached`, { cause });
  }
}
