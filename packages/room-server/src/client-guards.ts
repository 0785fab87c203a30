// Two ways in which stock Colyseus lets one client harm a room.
import { CloseCode, logger, type Client, type Room } from '@colyseus/core';

type Dispatch = (client: Client, bytes: Uint8Array) => void;

/** Colyseus reads a message's type outside any handler, so bad bytes there would end the process. */
export function dropClientsThatThrow(room: Room): void {
  const internals = room as unknown as { _onMessage: Dispatch };
  const dispatch = internals._onMessage.bind(room);
  internals._onMessage = (client, bytes) => {
    try {
      dispatch(client, bytes);
    } catch (error) {
      logger.warn(
        `dropped ${client.sessionId} for a message that could not be handled:`,
        JSON.stringify(String(error)),
      );
      client.leave(CloseCode.WITH_ERROR, 'a message could not be handled');
    }
  };
}

/** A listener whose socket holds this much has stopped reading. */
const MAX_BUFFERED_BYTES = 4 << 20;

/**
 * Colyseus reuses its encode buffer, so what waits in a stalled socket must be a copy. It also has no
 * backpressure, so a client that has stopped reading is cut off before its queue can grow without bound.
 */
export function guardOutput(client: Client): void {
  const raw = client.raw.bind(client);
  const socket = client.ref as { bufferedAmount?: number; terminate?(): void };
  client.raw = (bytes, options, done) => {
    if ((socket.bufferedAmount ?? 0) > MAX_BUFFERED_BYTES) socket.terminate?.();
    else raw(Buffer.from(bytes), options, done);
  };
}
