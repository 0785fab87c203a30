import type { GrabbingOptions, Member, SeatOptions, SharedObject } from '@kinroom/web-client';
import { useEffect, useState } from 'react';
import type { Object3D } from 'three';
import { shareModel, type SharedModelOptions } from '../share-model.ts';
import { SITTER_EVENTS, sitterOn } from '../sitter.ts';
import { useRoomStore } from './provider.ts';
import { useLatest } from './use-latest.ts';
import { NONE, joined, listOf, useRoom, useWatched, type Watch } from './use-watched.ts';

const OBJECT_EVENTS = ['spawn', 'remove', 'grab', 'release', 'change'] as const;

const watchObjects: Watch = ({ objects }, onChange) =>
  OBJECT_EVENTS.map((type) => objects.on(type, onChange));
const watchSeats: Watch = (room, onChange) => SITTER_EVENTS.map((type) => room.on(type, onChange));

/** The room's shared objects. It is a new array whenever one is made or removed. */
export function useSharedObjects(): readonly SharedObject<Member>[] {
  return useWatched(watchObjects, ({ objects }) => listOf(objects, objects), NONE);
}

/** What `useSharedObject` gives. */
export interface SharedModel {
  /** For the mesh or group that shows the object. The room moves it from then on. */
  ref: (model: Object3D | null) => void;
  /** Undefined while the room has none with that id. */
  object: SharedObject<Member> | undefined;
  /** Who holds it. */
  holder: Member | undefined;
  /** Its `data`. */
  data: unknown;
}

/**
 * Shows a shared object with a model of yours. Given an id that the room lacks, it makes the object where the model is.
 * The object stays in the room when the component unmounts. `options` are read when the model is bound.
 */
export function useSharedObject(
  source: string | SharedObject<Member>,
  options: SharedModelOptions = {},
): SharedModel {
  const { report } = useRoomStore();
  const room = useRoom();
  const [model, ref] = useState<Object3D | null>(null);
  const latest = useLatest(options);
  const spawns = typeof source === 'string';
  const id = spawns ? source : source.id;
  useEffect(
    () => (room && model ? shareModel(room, id, model, { ...latest.current, spawns }, report) : undefined),
    [room, id, model, spawns, latest, report],
  );
  const object = useWatched(watchObjects, ({ objects }) => objects.get(id), undefined);
  const holder = useWatched(watchObjects, ({ objects }) => objects.get(id)?.holder, undefined);
  const data = useWatched(watchObjects, ({ objects }) => objects.get(id)?.data, undefined);
  return { ref, object, holder, data };
}

/** Lets the wearer pick up, pass and throw shared objects while the component is mounted. Use it once. */
export function useGrabbing(options: GrabbingOptions = {}): void {
  const { report } = useRoomStore();
  const room = useRoom();
  const latest = useLatest(options);
  const { handReach, pointerReach, throwKey, throwSpeed } = options;
  useEffect(() => {
    if (!room || room.isSpectator) return undefined;
    const filter = (object: SharedObject<Member>): boolean => latest.current.filter?.(object) ?? true;
    const enabling = room.objects.enableGrabbing({ ...latest.current, filter });
    enabling.catch((error: Error) => room.connection !== 'left' && report(error));
    return () => void enabling.then((disable) => disable()).catch(() => {});
  }, [room, latest, report, handReach, pointerReach, throwKey, throwSpeed]);
}

/** What `useSeat` gives. */
export interface SeatControls {
  /** For an object on the seat's surface, under the hips, whose +Z is the way to face. */
  ref: (surface: Object3D | null) => void;
  /** Who is on it, which may be the wearer. */
  sitter: Member | undefined;
  /** Whether the wearer is on it. */
  isMine: boolean;
  /** Sits the wearer on it. Rejects if it is taken or refused. */
  sit: () => Promise<void>;
  /** Stands the wearer up. */
  stand: () => Promise<void>;
}

/** A seat, by an id that is the same on every page. */
export function useSeat(id: string, options?: Partial<SeatOptions>): SeatControls {
  const room = useRoom();
  const [surface, ref] = useState<Object3D | null>(null);
  const sitter = useWatched(watchSeats, (current) => sitterOn(current, id), undefined);
  return {
    ref,
    sitter,
    isMine: sitter !== undefined && sitter === room?.me,
    async sit() {
      if (!surface) throw new Error(`the ref of the seat "${id}" is on no object`);
      await joined(room).body.sit(surface, { ...options, id });
    },
    stand: async () => joined(room).body.stand(),
  };
}
