import type { Member, MicrophoneState, RoomEvents } from '@kinroom/web-client';
import { useCallback, useEffect, useMemo, useSyncExternalStore } from 'react';
import type { RoomStatus } from '../visit.ts';
import { useRoomStore } from './provider.ts';
import { useLatest } from './use-latest.ts';
import { NONE, joined, listOf, useRoom, useWatched, type Watch } from './use-watched.ts';

const MEMBER_EVENTS = ['status', 'seat', 'appearance', 'dressed', 'data'] as const;

const watchMembers: Watch = (room, onChange) => [room.on('join', onChange), room.on('leave', onChange)];
const watchEachMember: Watch = (room, onChange) => MEMBER_EVENTS.map((type) => room.on(type, onChange));
const watchData: Watch = (room, onChange) => [room.on('data', onChange), room.on('connection', onChange)];
const watchMicrophone: Watch = ({ microphone }, onChange) =>
  (['state', 'muted', 'speaking'] as const).map((type) => microphone.on(type, onChange));

/** Where the page stands with the room. `error` says why it is `failed` or `disconnected`, and `retry` then joins again. */
export function useRoomStatus(): { status: RoomStatus; error: Error | undefined; retry: () => void } {
  const { subscribe, visit, retry } = useRoomStore();
  const status = useSyncExternalStore<RoomStatus>(
    subscribe,
    () => visit.status,
    () => 'idle',
  );
  const error = useSyncExternalStore(
    subscribe,
    () => visit.error,
    () => undefined,
  );
  return { status, error, retry };
}

/** Listens for one of the room's events. The listener may be a new function at each render. */
export function useRoomEvent<Type extends keyof RoomEvents>(
  type: Type,
  listener: (value: RoomEvents[Type]) => void,
): void {
  const room = useRoom();
  const latest = useLatest(listener);
  useEffect(() => room?.on(type, (value) => latest.current(value)), [room, type, latest]);
}

/** Everyone else. It is a new array whenever someone joins or leaves. */
export function useMembers(): readonly Member[] {
  return useWatched(watchMembers, ({ members }) => listOf(members, members.values()), NONE);
}

/**
 * One value of a member, such as `speaking`, `seat` or a key of their `data`, kept current. `select` must not make a
 * new object. Poses change each frame: read those in `useFrame`.
 */
export function useMember<Value>(member: Member, select: (member: Member) => Value): Value {
  return useWatched(watchEachMember, () => select(member), select(member));
}

function useKey<Value>(owner: 'data' | 'sharedData', key: string) {
  const room = useRoom();
  const value = useWatched(watchData, (current) => current[owner].get<Value>(key), undefined);
  const set = useCallback(
    async (next: Value | undefined) => {
      const data = joined(room)[owner];
      await (next === undefined ? data.delete(key) : data.set(key, next));
    },
    [room, owner, key],
  );
  return [value, set] as [typeof value, typeof set];
}

/** A key of the wearer's own data, and a function that sets it, or with `undefined` deletes it. */
export function useData<Value = unknown>(
  key: string,
): [value: Value | undefined, set: (value: Value | undefined) => Promise<void>] {
  return useKey<Value>('data', key);
}

/** A key of the room's data, and a function that sets it. That rejects unless the server's rule allows it. */
export function useSharedData<Value = unknown>(
  key: string,
): [value: Value | undefined, set: (value: Value | undefined) => Promise<void>] {
  return useKey<Value>('sharedData', key);
}

/** What `useMicrophone` gives. */
export interface MicrophoneControls {
  /** Whether it is on, and if not, why. */
  state: MicrophoneState;
  /** Whether it is muted. */
  muted: boolean;
  /** Whether the wearer is speaking. */
  speaking: boolean;
  /** As `room.microphone.start`. */
  start: (input?: MediaStream | string) => Promise<void>;
  /** Turns it off. */
  stop: () => void;
  /** Mutes or unmutes it. */
  setMuted: (isMuted: boolean) => void;
}

/** The wearer's microphone. It is off after each join. Others hear it only if the provider has `voice`. */
export function useMicrophone(): MicrophoneControls {
  const room = useRoom();
  const state = useWatched(watchMicrophone, ({ microphone }) => microphone.state, 'off');
  const muted = useWatched(watchMicrophone, ({ microphone }) => microphone.muted, false);
  const speaking = useWatched(watchMicrophone, ({ microphone }) => microphone.speaking, false);
  const calls = useMemo(
    () => ({
      start: async (input?: MediaStream | string) => joined(room).microphone.start(input),
      stop: () => room?.microphone.stop(),
      setMuted: (isMuted: boolean) => {
        if (room) room.microphone.muted = isMuted;
      },
    }),
    [room],
  );
  return { state, muted, speaking, ...calls };
}
