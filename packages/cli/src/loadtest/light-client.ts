import { Protocol } from '@colyseus/sdk';
import {
  ByteWriter,
  Message,
  PROTOCOL_VERSION,
  ROOM_TYPE,
  writePoseMessage,
  type Frame,
  type JoinRequest,
} from '@kinroom/core';
import { SkimmingSocket } from './web-socket.ts';

const JOIN_TIMEOUT_MS = 10_000;
const LEAVE_TIMEOUT_MS = 1000;
/** As a real client: it reads the room's clock this often, and gives up when this many requests go unanswered. */
const CLOCK_INTERVAL_MS = 2000;
const MAX_UNANSWERED = 5;
const BUNDLES_PER_ACK = 6;
const POSE_HEAD = [Protocol.ROOM_DATA_BYTES, Message.pose];
const MSGPACK_UINT8 = 0xcc;

const message = new ByteWriter();

export interface Destination {
  url: string;
  room: string;
  token?: string;
}

interface Reservation {
  processId: string;
  roomId: string;
  sessionId: string;
  publicAddress?: string;
  error?: string;
}

/** A member that costs the server what any does, but decodes nothing: no roster, no tables and no poses. */
export class LightClient {
  socket!: SkimmingSocket;
  /** Why the connection ended. */
  lost: string | undefined;
  /** The room refused a pose message, and wants a key frame. */
  onRestart = (): void => {};
  private settleJoin: (failure?: string) => void = () => {};
  private clockTimer: NodeJS.Timeout | undefined;
  private unanswered = 0;
  private bundles = 0;
  private acknowledged = 0;
  private sequence = 0;
  private sentTime = -1;

  /** Rejects within ten seconds. */
  static async join(
    { url, room, token }: Destination,
    name: string,
    stop?: AbortSignal,
  ): Promise<LightClient> {
    const signal = AbortSignal.any([AbortSignal.timeout(JOIN_TIMEOUT_MS), ...(stop ? [stop] : [])]);
    const base = new URL(url.replace(/^ws/i, 'http').replace(/\/?$/, '/'));
    const response = await fetch(new URL(`matchmake/joinOrCreate/${ROOM_TYPE}`, base), {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      body: JSON.stringify({ protocol: PROTOCOL_VERSION, room, name } satisfies JoinRequest),
      signal,
    });
    const seat = (await response.json().catch(() => ({}))) as Reservation;
    if (!seat.sessionId) throw new Error(seat.error ?? `the server answered HTTP ${response.status}`);
    const host = seat.publicAddress ? `${base.protocol}//${seat.publicAddress}/` : base;
    const address = new URL(`${seat.processId}/${seat.roomId}?sessionId=${seat.sessionId}`, host);
    if (token) address.searchParams.set('_authToken', token);
    const client = new LightClient();
    client.socket = new SkimmingSocket(address, {
      message: (bytes, from) => client.hear(bytes[from], bytes[from + 1]),
      closed: (cause) => client.end(cause),
    });
    const giveUp = (): void => client.socket.close(`no answer in ${JOIN_TIMEOUT_MS / 1000} s`);
    signal.addEventListener('abort', giveUp);
    const failure = await new Promise<string | undefined>((resolve) => (client.settleJoin = resolve));
    signal.removeEventListener('abort', giveUp);
    if (failure) throw new Error(failure);
    return client;
  }

  /** Whether the server has not answered for a few seconds. */
  get isStalled(): boolean {
    return this.unanswered > 1;
  }

  sendFrame(frame: Frame, time: number): void {
    this.sentTime = Math.max(Math.round(time), this.sentTime + 1);
    this.acknowledged = this.bundles;
    this.socket.send(
      POSE_HEAD,
      writePoseMessage(message, frame, this.sequence++, this.sentTime, this.bundles),
    );
  }

  async leave(): Promise<void> {
    const timer = setTimeout(() => this.socket.close('left'), LEAVE_TIMEOUT_MS);
    this.socket.send([Protocol.LEAVE_ROOM]);
    if (!this.lost) await new Promise((resolve) => this.socket.tcp.once('close', resolve));
    clearTimeout(timer);
  }

  private hear(code: number, type: number): void {
    if (code === Protocol.ROOM_DATA_BYTES && type === Message.bundle) {
      if (++this.bundles - this.acknowledged >= BUNDLES_PER_ACK) this.acknowledge();
    } else if (code === Protocol.ROOM_DATA && type === Message.clock) this.unanswered = 0;
    else if (code === Protocol.ROOM_DATA && type === Message.restart) this.onRestart();
    else if (code === Protocol.JOIN_ROOM) {
      this.socket.send([Protocol.JOIN_ROOM]);
      this.acknowledge();
      this.clockTimer = setInterval(() => {
        if (this.unanswered++ < MAX_UNANSWERED) this.socket.send([Protocol.ROOM_DATA, Message.clock, 0]);
        else this.socket.close('the server stopped answering');
      }, CLOCK_INTERVAL_MS);
      this.settleJoin();
    }
  }

  private acknowledge(): void {
    this.acknowledged = this.bundles;
    this.socket.send([Protocol.ROOM_DATA, Message.heard, MSGPACK_UINT8, this.bundles & 255]);
  }

  private end(cause: string): void {
    clearInterval(this.clockTimer);
    this.lost = cause;
    this.settleJoin(cause);
  }
}
