// What kinroom changes in the Colyseus SDK.
import { Metadata, type Iterator } from '@colyseus/schema';
import { Client, Room, SchemaSerializer, type SeatReservation } from '@colyseus/sdk';
import type { RosterEntry } from '@kinroom/core';

/** A member as the room's state holds them. */
export type ListedMember = Pick<RosterEntry, 'id' | 'name' | 'identity' | 'role'> & {
  appearance?: string;
  away?: boolean;
  muted?: boolean;
};

/** The room's state as the wire carries it: its types, then all of it, then what changes. */
export interface StateBytes {
  kind: 'types' | 'whole' | 'patch';
  bytes: Uint8Array;
}

const ABNORMAL_CLOSURE = 1006;

/** Hands on the bytes of a state that holds more than the roster. */
class TappedSerializer extends SchemaSerializer {
  tap: ((state: StateBytes) => void) | undefined;

  override handshake(bytes: Uint8Array, it: Iterator): void {
    const types = bytes.slice(it.offset);
    super.handshake(bytes, it);
    const fields = Object.keys(Metadata.getFields((this.state as object).constructor) as object);
    if (fields.every((field) => field === 'members')) this.tap = undefined;
    this.tap?.({ kind: 'types', bytes: types });
  }

  override setState(bytes: Uint8Array, it: Iterator): void {
    this.tap?.({ kind: 'whole', bytes: bytes.slice(it.offset) });
    super.setState(bytes, it);
  }

  override patch(bytes: Uint8Array, it: Iterator): ReturnType<SchemaSerializer['patch']> {
    this.tap?.({ kind: 'patch', bytes: bytes.slice(it.offset) });
    return super.patch(bytes, it);
  }
}

export class SdkRoom extends Room<unknown, { members?: ReadonlyMap<string, ListedMember> }> {
  /** In a cluster: where else to ask, like `host:port`. The first is the room's own process. */
  peers: readonly string[] = [];

  constructor(name: string, tap?: (state: StateBytes) => void) {
    super(name);
    // The SDK's own gives up, logs each try, and cannot go on to a fresh join.
    this.reconnection.enabled = false;
    this.serializer = Object.assign(new TappedSerializer(), { tap });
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
  hangUp(): void {
    const { connection } = this;
    if (!connection) return;
    const { isOpen, events } = connection;
    connection.close();
    if (!isOpen) return;
    events.onclose?.({ code: ABNORMAL_CLOSURE, reason: '' });
    events.onclose = undefined;
  }

  packedSize(payload: unknown): number {
    return this.packr.pack(payload).length;
  }
}

/** A client for one join, which can be called off, and whose room is listened to from its first byte. */
export class SdkClient extends Client {
  private readonly room: SdkRoom;
  private readonly signal: AbortSignal;

  constructor(url: string, room: SdkRoom, signal: AbortSignal) {
    super(url, { fetchFn: (input, init) => fetch(input, { ...init, signal }) });
    this.room = room;
    this.signal = signal;
  }

  override consumeSeatReservation<T>(
    seat: SeatReservation & { peers?: string[] },
  ): Promise<Room<unknown, T>> {
    this.room.peers = seat.peers ?? [];
    return super.consumeSeatReservation<T>(seat);
  }

  protected override createRoom<T>(): Room<unknown, T> {
    this.signal.throwIfAborted();
    return this.room as unknown as Room<unknown, T>;
  }
}
