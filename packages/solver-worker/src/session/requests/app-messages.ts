import { RESERVED_TYPES, isReservedType } from '@kinroom/core';
import type { Connection } from '../connection.ts';
import type { Link } from '../link.ts';
import type { MessageType } from '../transport.ts';

/** The most that Colyseus puts before a payload, the type's own text aside. */
const HEADER_BYTES = 12;
/** Of messages sent while reconnecting. The oldest give way. */
const MAX_WAITING = 32;

export function checkType(type: MessageType): void {
  if (typeof type !== 'string' && !Number.isFinite(type))
    throw new TypeError("a message's type must be a string or a number");
  if (isReservedType(type))
    throw new RangeError(
      `the message types ${RESERVED_TYPES.from} to ${RESERVED_TYPES.to} are kinroom's own`,
    );
}

/** Sends an app's own messages to its room. One that is too large is refused here, as the server would hang up. */
export class AppMessages {
  private readonly connection: Connection;
  private readonly waiting: ((link: Link) => void)[] = [];

  constructor(connection: Connection) {
    this.connection = connection;
  }

  send(type: MessageType, payload?: unknown): void {
    const { link, state } = this.connection;
    this.check(type, link.transport.sizeOf(payload));
    const kept: unknown = state === 'connected' ? payload : structuredClone(payload);
    this.post((current) => current.send(type, kept));
  }

  sendBytes(type: MessageType, bytes: Uint8Array): void {
    if (!(bytes instanceof Uint8Array)) throw new TypeError('sendBytes takes a Uint8Array');
    this.check(type, bytes.length);
    const kept = Uint8Array.from(bytes);
    this.post((link) => link.sendBytes(type, kept));
  }

  async request(type: MessageType, payload?: unknown, options?: { timeout?: number }): Promise<unknown> {
    const { link, state } = this.connection;
    this.check(type, link.transport.sizeOf(payload));
    if (state !== 'connected') throw new Error('there is no connection to the room');
    return link.transport.request(type, payload, options);
  }

  /** What waited was meant for the old session, so a fresh join drops it. */
  begin(isResumed: boolean): void {
    for (const send of this.waiting.splice(0)) if (isResumed) send(this.connection.link);
  }

  checkSize(type: MessageType, payloadBytes: number): void {
    const size = HEADER_BYTES + new TextEncoder().encode(String(type)).length + payloadBytes;
    const { messageBytes } = this.connection.limits;
    if (size > messageBytes)
      throw new RangeError(`the message has ${size} bytes, and the room takes at most ${messageBytes}`);
  }

  private check(type: MessageType, payloadBytes: number): void {
    checkType(type);
    this.checkSize(type, payloadBytes);
  }

  private post(send: (link: Link) => void): void {
    const { link, state } = this.connection;
    if (state === 'connected') send(link);
    else if (state !== 'reconnecting') throw new Error('there is no connection to the room');
    else if (this.waiting.push(send) > MAX_WAITING) this.waiting.shift();
  }
}
