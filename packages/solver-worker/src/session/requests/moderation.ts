import {
  Message,
  uploadIdOf,
  type Appearance,
  type BanOptions,
  type Invitation,
  type Moderation,
  type ModerationLists,
  type ModerationRequest,
  type MuteOptions,
  type Reply,
  type Spectator,
} from '@kinroom/core';
import type { Link } from '../link.ts';
import type { TopicClient } from '../topic-client.ts';

/**
 * What a moderator may do to anyone who is not one, as `room.moderation` or `bot.moderation`. Each call
 * resolves when it is done and stored, or rejects with the server's refusal. Someone is named by a member, a
 * spectator, an entry of `list`, or an identity.
 * @example
 * ```ts
 * if (room.me.role === 'moderator') await room.moderation.ban(member, { reason: 'Spam', seconds: 3600 });
 * ```
 */
export interface Moderator<Member> {
  /** Disconnects them, and tells them the reason. They may join again. */
  kick(
    member: Member | Spectator | { identity: string } | string,
    options?: { reason?: string },
  ): Promise<void>;
  /** Stops their voice at the server. It holds for their identity, in rooms of this name, for `seconds` or until it is lifted. */
  mute(member: Member | { identity: string } | string, options?: MuteOptions): Promise<void>;
  /** Lets their voice through again. */
  unmute(member: Member | { identity: string } | string): Promise<void>;
  /**
   * Disconnects them, and keeps their identity out of rooms of this name for `seconds`, or else for good. It also takes
   * someone who has left lately.
   */
  ban(member: Member | Spectator | { identity: string } | string, options?: BanOptions): Promise<void>;
  /** Lifts the ban on a member who has gone, or on an identity. */
  unban(member: Member | Spectator | { identity: string } | string): Promise<void>;
  /** The bans, mutes, observers, recent leavers, log and lock. The `moderation` event says when to ask again. */
  list(): Promise<ModerationLists>;
  /** Refuses newcomers, as `locked`, for `seconds`: by default 6 hours. Those who are in now can come back, and moderators get in. */
  lock(options?: { seconds?: number }): Promise<void>;
  /** Admits newcomers again. */
  unlock(): Promise<void>;
  /**
   * Makes a token that admits guests to this room, on a server with a secret. It lasts `seconds`, by default an hour
   * and at most 7 days.
   */
  invite(options?: { seconds?: number }): Promise<Invitation>;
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

/** An id may be another's after a restart, so only someone who `isPresent` is named by it. */
export function createModerator<Member extends { id: number; identity: string; appearance: Appearance }>(
  send: (moderation: Moderation) => Promise<void>,
  topics: TopicClient,
  isPresent: (member: Member | Spectator) => boolean,
): Moderator<Member> {
  const ask = <Value>(request: ModerationRequest): Promise<Value> => topics.request('moderation', request);
  const act =
    (action: 'kick' | 'mute' | 'unmute' | 'ban') =>
    async (who: { identity: string } | string, options: BanOptions = {}): Promise<void> => {
      const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
      const id = (who as Member | undefined)?.id;
      const isHere = id !== undefined && isPresent(who as Member);
      if (!who || (id !== undefined && !isHere && action !== 'ban'))
        throw new Error('the member is not in the room');
      // An earlier server takes only the message, and would pass over an address or a mute's length in it.
      if (isHere && given[action === 'mute' ? 'seconds' : 'addressSeconds'] === undefined)
        await send({ ...given, action, id });
      else await ask({ ...given, action, identity: identityOf(who) });
    };
  return {
    kick: act('kick'),
    mute: act('mute'),
    unmute: act('unmute'),
    ban: act('ban'),
    unban: (member) => send({ action: 'unban', identity: identityOf(member) }),
    list: () => ask({ action: 'list' }),
    lock: (options) => ask({ ...options, action: 'lock' }),
    unlock: () => ask({ action: 'unlock' }),
    invite: (options) => ask({ ...options, action: 'invite' }),
    takeDown: (avatar, options) =>
      send({
        ...options,
        action: 'takeDown',
        upload: typeof avatar === 'string' ? uploadIdOf(avatar) : avatar.appearance.upload,
      }),
  };
}

/** Calls `changed` whenever a moderator's lists may have changed. */
export function followModeration(topics: TopicClient, changed: () => unknown): void {
  const tell = (hasChanged: unknown): unknown => hasChanged && changed();
  topics.follow('moderation', { reset: tell, handle: tell });
}
