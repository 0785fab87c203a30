import { EventEmitter } from 'node:events';
import { CloseCode } from '@colyseus/core';
import type { LocalJoin } from '@kinroom/core';

const OPEN = 1;
const CLOSED = 3;

/**
 * Stands in for the `ws` socket of a client in this process. As on a network, bytes are copied and arrive later and
 * in order, so neither side is ever called from within its own call.
 */
export class LocalSocket extends EventEmitter {
  readyState = OPEN;
  readonly bufferedAmount = 0;
  readonly _socket = new EventEmitter();
  private readonly client: LocalJoin;

  constructor(client: LocalJoin) {
    super();
    this.client = client;
  }

  get isOpen(): boolean {
    return this.readyState === OPEN;
  }

  /** From the room to the client. */
  send(bytes: Uint8Array, _options?: unknown, done?: () => void): void {
    if (!this.isOpen) return;
    const copy = new Uint8Array(bytes);
    setImmediate(() => {
      this.client.handleMessage(copy);
      done?.();
    });
  }

  /** From the client to the room. */
  receive(bytes: Uint8Array): void {
    if (!this.isOpen) return;
    const copy = Buffer.from(bytes);
    setImmediate(() => this.emit('message', copy));
  }

  close(code: number = CloseCode.GOING_AWAY, reason?: string): void {
    if (!this.isOpen) return;
    this.readyState = CLOSED;
    setImmediate(() => {
      this.emit('close', code);
      this.client.handleClose(
        code,
        reason || (code === CloseCode.SERVER_SHUTDOWN ? 'the room has closed' : ''),
      );
    });
  }

  terminate(): void {
    this.close();
  }

  /** It has no buffer to stop reading. */
  pause(): void {}
}
