import {
  MAX_REASON_LENGTH,
  Refused,
  UPLOAD_ID,
  dismissalText,
  type BanOptions,
  type Invitation,
  type ModerationEntry,
  type ModerationLists,
  type MuteOptions,
} from '@kinroom/core';
import { refusal } from '../colyseus/refusals.ts';
import type { RoomLog } from '../config/monitor.ts';
import type { ResolvedSettings } from '../config/room-settings.ts';
import type { SavedState } from '../config/saved-state.ts';
import type { Participant } from '../participants/participant.ts';
import type { Participants } from '../participants/participants.ts';
import { addressBanOf, addressHashOf } from './address-bans.ts';
import type { Admission } from './admission.ts';
import { indexBan, indexedBans, unindexBan, type IndexedBan } from './bans.ts';
import { createInvitation } from './invitations.ts';
import { LastingRecord } from './lasting-record.ts';
import { Leavers } from './leavers.ts';
import { endAfter, finiteEnd } from './lengths.ts';
import { ModerationRecord } from './moderation-record.ts';

const REMEMBERED_KICKS = 1000;
/** Longer than an evening. A lock that is forgotten would otherwise keep everyone out for good. */
const LOCK_SECONDS = 6 * 3600;

/** Each action's event in the server's log. */
const EVENTS: Record<ModerationEntry['action'], string> = {
  kick: 'kicked',
  mute: 'muted',
  unmute: 'unmuted',
  ban: 'banned',
  unban: 'unbanned',
  lock: 'locked',
  unlock: 'unlocked',
  invite: 'invitation made',
  takeDown: 'avatar taken down by a moderator',
};

/**
 * What a moderator or the app's server code does to a room. `by` is the moderator. An action takes effect at once, and
 * resolves when it is stored.
 */
export class RoomModeration {
  /** Counts the changes to what `lists` gives. */
  changes = 0;
  private readonly room: string;
  private readonly participants: Participants;
  private readonly settings: ResolvedSettings;
  private readonly log: RoomLog;
  private readonly record = new ModerationRecord();
  private readonly leavers = new Leavers();
  /** Two records, so that a room which closes late writes only its leavers over those of the room after it. */
  private readonly stored: Record<'record' | 'leavers', LastingRecord>;
  /** The cause of each kick, by client key. A client that was away or stalled missed it, and would rejoin at once. */
  private readonly kicks = new Map<string, string>();
  /** Without one, only what is in force is stored, so that strangers' rooms leave nothing behind. */
  private hasHadModerator = false;
  private fault: string | undefined;
  /** When something next ends, in milliseconds since 1970. */
  private nextEnd = Infinity;
  /** Resolves to whether it succeeded. */
  private lastWrite = Promise.resolve(true);

  constructor(
    room: string,
    participants: Participants,
    settings: ResolvedSettings,
    saved: SavedState,
    log: RoomLog,
  ) {
    this.room = room;
    this.participants = participants;
    this.settings = settings;
    this.log = log;
    this.stored = {
      record: new LastingRecord(room, saved, 'moderation'),
      leavers: new LastingRecord(room, saved, 'leavers'),
    };
  }

  /** Call before anyone joins. It brings the record and the index into step, as either may have what the other lacks. */
  async load(): Promise<void> {
    const { room, record, stored, log } = this;
    const [indexed] = await Promise.all([
      indexedBans(room),
      stored.record.load((value) => record.read(value), log),
      stored.leavers.load((value) => this.leavers.read(value), log),
    ]).catch(({ message }: Error) => {
      throw refusal('unavailable', message);
    });
    this.fault = stored.record.fault;
    const tookBans = [...indexed].filter(([identity, ban]) => this.takeUp(identity, ban)).length > 0;
    this.prune();
    for (const identity of indexed.keys())
      if (!record.bans.has(identity)) unindexBan(room, identity).catch(() => {});
    for (const { identity, endsAt, reason } of record.bans.values())
      if (indexed.get(identity)?.end !== (endsAt ?? Infinity))
        indexBan(room, identity, endsAt, reason).catch(() => {});
    if (tookBans || stored.record.isBehind) this.saveUnawaited();
  }

  /** Throws a refusal if the join must not go ahead: for a ban, a kick, or the lock. */
  checkJoin(admission: Admission, clientKey: string | undefined, hasPass: boolean): void {
    this.tick();
    this.record.checkBans(admission, this.settings.secret);
    const kick = this.kicks.get(clientKey ?? '');
    // A client is told once, but its rejoin pass stays void.
    if (!hasPass) this.kicks.delete(clientKey ?? '');
    if (kick) throw refusal('kicked', kick);
    this.record.checkLock(admission);
  }

  handleJoin({ identity, credentials, member }: Participant): void {
    this.hasHadModerator ||= credentials.role === 'moderator';
    if (this.leavers.delete(identity) || !member) this.changes++;
  }

  handleLeave(participant: Participant): void {
    const { identity, name, role } = participant.credentials;
    this.changes++;
    if (role === 'moderator' || this.connectionsOf(identity).length > 0) return;
    this.leavers.add({
      identity,
      name,
      leftAt: Date.now(),
      addressHash: addressHashOf(participant, this.settings.secret),
    });
  }

  /** Ends the bans, mutes and lock whose time is up. */
  tick(): void {
    if (Date.now() >= this.nextEnd) this.prune();
  }

  /** A moderator who is alone closes the room by reloading their page. */
  close(): void {
    if (this.hasHadModerator) this.stored.leavers.save(() => this.leavers.toJSON()).catch(() => {});
  }

  isMuted(identity: string): boolean {
    return this.record.mutes.has(identity);
  }

  connectionsOf(identity: string): Participant[] {
    return this.participants.blocks.participantsOf(identity);
  }

  /** Undefined unless they are in the room, have left it lately, or are banned or muted. */
  nameOf(identity: string): string | undefined {
    const { bans, mutes } = this.record;
    const here = this.connectionsOf(identity).at(-1)?.credentials;
    return (here ?? this.leavers.get(identity) ?? bans.get(identity) ?? mutes.get(identity))?.name;
  }

  lists(): ModerationLists {
    this.prune();
    const lists: ModerationLists = {
      ...this.record.lists(),
      observers: this.participants
        .all()
        .flatMap(({ member, credentials }) => (member ? [] : credentials))
        .reverse(),
      leavers: this.leavers.list().filter(({ identity }) => !this.record.bans.has(identity)),
      fault: this.fault,
    };
    // A copy, with no field that is undefined.
    return JSON.parse(JSON.stringify(lists)) as ModerationLists;
  }

  /** Takes connections of one identity. */
  kick(connections: Participant[], reason?: string, by?: Participant): void {
    const [{ identity }] = connections;
    const cause = dismissalText({ reason, seconds: 0 });
    this.note('kick', identity, by, { reason });
    for (const participant of connections) {
      if (participant.clientKey) this.kicks.set(participant.clientKey, cause);
      if (this.kicks.size > REMEMBERED_KICKS) this.kicks.delete(this.kicks.keys().next().value!);
      this.participants.expel(participant, 'kicked', cause);
    }
    const isOutside = this.connectionsOf(identity).length === 0 && this.record.putOutside(identity);
    if (isOutside || this.hasHadModerator) this.saveUnawaited();
  }

  /** To mute someone again with options replaces the reason and the length. */
  async mute(identity: string, { reason, seconds }: MuteOptions = {}, by?: Participant): Promise<void> {
    const endsAt = endAfter(seconds, "a mute's");
    const old = this.record.mutes.get(identity);
    const isChange = !old || reason !== undefined || endsAt !== old.endsAt;
    if (isChange) {
      const entry = this.note('mute', identity, by, { reason, endsAt });
      this.record.mutes.delete(identity);
      this.record.mutes.set(identity, entry);
      this.applyMute(identity);
    }
    await this.save('the mute holds', isChange);
  }

  async unmute(identity: string, by?: Participant): Promise<void> {
    if (this.isMuted(identity)) this.note('unmute', identity, by);
    const isChange = this.record.mutes.delete(identity);
    this.applyMute(identity);
    await this.save('the mute is lifted', isChange);
  }

  async ban(identity: string, options: BanOptions, by?: Participant): Promise<void> {
    const { reason, seconds = Infinity, addressSeconds } = options;
    const endsAt = endAfter(seconds, "a ban's");
    const known = this.leavers.get(identity)?.addressHash ?? this.record.bans.get(identity)?.address?.hash;
    const address =
      addressSeconds === undefined
        ? undefined
        : addressBanOf(identity, addressSeconds, known, this.participants, this.settings.secret);
    const addressEndsAt = address && endAfter(Math.min(seconds, addressSeconds!), "a ban's");
    const entry = this.note(
      'ban',
      identity,
      by,
      { reason, endsAt, addressEndsAt, addressSharedBy: address?.spared.length },
      { seconds: options.seconds },
    );
    this.record.bans.delete(identity);
    this.record.bans.set(identity, { ...entry, address });
    this.record.putOutside(identity);
    const cause = dismissalText({ reason, seconds: endsAt ? seconds : Infinity });
    for (const participant of this.connectionsOf(identity))
      this.participants.expel(participant, 'banned', cause);
    await Promise.all([
      this.save('the ban holds'),
      indexBan(this.room, identity, endsAt, entry.reason).catch(() => {}),
    ]);
  }

  async unban(identity: string, by?: Participant): Promise<void> {
    const ban = this.record.bans.get(identity);
    // First, or the next room would take the ban up again from the index.
    await unindexBan(this.room, identity);
    // A ban that was made meanwhile stands.
    if (this.record.bans.get(identity) !== ban) return;
    if (ban) this.note('unban', identity, by);
    await this.save('the ban is lifted', this.record.bans.delete(identity));
  }

  /** To lock a locked room again gives the lock a new end. */
  async lock(seconds = LOCK_SECONDS, by?: Participant): Promise<void> {
    const { record } = this;
    const entry = this.note('lock', '', by, { endsAt: endAfter(seconds, "a lock's") });
    const here = this.participants.all().map(({ identity }) => identity);
    record.lock = { ...entry, inside: [...new Set([...(record.lock?.inside ?? []), ...here])] };
    await this.save('the room is locked');
  }

  async unlock(by?: Participant): Promise<void> {
    const isChange = this.record.lock !== undefined;
    if (isChange) this.note('unlock', '', by);
    this.record.lock = undefined;
    await this.save('the room is unlocked', isChange);
  }

  async invite(seconds: unknown, by?: Participant): Promise<Invitation> {
    const invitation = await createInvitation(this.settings.secret, this.room, seconds);
    this.note('invite', '', by, { endsAt: invitation.endsAt });
    if (this.hasHadModerator) this.saveUnawaited();
    return invitation;
  }

  async takeDown(id: unknown, reason: string | undefined, by: Participant): Promise<void> {
    const { uploads } = this.settings;
    if (!uploads) throw new Refused('the server takes no uploaded avatars');
    if (typeof id !== 'string' || !UPLOAD_ID.test(id))
      throw new Refused('takeDown needs the reference of an upload, or a member who wears one');
    await uploads.takeDown(id, { by: by.identity, reason }).catch((error: unknown) => {
      this.log('error', 'an avatar could not be taken down', { id, error });
      throw new Refused('the server cannot write to its store of avatars');
    });
    this.note('takeDown', '', by, { reason }, { id });
    this.saveUnawaited();
  }

  /** Puts a ban from the index in the record, unless the record knows better. Returns whether it is news. */
  private takeUp(identity: string, { end, isRecorded }: IndexedBan): boolean {
    const { record } = this;
    // A Redis that comes back from an old snapshot has bans that were since lifted or shortened.
    if (isRecorded && record.hasLoggedBanOf(identity)) return false;
    const [known, endsAt] = [record.bans.get(identity), finiteEnd(end)];
    if (known && (known.endsAt ?? Infinity) >= (endsAt ?? Infinity)) return false;
    record.bans.set(identity, { action: 'ban', at: Date.now(), identity, name: '', ...known, endsAt });
    return end > Date.now();
  }

  private applyMute(identity: string): void {
    const isMuted = this.isMuted(identity);
    for (const { member, port } of this.connectionsOf(identity)) {
      if (member) member.muted = isMuted;
      if (port.sender) port.sender.isMuted = isMuted;
    }
  }

  /** Writes to the room's log and to the server's, which also gets `fields`. */
  private note(
    action: ModerationEntry['action'],
    identity: string,
    by: Participant | undefined,
    details: Pick<ModerationEntry, 'reason' | 'endsAt' | 'addressEndsAt' | 'addressSharedBy'> = {},
    fields?: object,
  ): ModerationEntry {
    const name = this.nameOf(identity) ?? '';
    const moderator = by && { identity: by.identity, name: by.credentials.name };
    // The app's code may give anything, and a record that holds other than text would not open again.
    const reason = details.reason
      ? Array.from(String(details.reason as unknown))
          .slice(0, MAX_REASON_LENGTH)
          .join('')
      : undefined;
    const entry = { action, at: Date.now(), by: moderator, identity, name, ...details, reason };
    this.record.note(entry);
    this.changes++;
    this.log('info', EVENTS[action], {
      ...(identity && { identity, name }),
      by: by?.identity,
      ...details,
      ...fields,
    });
    return entry;
  }

  private prune(): void {
    const { bans, mutes, hasChanged, nextEnd } = this.record.prune();
    for (const identity of bans) unindexBan(this.room, identity).catch(() => {});
    for (const identity of mutes) this.applyMute(identity);
    if (hasChanged) this.changes++;
    this.nextEnd = nextEnd;
  }

  /**
   * `done` tells the moderator what has happened all the same. An action that is repeated changes nothing, but waits
   * for the first one's write, and tries it again if that failed.
   */
  private async save(done: string, isChange = true): Promise<void> {
    if (!isChange && (await this.lastWrite)) return;
    const before = this.fault;
    this.prune();
    try {
      const writing = this.stored.record.save(() => this.record.toJSON());
      this.lastWrite = writing.then(
        () => true,
        () => false,
      );
      await writing;
      this.fault = undefined;
    } catch (cause) {
      this.fault = (cause as Error).message;
      throw new Refused(`${done}, but that may not survive a restart: ${this.fault}`, { cause });
    } finally {
      if (this.fault !== before) this.changes++;
    }
  }

  /** A failure shows in the lists. */
  private saveUnawaited(): void {
    this.save('').catch(() => {});
  }
}
