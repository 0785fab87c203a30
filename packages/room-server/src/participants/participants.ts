import { ClientState, CloseCode, type Client } from '@colyseus/core';
import { CLOSE_CODE_BASE, REFUSAL_CODES, type RefusalReason } from '@kinroom/core';
import { disconnect, hasConfirmedJoin, isOpen, terminate } from '../colyseus/connection.ts';
import type { RoomLog } from '../config/monitor.ts';
import type { ResolvedSettings } from '../config/room-settings.ts';
import type { Relay } from '../relay/relay.ts';
import { RoomBlocks } from './blocks.ts';
import type { Participant } from './participant.ts';
import type { RosterRoom } from './roster.ts';

/** A connection that is backed up for this many times `burstSeconds` is ended. */
const BACKED_UP_BURSTS = 3;
const REMEMBERED_FLOODERS = 1000;

/** A room's participants: connected, dropped within their grace period, or gone since the last tick. */
export class Participants {
  readonly blocks: RoomBlocks;
  private readonly room: RosterRoom;
  private readonly relay: Relay;
  private readonly settings: ResolvedSettings;
  private readonly log: RoomLog;
  private readonly onRemove: (participant: Participant) => void;
  /** By session id. */
  private readonly bySessionId = new Map<string, Participant>();
  /** Those who have left since the last tick. Their last frames go out before the roster says so. */
  private readonly leavers: Participant[] = [];
  /** The identities that were expelled over a rate limit, until they next join. */
  private readonly flooders = new Set<string>();

  constructor(
    room: RosterRoom,
    relay: Relay,
    settings: ResolvedSettings,
    log: RoomLog,
    onRemove: (participant: Participant) => void,
  ) {
    this.room = room;
    this.relay = relay;
    this.settings = settings;
    this.log = log;
    this.onRemove = onRemove;
    this.blocks = new RoomBlocks(relay);
  }

  get size(): number {
    return this.bySessionId.size;
  }

  get(sessionId: string): Participant | undefined {
    return this.bySessionId.get(sessionId);
  }

  /** The participant whose current connection this is. */
  of(client: Client): Participant | undefined {
    const participant = this.bySessionId.get(client.sessionId);
    return participant?.client === client && !participant.isDropped ? participant : undefined;
  }

  all(): Participant[] {
    return [...this.bySessionId.values()];
  }

  find(matches: (participant: Participant) => boolean): Participant | undefined {
    return this.all().find(matches);
  }

  add(participant: Participant): void {
    const { client, member, credentials } = participant;
    this.bySessionId.set(client.sessionId, participant);
    this.blocks.add(participant);
    if (member) {
      this.room.state.members.set(client.sessionId, member);
      this.settings.monitor.membersChanged(1);
    }
    this.logEvent('joined', participant, {
      name: credentials.name,
      role: credentials.role,
      observer: !member,
    });
  }

  /** Handles a connection that ended unasked. Returns whether the participant may reconnect. */
  drop(participant: Participant, code: number | undefined): boolean {
    const { client, member, port } = participant;
    const { graceSeconds } = this.settings.limits;
    // Colyseus closes an open connection with `WITH_ERROR` when its client has reconnected on another. Any other close
    // of an open connection is final.
    const isFinal = code === CloseCode.GOING_AWAY || (isOpen(client) && code !== CloseCode.WITH_ERROR);
    if (
      !member ||
      graceSeconds === 0 ||
      isFinal ||
      !hasConfirmedJoin(client) ||
      !participant.reconnections.take(performance.now())
    ) {
      this.remove(participant);
      return false;
    }
    // Colyseus's own timer would go on after a kick or a shutdown, and keep the process alive.
    const waiting = this.room.allowReconnection(client, 'manual');
    const timer = setTimeout(() => this.remove(participant), 1000 * graceSeconds);
    participant.cancelGrace = () => void waiting.reject?.(false);
    void waiting.then(undefined, () => this.remove(participant)).finally(() => clearTimeout(timer));
    member.away = true;
    participant.closePath();
    this.relay.interrupt(port);
    terminate(client);
    this.logEvent('dropped', participant, { code });
    return true;
  }

  reconnect(participant: Participant, client: Client): void {
    participant.cancelGrace = undefined;
    participant.client = client;
    participant.member!.away = participant.isPageHidden;
    this.logEvent('returned', participant);
  }

  remove(participant: Participant): void {
    if (this.bySessionId.get(participant.client.sessionId) !== participant) return;
    this.bySessionId.delete(participant.client.sessionId);
    participant.cancelGrace?.();
    participant.closePath();
    this.blocks.remove(participant);
    this.onRemove(participant);
    this.relay.stopListening(participant.port);
    if (participant.member) {
      this.leavers.push(participant);
      this.settings.monitor.membersChanged(-1);
    }
    this.logEvent('left', participant);
  }

  /** Evicts them with a refusal that the client can read, and reports it. */
  expel(participant: Participant, reason: RefusalReason, cause: string): void {
    this.settings.monitor.refused(reason);
    this.logEvent('sent away', participant, { reason, cause });
    if (reason === 'rate') this.flooders.add(participant.identity);
    if (this.flooders.size > REMEMBERED_FLOODERS) this.flooders.delete(this.flooders.keys().next().value!);
    this.evict(participant, CLOSE_CODE_BASE + REFUSAL_CODES[reason], cause);
  }

  /** Returns whether the identity was last expelled over a rate limit, and forgets that. */
  forgetFlood(identity: string): boolean {
    return this.flooders.delete(identity);
  }

  /** Removes and disconnects them at once, with no grace period, whether or not the client answers. */
  evict(participant: Participant, code: number, cause: string): void {
    const { client, isDropped } = participant;
    this.remove(participant);
    if (!isDropped) disconnect(this.room, client, code, cause);
  }

  /** Takes leavers out of the relay and the roster. Call after each tick. */
  forgetLeavers(): void {
    for (const { port, client } of this.leavers.splice(0)) {
      this.relay.leave(port);
      this.room.state.members.delete(client.sessionId);
    }
  }

  /** Ends the connections that have stopped reading. Call about once a second. */
  dropStalled(): void {
    const now = performance.now();
    const timeoutMs = 1000 * BACKED_UP_BURSTS * this.settings.limits.burstSeconds;
    for (const participant of this.bySessionId.values()) {
      if (participant.isDropped) continue;
      // Colyseus reports a connection that ends during the app's `onJoin` only once that hook is over.
      if (participant.client.state === ClientState.LEAVING) this.remove(participant);
      else if (!participant.isBackedUp) participant.drainedAt = now;
      else if (now - participant.drainedAt > timeoutMs) {
        participant.drainedAt = now;
        this.logEvent('stopped reading', participant);
        terminate(participant.client);
      }
    }
  }

  removeAll(): void {
    for (const participant of this.bySessionId.values()) this.remove(participant);
  }

  private logEvent(event: string, { id, identity }: Participant, fields?: Record<string, unknown>): void {
    this.log('info', event, { member: id, identity, ...fields });
  }
}
