import { ByteWriter } from '../../codec/bytes.ts';
import { EntryReader, FARTHEST_BACK, type Packet } from './packets.ts';

/** How far past the first missing packet another is taken. */
export const PACKET_WINDOW = 240;

const scratch = new ByteWriter();

/** An entry that waits for an earlier one, or until it is usable. */
interface Held {
  number: number;
  id: number;
  back: number;
  time: number;
  isKeyframe: boolean;
  bytes: Uint8Array;
}

/** Turns packets, in any order and any number of times, into bundles with each entry once and each stream in order. */
export class PacketReceiver {
  /** The first packet that has not come whole, and the one after the last that has. */
  next = 0;
  end = 0;
  /** What is ready, for the caller to take. */
  readonly bundles: Uint8Array[] = [];
  private readonly isUsable: (id: number, isKeyframe: boolean) => boolean;
  /** Those after `next` that have come whole. */
  private readonly whole = new Set<number>();
  /** By packet: the keys of the entries that partial copies have brought. */
  private readonly partial = new Map<number, number[]>();
  /** By member: the recent packet whose entries were passed on last. */
  private readonly lastPackets = new Map<number, number>();
  /** In the order of sending. */
  private held: Held[] = [];
  private readonly out = new ByteWriter();
  private outTime = -1;

  constructor(isUsable: (id: number, isKeyframe: boolean) => boolean) {
    this.isUsable = isUsable;
  }

  has(number: number): boolean {
    return number < this.next || this.whole.has(number);
  }

  /** Returns whether the packet is new and whole. Its form must have been checked. Call `release` afterwards. */
  take({ number, bytes, isPartial }: Packet): boolean {
    if (this.has(number) || number >= this.next + PACKET_WINDOW) return false;
    const known = this.partial.get(number);
    if (isPartial) this.partial.set(number, known?.slice() ?? []);
    else this.noteWhole(number);
    const entry = new EntryReader(bytes);
    let at = this.held.findLastIndex((held) => held.number <= number) + 1;
    while (entry.next()) {
      const { id, back, time, key } = entry;
      const isKeyframe = (entry.kind & 1) === 1;
      if (known?.includes(key)) continue;
      if (isPartial) this.partial.get(number)!.push(key);
      if (id === 0 || (this.held.length === 0 && this.mayPass(id, number, back, isKeyframe)))
        entry.copyTo(this.bundleAt(time));
      else
        this.held.splice(at++, 0, {
          number,
          id,
          back,
          time,
          isKeyframe,
          bytes: entry.copyTo(scratch.clear()).view().slice(),
        });
    }
    return !isPartial;
  }

  /** Passes on what need wait no longer. */
  release(): void {
    if (this.held.length > 0) {
      const waiting = new Set<number>();
      this.held = this.held.filter(({ number, id, back, time, isKeyframe, bytes }) => {
        if (waiting.has(id) || !this.mayPass(id, number, back, isKeyframe)) waiting.add(id);
        else this.bundleAt(time).bytes(bytes);
        return waiting.has(id);
      });
    }
    this.finishBundle();
  }

  /** Whether an entry is its stream's next, given that no earlier one is held. If so, it counts as passed on. */
  private mayPass(id: number, number: number, back: number, isKeyframe: boolean): boolean {
    const previous = number - back;
    const follows = previous < this.next || (back < FARTHEST_BACK && this.lastPackets.get(id) === previous);
    if (!follows || !this.isUsable(id, isKeyframe)) return false;
    this.lastPackets.set(id, number);
    return true;
  }

  private noteWhole(number: number): void {
    this.partial.delete(number);
    this.whole.add(number);
    this.end = Math.max(this.end, number + 1);
    while (this.whole.delete(this.next)) this.next++;
    if (number % 256 === 0)
      for (const [id, last] of this.lastPackets) if (last < this.next) this.lastPackets.delete(id);
  }

  private bundleAt(time: number): ByteWriter {
    if (time === this.outTime) return this.out;
    this.finishBundle();
    this.outTime = time;
    return this.out.whole(time);
  }

  private finishBundle(): void {
    if (this.out.length > 0) this.bundles.push(this.out.view().slice());
    this.out.clear();
    this.outTime = -1;
  }
}
