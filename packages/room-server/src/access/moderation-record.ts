import type { ModerationEntry, ModerationLists } from '@kinroom/core';
import { refusal } from '../colyseus/refusals.ts';
import type { ResolvedSettings } from '../config/room-settings.ts';
import { isHashOf, type AddressBan } from './address-bans.ts';
import type { Admission } from './admission.ts';
import { checkBanIsOver } from './bans.ts';
import { checkVersion } from './lasting-record.ts';

const LOG_ENTRIES = 200;
const LISTED_ENTRIES = 1000;
/** For someone who may be a bystander. The ban's own reason is about another person. */
const SAME_ADDRESS = 'someone at the same network address was banned';

interface Ban extends ModerationEntry {
  address?: AddressBan;
}

export interface Lock extends ModerationEntry {
  /** The identities that were in the room when it was locked, and have not been sent out since. */
  inside: string[];
}

/** A room's bans, mutes, lock and log. Each has the oldest first. */
export class ModerationRecord {
  bans = new Map<string, Ban>();
  mutes = new Map<string, ModerationEntry>();
  lock: Lock | undefined;
  private log: ModerationEntry[] = [];

  /** Takes what `toJSON` gave, or throws and changes nothing. */
  read({ bans, mutes, lock, log }: Record<string, unknown>): void {
    const isBan = (ban: Ban): boolean =>
      isEntry(ban) &&
      (!ban.address || (typeof ban.address.hash === 'string' && areTexts(ban.address.spared)));
    if (!isListOf(bans, isBan)) throw new Error('its bans are not a list of bans');
    if (!isListOf<ModerationEntry>(mutes, isEntry)) throw new Error('its mutes are not a list of entries');
    if (!isListOf<ModerationEntry>(log, isEntry)) throw new Error('its log is not a list of entries');
    if (lock && !(isEntry(lock as Lock) && areTexts((lock as Lock).inside)))
      throw new Error('its lock is not an entry with a list of those inside');
    this.bans = new Map(bans.map((ban) => [ban.identity, ban]));
    this.mutes = new Map(mutes.map((mute) => [mute.identity, mute]));
    this.lock = (lock ?? undefined) as Lock | undefined;
    this.log = log;
  }

  toJSON(): object {
    return { bans: [...this.bans.values()], mutes: [...this.mutes.values()], lock: this.lock, log: this.log };
  }

  /** Throws a refusal if the identity or its address is banned. */
  checkBans({ identity, role, clientNetwork }: Admission, secret: string | undefined): void {
    const own = this.bans.get(identity);
    if (own) checkBanIsOver(own.endsAt ?? Infinity, own.reason);
    if (role === 'moderator') return;
    for (const { address, addressEndsAt = 0 } of this.bans.values())
      if (address && !address.spared.includes(identity) && isHashOf(address.hash, clientNetwork, secret))
        checkBanIsOver(addressEndsAt, SAME_ADDRESS);
  }

  checkLock({ identity, role, isLocal }: Admission): void {
    if (this.lock && role !== 'moderator' && !isLocal && !this.lock.inside.includes(identity))
      throw refusal('locked', 'the room is locked to newcomers');
  }

  /** Someone who is sent out of a locked room is a newcomer. Returns whether that changed anything. */
  putOutside(identity: string): boolean {
    const at = this.lock?.inside.indexOf(identity) ?? -1;
    if (at >= 0) this.lock!.inside.splice(at, 1);
    return at >= 0;
  }

  note(entry: ModerationEntry): void {
    if (this.log.push(entry) > LOG_ENTRIES) this.log.shift();
  }

  /** Whether the log has a ban of the identity, or the lifting of one. */
  hasLoggedBanOf(identity: string): boolean {
    return this.log.some(
      (entry) => entry.identity === identity && (entry.action === 'ban' || entry.action === 'unban'),
    );
  }

  /** Drops what is over. Returns the identities whose bans and mutes are, and when the next thing ends. */
  prune(): { bans: string[]; mutes: string[]; hasChanged: boolean; nextEnd: number } {
    const now = Date.now();
    let [hasChanged, nextEnd] = [false, Infinity];
    const isOver = (end = Infinity): boolean => {
      if (end > now) nextEnd = Math.min(nextEnd, end);
      else hasChanged = true;
      return end <= now;
    };
    const dropFrom = (entries: Map<string, ModerationEntry>): string[] =>
      [...entries.values()].flatMap(({ identity, endsAt }) =>
        isOver(endsAt) && entries.delete(identity) ? identity : [],
      );
    for (const ban of this.bans.values())
      if (isOver(ban.addressEndsAt)) ban.address = ban.addressEndsAt = ban.addressSharedBy = undefined;
    if (isOver(this.lock?.endsAt)) this.lock = undefined;
    const [bans, mutes] = [dropFrom(this.bans), dropFrom(this.mutes)];
    return { bans, mutes, hasChanged, nextEnd };
  }

  /** With no address's hash. */
  lists(): Pick<ModerationLists, 'bans' | 'mutes' | 'lock' | 'log'> {
    const newest = (entries: Iterable<ModerationEntry>): ModerationEntry[] =>
      [...entries].slice(-LISTED_ENTRIES).reverse().map(entryOf);
    const { bans, mutes, lock, log } = this;
    return {
      bans: newest(bans.values()),
      mutes: newest(mutes.values()),
      lock: lock && entryOf(lock),
      log: newest(log),
    };
  }
}

/** For a request that reaches no room, such as an upload. The index may be empty, and it has no addresses. */
export async function checkSavedBans(
  { saved, secret }: ResolvedSettings,
  admission: Admission,
): Promise<void> {
  const record = new ModerationRecord();
  try {
    record.read(checkVersion(await saved?.peek(admission.admittedTo, 'moderation')));
  } catch {
    // There is none, or it cannot be read, which the room reports.
  }
  record.checkBans(admission, secret);
}

function entryOf({
  action,
  at,
  by,
  identity,
  name,
  reason,
  endsAt,
  addressEndsAt,
  addressSharedBy,
}: ModerationEntry): ModerationEntry {
  return { action, at, by, identity, name, reason, endsAt, addressEndsAt, addressSharedBy };
}

export function isListOf<T>(value: unknown, isItem: (item: T) => boolean): value is T[] {
  return Array.isArray(value) && value.every(isItem);
}

const areTexts = (value: unknown): boolean => isListOf(value, (item) => typeof item === 'string');

function isEntry(entry: Partial<ModerationEntry> | null): boolean {
  const { action, at, by, identity, name, reason = '', endsAt = 0, addressEndsAt = 0 } = entry ?? {};
  return (
    areTexts([action, identity, name, reason, ...(by ? [by.identity, by.name] : [])]) &&
    [at, endsAt, addressEndsAt].every(Number.isFinite)
  );
}
