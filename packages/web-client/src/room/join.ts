import type { Admitted } from '@kinroom/solver-worker';
import { AppState } from './app/app-state.ts';
import { WardrobeDownload } from '../avatar/wardrobe-download.ts';
import type { Backend } from '../render/backend.ts';
import { loadBackend } from '../render/load-backend.ts';
import { checkedOptions, enterRoom, startRoom } from './enter.ts';
import { downloadFeatures } from './features.ts';
import type { JoinOptions } from './join-options.ts';
import { Room } from './room.ts';
import { Wardrobe } from '../wardrobe/wardrobe.ts';
import type { WorkerClient } from '../worker/worker-client.ts';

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
  options = checkedOptions(options);
  // It comes while the worker starts and joins, and a failure is told after that.
  const backend = loadBackend(options.renderer);
  backend.catch(() => {});
  return enterRoom(options, (worker, admitted) => prepareRoom<State>(options, worker, admitted, backend));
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
