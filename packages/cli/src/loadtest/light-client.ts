import { decode } from '@colyseus/schema';
import { Protocol } from '@colyseus/sdk';
import {
  BUNDLES_PER_ACK,
  ByteWriter,
  CLOCK_INTERVAL_MS,
  Message,
  appendUplinkEntry,
  refusalReason,
  withTimeout,
  writePoseMessage,
  type Frame,
  type RefusalReason,
} from '@kinroom/core';
import { BotSocket } from './bot-socket.ts';
import {
  JoinError,
  reserveAgain,
  reserve,
  type BotRequest,
  type Destination,
  type Reservation,
} from './matchmaking.ts';

const JOIN_TIMEOUT_MS = 10_000;
/** Long enough for a busy server to read the leave message. A bot that just hung up would be listed as away. */
const LEAVE_TIMEOUT_MS = 5000;
/** A bot gives up on the server when this many clock requests go unanswered. */
const MAX_UNANSWERED = 5;
const MOST_HELD_BYTES = 1000;
const POSE_HEAD = [Protocol.ROOM_DATA_BYTES, Message.pose];
const BATCH_HEAD = [Protocol.ROOM_DATA_BYTES, Message.bundle, 0];
const MSGPACK_UINT8 = 0xcc;

const message = new ByteWriter();

/** A member that costs the server what any does, but decodes nothing: no roster, no tables and no poses. */
export class LightClient {
  readonly socket: BotSocket;
  /** Why the connection ended. */
  lost: string | undefined;
  /** The reason, if the server sent it away. */
  refusal: RefusalReason | undefined;
  /** Whether unanswered clock requests make it stall, and then disconnect. */
  timesOut = true;
  /** The room refused a pose message, and needs a keyframe. */
  onRestart = (): void => {};
  /** Gets the undecoded payload of any other typed message. */
  onMessage: ((type: number, payload: Buffer) => void) | undefined;
  private readonly reservation: Reservation;
  private readonly held = new ByteWriter();
  private reconnectionToken = '';
  private settleJoin: (failure?: string) => void = () => {};
  private clockTimer: NodeJS.Timeout | undefined;
  private unanswered = 0;
  private bundles = 0;
  private acknowledged = 0;
  private sequence = 0;
  private sentTime = -1;

  private constructor(reservation: Reservation) {
    this.reservation = reservation;
    this.socket = new BotSocket(reservation.address, {
      message: (bytes) => this.handleMessage(bytes),
      closed: (cause, code) => this.end(cause, code),
    });
  }

  /** Rejects within ten seconds. */
  static async join(destination: Destination, request: BotRequest, stop?: AbortSignal): Promise<LightClient> {
    const signal = AbortSignal.any([AbortSignal.timeout(JOIN_TIMEOUT_MS), ...(stop ? [stop] : [])]);
    const reservation = await reserve(destination, request, signal);
    // A reservation is used even after `stop`, so that leaving can free it.
    return new LightClient(reservation).untilJoined();
  }

  /** Reconnects as the same member, as after a drop. */
  async resume({ url }: Destination): Promise<LightClient> {
    const signal = AbortSignal.timeout(JOIN_TIMEOUT_MS);
    return new LightClient(
      await reserveAgain(url, this.reservation, this.reconnectionToken, signal),
    ).untilJoined();
  }

  /** Whether the server has not answered for a few seconds. */
  get isStalled(): boolean {
    return this.unanswered > 1;
  }

  /** With `isHeld`, it goes up in one message with the next, as a member's does in a room that ticks slowly. */
  sendFrame(frame: Frame, time: number, isHeld = false): void {
    const { held } = this;
    this.sentTime = Math.max(Math.round(time), this.sentTime + 1);
    this.acknowledged = this.bundles;
    const pose = writePoseMessage(message, frame, this.sequence++, this.sentTime, this.bundles);
    if (!isHeld && held.length === 0) return this.socket.send(POSE_HEAD, pose);
    appendUplinkEntry(held, Message.pose, pose);
    if (isHeld && held.length < MOST_HELD_BYTES) return;
    this.socket.send(BATCH_HEAD, held.view());
    held.clear();
  }

  async leave(): Promise<void> {
    this.socket.send([Protocol.LEAVE_ROOM]);
    await withTimeout(this.socket.closed, LEAVE_TIMEOUT_MS).catch(() => this.socket.close('left'));
    await this.socket.closed;
  }

  private async untilJoined(): Promise<LightClient> {
    const settled = new Promise<string | undefined>((resolve) => (this.settleJoin = resolve));
    await withTimeout(settled, JOIN_TIMEOUT_MS).catch(({ message: cause }: Error) =>
      this.socket.close(cause),
    );
    const failure = await settled;
    if (failure) throw new JoinError(failure, this.refusal);
    return this;
  }

  private handleMessage(bytes: Buffer): void {
    const code = bytes[0];
    const type = bytes[1];
    if (code === Protocol.ROOM_DATA_BYTES && type === Message.bundle) {
      if (++this.bundles - this.acknowledged >= BUNDLES_PER_ACK) this.acknowledge();
    } else if (code === Protocol.ROOM_DATA && type === Message.clock) this.unanswered = 0;
    else if (code === Protocol.ROOM_DATA && type === Message.restart) this.onRestart();
    else if (code === Protocol.ROOM_DATA) this.onMessage?.(type, bytes.subarray(2));
    else if (code === Protocol.ERROR) {
      const cursor = { offset: 1 };
      this.refusal = refusalReason(decode.number(bytes, cursor));
      this.socket.close(decode.string(bytes, cursor) || 'the server gave an error');
    } else if (code === Protocol.JOIN_ROOM) {
      this.reconnectionToken = bytes.toString('utf8', 2, 2 + bytes[1]);
      this.socket.send([Protocol.JOIN_ROOM]);
      this.acknowledge();
      this.clockTimer = setInterval(() => {
        if (!this.timesOut) this.unanswered = 0;
        if (this.unanswered++ < MAX_UNANSWERED) this.socket.send([Protocol.ROOM_DATA, Message.clock, 0]);
        else this.socket.close('the server stopped answering');
      }, CLOCK_INTERVAL_MS);
      this.settleJoin();
    }
  }

  private acknowledge(): void {
    this.acknowledged = this.bundles;
    this.socket.send([Protocol.ROOM_DATA, Message.ack, MSGPACK_UINT8, this.bundles & 255]);
  }

  private end(cause: string, closeCode: number | undefined): void {
    this.refusal ??= refusalReason(closeCode);
    clearInterval(this.clockTimer);
    this.lost = cause;
    this.settleJoin(cause);
  }
}
