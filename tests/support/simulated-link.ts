// A seeded network between two hosts, on any clock: datagrams, and a model of TCP over the same wires.
import {
  DATAGRAM_OVERHEAD_BYTES,
  MAX_DATAGRAM_BYTES,
  seededRandom,
  type Clock,
  type DatagramChannel,
} from '@kinroom/core';

/** Each way alike. They may be changed at any time. Times are in milliseconds, and shares from 0 to 1. */
export interface LinkConditions {
  delay: number;
  /** Up to this much more delay, at random. It keeps the order. */
  jitter: number;
  loss: number;
  /** The mean number of packets that are lost in a row. */
  burst: number;
  duplicates: number;
  /** The share of packets that others overtake, by up to `reorderBy`. */
  reordered: number;
  reorderBy: number;
  bytesPerSecond: number;
  /** A packet that would wait longer than this for bandwidth is dropped. */
  queue: number;
  /** Nothing gets through for `outage` at the end of each `outageEvery`. */
  outage: number;
  outageEvery: number;
  blocksDatagrams: boolean;
}

export const CLEAN_LINK: Readonly<LinkConditions> = {
  delay: 40,
  jitter: 0,
  loss: 0,
  burst: 1,
  duplicates: 0,
  reordered: 0,
  reorderBy: 50,
  bytesPerSecond: Infinity,
  queue: 500,
  outage: 0,
  outageEvery: Infinity,
  blocksDatagrams: false,
};

/** One direction of a link. */
export class Wire {
  /** All that was sent, with its headers. */
  bytes = 0;
  private readonly link: SimulatedLink;
  private readonly random: () => number;
  private freeAt = 0;
  private lastArrival = 0;
  private wasLost = false;

  constructor(link: SimulatedLink, seed: number) {
    this.link = link;
    this.random = seededRandom(seed);
  }

  carry(bytes: number, arrive: () => void): void {
    const { random } = this;
    const { clock, conditions: c } = this.link;
    const now = clock.now();
    this.bytes += bytes;
    if (this.freeAt - now > c.queue) return;
    this.freeAt = Math.max(now, this.freeAt) + (1000 * bytes) / c.bytesPerSecond;
    const staying = c.burst > 1 ? 1 - 1 / c.burst : c.loss;
    this.wasLost = random() < (this.wasLost ? staying : (c.loss * (1 - staying)) / (1 - c.loss));
    if (c.loss >= 1 || this.wasLost || now % c.outageEvery >= c.outageEvery - c.outage) return;
    this.lastArrival = Math.max(this.lastArrival, this.freeAt + c.delay + c.jitter * random());
    const wait = this.lastArrival - now;
    clock.after(wait + (random() < c.reordered ? c.reorderBy * random() : 0), arrive);
    if (random() < c.duplicates) clock.after(wait + c.reorderBy * random(), arrive);
  }
}

/** IPv4 and TCP with timestamps; and a TLS record, a WebSocket frame and Colyseus's header. */
const TCP_HEADER_BYTES = 52;
const MESSAGE_HEADER_BYTES = 28;
const SEGMENT_BYTES = 1448;
const LEAST_TIMEOUT_MS = 200;

interface Segment {
  bytes: number;
  sentAt: number;
  deliver: (() => void) | undefined;
}

/**
 * One direction of a TCP connection as Linux runs it: selective acknowledgements, RACK (RFC 8985), a timeout that
 * doubles, and delivery in order. It has no congestion window, so under heavy loss real TCP does worse. Its
 * acknowledgements ride free on the other direction's segments.
 */
export class SimulatedStream {
  private readonly clock: Clock;
  private readonly forth: Wire;
  private readonly back: Wire;
  private readonly unacknowledged = new Map<number, Segment>();
  private readonly arrived = new Map<number, Segment>();
  private sent = 0;
  private delivered = 0;
  private roundTrip = 100;
  private backOff = 1;
  private cancelTimeout: (() => void) | undefined;
  private isClosed = false;

  constructor(clock: Clock, forth: Wire, back: Wire) {
    this.clock = clock;
    this.forth = forth;
    this.back = back;
  }

  /** Sends a message of this size. */
  send(bytes: number, deliver: () => void): void {
    for (let left = bytes + MESSAGE_HEADER_BYTES; left > 0 && !this.isClosed; left -= SEGMENT_BYTES) {
      const isLast = left <= SEGMENT_BYTES;
      const segment = {
        bytes: Math.min(left, SEGMENT_BYTES),
        sentAt: 0,
        deliver: isLast ? deliver : undefined,
      };
      this.unacknowledged.set(this.sent, segment);
      this.transmit(this.sent++, segment);
    }
    if (!this.cancelTimeout) this.restartTimeout();
  }

  close(): void {
    this.isClosed = true;
    this.unacknowledged.clear();
  }

  private transmit(number: number, segment: Segment): void {
    const sentAt = (segment.sentAt = this.clock.now());
    this.forth.carry(segment.bytes + TCP_HEADER_BYTES, () => {
      if (number >= this.delivered) this.arrived.set(number, segment);
      for (let next; !this.isClosed && (next = this.arrived.get(this.delivered));) {
        this.arrived.delete(this.delivered++);
        next.deliver?.();
      }
      const [delivered, beyond] = [this.delivered, new Set(this.arrived.keys())];
      this.back.carry(0, () => this.acknowledge(delivered, beyond, sentAt));
    });
  }

  private acknowledge(delivered: number, beyond: Set<number>, echoedAt: number): void {
    const before = this.unacknowledged.size;
    this.roundTrip += (this.clock.now() - echoedAt - this.roundTrip) / 8;
    for (const [number, segment] of this.unacknowledged) {
      if (number < delivered || beyond.has(number)) this.unacknowledged.delete(number);
      else if (segment.sentAt + this.roundTrip / 4 < echoedAt) this.transmit(number, segment);
    }
    if (this.unacknowledged.size === before) return;
    this.backOff = 1;
    this.restartTimeout();
  }

  private restartTimeout(): void {
    this.cancelTimeout?.();
    this.cancelTimeout = undefined;
    if (this.unacknowledged.size === 0) return;
    this.cancelTimeout = this.clock.after(this.backOff * (this.roundTrip + LEAST_TIMEOUT_MS), () => {
      const [oldest] = this.unacknowledged;
      if (oldest) this.transmit(...oldest);
      this.backOff *= 2;
      this.restartTimeout();
    });
  }
}

export class SimulatedLink {
  readonly clock: Clock;
  readonly conditions: LinkConditions;
  /** To the server, and from it. */
  readonly up: Wire;
  readonly down: Wire;

  constructor(clock: Clock, seed: number, conditions: Partial<LinkConditions> = {}) {
    this.clock = clock;
    this.conditions = { ...CLEAN_LINK, ...conditions };
    this.up = new Wire(this, 7919 * seed + 1);
    this.down = new Wire(this, 104_729 * seed + 2);
  }

  /** The two directions of a new WebSocket. */
  connect(): { up: SimulatedStream; down: SimulatedStream } {
    const { clock, up, down } = this;
    return { up: new SimulatedStream(clock, up, down), down: new SimulatedStream(clock, down, up) };
  }

  /** The two ends of a new channel. */
  openChannel(): { client: DatagramChannel; server: DatagramChannel } {
    let isOpen = true;
    const end = (wire: Wire, peer: () => DatagramChannel): DatagramChannel => ({
      onDatagram: () => {},
      onClose: () => {},
      close: () => void (isOpen = false),
      send: (bytes) => {
        if (bytes.length > MAX_DATAGRAM_BYTES) throw new Error(`a datagram has ${bytes.length} bytes`);
        const copy = bytes.slice();
        if (isOpen && !this.conditions.blocksDatagrams)
          wire.carry(copy.length + DATAGRAM_OVERHEAD_BYTES, () => isOpen && peer().onDatagram(copy.slice()));
      },
    });
    const client: DatagramChannel = end(this.up, () => server);
    const server: DatagramChannel = end(this.down, () => client);
    return { client, server };
  }
}
