import {
  checkedSettings,
  randomKey,
  unwrap,
  type Admitted,
  type JoinedEvent,
  type WorkerEvent,
} from '@kinroom/solver-worker';
import { proxy } from 'comlink';
import { AppState } from './app/app-state.ts';
import { checkedVoice } from '../audio/voice/voice.ts';
import { WardrobeDownload } from '../avatar/wardrobe-download.ts';
import type { Backend } from '../render/backend.ts';
import { loadBackend } from '../render/load-backend.ts';
import { downloadFeatures } from './features.ts';
import { isFile, wishOf, type JoinOptions } from './join-options.ts';
import { checkedRadius } from './personal-space.ts';
import { Room } from './room.ts';
import { readPreset } from '../input/sources/preset.ts';
import { checkedShare } from '../input/sources/share.ts';
import { Wardrobe } from '../wardrobe/wardrobe.ts';
import { WorkerClient } from '../worker/worker-client.ts';

/**
 * Joins a room, and adds its members' avatars to your scene. Rejects with a `RoomError` if the server refuses
 * or does not answer in 10 s, and with the cause if an option is bad or the worker does not start. `State` is
 * the type of your app's own room state.
 * @example
 * ```ts
 * import { joinRoom } from 'kinroom/client';
 *
 * const room = await joinRoom({ url, room: 'lobby', name: 'Ann', renderer, scene, camera });
 * renderer.setAnimationLoop((time, xrFrame) => {
 *   room.update(time, xrFrame);
 *   renderer.render(scene, camera);
 * });
 * ```
 */
export async function joinRoom<State = unknown>(options: JoinOptions): Promise<Room<State>> {
  for (const key of ['url', 'room', 'renderer', 'scene', 'camera'] as const) {
    if (!options[key]) throw new TypeError(`joinRoom needs the option "${key}"`);
  }
  checkedSettings(options.calibration ?? {});
  checkedRadius(options.personalSpace ?? 0);
  checkedShare(options.share);
  checkedVoice(options.voice ?? false);
  if (options.preset !== undefined) readPreset(options.preset);
  if (isFile(options.avatar))
    throw new TypeError('give a file to uploadAvatar or room.wear, not to joinRoom');
  // Made here, so that the page can delete what a guest uploads.
  options = { ...options, guestKey: options.guestKey ?? randomKey() };
  const {
    url,
    room: roomName,
    name,
    token,
    guestKey,
    blocks,
    reconnect,
    datagrams,
    spectator = false,
  } = options;
  if (typeof spectator !== 'boolean') throw new TypeError('spectator must be true or false');
  const appearance = options.avatar === undefined || spectator ? undefined : wishOf(options.avatar);
  // It comes while the worker starts and joins, and a failure is told after that.
  const backend = loadBackend(options.renderer);
  backend.catch(() => {});
  const worker = await WorkerClient.start(options.workerUrl);
  try {
    const joining = worker.api.join(
      { url, room: roomName, name, guestKey, blocks, reconnect, datagrams, appearance, spectator },
      typeof token === 'function' ? proxy(() => token()) : token,
    );
    const admitted = unwrap(await Promise.race([joining, worker.failure]));
    const room = await prepareRoom<State>(options, worker, admitted, backend);
    if (admitted.datagrams && datagrams !== false && 'WebTransport' in globalThis)
      worker.tell(() => worker.api.useDatagrams());
    return room;
  } catch (error) {
    worker.stop();
    throw error;
  }
}

/** Fetches what the room needs, now that the server has said what that is, and starts it. */
async function prepareRoom<State>(
  options: JoinOptions,
  worker: WorkerClient,
  { wardrobe: offer, hasAppState, topics }: Admitted,
  backendLoad: Promise<Backend>,
): Promise<Room<State>> {
  const appState = new AppState();
  const wardrobe = new WardrobeDownload(
    ({ url, origins }) => Wardrobe.load(url, { renderer: options.renderer, origins }),
    // In a task of its own, so that the app has had its turn to listen. A join that fails has its own error.
    (cause) =>
      void starting.then(
        (room) => setTimeout(() => room.handleEvent({ type: 'error', cause })),
        () => {},
      ),
  ).start(offer);
  const starting: Promise<Room<State>> = Promise.all([
    backendLoad,
    wardrobe.firstAttempt,
    hasAppState && appState.load(),
    downloadFeatures(options.renderer.xr.isPresenting ? [...topics, 'headset'] : topics),
  ]).then(([backend]) =>
    startRoom(worker, (joined) => new Room<State>(options, { worker, wardrobe, joined, appState, backend })),
  );
  try {
    return await starting;
  } catch (error) {
    wardrobe.dispose();
    throw error;
  }
}

/** The room is made from the worker's first event. Each later one is a task of its own, so the app can listen in time. */
function startRoom<State>(
  worker: WorkerClient,
  create: (joined: JoinedEvent) => Room<State>,
): Promise<Room<State>> {
  return new Promise((resolve, reject) => {
    let room: Room<State> | undefined;
    const handle = (event: WorkerEvent): void => {
      if (event.type !== 'joined') return room?.handleEvent(event);
      try {
        resolve((room = create(event)));
      } catch (error) {
        reject(error as Error);
      }
    };
    Promise.all([worker.api.start(proxy(handle)), worker.failure]).catch(reject);
  });
}
