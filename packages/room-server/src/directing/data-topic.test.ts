import { expect, onTestFinished, test, vi } from 'vitest';
import { packMessage } from '../colyseus/connection.ts';
import { DEFAULT_LIMITS } from '../config/limits.ts';
import { UNSAVED } from '../config/saved-state.ts';
import { Topics } from '../participants/topics.ts';
import { DataTopic } from './data-topic.ts';

test('1,000 members who take all they can make a snapshot of under 300 kB, and each still has some space', () => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
  onTestFinished(() => clock.mockRestore());
  const topic = new DataTopic(new Topics(() => {}), DEFAULT_LIMITS, UNSAVED, () => {});
  const members = Array.from({ length: 1000 }, (_, n) => ({
    identity: `person ${n}`,
    member: {},
    client: { sessionId: String(n).padStart(9, 's') },
  }));
  const set = (member, length) => void topic.handle(member, ['me', 'k', JSON.stringify('x'.repeat(length))]);
  let refused = 0;
  for (const member of members) {
    topic.add(member);
    try {
      set(member, 1990);
    } catch {
      refused++;
      set(member, 120);
    }
  }
  expect(refused).toBe(932);
  expect(packMessage(0, topic.snapshot(members[0])).length).toBeLessThan(300_000);
  expect(() => set(members[999], 1990)).toThrow("members' data may be at most 128000 bytes together");
  topic.remove(members[0]);
  expect(() => set(members[999], 1990)).not.toThrow();
});
