import type { Client } from '@colyseus/core';
import type { Invitation, ModerationLists, MuteOptions } from '@kinroom/core';
import { isIdentity } from '../access/credentials.ts';
import type { RoomRuntime } from './room-runtime.ts';

/** A Colyseus client, its session id, or someone who need not be in the room. */
type Someone = Pick<Client, 'sessionId'> | string | { identity: string };

/**
 * `AvatarRoom`'s `moderation`: what it has besides `kick`, `ban` and `unban`. A change takes effect at once, and
 * resolves when it is stored. If it cannot be, it rejects and still holds.
 */
export interface ServerModeration {
  /** The bans, mutes, observers, recent leavers, log and lock, as a new object. */
  list(): ModerationLists;
  /** Stops relaying their voice in rooms of this name, for `seconds` or until it is lifted. */
  mute(who: Pick<Client, 'sessionId'> | string | { identity: string }, options?: MuteOptions): Promise<void>;
  /** Lets their voice through again. */
  unmute(who: Pick<Client, 'sessionId'> | string | { identity: string }): Promise<void>;
  /**
   * Refuses newcomers for `seconds`, by default 6 hours. Those who are in now can come back, and moderators and the
   * server's own bots get in.
   */
  lock(options?: { seconds?: number }): Promise<void>;
  /** Admits newcomers again. */
  unlock(): Promise<void>;
  /** Makes a token that admits guests to this room for `seconds`: an hour, or at most 7 days. It needs a `secret`. */
  invite(options?: { seconds?: number }): Promise<Invitation>;
}

export function identityFor({ participants }: RoomRuntime, action: string, who: Someone): string {
  const identity =
    typeof who === 'object' && 'identity' in who
      ? who.identity
      : participants.get(typeof who === 'string' ? who : who.sessionId)?.identity;
  if (isIdentity(identity)) return identity;
  throw new Error(`${action} needs a client in the room, its session id, or { identity }`);
}

export function serverModeration(runtime: RoomRuntime): ServerModeration {
  const { moderation } = runtime;
  return {
    list: () => moderation.lists(),
    mute: async (who, options) => moderation.mute(identityFor(runtime, 'mute', who), options),
    unmute: async (who) => moderation.unmute(identityFor(runtime, 'unmute', who)),
    lock: ({ seconds } = {}) => moderation.lock(seconds),
    unlock: () => moderation.unlock(),
    invite: ({ seconds } = {}) => moderation.invite(seconds),
  };
}
