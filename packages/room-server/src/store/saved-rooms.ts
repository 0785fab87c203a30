// Rooms' saved state in a store: the record `rooms/HASH/PART.json` for each part of each room.
import { createHash } from 'node:crypto';
import { Refused } from '@kinroom/core';
import type { Limits } from '../config/limits.ts';
import { logWithinRate, type Monitor } from '../config/monitor.ts';
import type { SavedPart, SavedState, SavedStates } from '../config/saved-state.ts';
import { PartWriter } from './part-writer.ts';
import { recordBytes } from './records.ts';
import { StoreFullError, type Store } from './store.ts';

const FORMAT = 'kinroom-room';
const VERSION = 1;
const ROOMS = 'rooms';
/** How long a count of the saved rooms is believed. Other processes add rooms, and an operator may delete some. */
const RECOUNT_MS = 60_000;

type Found = Partial<Pick<SavedPart, 'loaded' | 'fault'>>;

interface OpenRoom {
  name: string;
  folder: string;
  limits: Limits;
  monitor: Monitor;
  /** The keys of its records. */
  stored: Set<string>;
}

const folderOf = (room: string): string => `${ROOMS}/${createHash('sha256').update(room).digest('hex')}`;

export class SavedRooms implements SavedStates {
  private readonly store: Store;
  /** By name: the rooms that are closing. */
  private readonly closing = new Map<string, Promise<unknown>>();
  private folders: Promise<Set<string>> | undefined;
  private countedAt = 0;

  constructor(store: Store) {
    this.store = store;
  }

  async open(name: string, limits: Limits, monitor: Monitor): Promise<SavedState> {
    await this.untilClosed(name);
    const folder = folderOf(name);
    const found = new Map<string, Found>();
    const files = await this.store.list(folder);
    const room: OpenRoom = { name, folder, limits, monitor, stored: new Set(files.map(({ key }) => key)) };
    await Promise.all(files.map(async ({ key }) => found.set(key, await this.read(room, key))));
    const writers = new Map<string, PartWriter>();
    return {
      part: (part) => {
        const key = `${folder}/${part}.json`;
        const write = (value: unknown): Promise<void> =>
          this.write(room, key, value).catch((error: Error) => this.refuse(room, key, error));
        if (!writers.has(key)) writers.set(key, new PartWriter(found.get(key) ?? {}, write));
        return writers.get(key)!;
      },
      close: (lastWork) => {
        const closed = (async () => {
          const flush = (): Promise<unknown> => Promise.all(Array.from(writers.values(), (w) => w.flush()));
          try {
            // What waits is written at once, in case the app's last work outlasts a shutdown.
            await Promise.all([lastWork(), flush()]);
          } finally {
            await flush();
          }
        })();
        const line = Promise.allSettled([this.closing.get(name), closed]).then(() => {
          if (this.closing.get(name) === line) this.closing.delete(name);
        });
        this.closing.set(name, line);
        return closed;
      },
    };
  }

  async untilClosed(name: string): Promise<void> {
    await this.closing.get(name);
  }

  private async read({ name: room, monitor }: OpenRoom, key: string): Promise<Found> {
    const bytes = await this.store.get(key);
    if (!bytes) return {};
    let problem = 'is damaged';
    try {
      // The decoder drops the byte order mark that an editor may have added.
      const record = JSON.parse(new TextDecoder().decode(bytes)) as Record<string, unknown>;
      if (record.format === FORMAT && record.version === VERSION) return { loaded: record.value };
      if (record.format === FORMAT)
        problem = `has version ${JSON.stringify(record.version)}, and this kinroom reads version ${VERSION}`;
    } catch {
      // It is not JSON, or not an object.
    }
    const fault = `the saved record ${key} ${problem}`;
    logWithinRate(monitor, 'error', 'saved state could not be read', { room, cause: fault });
    return { fault };
  }

  private async write(
    { name: room, folder, limits, stored }: OpenRoom,
    key: string,
    value: unknown,
  ): Promise<void> {
    const { savedKilobytes, savedRooms } = limits;
    if (value === undefined) {
      await this.store.delete(key);
      if (stored.delete(key) && stored.size === 0) (await this.savedFolders()).delete(folder);
      return;
    }
    if (Buffer.byteLength(JSON.stringify(value)) > 1000 * savedKilobytes)
      throw new Refused(`the state is too large to save: the limit is ${savedKilobytes} kB`);
    if (stored.size === 0) {
      const folders = await this.savedFolders();
      if (!folders.has(folder) && folders.size >= savedRooms)
        throw new Refused(`the server saves the state of no more rooms: its limit is ${savedRooms}`);
      folders.add(folder);
    }
    await this.store.put(key, recordBytes({ format: FORMAT, version: VERSION, room, value }));
    stored.add(key);
  }

  private refuse({ name: room, monitor }: OpenRoom, key: string, error: Error): never {
    logWithinRate(monitor, 'error', 'state could not be saved', { room, key, cause: error.message });
    if (error instanceof Refused) throw error;
    // Other messages may name a path on the server.
    const reason = error instanceof StoreFullError ? error.message : 'the store failed';
    throw new Refused(`the state could not be saved: ${reason}`, { cause: error });
  }

  private savedFolders(): Promise<Set<string>> {
    if (this.folders && performance.now() - this.countedAt < RECOUNT_MS) return this.folders;
    this.countedAt = performance.now();
    this.folders = this.store
      .list(ROOMS)
      .then((files) => new Set(files.map(({ key }) => key.slice(0, key.lastIndexOf('/')))));
    this.folders.catch(() => (this.folders = undefined));
    return this.folders;
  }
}
