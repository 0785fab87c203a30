import { ByteWriter, Message, Tier, appendUplinkEntry, type Clock, type Codebook } from '@kinroom/core';
import type { RoomClock } from './room-clock.ts';
import type { Transport } from './transport.ts';

/** If the next frame does not come, the held ones leave to arrive this long before the tick. */
const LAST_MARGIN_MS = 2;
/** It fits the least that a room may set as its largest message. */
const MOST_HELD_BYTES = 2000;

/** The parts of a link that a batch uses. */
interface BatchLink {
  readonly clock: Clock;
  readonly roomClock: RoomClock;
  readonly transport: Transport;
  readonly books: readonly Codebook[];
  readonly pace: number;
  readonly batchInterval: number;
  readonly isOpen: boolean;
  bytesSent: number;
}

/**
 * A room that ticks less often than frames are sent would only keep the earlier ones waiting. So they wait here
 * instead, and go up with the last in one message, which saves the room a read.
 */
export class PoseBatch {
  private readonly link: BatchLink;
  private readonly bundle = new ByteWriter();
  private cancel: (() => void) | undefined;

  constructor(link: BatchLink) {
    this.link = link;
  }

  get isHolding(): boolean {
    return this.cancel !== undefined;
  }

  /** Returns false for a message that is to be sent by itself, now. */
  add(type: number, message: Uint8Array): boolean {
    const { link, bundle } = this;
    const { roomClock, batchInterval } = link;
    const untilTick =
      batchInterval && batchInterval - ((roomClock.now() + roomClock.roundTrip / 2) % batchInterval);
    const canWait = untilTick > link.pace * link.books[Tier.near].frameMs;
    if (!(canWait || this.isHolding) || bundle.length + message.length > MOST_HELD_BYTES) {
      this.flush();
      return false;
    }
    appendUplinkEntry(this.isHolding ? bundle : bundle.whole(0), type, message);
    this.cancel ??= link.clock.after(untilTick - LAST_MARGIN_MS, () => this.flush());
    if (!canWait) this.flush();
    return true;
  }

  flush(): void {
    const { link, bundle } = this;
    if (!this.cancel) return;
    this.cancel();
    this.cancel = undefined;
    link.bytesSent += bundle.length;
    if (link.isOpen) link.transport.sendBytes(Message.bundle, bundle.view());
    bundle.clear();
  }
}
