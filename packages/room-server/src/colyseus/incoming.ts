// Clients' messages, before Colyseus reads them.
import { isUtf8 } from 'node:buffer';
import { Protocol, Room, type Client } from '@colyseus/core';
import { decode } from '@colyseus/schema';
import { WebSocketClient } from '@colyseus/ws-transport';
import { Refused, clamp, nestingFault } from '@kinroom/core';
import { Unpackr } from 'msgpackr';

/** The rest of a message's first byte is modifiers. */
const CODE_MASK = 0x1f;

/**
 * The unpacking time that is free. Plain data is faster; errors or regular expressions take a hundred times as long.
 */
const FAIR_MS_A_BYTE = 0.000_05;
/** The most charged for one message. More may be a pause of the process, which the client did not cause. */
const MOST_CHARGED_MS = 10;

const LENGTH_READERS: Record<number, typeof decode.uint8 | undefined> = {
  0xd9: decode.uint8,
  0xda: decode.uint16,
  0xdb: decode.uint32,
};

/**
 * An unpacker that refuses references. With them, a few hundred bytes can stand for a value that takes hours to
 * print.
 */
const plain = new Unpackr({ useRecords: false, structuredClone: false });

type Dispatch = (client: Client, message: Uint8Array) => void;

/** Gives each message from a client to `intercept`, which calls `dispatch` to let Colyseus handle it. */
export function interceptMessages(
  room: Room,
  intercept: (client: Client, message: Uint8Array, dispatch: Dispatch) => void,
): void {
  const internals = room as unknown as { _onMessage: Dispatch };
  const dispatch = internals._onMessage.bind(room);
  // Frames wait for the tick, and uWebSockets only lends a message's memory until its handler returns.
  internals._onMessage = (client, message) =>
    intercept(client, client instanceof WebSocketClient ? message : Buffer.from(message), dispatch);
}

/** Where a binary message's payload starts, if its type is a number under 128. */
export const BYTES_AT = 2;

const dispatchOf = (): unknown => (Room.prototype as unknown as { _onMessage: unknown })._onMessage;
const PLAIN_DISPATCH = dispatchOf();

/**
 * The first byte of a binary message's type. It is -1 for any other message, and if Colyseus must see them all: to
 * count them, or to simulate latency.
 */
export function bytesTypeOf(room: Room, message: Uint8Array): number {
  const isPlain = room.maxMessagesPerSecond === Infinity && dispatchOf() === PLAIN_DISPATCH;
  return isPlain && message[0] === Protocol.ROOM_DATA_BYTES ? message[1] : -1;
}

/** Whether it is Colyseus's own ping, which Colyseus answers. */
export function isPing(message: Uint8Array): boolean {
  return message[0] === Protocol.PING;
}

/**
 * Throws at a payload that Colyseus must not unpack: it follows references, and logs a stack for bad bytes. One that
 * is nested too deeply is `Refused`.
 * Returns the milliseconds by which it was slower than its size explains.
 */
export function checkPayload(message: Uint8Array): number {
  const code = message[0] & CODE_MASK;
  const isBytes = code === Protocol.ROOM_DATA_BYTES;
  if (code !== Protocol.ROOM_DATA && code !== Protocol.ROOM_REQUEST && !isBytes) return 0;
  const at = { offset: 1 };
  if (code === Protocol.ROOM_REQUEST) decode.number(message, at);
  if (decode.stringCheck(message, at)) skipText(message, at);
  else decode.number(message, at);
  if (isBytes) return 0;
  const start = performance.now();
  const payload: unknown = at.offset < message.length ? plain.unpack(message.subarray(at.offset)) : undefined;
  const excessMs = performance.now() - start - FAIR_MS_A_BYTE * message.length;
  const fault = nestingFault(payload, 'a message');
  if (fault) throw new Refused(fault);
  return clamp(excessMs, 0, MOST_CHARGED_MS);
}

/** Steps over a text type, and throws unless it is UTF-8: Colyseus's decoder would print a line to the console. */
function skipText(message: Uint8Array, at: { offset: number }): void {
  const prefix = message[at.offset++];
  const length = LENGTH_READERS[prefix]?.(message, at) ?? prefix & 0x1f;
  if (!isUtf8(message.subarray(at.offset, (at.offset += length)))) throw new Error('its type is not text');
}
