// One client's connection: what Colyseus's `Client` hides of its socket, and the gaps in its send path.
import type { Socket as TcpSocket } from 'node:net';
import { Protocol, ResponseStatus, getMessageBytes, type Client, type Room } from '@colyseus/core';
import { decode } from '@colyseus/schema';
import { WebSocketClient } from '@colyseus/ws-transport';

/** The part of a `ws` socket that is used here. */
interface Socket {
  readonly readyState: number;
  readonly bufferedAmount: number;
  _socket?: TcpSocket;
  readonly extensions?: string;
  pause?(): void;
  terminate(): void;
}

/** What `watchConnection` reports. */
export interface ConnectionWatcher {
  sent(bytes: number): void;
  /** Colyseus answered a request with an error. It logs each, and lets the client go on. */
  requestFailed(): void;
  /**
   * Someone called `client.leave`. Returns true if that has been dealt with. Left to Colyseus, the client would stay
   * until it agreed to close, and then look like a dropped connection.
   */
  leaveCalled(code: number | undefined, reason: string | undefined): boolean;
  /** The socket answers a ping by itself. */
  ping(): void;
  pong(): void;
  /** The socket is closing by itself at a frame that is broken or too large. */
  badFrame(message: string): void;
}

/** A client whose socket holds this much has stopped reading. */
const MAX_BUFFERED_BYTES = 4 << 20;
/** The longest reason that a WebSocket's close frame holds. */
const MAX_REASON_BYTES = 123;
/** How long a client that is disconnected has to close its side. */
const CLOSING_MS = 2000;
/** How much is read from a closing socket: ample for what was already in flight. */
const MAX_BYTES_WHILE_CLOSING = 128 << 10;
const OPEN = 1;
/** Colyseus replaces it to simulate latency. */
const PLAIN_RAW: unknown = Reflect.get(WebSocketClient.prototype, 'raw');
/** RFC 6455, 5.2: the first byte of a whole binary message, and the second if a length of 16 bits follows. */
const BINARY_FRAME = 0x82;
const LENGTH_FOLLOWS = 126;

/** Another transport's `ref`, such as that of uWebSockets, is only an emitter. What is missing is on its client. */
function socketOf(client: Client): Socket {
  const ref = client.ref as unknown as Partial<Socket> & { ws?: { getBufferedAmount(): number } };
  if (ref.terminate) return ref as Socket;
  const { readyState } = client as Client & Pick<Socket, 'readyState'>;
  return {
    readyState,
    // uWebSockets throws at any use of a closed socket.
    bufferedAmount: (readyState === OPEN && ref.ws?.getBufferedAmount()) || 0,
    // Later, since it reports the close at once, and a tick may be under way. `watchConnection` replaces `leave`.
    terminate: () => queueMicrotask(() => (Object.getPrototypeOf(client) as Client).leave.call(client)),
  };
}

/** Call once for each new connection. It also adds the backpressure that Colyseus lacks. */
export function watchConnection(client: Client, watcher: ConnectionWatcher): void {
  const raw = client.raw.bind(client);
  // Without compression `ws` queues nothing, so a frame that is written past it keeps its turn.
  const isPlain = client.raw === PLAIN_RAW && socketOf(client).extensions === '';
  client.raw = (bytes, options, done) => {
    const socket = socketOf(client);
    if (socket.bufferedAmount > MAX_BUFFERED_BYTES) return terminate(client);
    watcher.sent(bytes.length);
    // Colyseus and the relay reuse their buffers, so what waits in a stalled socket must be a copy.
    if (isPlain && !done && socket.readyState === OPEN && bytes.length <= 0xffff)
      writeFrame(socket._socket!, framed(bytes));
    else raw(Buffer.from(bytes), options, done);
  };

  const enqueueRaw = client.enqueueRaw.bind(client);
  client.enqueueRaw = (bytes, options) => {
    enqueueRaw(bytes, options);
    if (isErrorResponse(bytes)) watcher.requestFailed();
  };

  const leave = client.leave.bind(client);
  client.leave = (code, reason) => {
    if (!watcher.leaveCalled(code, reason)) leave(code, reason && shortened(reason));
  };

  client.ref.on('ping', () => watcher.ping());
  client.ref.on('pong', () => watcher.pong());
  stopReadingOnceClosing(socketOf(client));
  // Deferred, because `GuardedTransport` replaces a new socket's error listeners after Colyseus has seen it.
  queueMicrotask(() =>
    client.ref.on('error', (error: Error) => isBadFrame(error) && watcher.badFrame(error.message)),
  );
}

/** The sockets whose messages wait for the next one. */
const held = new Set<TcpSocket>();
let isHolding = false;

/**
 * What `first` sends to a client waits for what `second` sends them, so that both take one system call. Nothing waits
 * once this returns.
 */
export function sendTogether(first: () => void, second: () => void): void {
  try {
    isHolding = true;
    first();
    isHolding = false;
    second();
  } finally {
    isHolding = false;
    for (const socket of held) socket.uncork();
    held.clear();
  }
}

function writeFrame(socket: TcpSocket, frame: Buffer): void {
  if (isHolding && !held.has(socket)) {
    held.add(socket);
    socket.cork();
  }
  socket.write(frame);
  if (!isHolding && held.size > 0 && held.delete(socket)) socket.uncork();
}

/** A message as one WebSocket frame. `ws` would write its header and its payload apart, which costs more. */
function framed(message: Uint8Array): Buffer {
  const { length } = message;
  const start = length < LENGTH_FOLLOWS ? 2 : 4;
  const frame = Buffer.allocUnsafe(start + length);
  frame[0] = BINARY_FRAME;
  frame[1] = Math.min(length, LENGTH_FOLLOWS);
  if (length >= LENGTH_FOLLOWS) frame.writeUInt16BE(length, 2);
  frame.set(message, start);
  return frame;
}

/** The first bytes of a binary message of this type, for `sendFramed`. */
export function bytesMessageHeader(type: number): Uint8Array {
  return Uint8Array.of(Protocol.ROOM_DATA_BYTES, type);
}

/** Sends a message that has its header already, which saves the copy that `client.sendBytes` makes. */
export function sendFramed(client: Client, message: Uint8Array): void {
  client.raw(message);
}

/** Packs a message once, for `sendPacked` to send to many. */
export function packMessage(type: number, payload: unknown): Uint8Array {
  // Colyseus reuses its buffer.
  return Buffer.from(getMessageBytes.raw(Protocol.ROOM_DATA, type, payload));
}

export function sendPacked(client: Client, message: Uint8Array): void {
  client.enqueueRaw(message);
}

/** Whether the client has confirmed its join. Until then, Colyseus allows it no reconnection. */
export function hasConfirmedJoin(client: Client): boolean {
  return (client as { _enqueuedMessages?: unknown })._enqueuedMessages === undefined;
}

export function hasUnsentBytes(client: Client): boolean {
  return socketOf(client).bufferedAmount > 0;
}

export function isOpen(client: Client): boolean {
  return socketOf(client).readyState === OPEN;
}

/** Ends the connection with no close frame, for a client that would not read one. */
export function terminate(client: Client): void {
  socketOf(client).terminate();
}

/** Sends a close frame, and takes the client out of the room without waiting for its answer. */
export function disconnect(room: Room, client: Client, code: number, reason: string): void {
  const socket = socketOf(client);
  // A close frame cuts a long reason short, such as a moderator's. An error has no such limit.
  if (shortened(reason) !== reason) client.error(code, reason);
  client.leave(code, reason);
  setTimeout(() => socket.terminate(), CLOSING_MS).unref();
  room.kickClient(client.sessionId, code);
}

/** Caps what is read from a closing socket. `ws` parses all that comes until the peer closes, under no rate limit. */
export function stopReadingOnceClosing(socket: Socket): void {
  let bytes = 0;
  socket._socket?.on('data', (chunk: Buffer) => {
    if (socket.readyState !== OPEN && (bytes += chunk.length) > MAX_BYTES_WHILE_CLOSING) socket.pause?.();
  });
}

/** Whether a socket's error is `ws` refusing a frame that is broken or too large. */
export function isBadFrame({ code }: NodeJS.ErrnoException): boolean {
  return code?.startsWith('WS_ERR_') ?? false;
}

function isErrorResponse(message: Uint8Array): boolean {
  if (message[0] !== Protocol.ROOM_RESPONSE) return false;
  const at = { offset: 1 };
  decode.number(message, at);
  return message[at.offset] === ResponseStatus.ERROR;
}

function shortened(reason: string): string {
  return reason.slice(0, new TextEncoder().encodeInto(reason, new Uint8Array(MAX_REASON_BYTES)).read);
}
