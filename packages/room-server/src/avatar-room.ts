import { Room, type Client } from '@colyseus/core';
import { ByteWriter, Message, NEAR, type Welcome } from '@kinroom/core';
import { dropClientsThatThrow, guardOutput } from './client-guards.ts';
import { Downlink } from './downlink.ts';
import { checkJoinRequest } from './join-request.ts';
import { Member, Roster } from './roster.ts';
import { startTicker } from './ticker.ts';
import { Uplink } from './uplink.ts';

const MAX_MESSAGES_A_SECOND = 600;
const RESTART_NOTICE_INTERVAL_MS = 250;

interface Seat {
  client: Client;
  /** An observer has none. */
  uplink: Uplink | undefined;
  downlink: Downlink;
  lastNoticeTime: number;
}

/** A Colyseus room that relays poses. Define it as `kinroom`, filtered by `room`. */
export class AvatarRoom extends Room<{ state: Roster }> {
  override state = new Roster();
  override maxMessagesPerSecond = MAX_MESSAGES_A_SECOND;
  private readonly seats = new Map<string, Seat>();
  private readonly uplinks = new Set<Uplink>();
  private readonly bundle = new ByteWriter();
  private readonly createdAt = performance.now();
  private lastId = 0;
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
    this.onMessage(Message.heard, (client, bundles: unknown) => {
      if (typeof bundles === 'number') this.seats.get(client.sessionId)?.downlink.acknowledge(bundles);
    });
    this.onMessage(Message.clock, (client, sent: unknown) => {
      if (typeof sent === 'number') client.send(Message.clock, [sent, this.roomTime()]);
    });
    this.stopTicking = startTicker(
      NEAR.frameMs,
      () => this.roomTime(),
      () => this.relay(),
    );
  }

  override onJoin(client: Client, options: unknown): void {
    const { name, observer } = checkJoinRequest(options);
    const id = ++this.lastId;
    const uplink = observer ? undefined : new Uplink(id, NEAR);
    guardOutput(client);
    this.seats.set(client.sessionId, {
      client,
      uplink,
      downlink: new Downlink(uplink),
      lastNoticeTime: -Infinity,
    });
    if (uplink) {
      this.uplinks.add(uplink);
      this.state.members.set(client.sessionId, new Member({ id, name }));
    }
    client.send(Message.welcome, { id, near: NEAR.tables } satisfies Welcome);
  }

  override onLeave(client: Client): void {
    const uplink = this.seats.get(client.sessionId)?.uplink;
    this.seats.delete(client.sessionId);
    if (!uplink) return;
    // Their last frames must reach listeners before the roster says that they have gone.
    if (uplink.hasFrames) this.relay([uplink]);
    this.uplinks.delete(uplink);
    this.state.members.delete(client.sessionId);
    for (const { downlink } of this.seats.values()) downlink.forget(uplink);
  }

  override onDispose(): void {
    this.stopTicking?.();
  }

  /** Milliseconds on the clock that clients synchronise to. */
  private roomTime(): number {
    return performance.now() - this.createdAt;
  }

  private receivePose(client: Client, bytes: Uint8Array): void {
    const seat = this.seats.get(client.sessionId);
    const now = this.roomTime();
    const refusal = seat?.uplink?.receive(bytes, now);
    if (!seat || refusal === undefined || now - seat.lastNoticeTime < RESTART_NOTICE_INTERVAL_MS) return;
    seat.lastNoticeTime = now;
    client.send(Message.restart, `a pose message was refused: ${refusal}`);
  }

  private relay(uplinks: Iterable<Uplink> = this.uplinks): void {
    const tickTime = Math.round(this.roomTime());
    this.broadcastPatch();
    for (const uplink of uplinks) uplink.startTick(tickTime);
    for (const { client, downlink } of this.seats.values()) {
      if (downlink.writeBundle(this.bundle, uplinks, tickTime))
        client.sendBytes(Message.bundle, this.bundle.view());
    }
  }
}
