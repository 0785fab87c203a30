import {
  JOINT_NAMES,
  Joints,
  Pose,
  TIER_NAMES,
  Tier,
  type Appearance,
  type MicrophoneStatus,
  type Role,
  type Seat,
  type TierName,
  type VoiceReach,
} from '@kinroom/core';
import type { Data, MemberInfo, RemoteMember, RoomClock, Session } from '@kinroom/solver-worker';

/** Where each joint and fingertip is, by name, in metres. */
export type JointPositions = Record<(typeof JOINT_NAMES)[number], [x: number, y: number, z: number]>;

/**
 * Someone else in a bot's room. What depends on their pose is undefined until the first has come, and while a
 * block hides them.
 * @example
 * ```ts
 * for (const other of bot.members) {
 *   const joints = other.joints();
 *   if (joints && joints.rightHand[1] > joints.head[1]) console.log(`${other.name} has a hand up`);
 * }
 * ```
 */
export interface BotMember {
  /** Their number in the room, which is never reused while the room lives. */
  readonly id: number;
  /** Their Colyseus session id, by which your room class knows them. */
  readonly sessionId: string;
  /** Any text, and not unique. */
  readonly name: string;
  /** Stays the same for a person from join to join. Blocks and bans go by it. */
  readonly identity: string;
  /** Whether they may moderate. */
  readonly role: Role;
  /** Their key-value data. By default only they and the server may change it. */
  readonly data: Data;
  /** What they wear. */
  readonly appearance: Appearance;
  /** Their connection has dropped and their place is being kept, or their page or XR session is hidden. */
  readonly away: boolean;
  /** Whether a moderator has muted them. */
  readonly muted: boolean;
  /** Whether their microphone is `on`, `muted` by themselves, or `off`. Undefined if their client or the server is too old to say. */
  readonly microphone: MicrophoneStatus | undefined;
  /** `room` if the server has everyone hear them. */
  readonly voiceReach: VoiceReach;
  /** Whether they are talking. False while they are muted or away. */
  readonly speaking: boolean;
  /** Whether this bot has blocked them. */
  readonly blocked: boolean;
  /** The level of detail at which the bot receives their pose. */
  readonly tier: TierName | undefined;
  /** How many times their own size they are, from 0.1 to 10. It is 1 without a pose. */
  readonly scale: number;
  /** What they sit on. */
  readonly seat: Seat | undefined;
  /** A copy of the pose that a page would show now. */
  pose(): Pose | undefined;
  /** That pose's joints and fingertips by name, in metres in the world, or on the platform that they ride. */
  joints(): JointPositions | undefined;
}

const joints = new Joints();

/** Someone else, or the bot itself. */
type ShownMember = Required<MemberInfo> & {
  playout: Pick<NonNullable<RemoteMember['playout']>, 'sample' | 'tier'> | undefined;
};

/** What a member has from the room's topics. */
export interface MemberTopics {
  data: Data;
  seat: () => Seat | undefined;
}

/** The bot as a member, in the pose that it last sent. */
export function ownMember(
  { connection, sender }: Session,
  info: MemberInfo,
  topics: MemberTopics,
): BotMember {
  const sample = (_time: number, _lead: number, out: Pose): boolean =>
    !!(sender.latest && out.copy(sender.latest));
  return memberFor(
    { ...info, speaking: false, playout: { sample, tier: Tier.near } },
    () => connection.clock,
    topics,
  );
}

export function memberFor(
  member: ShownMember,
  clock: () => RoomClock,
  { data, seat }: MemberTopics,
): BotMember {
  const pose = (): Pose | undefined => {
    const shown = new Pose();
    return member.playout?.sample(clock().now(), 0, shown) ? shown : undefined;
  };
  return {
    id: member.id,
    data,
    sessionId: member.sessionId,
    name: member.name,
    identity: member.identity,
    get role() {
      return member.role;
    },
    get appearance() {
      return member.appearance;
    },
    get away() {
      return member.away;
    },
    get muted() {
      return member.muted;
    },
    get microphone() {
      return member.microphone;
    },
    get voiceReach() {
      return member.voiceReach;
    },
    get speaking() {
      return member.speaking;
    },
    get blocked() {
      return member.blocked;
    },
    get tier() {
      return member.playout && TIER_NAMES[member.playout.tier];
    },
    get scale() {
      return pose()?.scale ?? 1;
    },
    get seat() {
      return seat();
    },
    pose,
    joints() {
      const shown = pose();
      if (!shown) return undefined;
      const { positions } = joints.update(shown);
      return Object.fromEntries(
        JOINT_NAMES.map((name, joint) => [name, [...positions[joint]]]),
      ) as JointPositions;
    },
  };
}
