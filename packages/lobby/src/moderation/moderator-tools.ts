import type { ListedPerson, ModerationLists, Room } from '@kinroom/web-client';
import { durationText } from '../visit/durations.ts';
import { isolated, nameOf } from '../visit/names.ts';
import { endText, othersText } from './entry-texts.ts';

export type Person = Pick<ListedPerson, 'identity' | 'name'>;

export interface BanChoice {
  reason: string;
  /** `Infinity` for good. */
  seconds: number;
  withAddress: boolean;
}

export const BAN_SECONDS = [600, 3600, 86_400, 7 * 86_400, Infinity];
export const DEFAULT_BAN_SECONDS = 3600;
/** An address is soon someone else's, and is often shared. */
const MOST_ADDRESS_SECONDS = 86_400;
/** A press this soon after a confirmation has opened or closed is the second half of a double press. */
export const DOUBLE_PRESS_MS = 500;

export const lengthText = (seconds: number): string =>
  seconds < Infinity ? durationText(seconds) : 'For good';

/** What the page's panel and the headset's menu let a moderator do. No action rejects: each says how it went. */
export class ModeratorTools {
  /** Undefined until the room has given them. */
  lists: ModerationLists | undefined;
  readonly room: Room;
  private readonly say: (notice: string) => void;
  private readonly changed: () => void;

  constructor(room: Room, say: (notice: string) => void, changed: () => void) {
    this.room = room;
    this.say = say;
    this.changed = changed;
    room.on('moderation', () => void this.refresh());
    void this.refresh();
  }

  get isLocked(): boolean {
    return this.lists?.lock !== undefined;
  }

  /** Those without a body whom the room lists for nobody else, such as bridges. */
  get unseenObservers(): ListedPerson[] {
    const seen = new Set([this.room.me, ...this.room.spectators.values()].map(({ identity }) => identity));
    return (this.lists?.observers ?? []).filter(({ identity }) => !seen.has(identity) && seen.add(identity));
  }

  kick({ identity, name }: Person, reason: string): Promise<void> {
    const kicking = this.room.moderation.kick(identity, { reason: reason.trim() || undefined });
    return this.report(kicking, `${named(name)} is sent out.`);
  }

  ban({ identity, name }: Person, { reason, seconds, withAddress }: BanChoice): Promise<void> {
    const banning = this.room.moderation.ban(identity, {
      reason: reason.trim() || undefined,
      seconds: seconds < Infinity ? seconds : undefined,
      addressSeconds: withAddress ? Math.min(seconds, MOST_ADDRESS_SECONDS) : undefined,
    });
    return this.report(banning, () => {
      const sharers = this.lists?.bans.find((ban) => ban.identity === identity)?.addressSharedBy;
      const done = `${named(name)} is banned for ${seconds < Infinity ? durationText(seconds) : 'good'}.`;
      return sharers
        ? `${done} Their address is shared by ${othersText(sharers)} here. If it is a school’s or a proxy’s, all its newcomers are kept out until you lift the ban.`
        : done;
    });
  }

  unban({ identity, name }: Person): Promise<void> {
    return this.report(this.room.moderation.unban(identity), `The ban on ${named(name)} is lifted.`);
  }

  setMuted({ identity, name }: Person, isMuted: boolean): Promise<void> {
    const muting = this.room.moderation[isMuted ? 'mute' : 'unmute'](identity);
    return this.report(muting, `${named(name)} is ${isMuted ? 'muted' : 'no longer muted'}.`);
  }

  /** Gives a mute a reason and a length, from now. */
  changeMute({ identity, name }: Person, reason: string, seconds: number): Promise<void> {
    const muting = this.room.moderation.mute(identity, {
      reason: reason.trim(),
      seconds: seconds < Infinity ? seconds : undefined,
    });
    return this.report(
      muting,
      `${named(name)} is muted for ${seconds < Infinity ? durationText(seconds) : 'good'}.`,
    );
  }

  setLocked(isLocked: boolean): Promise<void> {
    if (!isLocked) return this.report(this.room.moderation.unlock(), 'The room is open again.');
    return this.report(this.room.moderation.lock(), () => {
      const lock = this.lists?.lock;
      return `Locked to newcomers${lock ? ` ${endText(lock)}` : ''}.`;
    });
  }

  /** A function as `success` can read the lists as they are after the action. */
  private async report(action: Promise<void>, success: string | (() => string)): Promise<void> {
    // A refusal may say that the action holds, though it was not stored.
    const refusal = await action.then(() => undefined, sentenceOf);
    await this.refresh();
    this.say(refusal ?? (typeof success === 'string' ? success : success()));
  }

  private async refresh(): Promise<void> {
    // After a drop, the `moderation` event comes again.
    this.lists = await this.room.moderation.list().catch(() => this.lists);
    this.changed();
  }
}

const named = (name: string): string => isolated(nameOf({ name }));

export const sentenceOf = ({ message }: Error): string =>
  `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
