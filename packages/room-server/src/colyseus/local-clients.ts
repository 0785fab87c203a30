import type { EventEmitter } from 'node:events';
import {
  CloseCode,
  RoomInternalState,
  connectClientToRoom,
  generateId,
  matchMaker,
  type AuthContext,
  type Room,
} from '@colyseus/core';
import { WebSocketClient } from '@colyseus/ws-transport';
import type { LocalConnection, LocalJoin } from '@kinroom/core';
import { requireMembers } from './check-internals.ts';
import { LocalSocket } from './local-socket.ts';
import { refusal } from './refusals.ts';

interface RoomInternals {
  _reserveSeat(sessionId: string, options: unknown, auth: unknown): Promise<boolean>;
  _reservedSeats: object;
  _internalState: RoomInternalState;
  _events: EventEmitter;
}

const CHECK_MS = 500;
/** How long a room that only its own bots have joined waits for someone else. */
const FIRST_VISITOR_MS = 60_000;

/** A room's clients in this process. Unless they ask to, they do not keep it open. */
export class LocalClients {
  private readonly room: Room;
  private readonly internals: RoomInternals;
  private readonly sockets = new Set<LocalSocket>();
  private readonly keepers = new WeakSet<LocalSocket>();
  private timer: NodeJS.Timeout | undefined;
  private closesAt = Infinity;

  constructor(room: Room) {
    this.room = room;
    this.internals = room as unknown as RoomInternals;
  }

  /** Resolves once a place is reserved. The room's answer comes as a message. It also works during `onCreate`. */
  async connect(join: LocalJoin, options: unknown, auth: unknown): Promise<LocalConnection> {
    const { room, internals } = this;
    requireMembers('@colyseus/core', 'room', room, {
      _reserveSeat: 'function',
      _reservedSeats: 'object',
      _internalState: 'number',
      '_events.on': 'function',
    });
    if (this.isIn(RoomInternalState.DISPOSING)) throw refusal('unavailable', 'the room has closed');
    if (!this.timer) this.start();
    const sessionId = generateId();
    const socket = new LocalSocket(join);
    this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    if (join.keepRoomOpen) this.keepers.add(socket);
    if (!(await internals._reserveSeat(sessionId, options, auth))) {
      this.sockets.delete(socket);
      throw refusal('full', 'the room is full');
    }
    const client = new WebSocketClient(sessionId, socket as never);
    connectClientToRoom(room, client, {} as AuthContext, {}).catch((error: Error & { code: number }) =>
      client.error(error.code, error.message, () => socket.close(CloseCode.WITH_ERROR)),
    );
    return {
      roomId: room.roomId,
      sessionId,
      get isOpen() {
        return socket.isOpen;
      },
      send: (bytes) => socket.receive(bytes),
      close: () => socket.close(),
    };
  }

  close(): void {
    clearInterval(this.timer);
    for (const socket of this.sockets) socket.close(CloseCode.SERVER_SHUTDOWN);
  }

  private start(): void {
    const { _events: events } = this.internals;
    this.closesAt = this.room.clients.length > 0 ? 0 : performance.now() + FIRST_VISITOR_MS;
    this.timer = setInterval(() => this.closeIfDeserted(), CHECK_MS);
    // Colyseus counts a room's clients only from the end of `onCreate`.
    const count = (change: number): void => {
      if (this.isIn(RoomInternalState.CREATING)) matchMaker.stats.local.ccu += change;
    };
    events.on('leave', () => count(-1));
    events.on('join', ({ ref }: { ref: unknown }) => {
      count(1);
      if (!(ref instanceof LocalSocket)) this.closesAt = 0;
    });
  }

  private closeIfDeserted(): void {
    const { room, internals } = this;
    if (!room.autoDispose || !this.isIn(RoomInternalState.CREATED) || performance.now() < this.closesAt)
      return;
    // Someone who is on their way in, or away, has a reservation.
    if (room.clients.length === 0 || Object.keys(internals._reservedSeats).length > 0) return;
    if (room.clients.every(({ ref }) => ref instanceof LocalSocket && !this.keepers.has(ref)))
      void room.disconnect(CloseCode.SERVER_SHUTDOWN);
  }

  private isIn(state: RoomInternalState): boolean {
    return this.internals._internalState === state;
  }
}
