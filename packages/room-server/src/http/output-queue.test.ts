import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { OutputQueue } from './output-queue.ts';

test('what nobody reads is kept up to a megabyte, and the rest is counted in its place', async () => {
  const pipe = new PassThrough();
  const queue = new OutputQueue(pipe, (count) => `dropped ${count}\n`);
  queue.takeOver(pipe);
  const lines = Array.from({ length: 3000 }, (_, at) => String(at).padEnd(1023));
  for (const line of lines) pipe.write(`${line}\n`);
  expect(pipe.writableLength).toBe(1 << 20);

  const read = text(pipe);
  while (pipe.writableLength > 0) await nextTurn();
  pipe.write('later');
  pipe.end();
  const kept = lines.length - queue.dropped;
  expect((await read).split('\n')).toEqual([...lines.slice(0, kept), `dropped ${queue.dropped}`, 'later']);
});
