import { Protocol, Room, type Client } from '@colyseus/core';
import {
  MAX_PINS,
  Message,
  NEAR,
  StreamError,
  readPoseMessage,
  type ClockReply,
  type Welcome,
} from '@kinroom/core';
import { dropClientsThatThrow, guardOutput } from './client-guards.ts';
import { Dresser, type HostedWardrobe } from './dresser.ts';
import { Governor } from './governor.ts';
import { checkJoinRequest } from './join-request.ts';
import { BOOKS } from './relay/feed.ts';
import { DEFAULT_BUDGET, Relay, type Seat } from './relay/relay.ts';
import { Member, Roster } from './roster.ts';
import { startTicker } from './ticker.ts';

const MAX_MESSAGES_A_SECOND = 600;
const RESTART_NOTICE_INTERVAL_MS = 250;
/** In ticks. */
const TICK_COST_MEMORY = 30;

interface Guest extends Seat {
  lastNoticeTime: number;
}

/** A Colyseus room that relays poses. Define it as `kinroom`, filtered by `room`. */
export class AvatarRoom extends Room<{ state: Roster }> {
  override state = new Roster();
  override maxMessagesPerSecond = MAX_MESSAGES_A_SECOND;
  /** Bytes of poses a second for one listener, pinned members aside. */
  listenerBudget = DEFAULT_BUDGET;
  /** What members may wear; the built-in wardrobe if none is given. */
  wardrobe: HostedWardrobe | undefined;
  /** Origins, like `https://example.com`, from which members may wear whole avatars by URL. */
  avatarOrigins: readonly string[] = [];
  private dresser!: Dresser;
  private readonly guests = new Map<string, Guest>();
  /** Those who have left since the last tick. Their last frames go out before the roster says so. */
  private readonly leavers = new Map<string, Guest>();
  private readonly relay = new Relay(Uint8Array.of(Protocol.ROOM_DATA_BYTES, Message.bundle));
  private readonly governor = new Governor();
  private readonly createdAt = performance.now();
  private lastId = 0;
  private tickCost = 0;
  private stopTicking: (() => void) | undefined;

  /** Runs before a room is found or made. */
  static override onAuth(_token: string, options: unknown): Promise<unknown> {
    checkJoinRequest(options);
    return Promise.resolve(true);
  }

  override onCreate(): void {
    // Patches go out with each tick, ahead of its bundles, so a member is always listed before their frames.
    this.patchRate = null;
    dropClientsThatThrow(this);
    this.onMessageBytes(Message.pose, (client: Client, bytes: Uint8Array) => this.receivePose(client, bytes));
    this.onMessage(Message.heard, (client, count: unknown) => {
      if (typeof count === 'number')
        this.guests.get(client.sessionId)?.downlink.link.acknowledge(count, this.roomTime());
    });
    this.onMessage(Message.clock, (client, sent: unknown) => {
      if (typeof sent !== 'number') return;
      client.send(Message.clock, [
        sent,
        this.roomTime(),
        this.tickCost,
        this.tickInterval(),
      ] satisfies ClockReply);
    });
    this.onMessage(Message.pin, (client, ids: unknown) => {
      if (Array.isArray(ids))
        this.guests.get(client.sessionId)?.downlink.pin(ids.slice(0, MAX_PINS).filter(Number.isInteger));
    });
    this.onMessage(Message.speaking, (client, speaking: unknown) => {
      const feed = this.guests.get(client.sessionId)?.feed;
      if (feed) feed.speaking = speaking === true;
    });
    this.dresser = new Dresser(this.wardrobe, this.avatarOrigins);
    this.onMessage(Message.wear, (client, wish: unknown) => {
      const member = this.state.members.get(client.sessionId);
      client.send(Message.wear, this.dresser.swap(member, wish, this.roomTime()));
    });
    this.stopTicking = startTicker(
      () => this.tickInterval(),
      () => this.roomTime(),
      () => this.tick(),
    );
  }

  override onJoin(client: Client, options: unknown): void {
    const { name, observer, pinAll, appearance: wish } = checkJoinRequest(options);
    const id = ++this.lastId;
    const appearance = observer ? undefined : this.dresser.admit(wish, id);
    guardOutput(client);
    const seat = this.relay.join(observer ? undefined : id, (bundle) => client.raw(bundle));
    this.guests.set(client.sessionId, Object.assign(seat, { lastNoticeTime: -Infinity }));
    if (pinAll) seat.downlink.pin('all');
    if (appearance)
      this.state.members.set(
        client.sessionId,
        new Member({ id, name, appearance: this.dresser.textOf(appearance) }),
      );
    client.send(Message.welcome, {
      id,
      tables: BOOKS.map((book) => book.tables),
      ...this.dresser.offer,
      ...(appearance && { appearance }),
    } satisfies Welcome);
    if (this.governor.load.pace > 1) client.send(Message.pace, this.governor.load.pace);
  }

  override onLeave({ sessionId }: Client): void {
    const guest = this.guests.get(sessionId);
    if (!guest) return;
    this.guests.delete(sessionId);
    this.relay.stopListening(guest);
    if (guest.feed) this.leavers.set(sessionId, guest);
  }

  override onDispose(): void {
    this.stopTicking?.();
  }

  /** Milliseconds on the clock that clients synchronise to. */
  private roomTime(): number {
    return performance.now() - this.createdAt;
  }

  private tickInterval(): number {
    return NEAR.frameMs * this.governor.load.tickFrames;
  }

  private receivePose(client: Client, bytes: Uint8Array): void {
    const guest = this.guests.get(client.sessionId);
    if (!guest?.feed) return;
    const now = this.roomTime();
    try {
      const message = readPoseMessage(bytes);
      guest.downlink.link.acknowledge(message.heard, now);
      guest.feed.uplink.accept(message, now);
    } catch (error) {
      if (!(error instanceof StreamError)) throw error;
      guest.feed.uplink.awaitKey();
      if (now - guest.lastNoticeTime < RESTART_NOTICE_INTERVAL_MS) return;
      guest.lastNoticeTime = now;
      client.send(Message.restart, `a pose message was refused: ${error.message}`);
    }
  }

  private tick(): void {
    const { relay, governor } = this;
    const start = this.roomTime();
    const { pace } = governor.load;
    governor.watch(start, relay.size);
    if (governor.load.pace !== pace) this.broadcast(Message.pace, governor.load.pace);
    this.broadcastPatch();
    relay.budget = this.listenerBudget * governor.load.budgetShare;
    relay.thrift = governor.load.thrift;
    relay.run(Math.round(start));
    for (const [sessionId, guest] of this.leavers) {
      relay.leave(guest);
      this.state.members.delete(sessionId);
    }
    this.leavers.clear();
    this.tickCost += (this.roomTime() - start - this.tickCost) / TICK_COST_MEMORY;
  }
}
