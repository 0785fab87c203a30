import type { EventEmitter } from 'node:events';
import { Joints, Pose, palmOf } from '@kinroom/core';
import { Placement, TouchDetector, type Session } from '@kinroom/solver-worker';
import { ownMember, type BotMember, type MemberTopics } from './bot-member.ts';

const FRAME_MS = 33;
const EVENTS = ['touch', 'touchEnd'];

const joints = new Joints();
const palm = new Placement();

/** Gives a bot its `touch` and `touchEnd` events, for as long as it has a listener and is in the room. */
export function watchTouches(
  bot: EventEmitter,
  session: Session,
  others: ReadonlyMap<number, BotMember>,
  own: MemberTopics,
): void {
  const poses = new WeakMap<BotMember, Pose>();
  const detector = new TouchDetector<BotMember>({
    emit: (type, touch) => bot.emit(type, touch),
    readHand(out, member, side) {
      out.set(palmOf(joints.update(poses.get(member)!), side ? 'rightHand' : 'leftHand', palm).position);
    },
  });
  let self: BotMember | undefined;
  let timer: NodeJS.Timeout | undefined;
  let last = 0;

  function check(): void {
    const { connection, local, sender, members } = session;
    const now = connection.clock.now();
    const isOn =
      connection.state !== 'left' &&
      !session.lost.aborted &&
      EVENTS.some((type) => bot.listenerCount(type) > 0);
    // A bot does not know where platforms are, so it compares those who are in its own space.
    const platform = sender.latest?.platform ?? 0;
    if (isOn && local && sender.latest) {
      if (self?.id !== local.id) poses.set((self = ownMember(session, local, own)), new Pose());
      detector.add(self, poses.get(self)!.copy(sender.latest).hips, sender.latest.scale);
    }
    for (const member of isOn ? others.values() : []) {
      const pose = poses.get(member) ?? poses.set(member, new Pose()).get(member)!;
      if (members.get(member.id)?.playout?.sample(now, 0, pose) && pose.platform === platform)
        detector.add(member, pose.hips, pose.scale);
    }
    timer = isOn ? setTimeout(check, FRAME_MS).unref() : undefined;
    const seconds = (now - last) / 1000;
    last = now;
    detector.update(seconds);
  }

  bot.on('newListener', (type: string) => {
    if (EVENTS.includes(type)) timer ??= setTimeout(check).unref();
  });
}
