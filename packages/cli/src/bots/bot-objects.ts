import { Joints, OBJECTS_TOPIC, Pose, palmOf, systemClock } from '@kinroom/core';
import type { MemberInfo, Session, TopicClient } from '@kinroom/solver-worker';
import { ObjectModel } from '@kinroom/solver-worker/objects';
import { ownMember, type BotMember, type MemberTopics } from './bot-member.ts';

const shown = new Pose();
const joints = new Joints();

/** A bot's shared objects. A bot does not know where platforms are, so it takes a platform's space for the world's. */
export function followObjects(
  session: Session,
  topics: TopicClient,
  others: ReadonlyMap<number, BotMember>,
  own: MemberTopics,
): ObjectModel<BotMember> {
  const { connection } = session;
  const selves = new WeakMap<MemberInfo, BotMember>();
  const self = ({ local } = session): BotMember | undefined =>
    local && (selves.get(local) ?? selves.set(local, ownMember(session, local, own)).get(local));
  const now = (): number => connection.clock.now();
  const sample = (id: number) => {
    const playout = session.members.get(id)?.playout;
    return playout?.sample(now(), 0, shown) ? playout : undefined;
  };
  const objects = new ObjectModel<BotMember>({
    topics,
    clock: systemClock,
    now,
    shownTime(id) {
      const playout = sample(id);
      return playout && now() - playout.delay;
    },
    localId: () => connection.id,
    localPlatform: () => session.sender.latest?.platform ?? 0,
    member: (id) => (id === connection.id ? self() : others.get(id)),
    palm(id, hand, out) {
      const pose = id === connection.id ? session.sender.latest : sample(id) && shown;
      if (pose) palmOf(joints.update(pose), hand, out);
      return pose !== undefined;
    },
    platform: () => false,
    reportError(error) {
      // As with any other listener in Node.
      process.nextTick(() => {
        throw error;
      });
    },
  });
  topics.follow(OBJECTS_TOPIC, objects);
  return objects;
}
