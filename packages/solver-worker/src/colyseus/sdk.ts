// What kinroom changes in the Colyseus SDK. `checkSdk` lists the undocumented members that this relies on.
import { Client, Room, type SchemaSerializer, type SeatReservation } from '@colyseus/sdk';
import { Connection } from '@colyseus/sdk/Connection';
import { ROOM_TYPE } from '@kinroom/core';
import { requireMembers } from './internals.ts';

const ABNORMAL_CLOSURE = 1006;

/** Throws, naming what is missing, if the installed SDK is not one that kinroom can use. */
export function checkSdk(
  room: object = new Room(ROOM_TYPE),
  client: object = Client.prototype,
  connection: object = new Connection(),
): void {
  requireMembers('Room', room, [
    'connect',
    'connection',
    'joinedAtTime',
    'packr',
    'reconnection',
    'serializer',
  ]);
  requireMembers('Client', client, ['consumeSeatReservation', 'createRoom']);
  requireMembers('Connection', connection, ['events']);
}

/**
 * For kinroom's own worker. The SDK keeps a sign-in of its own, which kinroom never uses, and in a worker it would
 * make an IndexedDB database for that in every visitor's browser. With none to be had, it uses memory.
 */
export function hideStorageFromSdk(): void {
  Object.defineProperty(globalThis, 'indexedDB', { value: undefined });
}

export class SdkRoom extends Room {
  /** In a cluster: where else to ask, like `host:port`. */
  clusterAddresses: readonly string[] = [];

  constructor() {
    super(ROOM_TYPE);
    // The SDK's own reconnection gives up, logs each try, and cannot go on to a fresh join.
    this.reconnection.enabled = false;
  }

  useSerializer(serializer: SchemaSerializer): void {
    this.serializer = serializer;
  }

  /** The SDK would warn on the console of a socket that closes before the join. */
  override connect(endpoint: string, options?: unknown, headers?: unknown): void {
    super.connect(endpoint, options, headers);
    const { events } = this.connection;
    const { onclose } = events;
    events.onclose = (event: { code: number; reason: string }) =>
      this.joinedAtTime === 0 ? this.onError.invoke(event.code, event.reason) : void onclose?.(event);
  }

  /** On a dead link a socket takes minutes to finish closing, and the SDK's requests would wait for that. */
  closeNow(): void {
    const { connection } = this;
    if (!connection) return;
    const { isOpen, events } = connection;
    connection.close();
    if (!isOpen) return;
    events.onclose?.({ code: ABNORMAL_CLOSURE, reason: '' });
    events.onclose = undefined;
  }

  sizeOf(payload: unknown): number {
    return this.packr.pack(payload).length;
  }
}

/**
 * Believes a status only with the server's own JSON. A firewall's 403 is no ban, and Cloudflare's 520 to 526 are not
 * Colyseus's errors of those numbers. The SDK passes on an error's `code`, which here is no number.
 */
async function fromServer(response: Response): Promise<Response> {
  const body = (await response
    .clone()
    .json()
    .catch(() => undefined)) as { code?: unknown; error?: unknown; sessionId?: unknown } | undefined;
  if (response.ok ? body?.sessionId : typeof body?.code === 'number' && typeof body.error === 'string')
    return response;
  const isDown = response.status === 502 || response.status === 504;
  throw Object.assign(
    new Error(`something other than a room server answered with the status ${response.status}`),
    {
      code: isDown ? 'unreachable' : 'unavailable',
    },
  );
}

/** A client for one join, which can be called off, and whose room is listened to from its first byte. */
export class SdkClient extends Client {
  private readonly room: SdkRoom;
  private readonly signal: AbortSignal;

  constructor(url: string, room: SdkRoom, signal: AbortSignal) {
    super(url, { fetchFn: (input, init) => fetch(input, { ...init, signal }).then(fromServer) });
    this.room = room;
    this.signal = signal;
  }

  override consumeSeatReservation<T>(
    reservation: SeatReservation & { peers?: string[] },
  ): Promise<Room<unknown, T>> {
    this.room.clusterAddresses = reservation.peers ?? [];
    return super.consumeSeatReservation<T>(reservation);
  }

  protected override createRoom<T>(): Room<unknown, T> {
    this.signal.throwIfAborted();
    return this.room as unknown as Room<unknown, T>;
  }
}
