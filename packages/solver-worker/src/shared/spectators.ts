import type { Spectator, SpectatorNotice } from '@kinroom/core';
import type { TopicFollower } from '../session/topic-client.ts';

/** Keeps `all` as the room's other spectators, by id. An entry stays the same object while they watch. */
export function spectatorFollower(all: Map<number, Spectator>, changed: () => void): TopicFollower {
  return {
    reset(snapshot) {
      const before = new Map(Array.from(all.values(), (each) => [each.sessionId, each]));
      const others = (snapshot ?? []) as Spectator[];
      all.clear();
      for (const each of others) all.set(each.id, before.get(each.sessionId) ?? each);
      if (others.length !== before.size || others.some(({ sessionId }) => !before.has(sessionId))) changed();
    },
    handle(body) {
      const notice = body as SpectatorNotice;
      if (typeof notice === 'number') all.delete(notice);
      else all.set(notice.id, notice);
      changed();
    },
  };
}
