import { ByteReader } from '../../codec/bytes.ts';
import { StreamError } from '../../codec/codebook.ts';
import { ParityDecoder, isParity } from './packet-parity.ts';
import { PacketReceiver } from './packet-receiver.ts';
import { EntryReader, readPacket, type Packet } from './packets.ts';
import type { PathOwner } from './path-owner.ts';

/** The most partial copies and parities that are taken from one datagram. Each costs work, however often it comes. */
const MOST_COPIES = 8;

/** Checks the peer's packets, restores lost ones from parities, and gives the owner the bundles that result. */
export class PacketIntake {
  readonly receiver: PacketReceiver;
  private readonly owner: PathOwner;
  private readonly parities = new ParityDecoder();

  constructor(owner: PathOwner) {
    this.owner = owner;
    this.receiver = new PacketReceiver((id, isKeyframe) => owner.isUsable?.(id, isKeyframe) ?? true);
  }

  /** Takes one packet that came on the WebSocket. */
  takeFromSocket(bytes: Uint8Array): void {
    ignoreMalformed(() => this.take([this.checked(readPacket(new ByteReader(bytes), this.receiver.next))]));
  }

  /** Checks all of them, so that a malformed datagram changes nothing. */
  readPackets(reader: ByteReader): Packet[] {
    const packets = [];
    for (let copies = 0; !reader.done;) {
      const packet = readPacket(reader, this.receiver.next);
      if (packet.isPartial && ++copies > MOST_COPIES) continue;
      packets.push(isParity(packet) ? packet : this.checked(packet));
    }
    return packets;
  }

  take(packets: Packet[]): void {
    const takeOne = (packet: Packet): void => {
      if (!this.receiver.take(packet)) return;
      this.parities.keep(packet);
      if (packet.endsBundle) this.owner.countBundle?.();
    };
    for (const packet of packets) {
      if (!isParity(packet)) takeOne(packet);
      else
        ignoreMalformed(() => {
          const restored = this.parities.restore(packet);
          if (restored) takeOne(this.checked(restored));
        });
    }
    this.release();
  }

  release(): void {
    this.receiver.release();
    for (const bundle of this.receiver.bundles.splice(0)) this.owner.handleBundle(bundle);
  }

  private checked(packet: Packet): Packet {
    for (let entry = new EntryReader(packet.bytes), index = 0; entry.next(); index++)
      if (this.owner.allows?.(entry.id, index) === false) throw new StreamError('an entry is not allowed');
    return packet;
  }
}

export function ignoreMalformed(read: () => void): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof StreamError)) throw error;
  }
}
