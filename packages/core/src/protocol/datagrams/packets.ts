// A packet is a numbered part of a bundle that fits a datagram. It has a bundle's form, but each entry also says how
// many packets back its member's previous entry was. So a loss holds back only the streams that it touched.
import { ByteReader, ByteWriter } from '../../codec/bytes.ts';
import { SCALING_KIND } from '../bundle.ts';
import { MAX_DATAGRAM_BYTES } from './datagram-channel.ts';

/** What is left of a datagram after the longest headers. A packet with one larger entry goes on the WebSocket. */
export const MAX_PACKET_BYTES = MAX_DATAGRAM_BYTES - 40;
/** As an entry's `back`, it means "this many or more". */
export const FARTHEST_BACK = 15;
/** A packet's number travels modulo this. */
const NUMBER_COUNT = 1 << 14;
const ENDS_BUNDLE = NUMBER_COUNT;
const IS_PARTIAL = 2 * NUMBER_COUNT;
/** The factor on an entry's length in its header. */
const IN_BUNDLE = 8;
const IN_PACKET = 128;

export interface Packet {
  number: number;
  bytes: Uint8Array;
  /** Whether it is its bundle's last, and so counts as a bundle received. */
  endsBundle: boolean;
  /** Whether it is a copy with only some streams' entries. */
  isPartial: boolean;
}

/** The number nearest to `near` that has these low bits. */
export function unwrapNumber(bits: number, near: number): number {
  return near + ((bits - near + NUMBER_COUNT / 2) & (NUMBER_COUNT - 1)) - NUMBER_COUNT / 2;
}

export function writePacket(out: ByteWriter, { number, bytes, endsBundle, isPartial }: Packet): ByteWriter {
  const word = (number % NUMBER_COUNT) | (endsBundle ? ENDS_BUNDLE : 0) | (isPartial ? IS_PARTIAL : 0);
  return out
    .byte(word & 255)
    .byte(word >> 8)
    .whole(bytes.length)
    .bytes(bytes);
}

export function readPacket(reader: ByteReader, near: number): Packet {
  const word = reader.byte() | (reader.byte() << 8);
  return {
    number: unwrapNumber(word, near),
    bytes: reader.bytes(reader.whole()),
    endsBundle: (word & ENDS_BUNDLE) !== 0,
    isPartial: (word & IS_PARTIAL) !== 0,
  };
}

/** Steps through the entries of a packet or a bundle. An entry includes any scaling before it. */
export class EntryReader {
  readonly time: number;
  id = 0;
  /** Twice the tier, plus 1 for a keyframe. */
  kind = 0;
  /** 0 if the member's previous entry is in this packet. With the id 0, the count of such entries before it. */
  back = 0;
  /** Where the entry starts and ends. */
  start = 0;
  end = 0;
  private headerAt = 0;
  private bodyAt = 0;
  private readonly reader: ByteReader;
  private readonly isPacket: boolean;

  constructor(bytes: Uint8Array, form: 'packet' | 'bundle' = 'packet') {
    this.reader = new ByteReader(bytes);
    this.isPacket = form === 'packet';
    this.time = this.reader.whole();
  }

  /** Names what is repeated as one: all of a member's entries in a packet, or one entry with the id 0. */
  get key(): number {
    return this.id || -1 - this.back;
  }

  next(): boolean {
    const { reader, isPacket } = this;
    if (reader.done) return false;
    this.start = reader.at;
    for (;;) {
      this.id = reader.whole();
      reader.signed();
      this.headerAt = reader.at;
      const header = reader.whole();
      this.kind = header & 7;
      this.back = (header >> 3) & FARTHEST_BACK;
      const isScaling = this.id === 0 && this.kind === SCALING_KIND;
      this.bodyAt = reader.skip(Math.floor(header / (isPacket && !isScaling ? IN_PACKET : IN_BUNDLE)));
      this.end = reader.at;
      if (!isScaling) return true;
    }
  }

  /** Appends the entry in a packet's form if `back` is given, and else in a bundle's. */
  copyTo(out: ByteWriter, back?: number): ByteWriter {
    const { buffer } = this.reader;
    const length = this.end - this.bodyAt;
    return out
      .bytes(buffer, this.start, this.headerAt)
      .whole(this.kind + (back === undefined ? IN_BUNDLE * length : IN_PACKET * length + 8 * back))
      .bytes(buffer, this.bodyAt, this.end);
  }
}

/** Cuts one sender's bundles into packets. */
export class PacketSplitter {
  /** The next packet's number. */
  next = 0;
  /** By member: the recent packet that had their last entry. */
  private readonly lastPackets = new Map<number, number>();
  private readonly out = new ByteWriter();

  split(bundle: Uint8Array, isCounted: boolean): Packet[] {
    const { out, lastPackets } = this;
    const entry = new EntryReader(bundle, 'bundle');
    const packets: Packet[] = [];
    const emptyLength = out.clear().whole(entry.time).length;
    let unordered = 0;
    while (entry.next()) {
      // An entry's header may grow by a byte.
      const isFull = out.length + entry.end - entry.start >= MAX_PACKET_BYTES || unordered > FARTHEST_BACK;
      if (isFull && out.length > emptyLength) {
        packets.push(this.finish(false));
        out.length = emptyLength;
        unordered = 0;
      }
      const back = this.next - (lastPackets.get(entry.id) ?? -Infinity);
      entry.copyTo(out, entry.id === 0 ? unordered++ : Math.min(back, FARTHEST_BACK));
      lastPackets.set(entry.id, this.next);
    }
    packets.push(this.finish(isCounted));
    return packets;
  }

  private finish(endsBundle: boolean): Packet {
    const number = this.next++;
    if (number % 256 === 0)
      for (const [id, last] of this.lastPackets)
        if (number - last > FARTHEST_BACK) this.lastPackets.delete(id);
    return { number, bytes: this.out.view().slice(), endsBundle, isPartial: false };
  }
}
