import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Chat, MAX_CHARACTERS } from './chat.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function meet() {
  const data = new Map();
  let tell;
  const room = {
    me: { name: 'Ann', identity: 'ann' },
    blocks: [],
    data: { set: async (key, value) => data.set(key, value), delete: async (key) => data.delete(key) },
    on: (_, listener) => (tell = listener),
  };
  const chat = new Chat(room, () => {});
  const bo = { name: 'Bo', identity: 'bo', hasPose: true };
  const hear = (value, ms = 1000) => {
    vi.advanceTimersByTime(ms);
    tell({ member: bo, key: 'chat:line', value });
  };
  return { room, data, chat, bo, hear, texts: () => chat.lines.map(({ text }) => text) };
}

test('a reader cuts what is too long, and drops what is too fast or no text', () => {
  const { hear, texts } = meet();
  for (const value of [undefined, null, 'hello', { text: 7 }, { text: ' \n' }]) hear(value);
  hear({ text: '🌸'.repeat(400) });
  hear({ text: 'flood' }, 100);
  hear({ text: '<b>a</b>\r\n\u202eb' });
  expect(texts()).toEqual(['🌸'.repeat(MAX_CHARACTERS), '<b>a</b> b']);
});

test.each([{ muted: true }, { blocked: true }, { hasPose: false }])(
  'nothing is shown from someone with %o',
  (state) => {
    const { bo, hear, texts } = meet();
    Object.assign(bo, state);
    hear({ text: 'hello' });
    expect(texts()).toEqual([]);
  },
);

test('a block takes away what they said before', () => {
  const { room, hear, texts } = meet();
  hear({ text: 'hello' });
  room.blocks = ['bo'];
  expect(texts()).toEqual([]);
});

test('a sender is told why a line is refused, and a sent one soon leaves the data', async () => {
  const { room, data, chat, texts } = meet();
  await expect(chat.send('a'.repeat(MAX_CHARACTERS + 1))).rejects.toThrow('at most 140');
  await chat.send('one');
  await expect(chat.send('two')).rejects.toThrow('wait a second');
  expect(data.get('chat:line').text).toBe('one');
  vi.advanceTimersByTime(3000);
  expect(data.size).toBe(0);
  room.me.muted = true;
  await expect(chat.send('three')).rejects.toThrow('muted');
  expect(texts()).toEqual(['one']);
});
