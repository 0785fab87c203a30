// The stored form of a room's lasting objects.
import { isObject, readSpawn, type Spawn } from '@kinroom/core';
import type { RoomObject } from './room-object.ts';

const VERSION = 1;

export interface SavedObject extends Spawn {
  id: string;
  locked: boolean;
  /** Identities. */
  maker?: string;
  writer?: string;
}

/** One that is held or in flight is saved where it is now, at rest. Undefined if there are none. */
export function writeSavedObjects(all: Iterable<RoomObject>): unknown {
  const objects = [...all]
    .filter(({ settings }) => settings.lifetime === 'lasting')
    .map(({ state: { id, settings, data, locked }, location, maker, writer }): SavedObject => ({
      id,
      ...location,
      settings,
      data,
      locked,
      maker: maker?.identity,
      writer,
    }));
  return objects.length > 0 ? { version: VERSION, objects } : undefined;
}

/** Throws with the cause unless all of it can be read. */
export function readSavedObjects(saved: unknown): SavedObject[] {
  if (saved === undefined) return [];
  if (!isObject(saved) || saved.version !== VERSION || !Array.isArray(saved.objects))
    throw new Error(`they are not a list of version ${VERSION}`);
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  return saved.objects.map((entry: Record<string, unknown>) => {
    const { id, ...spawn } = readSpawn(entry);
    if (id === undefined) throw new Error('one has no id');
    return {
      id,
      ...spawn,
      locked: entry.locked === true,
      maker: text(entry.maker),
      writer: text(entry.writer),
    };
  });
}
