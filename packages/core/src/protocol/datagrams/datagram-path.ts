// One end of the protocol that carries bundles as datagrams. docs/protocol.md has the wire form.
//
// Every packet arrives in the end, by one way or the other, so no stream ever needs a new keyframe. Whole bundles go on
// the WebSocket only after every earlier packet has, and packets go as datagrams only once the peer has had one that
// followed those bundles. So the two ways cannot overtake each other within a stream.
import { ByteReader, ByteWriter } from '../../codec/bytes.ts';
import type { Clock } from '../../util/clock.ts';
import { MAX_DATAGRAM_BYTES, type DatagramChannel } from './datagram-channel.ts';
import { acknowledges, readHeader, writeHeader, type DatagramHeader } from './datagram-header.ts';
import { DatagramMeter } from './datagram-meter.ts';
import { PacketIntake, ignoreMalformed } from './packet-intake.ts';
import { PACKET_WINDOW } from './packet-receiver.ts';
import { RepeatChooser } from './packet-repeats.ts';
import { MAX_PACKET_BYTES, PacketSplitter, writePacket, type Packet } from './packets.ts';
import type { PathOwner } from './path-owner.ts';

/** About what a datagram adds on the wire: 66 bytes of IPv4, UDP and QUIC, and for most a QUIC acknowledgement of 67. */
export const DATAGRAM_OVERHEAD_BYTES = 120;

const POLL_MS = 25;
/** How long an acknowledgement waits for a datagram that is going anyway. */
const ACK_DELAY_MS = 60;
const LEAST_ACK_GAP_MS = 15;
/** Hearing nothing for this long, while in doubt, means that the link was down both ways. */
const OUTAGE_MS = 150;
/** Datagrams that were sent closer together than this may well swap places, or be lost together. */
const SPACING_MS = 8;
/** How long after a loss packets are repeated. */
const LOSSY_MS = 12_000;
/** After this long, asking again is as quick as a repeat. */
const REPEAT_WITHIN_MS = 80;
/** Each packet earns this share of its size on the wire as credit, which all copies of packets spend. */
const REPAIR_SHARE = 0.28;
const MOST_CREDIT = 300;
/** Enough to send again what a short outage lost. Beyond it the path falls back. */
const MOST_DEBT = 60_000;
/** A lost packet is repeated even this far in debt. */
const LOST_LOAN = 3000;
/** A queue this long is congestion. So is loss behind a short one, for a while. Loss with no queue is the radio's. */
const QUEUE_MS = 150;
const SHORT_QUEUE_MS = 35;
const OVERFLOW_MS = 500;
/** Repeats and bursts of repairs would fill that queue again, so they pause for longer. */
const NO_REPEATS_MS = 5000;
/** A packet that is unacknowledged for this long goes on the WebSocket too, and then makes the path fall back. */
const OVERDUE_MS = 700;
const FALL_BACK_MS = 2000;
const PROBE_MS = { soon: 200, later: 1000, laterAfter: 5000 };
/** An idle path is probed this often, since QUIC and many routers forget one after 30 s. */
const KEEP_ALIVE_MS = 5000;
/** The wait before datagrams are tried again. It doubles while they keep failing. */
const RETRY_MS = { least: 1000, most: 30_000 };

export interface DatagramStats {
  /** Whether poses and voice are being sent as datagrams. */
  readonly isInUse: boolean;
  /** The share of recent datagrams that were lost, from 0 to 1: of those sent, and of those that the peer sent. */
  readonly sendLoss: number;
  readonly receiveLoss: number;
}

interface Unacknowledged {
  packet: Packet;
  firstSentAt: number;
  sentAt: number;
  isOnSocket: boolean;
  isRepeated: boolean;
  wasLost: boolean;
}

const datagram = new ByteWriter();
const repeats = new ByteWriter();

/** It lasts as long as its WebSocket, through any number of channels. */
export class DatagramPath implements DatagramStats {
  sendLoss = 0;
  /** `starting` sends packets on the WebSocket, and `doubted` sends them both ways. */
  private state: 'off' | 'starting' | 'on' | 'doubted' = 'off';
  private channel: DatagramChannel | undefined;
  private readonly clock: Clock;
  private readonly owner: PathOwner;
  private readonly meter = new DatagramMeter();
  private readonly splitter = new PacketSplitter();
  private readonly intake: PacketIntake;
  private readonly chooser = new RepeatChooser((id) => this.owner.distanceTo?.(id) ?? 0);
  private unacknowledged: Unacknowledged[] = [];
  private stopPolling: (() => void) | undefined;
  /** The first packet since the path last started. */
  private firstPacket = 0;
  private credit = 0;
  private lostAt = -Infinity;
  private overflowedAt = -Infinity;
  private ackDueAt = Infinity;
  private sentAt = -Infinity;
  /** When a datagram that calls for an answer was last sent. */
  private askedAt = -Infinity;
  /** When the path last started or fell back. */
  private changedAt = 0;
  private retryAt = -Infinity;
  private retryMs = RETRY_MS.least;

  constructor(clock: Clock, owner: PathOwner) {
    this.clock = clock;
    this.owner = owner;
    this.intake = new PacketIntake(owner);
  }

  get isInUse(): boolean {
    return this.state !== 'off';
  }

  get receiveLoss(): number {
    return this.meter.loss;
  }

  /** Whether more is being sent than gets through: datagrams queue or overflow a queue, or repairs do not keep up. */
  get isCongested(): boolean {
    const now = this.clock.now();
    const isBehind = now - this.unacknowledged[0]?.firstSentAt > this.meter.roundTrip + OVERDUE_MS;
    return (
      this.state === 'on' && (this.queueMs > QUEUE_MS || now - this.overflowedAt < OVERFLOW_MS || isBehind)
    );
  }

  /** How long this end's datagrams wait in a queue on their way. */
  private get queueMs(): number {
    return this.meter.queueMs - (this.owner.incomingQueueMs?.() ?? 0);
  }

  /** Starts to use a channel, or stops. It sets the channel's `onDatagram`, and never closes it. */
  setChannel(channel: DatagramChannel | undefined): void {
    if (this.channel) this.channel.onDatagram = () => {};
    this.stopPolling?.();
    this.fallBack();
    this.channel = channel;
    if (!channel) return;
    this.retryAt = -Infinity;
    channel.onDatagram = (bytes) => this.handleDatagram(bytes);
    this.stopPolling = this.clock.every(POLL_MS, () => this.poll());
    this.poll();
  }

  /** Call when the WebSocket has ended. */
  close(): void {
    this.unacknowledged = [];
    this.setChannel(undefined);
  }

  /** Returns false if the bundle is for the caller to send on the WebSocket, as it is. */
  send(bundle: Uint8Array, isCounted = true): boolean {
    const { next } = this.splitter;
    const span = next - (this.unacknowledged[0]?.packet.number ?? next) + bundle.length / MAX_PACKET_BYTES;
    if (span > PACKET_WINDOW / 2 || this.credit < -MOST_DEBT) this.fallBack();
    if (this.state === 'off') {
      this.earn(bundle.length);
      return false;
    }
    const now = this.clock.now();
    for (const packet of this.splitter.split(bundle, isCounted)) {
      const sent = {
        packet,
        firstSentAt: now,
        sentAt: now,
        isOnSocket: false,
        isRepeated: false,
        wasLost: false,
      };
      this.earn(packet.bytes.length);
      if (this.state === 'starting' || packet.bytes.length > MAX_PACKET_BYTES) this.sendOnSocket(sent, false);
      else {
        this.sendWithRepeats(packet, now);
        if (this.state === 'doubted') this.sendOnSocket(sent);
      }
      this.unacknowledged.push(sent);
    }
    return true;
  }

  /** Sends on the WebSocket whatever may not have arrived, so that the next message there comes after it. */
  flush(): void {
    for (const sent of this.unacknowledged) this.sendOnSocket(sent);
  }

  /** Takes a `Message.packet`. */
  handlePacket(bytes: Uint8Array): void {
    this.ackDueAt = Math.min(this.ackDueAt, this.clock.now() + ACK_DELAY_MS);
    this.intake.takeFromSocket(bytes);
  }

  /** Passes on the entries that need wait no longer. */
  release(): void {
    this.intake.release();
  }

  private handleDatagram(bytes: Uint8Array): void {
    if (!this.owner.admit(bytes.length) || bytes.length > MAX_DATAGRAM_BYTES) return;
    ignoreMalformed(() => {
      const { meter, intake } = this;
      const { receiver } = intake;
      const now = this.clock.now();
      const reader = new ByteReader(bytes);
      const header = readHeader(reader, this.splitter.next);
      const { count, echo, loss } = header;
      const packets = intake.readPackets(reader);
      if (header.next > this.splitter.next) return;

      this.acknowledge(header);
      if (packets.length > 0 || header.isProbe) this.ackDueAt = Math.min(this.ackDueAt, now + ACK_DELAY_MS);
      const endsOutage = this.state === 'doubted' && now - meter.heardAt > OUTAGE_MS;
      if (meter.noteHeard(count, now)) {
        if (loss > this.sendLoss) this.handleLoss(now);
        this.sendLoss = loss;
        if (echo !== undefined && meter.noteEcho(echo, now)) this.handleEcho(now);
        // The link came back one trip ago. Waiting for an echo to prove it would take another.
        if (endsOutage) this.resend(now - meter.leastRoundTrip / 2, now);
      }
      let { end } = receiver;
      intake.take(packets);
      while (end < receiver.end && receiver.has(end)) end++;
      // A new gap is told at once, which asks for its packets again.
      if (end < receiver.end && now - this.sentAt >= LEAST_ACK_GAP_MS) this.sendRepair(this.begin(now));
      if (receiver.next < receiver.end && packets.length > 0)
        this.ackDueAt = Math.min(this.ackDueAt, now + POLL_MS);
    });
  }

  private acknowledge(header: DatagramHeader): void {
    const { unacknowledged } = this;
    let kept = 0;
    for (const sent of unacknowledged)
      if (!acknowledges(header, sent.packet.number)) unacknowledged[kept++] = sent;
    unacknowledged.length = kept;
    if (this.state === 'starting' && header.next > this.firstPacket) this.state = 'on';
  }

  private handleLoss(now: number): void {
    this.lostAt = now;
    if (this.queueMs <= SHORT_QUEUE_MS) return;
    this.overflowedAt = now;
    this.owner.handleOverflow?.();
  }

  /** Datagrams get through both ways. Whatever was sent before the one that is echoed, and has not come, is lost. */
  private handleEcho(now: number): void {
    if (this.state === 'off' && now >= this.retryAt && this.credit >= -LOST_LOAN) {
      this.state = 'starting';
      this.firstPacket = this.splitter.next;
      this.changedAt = now;
    }
    if (this.state === 'doubted') this.state = 'on';
    if (this.state === 'on') this.resend(this.meter.echoedSentAt - SPACING_MS, now);
  }

  /** Sends again what is unacknowledged, and was last sent by `lostBy`. */
  private resend(lostBy: number, now: number): void {
    let out: ByteWriter | undefined;
    for (const sent of this.unacknowledged) {
      const { packet } = sent;
      if (sent.sentAt > lostBy || packet.bytes.length > MAX_PACKET_BYTES) continue;
      if (this.credit < -MOST_DEBT) break;
      if (out && out.length + packet.bytes.length > MAX_PACKET_BYTES) {
        if (now - this.overflowedAt < NO_REPEATS_MS) break;
        this.sendRepair(out);
        out = undefined;
      }
      out = writePacket(out ?? this.begin(now), packet);
      sent.sentAt = now;
      sent.wasLost = true;
      sent.isRepeated = false;
    }
    if (out) this.sendRepair(out);
  }

  private poll(): void {
    const { meter, unacknowledged } = this;
    const now = this.clock.now();
    if (now - unacknowledged[0]?.firstSentAt > FALL_BACK_MS) this.fallBack();
    if (this.state === 'on') {
      const unanswered = unacknowledged.find((sent) => !sent.isOnSocket);
      if (unanswered && meter.isSilent(unanswered.firstSentAt, now)) this.state = 'doubted';
      for (const sent of unacknowledged)
        if (this.state === 'doubted' || now - sent.firstSentAt > meter.roundTrip + OVERDUE_MS)
          this.sendOnSocket(sent);
    }
    const isLong = this.state === 'off' && now - this.changedAt > PROBE_MS.laterAfter;
    const probeMs = isLong ? PROBE_MS.later : PROBE_MS.soon;
    const isUnsure = this.state === 'off' ? now >= this.retryAt : this.state === 'doubted';
    if (now - this.askedAt >= (isUnsure ? probeMs : KEEP_ALIVE_MS)) {
      this.askedAt = now;
      this.sendDatagram(this.begin(now, true));
    } else if (now >= this.ackDueAt) this.sendDatagram(this.begin(now));
  }

  private fallBack(): void {
    const now = this.clock.now();
    if (this.state !== 'off') {
      if (now - this.changedAt > RETRY_MS.most) this.retryMs = RETRY_MS.least;
      this.retryAt = now + this.retryMs;
      this.retryMs = Math.min(2 * this.retryMs, RETRY_MS.most);
    }
    this.state = 'off';
    this.changedAt = now;
    this.flush();
    this.unacknowledged = [];
  }

  private sendWithRepeats(packet: Packet, now: number): void {
    this.askedAt = now;
    repeats.clear();
    const isLossy = now - this.lostAt < LOSSY_MS && now - this.overflowedAt > NO_REPEATS_MS;
    if (isLossy && this.state === 'on' && !this.isCongested) this.writeRepeats(now);
    if (repeats.length > 0 && repeats.length + packet.bytes.length > MAX_PACKET_BYTES) {
      this.credit -= DATAGRAM_OVERHEAD_BYTES;
      this.sendDatagram(this.begin(now).bytes(repeats.buffer, 0, repeats.length));
      repeats.clear();
    }
    this.sendDatagram(writePacket(this.begin(now).bytes(repeats.buffer, 0, repeats.length), packet));
  }

  private writeRepeats(now: number): void {
    for (const sent of this.unacknowledged) {
      const age = now - sent.sentAt;
      if (sent.isRepeated || age < SPACING_MS || age > REPEAT_WITHIN_MS) continue;
      sent.isRepeated = true;
      const copy = this.chooser.choose(sent.packet, this.credit + (sent.wasLost ? LOST_LOAN : 0));
      const before = repeats.length;
      if (!copy || before + copy.bytes.length > MAX_PACKET_BYTES) continue;
      this.credit -= writePacket(repeats, copy).length - before;
      if (!copy.isPartial) sent.sentAt = now;
    }
  }

  private sendOnSocket(sent: Unacknowledged, isCopy = true): void {
    if (sent.isOnSocket) return;
    sent.isOnSocket = true;
    // In an outage, TCP has to send its copy twice.
    if (isCopy) this.credit -= 2 * sent.packet.bytes.length + DATAGRAM_OVERHEAD_BYTES;
    this.owner.sendPacket(writePacket(datagram.clear(), sent.packet).view());
  }

  private earn(bytes: number): void {
    const earned = REPAIR_SHARE * (bytes + DATAGRAM_OVERHEAD_BYTES);
    this.credit = Math.min(this.credit, MOST_CREDIT) + earned;
  }

  /** Starts a datagram with its header, which acknowledges all that has come. */
  private begin(now: number, isProbe = false): ByteWriter {
    this.ackDueAt = Infinity;
    this.sentAt = now;
    return writeHeader(datagram.clear(), isProbe, this.meter, this.intake.receiver, now);
  }

  private sendRepair(out: ByteWriter): void {
    this.credit = Math.max(this.credit - out.length - DATAGRAM_OVERHEAD_BYTES, -2 * MOST_DEBT);
    this.sendDatagram(out);
  }

  private sendDatagram(out: ByteWriter): void {
    if (!this.channel) return;
    this.owner.noteSent(out.length);
    this.channel.send(out.view());
  }
}
