// What starts each datagram: its count, and what its sender has had of the other side's datagrams and packets.
import type { ByteReader, ByteWriter } from '../../codec/bytes.ts';
import type { DatagramMeter } from './datagram-meter.ts';
import type { PacketReceiver } from './packet-receiver.ts';
import { unwrapNumber } from './packets.ts';

const Flag = { probe: 1, echo: 2, loss: 4 } as const;
const LOSS_STEPS = 400;

export interface DatagramHeader {
  isProbe: boolean;
  count: number;
  /** The newest count that has come, if any has. */
  echo: number | undefined;
  /** The share of recent datagrams that did not come. */
  loss: number;
  /** The first packet that has not come whole, and a bit for each from that one on. */
  next: number;
  bits: Uint8Array;
}

/** The meter counts the datagram as sent. */
export function writeHeader(
  out: ByteWriter,
  isProbe: boolean,
  meter: DatagramMeter,
  receiver: PacketReceiver,
  now: number,
): ByteWriter {
  const { next, end } = receiver;
  const loss = Math.min(255, Math.round(meter.loss * LOSS_STEPS));
  const flags = (isProbe ? Flag.probe : 0) | (meter.heard < 0 ? 0 : Flag.echo) | (loss > 0 ? Flag.loss : 0);
  out
    .byte(flags | (Math.ceil((end - next) / 8) << 3))
    .byte(meter.noteSent(now))
    .byte(meter.heard & 255)
    .byte(next & 255)
    .byte((next >> 8) & 63);
  if (loss > 0) out.byte(loss);
  for (let first = next; first < end; first += 8) {
    let bits = 0;
    for (let bit = 0; bit < 8; bit++) if (receiver.has(first + bit)) bits |= 1 << bit;
    out.byte(bits);
  }
  return out;
}

/** `near` is the number of the next packet to be sent. */
export function readHeader(reader: ByteReader, near: number): DatagramHeader {
  const flags = reader.byte();
  const count = reader.byte();
  const echo = reader.byte();
  return {
    isProbe: (flags & Flag.probe) !== 0,
    count,
    echo: flags & Flag.echo ? echo : undefined,
    next: unwrapNumber(reader.byte() | (reader.byte() << 8), near),
    loss: flags & Flag.loss ? reader.byte() / LOSS_STEPS : 0,
    bits: reader.bytes(flags >> 3),
  };
}

export function acknowledges({ next, bits }: DatagramHeader, packetNumber: number): boolean {
  const bit = packetNumber - next;
  return bit < 0 || (bit >> 3 < bits.length && (bits[bit >> 3] & (1 << (bit & 7))) !== 0);
}
