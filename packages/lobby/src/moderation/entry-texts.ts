import type { ModerationEntry } from '@kinroom/web-client';
import { durationText, timeText } from '../visit/durations.ts';
import { isolated, nameOf } from '../visit/names.ts';

const DEEDS: Record<ModerationEntry['action'], string> = {
  kick: 'sent out',
  mute: 'muted',
  unmute: 'unmuted',
  ban: 'banned',
  unban: 'lifted the ban on',
  lock: 'locked the room',
  unlock: 'unlocked the room',
  invite: 'made an invitation',
  takeDown: 'took down an avatar',
};

/** A ban by the server's code, or by the first release, may have no name. */
export const subjectOf = ({ name, identity }: ModerationEntry): string => name.trim() || identity;

const actorOf = ({ by }: ModerationEntry): string => (by ? isolated(nameOf(by)) : 'the server');
const quoted = ({ reason }: ModerationEntry): string | false => !!reason && `“${isolated(reason)}”`;

export const endText = ({ endsAt }: ModerationEntry): string =>
  endsAt === undefined ? 'for good' : `until ${timeText(endsAt)}`;

export const othersText = (count: number): string => `${count} other${count === 1 ? '' : 's'}`;

/** For a ban or a mute that is in force. */
export function notesOnEntry(entry: ModerationEntry): (string | false)[] {
  const { action, at, endsAt, addressEndsAt, addressSharedBy = 0 } = entry;
  return [
    action === 'ban' ? `banned ${endText(entry)}` : endsAt !== undefined && endText(entry),
    addressEndsAt !== undefined && `address until ${timeText(addressEndsAt)}`,
    addressSharedBy > 0 && `shared by ${othersText(addressSharedBy)}`,
    `by ${actorOf(entry)}, ${timeText(at)}`,
    quoted(entry),
  ];
}

export function logLine(entry: ModerationEntry): { title: string; notes: (string | false)[] } {
  const { action, at, by, identity, endsAt, addressEndsAt } = entry;
  const subject = identity && ` ${isolated(subjectOf(entry))}`;
  return {
    title: `${by ? actorOf(entry) : 'The server'} ${DEEDS[action] ?? action}${subject}`,
    notes: [
      timeText(at),
      endsAt === undefined ? action === 'ban' && 'for good' : `for ${durationText((endsAt - at) / 1000)}`,
      addressEndsAt !== undefined && 'with their address',
      quoted(entry),
    ],
  };
}
