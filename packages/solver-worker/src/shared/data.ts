// What an app holds of the `data` topic. It is in a page's first download, and the model behind it is not.
import type { DataModel } from './data-model.ts';

/**
 * Small values by key, of one member or of the room, which everyone in the room can read.
 * @example
 * ```ts
 * await room.data.set('team', 'red');
 * const reds = [...room.members.values()].filter((member) => member.data.get('team') === 'red');
 * room.on('data', ({ member, key, value }) => console.log(member?.name ?? 'The room', key, value));
 * ```
 */
export interface Data {
  /** Undefined if there is none. The value is frozen. */
  get<Value = unknown>(key: string): Value | undefined;
  /** Every key with its value, as a new array. */
  entries(): [key: string, value: unknown][];
  /**
   * Resolves once the room has taken the JSON value, and `get` gives it. Rejects with the room's reason. A `lasting`
   * key of the room's data survives a restart, and is on disk when this resolves.
   */
  set(key: string, value: unknown, options?: { lasting?: boolean }): Promise<void>;
  /** Removes a key, under the same rules as `set`. */
  delete(key: string): Promise<void>;
}

/** A key has been set or deleted. */
export interface DataEvent<Member> {
  /** Whose data it is. Undefined for the room's. */
  member: Member | undefined;
  /** The key that has changed. */
  key: string;
  /** Undefined if the key was deleted. */
  value: unknown;
}

export interface DataSource {
  /** Undefined until it has loaded. There is no data till then. */
  get(): DataModel | undefined;
  load(): DataModel | Promise<DataModel>;
}

export function dataOf(source: DataSource, owner: string): Data {
  return {
    get: (key) => source.get()?.valuesOf(owner)?.get(key) as never,
    entries: () => [...(source.get()?.valuesOf(owner) ?? [])],
    set: async (key, value, options) => (await source.load()).set(owner, key, value, options?.lasting),
    delete: async (key) => (await source.load()).delete(owner, key),
  };
}
