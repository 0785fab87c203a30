import {
  MAX_REASON_LENGTH,
  Refused,
  TokenBucket,
  type BanOptions,
  type MuteOptions,
  type Reply,
} from '@kinroom/core';
import type { Participant } from '../participants/participant.ts';
import type { Participants } from '../participants/participants.ts';
import type { Topic, Topics } from '../participants/topics.ts';
import { isIdentity, isText } from './credentials.ts';
import type { RoomModeration } from './moderation.ts';

const NOTICE_INTERVAL_MS = 500;
const NOT_HERE = 'there is no such member in the room';

const isModerator = ({ credentials }: Participant): boolean => credentials.role === 'moderator';

/** Moderators' requests, by the `moderation` topic or the `moderate` message, and what they may not do. */
export class ModerationTopic implements Topic {
  private readonly moderation: RoomModeration;
  private readonly participants: Participants;
  private readonly topics: Topics;
  /** With each one's limit on asking for the lists, which must not use up their actions. */
  private readonly moderators = new Map<Participant, TokenBucket>();
  private toldChanges = 0;
  private toldAt = -Infinity;

  constructor(moderation: RoomModeration, participants: Participants, topics: Topics) {
    this.moderation = moderation;
    this.participants = participants;
    this.topics = topics;
  }

  /** The lists may have changed while a moderator was away. */
  snapshot(participant: Participant): true | undefined {
    return isModerator(participant) || undefined;
  }

  add(participant: Participant): void {
    if (isModerator(participant)) this.moderators.set(participant, new TokenBucket(50, 4));
    this.moderation.handleJoin(participant);
  }

  remove(participant: Participant): void {
    this.moderators.delete(participant);
    this.moderation.handleLeave(participant);
  }

  tick(now: number): void {
    this.moderation.tick();
    const { changes } = this.moderation;
    if (changes === this.toldChanges || now - this.toldAt < NOTICE_INTERVAL_MS) return;
    [this.toldChanges, this.toldAt] = [changes, now];
    for (const moderator of this.moderators.keys()) this.topics.notify(moderator, 'moderation', true);
  }

  close(): void {
    this.moderation.close();
  }

  handle(by: Participant, body: unknown): Promise<unknown> {
    return this.carryOut(by, (body ?? {}) as Record<string, unknown>).catch((error: Error) => {
      throw error instanceof RangeError ? new Refused(error.message) : error;
    });
  }

  /** Answers `Message.moderate`. */
  handleMessage(by: Participant, message: unknown): Promise<Reply> {
    return this.handle(by, message).then(
      () => ({}),
      (error: Error) => ({ refusal: error.message }),
    );
  }

  private async carryOut(by: Participant, request: Record<string, unknown>): Promise<unknown> {
    const { moderation } = this;
    const { action, identity, upload } = request;
    const [reason, seconds, addressSeconds] = [request.reason, request.seconds, request.addressSeconds].map(
      (value) => value ?? undefined,
    );
    const listings = this.moderators.get(by);
    if (!listings) throw new Refused('only a moderator may do that');
    const bucket = action === 'list' ? listings : by.moderations;
    if (!bucket.take(performance.now())) throw new Refused(`too many actions: ${bucket.limit}`);
    if (reason !== undefined && !isText(reason, MAX_REASON_LENGTH))
      throw new Refused(`a reason must be text of at most ${MAX_REASON_LENGTH} characters`);
    switch (action) {
      case 'list':
        return moderation.lists();
      case 'kick': {
        const { connections } = this.target(request);
        if (connections.length === 0) throw new Refused('the member is not in the room');
        return moderation.kick(connections, reason, by);
      }
      case 'mute':
        return moderation.mute(this.target(request).identity, { reason, seconds } as MuteOptions, by);
      case 'unmute':
        return moderation.unmute(this.target(request).identity, by);
      case 'ban':
        return moderation.ban(
          this.target(request).identity,
          { reason, seconds, addressSeconds } as BanOptions,
          by,
        );
      case 'unban':
        if (!isIdentity(identity)) throw new Refused('unban needs an identity');
        return moderation.unban(identity, by);
      case 'lock':
        return moderation.lock(seconds as number | undefined, by);
      case 'unlock':
        return moderation.unlock(by);
      case 'invite':
        return moderation.invite(seconds, by);
      case 'takeDown':
        return moderation.takeDown(upload, reason, by);
      default:
        throw new Refused(
          'the action must be kick, mute, unmute, ban, unban, lock, unlock, invite, list or takeDown',
        );
    }
  }

  /** One connection by `id`, or all of an `identity`. An identity that the room does not know could be a moderator's. */
  private target({ id, identity: given }: Record<string, unknown>): {
    identity: string;
    connections: Participant[];
  } {
    const one = this.participants.find((other) => other.id === id);
    const identity = id === undefined || id === null ? given : one?.identity;
    if (!isIdentity(identity)) throw new Refused(NOT_HERE);
    if (this.moderation.nameOf(identity) === undefined)
      throw new Refused('they are not in the room, and have not left it lately');
    const connections = this.moderation.connectionsOf(identity);
    if (connections.some(isModerator)) throw new Refused('a moderator cannot do that to a moderator');
    return { identity, connections: one ? [one] : connections };
  }
}
