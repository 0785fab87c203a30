// Runs kinroom's part of each Colyseus hook ahead of the subclass's, so that no subclass need call `super`.
import { Room, type Client } from '@colyseus/core';
import { Metadata } from '@colyseus/schema';
import { checkClientInternals, requireMembers } from './check-internals.ts';

type HookName = 'onCreate' | 'onJoin' | 'onDrop' | 'onReconnect' | 'onLeave' | 'onDispose' | 'onBeforePatch';
type AppHook = (...args: unknown[]) => Promise<void>;
type StateClass = abstract new (...args: never[]) => object;

/** kinroom's part of each hook. */
export interface RoomHooks {
  /** Must call `appOnCreate`, unless it throws. */
  create(options: { room?: unknown }, appOnCreate: () => Promise<void>): Promise<void>;
  /** Throws to refuse the client. */
  join(client: Client, options: unknown): void;
  /** Returns whether the client may reconnect. The app's `onDrop` runs only then. */
  drop(client: Client, code: number | undefined): boolean;
  reconnect(client: Client): void;
  leave(client: Client): void;
  /** Calls `appOnDispose` only if the app's `onCreate` had been called. */
  dispose(appOnDispose: () => Promise<void>): Promise<void>;
}

/** Call from the room's constructor. A state of `stateClass` also gets its class fields made to sync. */
export function installHooks(room: Room, stateClass: StateClass, hooks: RoomHooks): void {
  const tracked = (state: unknown): unknown => (state instanceof stateClass ? trackFields(state) : state);
  // Colyseus calls `__init` once a subclass's fields are set, and hooks may be among those fields.
  const internals = room as unknown as { __init(): void };
  const init = internals.__init.bind(room);
  internals.__init = () => {
    tracked(room.state);
    init();
    const state = Object.getOwnPropertyDescriptor(room, 'state')!;
    requireMembers('@colyseus/core', 'room.state', state, { set: 'function' });
    Object.defineProperty(room, 'state', {
      set(value: unknown) {
        state.set!(tracked(value));
      },
    });
    wrapHooks(room, hooks);
  };
}

function wrapHooks(room: Room, hooks: RoomHooks): void {
  const [onCreate, onJoin, onReconnect] = (['onCreate', 'onJoin', 'onReconnect'] as const).map((name) =>
    appHook(room, name),
  );
  const [onDrop, onLeave, onDispose] = (['onDrop', 'onLeave', 'onDispose'] as const).map((name) =>
    neverRejecting(room, name),
  );
  if (room.onBeforePatch) room.onBeforePatch = neverRejecting(room, 'onBeforePatch');
  /** The sessions that the app has had an `onJoin` for. Colyseus calls `onLeave` for refused ones too. */
  const joined = new Set<string>();

  room.onCreate = async (options: { room?: unknown }) => {
    if ((Object.getPrototypeOf(room) as Room).onAuth !== Room.prototype.onAuth)
      throw new Error(
        "Colyseus would never call this room's own onAuth: use AvatarRoom.configure({ authenticate })",
      );
    await hooks.create(options, () => onCreate(options));
  };
  room.onJoin = (client, options, auth) => {
    checkClientInternals(client);
    hooks.join(client, options);
    joined.add(client.sessionId);
    return onJoin(client, options, auth);
  };
  room.onDrop = (client, code) => (hooks.drop(client, code) ? onDrop(client, code) : undefined);
  room.onReconnect = (client) => {
    hooks.reconnect(client);
    return onReconnect(client);
  };
  room.onLeave = (client: Client, code) => {
    hooks.leave(client);
    return joined.delete(client.sessionId) ? onLeave(client, code) : undefined;
  };
  room.onDispose = () => hooks.dispose(onDispose);
}

function appHook(room: Room, name: HookName): AppHook {
  const method = room[name] as ((...args: unknown[]) => unknown) | undefined;
  return async (...args) => {
    await method?.apply(room, args);
  };
}

/** An app's hook with its errors caught. They would skip Colyseus's own cleanup, or end the process. */
function neverRejecting(room: Room, name: HookName): AppHook {
  const run = appHook(room, name);
  return (...args) =>
    run(...args).catch((error: unknown) => {
      // Colyseus has already reported the errors of the other hooks.
      if (name === 'onBeforePatch') room.onUncaughtException?.(error as never, name as never);
    });
}

/** Turns ES2022 class fields back into assignments. As fields they hide a schema's accessors, and never sync. */
function trackFields(state: object): object {
  for (const field of Object.keys(Metadata.getFields(state.constructor))) {
    const descriptor = Object.getOwnPropertyDescriptor(state, field);
    if (!descriptor || !('value' in descriptor)) continue;
    Reflect.deleteProperty(state, field);
    if (descriptor.value !== undefined) Reflect.set(state, field, descriptor.value);
  }
  return state;
}
