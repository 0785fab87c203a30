import { expect, test } from 'vitest';
import { TopicClient } from './topic-client.ts';

function setUp() {
  const [sent, told, wanted] = [[], [], []];
  const topics = new TopicClient((message) => sent.push(message));
  topics.onUnfollowed = (topic) => wanted.push(topic);
  const follower = {
    reset: (snapshot) => told.push(['reset', snapshot]),
    handle: (notice) => told.push(notice),
  };
  const receive = (message) => topics.handleEvent({ type: 'topic', message });
  return { topics, sent, told, wanted, follower, receive };
}

test('a topic is wanted only once it has something to tell, and a late follower misses nothing', () => {
  const { topics, told, wanted, follower, receive } = setUp();
  receive({ a: null, b: null });
  expect(wanted).toEqual([]);
  receive(['a', 1]);
  receive(['a', 2]);
  expect(new Set(wanted)).toEqual(new Set(['a']));
  topics.follow('a', follower);
  receive({ a: 'anew', b: null });
  expect(told).toEqual([['reset', null], 1, 2, ['reset', 'anew']]);
});

test('each request gets its own answer, in any order, and a drop rejects those that wait', async () => {
  const { topics, sent, receive } = setUp();
  const asked = ['x', 'y', 'z'].map((body) => topics.request('a', body).catch(({ message }) => message));
  receive(['a', { refusal: 'taken' }, sent[1][2]]);
  receive(['a', { value: 7 }, sent[0][2]]);
  topics.handleEvent({ type: 'reconnecting' });
  expect(await Promise.all(asked)).toEqual([7, 'taken', 'the connection to the room was lost']);
});
