import {
  ByteWriter,
  SEQUENCE_COUNT,
  StreamDecoder,
  StreamError,
  readPoseMessage,
  writeBundleEntry,
  writeSnapshot,
  type Codebook,
  type Frame,
  type PoseMessage,
} from '@kinroom/core';

/** A sender may spend twice the stream's rate, and save up for the burst that follows a stall. */
const ALLOWANCE_A_MS = 0.06;
const MAX_ALLOWANCE = 180;
const KEY_COST = 6;
/** More frames than this in one tick are the past: listeners get a snapshot of the last instead. */
const MAX_FRAMES_A_TICK = 20;
const MAX_AHEAD_MS = 1000;

/** One member's stream as the room receives it. Decoding it once both checks it and keeps a snapshot to hand. */
export class Uplink {
  readonly id: number;
  readonly decoder: StreamDecoder;
  /** This tick's bundle entries, the same for every listener. */
  readonly entries = new ByteWriter();
  /** Whether `entries` needs nothing heard before it. */
  startsWithKey = false;
  private readonly arrived: PoseMessage[] = [];
  private snapshot: Frame | undefined;
  private time = -1;
  /** The sequence number that must come next; -1 while only a snapshot will do. */
  private expected = -1;
  private allowance = MAX_ALLOWANCE;
  private allowanceTime = 0;

  constructor(id: number, book: Codebook) {
    this.id = id;
    this.decoder = new StreamDecoder(book);
  }

  get hasFrames(): boolean {
    return this.arrived.length > 0;
  }

  /** Returns why the message was refused, if it was. Listeners then keep the last good pose. */
  receive(bytes: Uint8Array, now: number): string | undefined {
    try {
      this.accept(readPoseMessage(bytes), now);
      return undefined;
    } catch (error) {
      if (!(error instanceof StreamError)) throw error;
      this.expected = -1;
      return error.message;
    }
  }

  /** Turns the frames that have arrived into this tick's `entries`. */
  startTick(tickTime: number): void {
    const { arrived, entries } = this;
    entries.clear();
    this.startsWithKey = arrived.length > MAX_FRAMES_A_TICK || (arrived.length > 0 && arrived[0].isKey);
    if (arrived.length > MAX_FRAMES_A_TICK) this.writeSnapshot(entries, tickTime);
    else for (const frame of arrived) writeBundleEntry(entries, this.id, tickTime - frame.time, frame);
    arrived.length = 0;
  }

  /** An entry that stands for everything so far, this tick's entries included. */
  writeSnapshot(out: ByteWriter, tickTime: number): void {
    this.snapshot ??= { isKey: true, bytes: writeSnapshot(this.decoder.state) };
    writeBundleEntry(out, this.id, tickTime - this.time, this.snapshot);
  }

  private accept(message: PoseMessage, now: number): void {
    if (!message.isKey && message.sequence !== this.expected) throw new StreamError('it is out of order');
    if (message.time <= this.time) throw new StreamError('its time is not after the last');
    if (message.time > now + MAX_AHEAD_MS) throw new StreamError('its time is in the future');
    this.allowance = Math.min(MAX_ALLOWANCE, this.allowance + (now - this.allowanceTime) * ALLOWANCE_A_MS);
    this.allowanceTime = now;
    const cost = message.isKey ? KEY_COST : 1;
    if (this.allowance < cost) throw new StreamError('poses are coming too fast');
    this.allowance -= cost;
    if (!this.decoder.decode(message.isKey, message.bytes)) throw new StreamError('it holds no valid pose');
    this.expected = (message.sequence + 1) % SEQUENCE_COUNT;
    this.time = message.time;
    this.snapshot = undefined;
    this.arrived.push(message);
  }
}
