// Rooms' saved state in a store: the record `rooms/HASH/PART.json` for each part of each room.
import { createHash } from 'node:crypto';
import { Refused } from '@kinroom/core';
import type { Limits } from '../config/limits.ts';
import { SILENT_MONITOR, logWithinRate, type Monitor } from '../config/monitor.ts';
import {
  MODERATION_PARTS,
  type SavedPart,
  type SavedState,
  type SavedStates,
} from '../config/saved-state.ts';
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
  opener: string | undefined;
  /** The keys of its records that count towards `savedRooms`. */
  stored: Set<string>;
}

const folderOf = (room: string): string => `${ROOMS}/${createHash('sha256').update(room).digest('hex')}`;

const isCounted = (key: string): boolean => !MODERATION_PARTS.some((part) => key.endsWith(`/${part}.json`));

export class SavedRooms implements SavedStates {
  private readonly store: Store;
  /** By name: the rooms that are closing. */
  private readonly closing = new Map<string, Promise<unknown>>();
  private folders: Promise<Set<string>> | undefined;
  /** By folder: the network that opened each room which this process began to save. */
  private readonly openers = new Map<string, string>();
  private countedAt = 0;

  constructor(store: Store) {
    this.store = store;
  }

  async open(name: string, limits: Limits, monitor: Monitor, opener?: string): Promise<SavedState> {
    await this.untilClosed(name);
    const folder = folderOf(name);
    const found = new Map<string, Found>();
    const files = await this.store.list(folder);
    const room: OpenRoom = {
      name,
      folder,
      limits,
      monitor,
      opener,
      stored: new Set(files.map(({ key }) => key).filter(isCounted)),
    };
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

  async peek(name: string, part: string): Promise<unknown> {
    return (await this.read({ name, monitor: SILENT_MONITOR }, `${folderOf(name)}/${part}.json`)).loaded;
  }

  async untilClosed(name: string): Promise<void> {
    await this.closing.get(name);
  }

  private async read(
    { name: room, monitor }: Pick<OpenRoom, 'name' | 'monitor'>,
    key: string,
  ): Promise<Found> {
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
    { name: room, folder, limits, opener, stored }: OpenRoom,
    key: string,
    value: unknown,
  ): Promise<void> {
    const { savedKilobytes, savedRooms, addressSavedRooms } = limits;
    if (value === undefined) {
      await this.store.delete(key);
      if (stored.delete(key) && stored.size === 0) (await this.savedFolders()).delete(folder);
      return;
    }
    const bytes = recordBytes({ format: FORMAT, version: VERSION, room, value });
    if (!isCounted(key)) return this.store.put(key, bytes);
    if (Buffer.byteLength(JSON.stringify(value)) > 1000 * savedKilobytes)
      throw new Refused(`the state is too large to save: the limit is ${savedKilobytes} kB`);
    if (stored.size === 0) {
      const folders = await this.savedFolders();
      if (!folders.has(folder) && folders.size >= savedRooms)
        throw new Refused(`the server saves the state of no more rooms: its limit is ${savedRooms}`);
      if (opener !== undefined && addressSavedRooms > 0 && !folders.has(folder)) {
        const share = Math.min(addressSavedRooms, Math.ceil(savedRooms / 2));
        if (this.countOpenedBy(opener, folders) >= share)
          throw new Refused(
            `the server saves the state of no more rooms opened from this address: its limit is ${share}`,
          );
        this.openers.set(folder, opener);
      }
      folders.add(folder);
    }
    await this.store.put(key, bytes);
    stored.add(key);
  }

  private countOpenedBy(opener: string, folders: Set<string>): number {
    let count = 0;
    for (const [folder, network] of this.openers)
      if (!folders.has(folder)) this.openers.delete(folder);
      else if (network === opener) count++;
    return count;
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
      .then(
        (files) =>
          new Set(files.flatMap(({ key }) => (isCounted(key) ? key.slice(0, key.lastIndexOf('/')) : []))),
      );
    this.folders.catch(() => (this.folders = undefined));
    return this.folders;
  }
}
