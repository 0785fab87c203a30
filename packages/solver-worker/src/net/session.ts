import { type Pose, type BundleReader, type RosterEntry } from '@kinroom/core';
import { Connection, type ConnectOptions } from './connection.ts';
import { Peer } from './peer.ts';
import { Sender } from './sender.ts';

export interface SessionEvents {
  join?(peer: Peer): void;
  leave?(peer: Peer): void;
  /** The peer wears something else. */
  appearance?(peer: Peer): void;
  /** A frame has been decoded into `pose`. Both arguments are reused. */
  frame?(peer: Peer, entry: BundleReader, pose: Pose): void;
  lost?(cause: string): void;
}

/** Frames this much older than a round trip sat out a stall. They keep a stream whole, but are not shown. */
const STALE_MS = 700;

/** Being in a room, with no page: one stream out, and everyone else's decoded and played out. */
export class Session {
  readonly connection: Connection;
  readonly peers = new Map<number, Peer>();
  sender!: Sender;
  private readonly events: SessionEvents;

  private constructor(events: SessionEvents) {
    this.events = events;
    this.connection = new Connection({
      roster: (members) => this.updateRoster(members),
      bundle: (bundle) => this.hear(bundle),
      restart: () => this.sender.restart(),
      lost: (cause) => events.lost?.(cause),
    });
  }

  /** `join` is called for those already in the room before this resolves. */
  static async open(options: ConnectOptions, events: SessionEvents = {}): Promise<Session> {
    const session = new Session(events);
    await session.connection.open(options);
    session.sender = new Sender(session.connection);
    return session;
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  private updateRoster(members: readonly RosterEntry[]): void {
    const present = new Set(members.map((member) => member.id));
    for (const peer of this.peers.values()) {
      if (present.has(peer.id)) continue;
      this.peers.delete(peer.id);
      this.events.leave?.(peer);
    }
    for (const member of members) {
      const known = this.peers.get(member.id);
      if (known && known.appearance !== member.appearance) {
        known.appearance = member.appearance;
        this.events.appearance?.(known);
      }
      if (known) continue;
      const peer = new Peer(member);
      this.peers.set(peer.id, peer);
      this.events.join?.(peer);
    }
  }

  private hear(bundle: BundleReader): void {
    const { books, clock, pace } = this.connection;
    const now = clock.now();
    const isStale = now - bundle.tickTime > clock.roundTrip + STALE_MS;
    while (bundle.next()) {
      const peer = this.peers.get(bundle.id);
      const pose = peer?.decode(bundle, books);
      if (!peer || !pose) continue;
      if (!isStale || !peer.playout || bundle.isKey) peer.play(pose, bundle, books, pace, now);
      this.events.frame?.(peer, bundle, pose);
    }
  }
}
