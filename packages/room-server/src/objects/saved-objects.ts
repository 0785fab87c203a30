// The stored form of a room's lasting objects.
import { Fall, isObject, readSpawn, type Spawn } from '@kinroom/core';
import type { RoomObject } from './room-object.ts';

const VERSION = 1;

export interface SavedObject extends Spawn {
  id: string;
  locked: boolean;
  /** Identities. */
  maker?: string;
  writer?: string;
}

/** One that is held or in flight is saved where it would come to rest if it were let go now. */
function savedFormOf(object: RoomObject): SavedObject {
  const { location, looseFlight: flight, maker, writer } = object;
  const { id, settings, data, locked } = object.state;
  const fall = flight && new Fall().start({ ...location, flight, time: 0, by: 0 });
  fall?.advance(Infinity, object.settings);
  const rest = fall?.location(location.platform) ?? location;
  return { id, ...rest, settings, data, locked, maker: maker?.identity, writer };
}

/** Undefined if none of them is lasting. */
export function writeSavedObjects(all: Iterable<RoomObject>): unknown {
  const objects = [...all].filter(({ settings }) => settings.lifetime === 'lasting').map(savedFormOf);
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
