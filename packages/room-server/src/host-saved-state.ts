import { OptionError, checkedOptions } from './http/options.ts';
import type { StoreOptions } from './http/upload-options.ts';
import type { AvatarRoom } from './room/avatar-room.ts';
import { FolderStore } from './store/folder-store.ts';
import { checkStore } from './store/records.ts';
import { S3Store } from './store/s3-store.ts';
import { SavedRooms } from './store/saved-rooms.ts';
import type { Store } from './store/store.ts';

/**
 * Returns a subclass whose rooms save their state in a store, without turning uploads on. It serves your own Colyseus
 * server, or `createServer` as `room`; the `dataDir` option of `createServer` does both. Rejects if the store cannot
 * be used.
 * @example
 * ```ts
 * import { AvatarRoom, withSavedState } from 'kinroom/server';
 *
 * const Room = await withSavedState(AvatarRoom.configure({ secret }), { dataDir: 'data' });
 * ```
 */
export async function withSavedState<RoomClass extends typeof AvatarRoom>(
  room: RoomClass,
  options: Pick<StoreOptions, 'dataDir' | 's3'>,
): Promise<RoomClass> {
  const store = storeOf(checkedOptions(options));
  if (!store) throw new TypeError('withSavedState needs the option dataDir or s3');
  try {
    await checkStore(store);
    await store.tidy();
  } catch (error) {
    throw new OptionError(options.s3 ? 's3' : 'dataDir', `cannot be used: ${(error as Error).message}`);
  }
  return room.configure({ saved: new SavedRooms(store) });
}

/** @internal Undefined if the options name no store. */
export function storeOf({ dataDir, s3 }: StoreOptions): Store | undefined {
  if (s3) return new S3Store(s3);
  return dataDir === undefined ? undefined : new FolderStore(dataDir);
}
