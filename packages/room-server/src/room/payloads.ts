import { Protocol } from '@colyseus/core';
import { decode } from '@colyseus/schema';
import { Unpackr } from 'msgpackr';

/** The rest of a message's first byte is modifiers. */
const CODE_MASK = 0x1f;

/** With references, a few hundred bytes can stand for a value that takes hours to turn into text. */
const plain = new Unpackr({ useRecords: false, structuredClone: false });

/** Throws at a payload that Colyseus must not unpack: it follows references, and logs a stack for bad bytes. */
export function checkPayload(message: Uint8Array): void {
  const code = message[0] & CODE_MASK;
  if (code !== Protocol.ROOM_DATA && code !== Protocol.ROOM_REQUEST) return;
  const at = { offset: 1 };
  if (code === Protocol.ROOM_REQUEST) decode.number(message, at);
  if (decode.stringCheck(message, at)) decode.string(message, at);
  else decode.number(message, at);
  if (at.offset < message.length) plain.unpack(message.subarray(at.offset));
}
