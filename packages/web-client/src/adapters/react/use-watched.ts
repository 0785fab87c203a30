import type { Room } from '@kinroom/web-client';
import { useCallback, useSyncExternalStore } from 'react';
import { useRoomStore } from './provider.ts';

/** The room, or undefined until it has been joined. `State` is the type of your app's own room state. */
export function useRoom<State = unknown>(): Room<State> | undefined {
  const { subscribe, visit } = useRoomStore();
  const read = () => visit.room as Room<State> | undefined;
  return useSyncExternalStore(subscribe, read, () => undefined);
}

/** Listens to whatever may change a value, and returns the functions that stop. */
export type Watch = (room: Room, onChange: () => void) => (() => void)[];

/** A value of the room, or `fallback` with none. `watch` must stay the same function, and `read` give no new object. */
export function useWatched<Value>(watch: Watch, read: (room: Room) => Value, fallback: Value): Value {
  const room = useRoom();
  const subscribe = useCallback(
    (onChange: () => void) => {
      const stops = room ? watch(room, onChange) : [];
      return () => stops.forEach((stop) => stop());
    },
    [room, watch],
  );
  return useSyncExternalStore(
    subscribe,
    () => (room ? read(room) : fallback),
    () => fallback,
  );
}

const lists = new WeakMap<object, readonly unknown[]>();

/** A collection's items, as the same array for as long as they are the same. */
export function listOf<Item>(collection: object, items: Iterable<Item>): readonly Item[] {
  const [before, now] = [lists.get(collection), [...items]];
  if (before?.length !== now.length || now.some((item, i) => item !== before[i])) lists.set(collection, now);
  return lists.get(collection) as readonly Item[];
}

export const NONE: readonly never[] = [];

export function joined(room: Room | undefined): Room {
  if (!room) throw new Error('the room has not been joined');
  return room;
}
