// Chooses what to send a second time, before its loss can be known.
import { ByteWriter } from '../../codec/bytes.ts';
import { PARITY_SPAN, parityOf } from './packet-parity.ts';
import { EntryReader, type Packet } from './packets.ts';

/** This many of the nearest members come before the voices, since a frame is far smaller than a tick's speech. */
const BEFORE_VOICES = 2;
/** How many bytes the nearest members and the voices may borrow, so that what comes after them cannot starve them. */
const NEAREST_LOAN = 1000;
const VOICE_LOAN = 400;
const PARITY_LOAN = 800;
const PACKET_HEADER_BYTES = 3;

interface Part {
  key: number;
  bytes: number;
  /** Lower is sooner. */
  rank: number;
}

const out = new ByteWriter();

/**
 * The packet, or as much of it as `credit` bytes pay for: the nearest members, voices, the other near members, and
 * then the rest.
 */
function affordablePart(
  packet: Packet,
  credit: number,
  distanceTo: (id: number) => number,
): Packet | undefined {
  if (packet.bytes.length + PACKET_HEADER_BYTES <= credit) return packet;
  const members = new Map<number, Part>();
  const voices: Part[] = [];
  let hasRest = false;
  for (const entry = new EntryReader(packet.bytes); entry.next();) {
    const { id, key, kind } = entry;
    const bytes = entry.end - entry.start;
    if (id === 0 && kind === 0) voices.push({ key, bytes, rank: 0 });
    else if (id === 0) hasRest = true;
    else if (members.has(id)) members.get(id)!.bytes += bytes;
    else members.set(id, { key, bytes, rank: kind >> 1 === 0 ? distanceTo(id) : Infinity });
  }
  const near = [...members.values()]
    .filter(({ rank }) => rank < Infinity)
    .toSorted((a, b) => a.rank - b.rank);
  const keys = new Set<number>();
  let left = credit - PACKET_HEADER_BYTES;
  const take = (parts: Part[], loan: number): void => {
    for (const { key, bytes } of parts) {
      if (bytes > left + loan) return;
      keys.add(key);
      left -= bytes;
    }
  };
  // Sending a few large packets again must not leave the nearest with no repeats.
  take(near.slice(0, BEFORE_VOICES), NEAREST_LOAN + 3 * packet.bytes.length);
  take(voices, VOICE_LOAN);
  take(near.slice(BEFORE_VOICES), 0);
  if (keys.size === 0) return undefined;
  if (!hasRest && keys.size === members.size + voices.length) return packet;

  const entry = new EntryReader(packet.bytes);
  out.clear().whole(entry.time);
  while (entry.next()) if (keys.has(entry.key)) out.bytes(packet.bytes, entry.start, entry.end);
  return { number: packet.number, bytes: out.view(), endsBundle: false, isPartial: true };
}

function isVoiceOnly({ bytes }: Packet): boolean {
  for (const entry = new EntryReader(bytes); entry.next();)
    if (entry.id !== 0 || entry.kind !== 0) return false;
  return true;
}

export class RepeatChooser {
  private readonly distanceTo: (id: number) => number;
  /** A packet of voice that could not be repeated, and waits for the next to make a parity with. */
  private unpaired: Packet | undefined;

  constructor(distanceTo: (id: number) => number) {
    this.distanceTo = distanceTo;
  }

  /** What to send for a packet, given `credit` bytes. It is valid until the next call. */
  choose(packet: Packet, credit: number): Packet | undefined {
    const first = this.unpaired;
    const part = affordablePart(packet, credit, this.distanceTo);
    if ((part === packet && !first) || !isVoiceOnly(packet)) return part;
    const apart = packet.number - (first?.number ?? packet.number);
    if (!first || apart <= 0 || apart >= PARITY_SPAN) {
      this.unpaired = part === packet ? undefined : packet;
      return part === packet ? part : undefined;
    }
    this.unpaired = undefined;
    const parity = parityOf(first, packet);
    return parity.bytes.length <= credit + PARITY_LOAN ? parity : undefined;
  }
}
