import { DATA_TOPIC, DataOwner } from '@kinroom/core';
import { DataModel } from '@kinroom/solver-worker';
import type { BaseMember } from '../avatar/base-member.ts';
import type { Feature, BaseContext } from './feature.ts';

export function start({ topics, roster, emit, on }: BaseContext): Feature & { model: DataModel } {
  const bySessionId = new Map<string, BaseMember>([[DataOwner.own, roster.local]]);
  for (const member of roster.remote.values()) bySessionId.set(member.sessionId, member);
  const model = new DataModel(
    topics,
    () => roster.local.sessionId,
    (owner, key, value) => {
      const member = bySessionId.get(owner);
      // Someone who is not in the roster yet will have their data when they join. The first events come before this
      // feature can be asked for values, so all wait a moment.
      if (member || owner === DataOwner.room) queueMicrotask(() => emit('data', { member, key, value }));
    },
  );
  on('join', (member) => bySessionId.set(member.sessionId, member));
  on('leave', ({ sessionId }) => {
    bySessionId.delete(sessionId);
    model.forget(sessionId);
  });
  topics.follow(DATA_TOPIC, model);
  return { model };
}
