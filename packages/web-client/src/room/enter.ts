// The steps of a join, with any renderer or none.
import {
  checkedSettings,
  randomKey,
  unwrap,
  type Admitted,
  type JoinedEvent,
  type WorkerEvent,
} from '@kinroom/solver-worker';
import { proxy } from 'comlink';
import { checkedVoice } from '../audio/voice/voice.ts';
import { readPreset, type SourcePreset } from '../input/sources/preset.ts';
import { checkedShare, type ShareOptions } from '../input/sources/share.ts';
import { WorkerClient } from '../worker/worker-client.ts';
import { isFile, wishOf, type BaseOptions } from './base-options.ts';
import { checkedRadius } from './personal-space.ts';

/** Throws for a bad one. Returns them with a guest key. */
export function checkedOptions<
  Options extends BaseOptions & { share?: ShareOptions; preset?: SourcePreset | string },
>(options: Options): Options {
  checkedSettings(options.calibration ?? {});
  checkedRadius(options.personalSpace ?? 0);
  checkedShare(options.share);
  checkedVoice(options.voice ?? false);
  if (options.preset !== undefined) readPreset(options.preset);
  if (isFile(options.avatar))
    throw new TypeError('give a file to uploadAvatar or room.wear, not to joinRoom');
  const { spectator = false } = options;
  if (typeof spectator !== 'boolean') throw new TypeError('spectator must be true or false');
  // Made here, so that the page can delete what a guest uploads.
  return { ...options, guestKey: options.guestKey ?? randomKey() };
}

/** Starts a worker, and has it join. `prepare` then makes the page's side of the room. */
export async function enterRoom<Room>(
  options: BaseOptions,
  prepare: (worker: WorkerClient, admitted: Admitted) => Promise<Room>,
): Promise<Room> {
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
  const appearance = options.avatar === undefined || spectator ? undefined : wishOf(options.avatar);
  const worker = await WorkerClient.start(options.workerUrl);
  try {
    const joining = worker.api.join(
      { url, room: roomName, name, guestKey, blocks, reconnect, datagrams, appearance, spectator },
      typeof token === 'function' ? proxy(() => token()) : token,
    );
    const admitted = unwrap(await Promise.race([joining, worker.failure]));
    const room = await prepare(worker, admitted);
    if (admitted.datagrams && datagrams !== false && 'WebTransport' in globalThis)
      worker.tell(() => worker.api.useDatagrams());
    return room;
  } catch (error) {
    worker.stop();
    throw error;
  }
}

/** The room is made from the worker's first event. Each later one is a task of its own, so the app can listen in time. */
export function startRoom<Room extends { handleEvent(event: WorkerEvent): void }>(
  worker: WorkerClient,
  create: (joined: JoinedEvent) => Room,
): Promise<Room> {
  return new Promise((resolve, reject) => {
    let room: Room | undefined;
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
