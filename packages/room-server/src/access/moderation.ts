import {
  MAX_REASON_LENGTH,
  Refused,
  UPLOAD_ID,
  dismissalText,
  type BanOptions,
  type Invitation,
  type ModerationEntry,
  type ModerationLists,
} from '@kinroom/core';
import { refusal } from '../colyseus/refusals.ts';
import type { RoomLog } from '../config/monitor.ts';
import type { ResolvedSettings } from '../config/room-settings.ts';
import type { SavedState } from '../config/saved-state.ts';
import type { Participant } from '../participants/participant.ts';
import type { Participants } from '../participants/participants.ts';
import { hashNetwork, isHashOf } from './address-hash.ts';
import type { Admission } from './admission.ts';
import { indexBan, indexedBans, unindexBan } from './bans.ts';
import { createInvitation } from './invitations.ts';
import { LastingRecord } from './lasting-record.ts';
import { Leavers } from './leavers.ts';
import { ModerationRecord, type Ban } from './moderation-record.ts';

const REMEMBERED_KICKS = 1000;
const MOST_ADDRESS_SECONDS = 30 * 86_400;
/** About 3,000 years. A longer ban is permanent, as no date could show its end. */
const PERMANENT_SECONDS = 1e11;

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

const admissionOf = ({ client }: Participant): Partial<Admission> =>
  (client.auth ?? {}) as Partial<Admission>;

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
    let isBehind = stored.record.isBehind;
    for (const [identity, end] of indexed) {
      const known = record.bans.get(identity);
      const endsAt = end < Date.now() + 1000 * PERMANENT_SECONDS ? end : undefined;
      if (known && (known.endsAt ?? Infinity) >= (endsAt ?? Infinity)) continue;
      record.bans.set(identity, { action: 'ban', at: Date.now(), identity, name: '', ...known, endsAt });
      isBehind ||= end > Date.now();
    }
    this.prune();
    for (const { identity, endsAt, reason } of record.bans.values())
      if (!indexed.has(identity)) indexBan(room, identity, endsAt, reason).catch(() => {});
    if (isBehind) this.saveUnawaited();
  }

  /** Throws a refusal if the join must not go ahead: for a ban, a kick that was missed, or the lock. */
  checkJoin(admission: Admission, clientKey = ''): void {
    this.record.checkBans(admission, this.settings.secret);
    const kick = this.kicks.get(clientKey);
    if (this.kicks.delete(clientKey)) throw refusal('kicked', kick!);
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
    this.leavers.add({ identity, name, leftAt: Date.now(), addressHash: this.addressHashOf(participant) });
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

  async setMuted(identity: string, isMuted: boolean, by?: Participant): Promise<void> {
    const isChange = this.isMuted(identity) !== isMuted;
    if (isChange) {
      const entry = this.note(isMuted ? 'mute' : 'unmute', identity, by);
      if (isMuted) this.record.mutes.set(identity, entry);
      else this.record.mutes.delete(identity);
      for (const { member, port } of this.connectionsOf(identity)) {
        if (member) member.muted = isMuted;
        if (port.sender) port.sender.isMuted = isMuted;
      }
    }
    await this.save(isMuted ? 'the mute holds' : 'the mute is lifted', isChange);
  }

  async ban(identity: string, options: BanOptions, by?: Participant): Promise<void> {
    const { reason, seconds = Infinity, addressSeconds } = options;
    if (!(typeof seconds === 'number' && seconds > 0))
      throw new RangeError("a ban's seconds must be a number above 0");
    const address = addressSeconds === undefined ? undefined : this.addressBan(identity, addressSeconds);
    const after = (length: number): number | undefined =>
      length < PERMANENT_SECONDS ? Math.ceil(Date.now() + 1000 * length) : undefined;
    const endsAt = after(seconds);
    const addressEndsAt = address && after(Math.min(seconds, addressSeconds!));
    const entry = this.note(
      'ban',
      identity,
      by,
      { reason, endsAt, addressEndsAt },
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

  async setLocked(isLocked: boolean, by?: Participant): Promise<void> {
    const { record } = this;
    const isChange = isLocked !== (record.lock !== undefined);
    if (isChange) {
      const entry = this.note(isLocked ? 'lock' : 'unlock', '', by);
      const inside = [...new Set(this.participants.all().map(({ identity }) => identity))];
      record.lock = isLocked ? { ...entry, inside } : undefined;
    }
    await this.save(isLocked ? 'the room is locked' : 'the room is unlocked', isChange);
  }

  async invite(seconds: unknown, by?: Participant): Promise<Invitation> {
    const latest = by && (admissionOf(by).isLocal ? Infinity : (admissionOf(by).tokenEndsAt ?? 0));
    const invitation = await createInvitation(this.settings.secret, this.room, seconds, latest);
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

  private addressHashOf(participant: Participant): string | undefined {
    const { clientNetwork } = admissionOf(participant);
    return clientNetwork && hashNetwork(clientNetwork, this.settings.secret);
  }

  private addressBan(identity: string, seconds: unknown): Ban['address'] {
    if (!(typeof seconds === 'number' && seconds > 0 && seconds <= MOST_ADDRESS_SECONDS))
      throw new RangeError(
        `a ban's addressSeconds must be a number above 0 and at most ${MOST_ADDRESS_SECONDS}`,
      );
    const hash =
      this.connectionsOf(identity)
        .map((each) => this.addressHashOf(each))
        .findLast(Boolean) ??
      this.leavers.get(identity)?.addressHash ??
      this.record.bans.get(identity)?.address?.hash;
    if (!hash)
      throw new Refused('nobody was banned: the server does not know their address, so ban them without it');
    const spared = this.participants
      .all()
      .filter((other) => isHashOf(hash, admissionOf(other).clientNetwork, this.settings.secret))
      .map((other) => other.identity);
    return { hash, spared: [...new Set(spared)].filter((other) => other !== identity) };
  }

  /** Writes to the room's log and to the server's, which also gets `fields`. */
  private note(
    action: ModerationEntry['action'],
    identity: string,
    by: Participant | undefined,
    details: Pick<ModerationEntry, 'reason' | 'endsAt' | 'addressEndsAt'> = {},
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
    for (const identity of this.record.prune()) unindexBan(this.room, identity).catch(() => {});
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
