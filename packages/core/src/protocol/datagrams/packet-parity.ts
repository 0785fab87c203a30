// A parity is two packets XORed, from which either can be restored given the other. It costs half of repeating both.
import { ByteReader, ByteWriter } from '../../codec/bytes.ts';
import { readPacket, writePacket, type Packet } from './packets.ts';

/** The two packets' numbers differ by less than this. */
export const PARITY_SPAN = 16;

const one = new ByteWriter();
const other = new ByteWriter();

/** The shorter counts as padded with zeros. */
function xor(a: Uint8Array, b: Uint8Array): Uint8Array {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  return long.map((byte, i) => (i < short.length ? byte ^ short[i] : byte));
}

/** A partial copy never ends a bundle, so both flags together mark a parity. */
export function isParity({ isPartial, endsBundle }: Packet): boolean {
  return isPartial && endsBundle;
}

export function parityOf(first: Packet, second: Packet): Packet {
  const sum = xor(writePacket(one.clear(), first).view(), writePacket(other.clear(), second).view());
  const bytes = one
    .clear()
    .byte(second.number - first.number)
    .bytes(sum)
    .view();
  return { number: second.number, bytes, isPartial: true, endsBundle: true };
}

/** Keeps the last packets that came whole, to restore others with. */
export class ParityDecoder {
  private readonly recent: (Packet | undefined)[] = [];

  keep(packet: Packet): void {
    this.recent[packet.number % (2 * PARITY_SPAN)] = packet;
  }

  /** One of a parity's packets, if only the other has come. Its entries have yet to be checked. */
  restore({ number, bytes }: Packet): Packet | undefined {
    const reader = new ByteReader(bytes);
    const [first, second] = [this.find(number - reader.byte()), this.find(number)];
    if ((first === undefined) === (second === undefined)) return undefined;
    const known = writePacket(one.clear(), (first ?? second)!).view();
    const packet = readPacket(new ByteReader(xor(bytes.subarray(reader.at), known)), number);
    return packet.isPartial ? undefined : packet;
  }

  private find(number: number): Packet | undefined {
    const packet = this.recent[number % (2 * PARITY_SPAN)];
    return packet?.number === number ? packet : undefined;
  }
}
