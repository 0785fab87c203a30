// The `moderation` topic. A request is a `ModerationRequest`. A notice tells a moderator that the lists have changed.
import type { Role } from './messages.ts';

/** The most characters in a moderator's reason. */
export const MAX_REASON_LENGTH = 200;

/** How someone is banned. */
export interface BanOptions {
  /** Shown to the one who is banned, and logged. At most 200 characters. */
  reason?: string;
  /** How long the ban lasts. Without it, the ban is permanent. */
  seconds?: number;
  /**
   * Also keeps newcomers from the same network address out, for this long: at most 30 days, and no longer than the
   * ban. Moderators, and others who are in the room at the time, still get in.
   */
  addressSeconds?: number;
}

/** How someone is muted. */
export interface MuteOptions {
  /** For the moderators' lists and the log. At most 200 characters. */
  reason?: string;
  /** How long the mute lasts. Without it, the mute holds until it is lifted. */
  seconds?: number;
}

/** Someone who watches a room or has left it, as a moderator is told of them. */
export interface ListedPerson {
  /** What a ban goes by. */
  identity: string;
  /** Any text, and not unique. Show it as text, never as markup. */
  name: string;
  /** Whether they may moderate. */
  role: Role;
  /** When they left, in milliseconds since 1970. Absent for an observer. */
  leftAt?: number;
}

/** One thing that a moderator or the server's code did. Times are in milliseconds since 1970, by the server's clock. */
export interface ModerationEntry {
  /** What was done. */
  action: 'kick' | 'mute' | 'unmute' | 'ban' | 'unban' | 'lock' | 'unlock' | 'invite' | 'takeDown';
  /** When. */
  at: number;
  /** The moderator. Absent for the server's code. */
  by?: { identity: string; name: string };
  /** To whom it was done. Empty for what is done to the room. */
  identity: string;
  /** Their name at the time, or empty if the room did not know it. */
  name: string;
  /** The moderator's words. Show them as text, never as markup. */
  reason?: string;
  /** When a ban, a mute, a lock or an invitation ends. Absent if it has no end. */
  endsAt?: number;
  /** When the ban of their address ends. */
  addressEndsAt?: number;
  /** How many others in the room were at that address. Many suggest a school or a proxy, whose newcomers are all kept out. */
  addressSharedBy?: number;
}

/** All that a moderator needs to know of a room. Each list has the newest first. */
export interface ModerationLists {
  /** The bans in force: the newest 1,000. */
  bans: ModerationEntry[];
  /** The mutes in force: the newest 1,000. */
  mutes: ModerationEntry[];
  /** Everyone who is connected without a body, bridges included. */
  observers: ListedPerson[];
  /** The last 100 who left in the past hour and are not back, moderators and the banned aside. */
  leavers: ListedPerson[];
  /** The last 200 actions. */
  log: ModerationEntry[];
  /** Present while the room is locked to newcomers. */
  lock?: ModerationEntry;
  /** Present while the last change could not be stored: the cause. */
  fault?: string;
}

/** A token that admits anyone who holds it to one room, as a guest. */
export interface Invitation {
  /** For `joinRoom`'s `token`. */
  token: string;
  /** When it stops admitting, in milliseconds since 1970. */
  endsAt: number;
}

export type ModerationRequest = BanOptions & {
  action: Exclude<ModerationEntry['action'], 'takeDown'> | 'list';
  identity?: string;
};

/** What someone who was kicked or banned is told. */
export interface Dismissal {
  /** The moderator's words. Show them as text, never as markup. */
  reason?: string;
  /** How long the ban has yet to run: `Infinity` if it is permanent, and 0 for a kick. */
  seconds: number;
}

/** The cause that a refusal or a close carries. Clients read it back, so its form is part of the protocol. */
export function dismissalText({ reason, seconds }: Dismissal): string {
  const length = seconds < Infinity ? ` for another ${Math.ceil(seconds)} s` : '';
  return `${seconds > 0 ? `banned from this room${length}` : 'kicked from the room'}${reason ? `: ${reason}` : ''}`;
}

/**
 * Reads the moderator's reason and the length of a ban from an error whose `reason` is `kicked` or `banned`. Undefined
 * for any other error.
 */
export function readDismissal({
  reason,
  message,
}: {
  reason?: string;
  message: string;
}): Dismissal | undefined {
  if (reason !== 'kicked' && reason !== 'banned') return undefined;
  // A failed join's message starts with the room's name, which may hold anything. A loss has its cause in brackets.
  const cause = message.replace(/^could not join "(?:[^"\\]|\\.)*"|^the connection [^(]*\((.*)\)$/s, '$1');
  const [, seconds = Infinity, words] =
    /(?:banned from this|kicked from the) room(?: for another (\d+) s)?(?:: (.+))?$/s.exec(cause) ?? [];
  return { reason: words, seconds: reason === 'kicked' ? 0 : Number(seconds) };
}
