import {
  Message,
  uploadIdOf,
  type Appearance,
  type Moderation,
  type Reply,
  type Spectator,
} from '@kinroom/core';
import type { Link } from '../link.ts';

/**
 * What a moderator may do to anyone who is not one, as `room.moderation` or `bot.moderation`. Each call
 * resolves when it is done, or rejects with the server's refusal.
 * @example
 * ```ts
 * if (room.me.role === 'moderator') await room.moderation.ban(member, { reason: 'Spam', seconds: 3600 });
 * ```
 */
export interface Moderator<Member> {
  /** Disconnects them, and tells them the reason. They may join again. */
  kick(member: Member | Spectator, options?: { reason?: string }): Promise<void>;
  /** Stops their voice at the server. It lasts through rejoins while the room lives. */
  mute(member: Member): Promise<void>;
  /** Lets their voice through again. */
  unmute(member: Member): Promise<void>;
  /** Disconnects them, and keeps their identity out of rooms of this name for `seconds`, or else for good. */
  ban(member: Member | Spectator, options?: { reason?: string; seconds?: number }): Promise<void>;
  /** Lifts the ban on a member who has gone, or on an identity. */
  unban(member: Member | Spectator | string): Promise<void>;
  /**
   * Removes the upload that a member wears, or that a reference names, from the whole server for good. Everyone who
   * wears it goes back to their outfit, and its file is refused after.
   */
  takeDown(avatar: Member | string, options?: { reason?: string }): Promise<void>;
}

/** Rejects with the room's refusal. */
export async function moderate(link: Link, moderation: Moderation): Promise<void> {
  if (link.transport.sizeOf(moderation) + 2 > link.welcome.limits.messageBytes)
    throw new RangeError('the reason is too long');
  const reply = await link.ask<Reply>(Message.moderate, moderation);
  if (!reply) throw new Error('there is no connection to the room');
  if (reply.refusal !== undefined) throw new Error(reply.refusal);
}

export function identityOf(member: { identity: string } | string): string {
  return typeof member === 'string' ? member : member?.identity;
}

/** An id may be another's after a restart, so only someone who `isPresent` is acted on. */
export function createModerator<Member extends { id: number; identity: string; appearance: Appearance }>(
  send: (moderation: Moderation) => Promise<void>,
  isPresent: (member: Member | Spectator) => boolean,
): Moderator<Member> {
  const act = async (
    action: 'kick' | 'mute' | 'unmute' | 'ban',
    member: Member | Spectator,
    options = {},
  ): Promise<void> => {
    if (!member || !isPresent(member)) throw new Error('the member is not in the room');
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    await send({ ...Object.fromEntries(given), action, id: member.id });
  };
  return {
    kick: (member, options) => act('kick', member, options),
    mute: (member) => act('mute', member),
    unmute: (member) => act('unmute', member),
    ban: (member, options) => act('ban', member, options),
    unban: (member) => send({ action: 'unban', identity: identityOf(member) }),
    takeDown: (avatar, options) =>
      send({
        ...options,
        action: 'takeDown',
        upload: typeof avatar === 'string' ? uploadIdOf(avatar) : avatar.appearance.upload,
      }),
  };
}
