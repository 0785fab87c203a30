import { randomBytes } from 'node:crypto';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';

const Opcode = { binary: 2, close: 8, ping: 9, pong: 10 } as const;
const FINAL = 0x80;
const MASKED = 0x80;
/** A message's first bytes say what it is. The rest is counted and passed over. */
const KEPT_BYTES = 512;
const LONGEST_HEADER = 10;
const LONGEST_RESPONSE = 16_384;
const readBuffer = Buffer.allocUnsafe(1 << 16);

export interface SkimmerEvents {
  /** The start of a binary message, valid during the call. */
  message(bytes: Buffer, from: number, end: number): void;
  /** `code` is the server's, if it closed the WebSocket. */
  closed(cause: string, code: number | undefined): void;
}

/** A WebSocket client that only skims what it gets. Stock clients copy every message, and cost more than the server. */
export class SkimmingSocket {
  readonly tcp: Socket;
  private readonly events: SkimmerEvents;
  private readonly mask = randomBytes(4);
  private isUpgraded = false;
  private cause: string | undefined;
  private closeCode: number | undefined;
  /** The start of a frame that the last read cut short, and how much of a long one is still to come. */
  private rest: Buffer | undefined;
  private toSkip = 0;

  /** `url` is http or https. */
  constructor(url: URL, events: SkimmerEvents) {
    const isSecure = url.protocol === 'https:';
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const onread = { buffer: readBuffer, callback: (length: number) => (this.read(length), true) };
    const options = { host, port: Number(url.port) || (isSecure ? 443 : 80), onread };
    this.events = events;
    this.tcp = isSecure
      ? connectTls({ ...options, servername: isIP(host) ? undefined : host })
      : connect(options);
    this.tcp.setNoDelay();
    this.tcp.on('error', (error) => (this.cause ??= error.message));
    this.tcp.on('close', () =>
      events.closed(this.cause ?? 'the server closed the connection', this.closeCode),
    );
    this.tcp.write(
      `GET ${url.pathname}${url.search} HTTP/1.1\r\nHost: ${url.host}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n` +
        `Sec-WebSocket-Key: ${randomBytes(16).toString('base64')}\r\nSec-WebSocket-Version: 13\r\n\r\n`,
    );
  }

  /** One message of both parts, under 64 kB. */
  send(head: ArrayLike<number>, body: ArrayLike<number> = [], opcode: number = Opcode.binary): void {
    if (!this.tcp.writable) return;
    const { mask } = this;
    const length = head.length + body.length;
    const start = length < 126 ? 6 : 8;
    const frame = Buffer.allocUnsafe(start + length);
    frame[0] = FINAL | opcode;
    frame[1] = MASKED | Math.min(length, 126);
    if (length >= 126) frame.writeUInt16BE(length, 2);
    for (let i = 0; i < 4; i++) frame[start - 4 + i] = mask[i];
    for (let i = 0; i < length; i++)
      frame[start + i] = (i < head.length ? head[i] : body[i - head.length]) ^ mask[i & 3];
    this.tcp.write(frame);
  }

  close(cause: string): void {
    this.cause ??= cause;
    this.tcp.destroy();
  }

  private answerClose(payload: Buffer): void {
    this.closeCode = payload.length < 2 ? undefined : payload.readUInt16BE(0);
    const why = payload.toString('utf8', 2) || (this.closeCode && `code ${this.closeCode}`);
    this.cause ??= `the server closed the connection${why ? ` (${why})` : ''}`;
    this.send(payload.subarray(0, 2), [], Opcode.close);
    this.tcp.destroySoon();
  }

  private read(length: number): void {
    const bytes = this.rest ? Buffer.concat([this.rest, readBuffer.subarray(0, length)]) : readBuffer;
    const end = length + (this.rest?.length ?? 0);
    let at = this.isUpgraded ? this.toSkip : this.readResponse(bytes.subarray(0, end));
    while (this.isUpgraded && at + 2 <= end) {
      const short = bytes[at + 1] & 127;
      const from = at + (short < 126 ? 2 : short === 126 ? 4 : LONGEST_HEADER);
      if (from > end) break;
      const size =
        short < 126 ? short : short === 126 ? bytes.readUInt16BE(at + 2) : bytes.readUIntBE(at + 4, 6);
      const kept = from + Math.min(size, KEPT_BYTES);
      if (kept > end) break;
      const opcode = bytes[at] & 15;
      if (opcode === Opcode.binary) this.events.message(bytes, from, kept);
      else if (opcode === Opcode.ping) this.send(bytes.subarray(from, kept), [], Opcode.pong);
      else if (opcode === Opcode.close) this.answerClose(bytes.subarray(from, kept));
      at = from + size;
    }
    this.toSkip = Math.max(0, at - end);
    this.rest = at < end ? Buffer.from(bytes.subarray(at, end)) : undefined;
  }

  /** Returns where the frames start; 0 until the response is whole. */
  private readResponse(bytes: Buffer): number {
    const end = bytes.indexOf('\r\n\r\n');
    if (end < 0 && bytes.length < LONGEST_RESPONSE) return 0;
    const status = bytes.toString('latin1', 9, 12);
    this.isUpgraded = end >= 0 && status === '101';
    if (!this.isUpgraded) this.close(`the server refused a WebSocket (HTTP ${status})`);
    return end + 4;
  }
}
