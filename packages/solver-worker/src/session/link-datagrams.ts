// The client's end of a datagram path. A page's worker loads it on use, so nothing else in a session may import it.
import {
  ByteReader,
  ByteWriter,
  DatagramPath,
  Message,
  writeUplinkBundle,
  type Clock,
  type DatagramChannel,
  type DatagramStats,
} from '@kinroom/core';
import type { Link, LinkDatagrams } from './link.ts';
import type { MessageType } from './transport.ts';

/** Under congestion the pace is raised this often, up to the limit. It is lowered after a longer time without. */
const SLOWING_MS = 600;
const QUICKENING_MS = 4000;
const SLOWEST_PACE = 6;
/** A bundle this old says nothing of the queue now. */
const IDLE_MS = 2000;

class ClientPath implements LinkDatagrams {
  pace = 1;
  readonly path: DatagramPath;
  private readonly link: Link;
  private readonly clock: Clock;
  private readonly out = new ByteWriter();
  /** Ids rise, so a member with a higher one is yet to be listed, and one with a lower may have left. */
  private highestId = 0;
  /** Since when the path has been congested, or clear, with the pace unchanged. */
  private since = 0;
  private wasCongested = false;
  /** The newest bundle's time, and how long it queued on its way. */
  private tickTime = -Infinity;
  private downQueueMs = 0;

  constructor(link: Link, clock: Clock) {
    this.link = link;
    this.clock = clock;
    this.path = new DatagramPath(clock, {
      sendPacket: (bytes) => link.sendBytes(Message.packet, bytes),
      handleBundle: (bundle) => this.handleBundle(bundle),
      incomingQueueMs: () => (link.roomClock.now() - this.tickTime < IDLE_MS ? this.downQueueMs : 0),
      countBundle: () => link.countBundle(),
      admit: (bytes) => {
        link.bytesReceived += bytes;
        return true;
      },
      noteSent: (bytes) => void (link.bytesSent += bytes),
      // The keyframe that ends a block may overtake the notice of it, and be all that comes from someone who is still.
      isUsable: (id, isKeyframe) => id <= this.highestId && !(isKeyframe && link.hidden.has(id)),
    });
    this.handleRoster();
  }

  send(type: MessageType, payload: unknown): boolean {
    const { path } = this;
    if (type === Message.pose || type === Message.scaledPose) this.followCongestion();
    const bytes = type === Message.ack ? Uint8Array.of(payload as number) : payload;
    const bundle = bytes instanceof Uint8Array && writeUplinkBundle(this.out, type as number, bytes);
    return bundle instanceof Uint8Array && path.send(bundle, false);
  }

  handleRoster(): void {
    for (const { id } of this.link.transport.roster.values()) this.highestId = Math.max(this.highestId, id);
    this.path.release();
  }

  private handleBundle(bundle: Uint8Array): void {
    const { roomClock, listener } = this.link;
    const tickTime = new ByteReader(bundle).whole();
    if (tickTime > this.tickTime) {
      this.tickTime = tickTime;
      this.downQueueMs = Math.max(0, roomClock.now() - tickTime - roomClock.roundTrip / 2);
    }
    listener.handleMessage(Message.bundle, bundle);
  }

  private followCongestion(): void {
    const { isCongested } = this.path;
    const now = this.clock.now();
    if (isCongested !== this.wasCongested) this.since = now;
    this.wasCongested = isCongested;
    if (now - this.since < (isCongested ? SLOWING_MS : QUICKENING_MS)) return;
    this.since = now;
    this.pace = isCongested ? Math.min(this.pace + 1, SLOWEST_PACE) : Math.max(this.pace - 1, 1);
  }
}

/**
 * Gives an open link a channel, or takes it away. The caller keeps its `onClose`, and closes it. The link's end takes
 * it away too. The result, which is also `link.datagrams.path`, stays up to date.
 */
export function setLinkChannel(link: Link, channel: DatagramChannel | undefined): DatagramStats {
  const { path } = (link.datagrams ??= new ClientPath(link, link.clock));
  path.setChannel(link.isOpen ? channel : undefined);
  return path;
}
