import { ErrorCode } from '@colyseus/sdk';
import { ROOM_TYPE, refusalReason, systemClock, type RosterEntry } from '@kinroom/core';
import { RoomError, type RoomErrorReason } from '../session/room-error.ts';
import type {
  JoinOrResume,
  Attempt,
  Environment,
  MessageType,
  Transport,
  TransportListener,
} from '../session/transport.ts';
import { SdkClient, SdkRoom, checkSdk } from './sdk.ts';
import { StateReader } from './state-reader.ts';

/** What Colyseus, HTTP and WebSocket say in their own codes. */
const OTHER_CODES: Record<number, RoomErrorReason | undefined> = {
  413: 'request',
  525: 'token',
  1009: 'request',
  4001: 'unavailable',
};

/** From a failed join's status, or a socket's close code. */
function reasonOf(code: unknown): RoomErrorReason {
  if (typeof code !== 'number') return code === 'unavailable' ? code : 'unreachable';
  return (
    refusalReason(code) ?? OTHER_CODES[code] ?? (code >= 400 && code < 600 ? 'unavailable' : 'unreachable')
  );
}

/** A Colyseus room over a WebSocket. */
export class ColyseusTransport implements Transport {
  readonly room = new SdkRoom();
  private readonly url: string;
  private readonly closed = new AbortController();
  private reader: StateReader | undefined;
  /** The code with which the join failed. */
  private code: unknown;

  constructor(url: string) {
    this.url = url;
  }

  get attempt(): Attempt {
    const code = Number(this.code);
    return {
      wasReserved: this.room.connection !== undefined,
      wasRefused: typeof this.code === 'number',
      isExpired: code >= ErrorCode.MATCHMAKE_NO_HANDLER && code <= ErrorCode.APPLICATION_ERROR,
    };
  }

  get roomId(): string {
    return this.room.roomId;
  }

  get sessionId(): string {
    return this.room.sessionId;
  }

  get resumeToken(): string | undefined {
    return this.room.reconnectionToken;
  }

  get clusterAddresses(): readonly string[] {
    return this.room.clusterAddresses;
  }

  get roster(): ReadonlyMap<string, RosterEntry> {
    return this.reader!.roster;
  }

  get isOpen(): boolean {
    return this.room.connection?.isOpen ?? false;
  }

  async open(how: JoinOrResume, listener: TransportListener): Promise<void> {
    const { room } = this;
    let lastError = '';
    room.useSerializer((this.reader = new StateReader(listener)));
    room.onMessage('*', (type, payload: unknown) => listener.handleMessage(type, payload));
    room.onError((_, message) => (lastError = message ?? ''));
    // A reason that is too long for the close frame has come whole, as an error.
    room.onLeave((code, reason = '') =>
      listener.handleClose(
        new RoomError(reasonOf(code), (lastError.startsWith(reason) ? lastError : reason) || `code ${code}`),
      ),
    );
    try {
      await this.connect(how, this.closed.signal);
    } catch (error) {
      const { code, message } = error as Error & { code?: unknown };
      if (!this.closed.signal.aborted) this.code = code;
      const reason = reasonOf(code);
      throw new RoomError(reason, (reason !== 'unreachable' && message) || 'the server cannot be reached');
    }
  }

  send(type: MessageType, payload: unknown): void {
    this.room.send(type, payload);
  }

  sendBytes(type: MessageType, bytes: Uint8Array): void {
    this.room.sendBytes(type, bytes);
  }

  request(type: MessageType, payload: unknown, options?: { timeout?: number }): Promise<unknown> {
    return this.room.request(type, payload, options);
  }

  sizeOf(payload: unknown): number {
    return this.room.sizeOf(payload);
  }

  async leave(): Promise<void> {
    await this.room.leave();
  }

  close(): void {
    this.closed.abort();
    this.room.closeNow();
  }

  protected connect(how: JoinOrResume, closed: AbortSignal): Promise<unknown> {
    const client = new SdkClient(this.url, this.room, closed);
    if ('resumeToken' in how) return client.reconnect(how.resumeToken);
    if (how.token) client.http.authToken = how.token;
    return client.joinOrCreate(ROOM_TYPE, how.request);
  }
}

/** Real sockets and real time. */
export const COLYSEUS: Environment = {
  clock: systemClock,
  createTransport(url) {
    checkSdk();
    return new ColyseusTransport(url);
  },
};
