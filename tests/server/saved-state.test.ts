import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Bot } from '@kinroom/cli';
import { createServer, withSavedState } from '@kinroom/room-server';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../support/cli.ts';
import { DirectedRoom, rooms } from '../support/directed-room.ts';

const poll = (read) => expect.poll(read, { timeout: 20_000, interval: 10 });

async function serve(options, port = 0) {
  const server = createServer({ room: DirectedRoom, logLevel: 'silent', ...options });
  onTestFinished(() => server.close());
  return { server, url: await server.listen(port) };
}

async function enter(url, room, name = 'Ann') {
  const bot = await Bot.join({ url, room, name });
  onTestFinished(() => bot.leave());
  return bot;
}

test('what was confirmed survives a kill, and members bring their own data back', async () => {
  const dataDir = scratchFolder();
  const child = spawn(process.execPath, [
    resolve(import.meta.dirname, '../support/directed-room.ts'),
    dataDir,
  ]);
  onTestFinished(() => void child.kill());
  const url = String(await once(child.stdout, 'data')).trim();
  const name = '../../pub: é';
  const ann = await enter(url, name, 'Placed');
  await Promise.all([
    ann.data.set('team', 'red'),
    ann.sharedData.set('open briefly', 1),
    ann.sharedData.set('open late', { until: 2 }, { lasting: true }),
    ann.request('save', { round: 3 }),
  ]);
  const { parts } = ann.appearance;
  child.kill('SIGKILL');
  await once(child, 'close');

  await serve({ dataDir }, Number(new URL(url).port));
  const bob = await enter(url, name, 'Bob');
  expect(bob.sharedData.entries()).toEqual([['open late', { until: 2 }]]);
  expect(await bob.request('load')).toEqual({ round: 3 });
  await poll(() => bob.members[0]?.data.get('team')).toBe('red');
  expect([ann.data.get('team'), ann.sharedData.get('open briefly')]).toEqual(['red', undefined]);
  // A colour that the server gave does not cost them their outfit.
  expect(ann.appearance.parts).toEqual(parts);
  expect(readdirSync(join(dataDir, 'rooms'))).toEqual([expect.stringMatching(/^[\da-f]{64}$/)]);
});

test('a room that reopens at once, or after a shutdown, reads what its last life wrote, with uploads off', async () => {
  class Counting extends DirectedRoom {
    async onDispose() {
      await sleep(100);
      void this.saveState((this.loadState() ?? 0) + 1);
    }
  }
  const dataDir = scratchFolder();
  const room = await withSavedState(Counting, { dataDir });
  const { server, url } = await serve({ room });
  expect((await fetch(`${url}/avatars/limits`)).status).toBe(404);
  await enter(url, 'count').then((bot) => bot.leave());
  expect(await (await enter(url, 'count')).request('load')).toBe(1);
  await server.close();
  const next = await serve({ room: await withSavedState(Counting, { dataDir }) });
  const ann = await enter(next.url, 'count');
  expect(await ann.request('load')).toBe(2);
  await ann.leave();
  await next.server.close();
  expect(await (await enter((await serve({ dataDir })).url, 'count')).request('load')).toBe(3);
});

test('version 1 opens, and a damaged part is named, kept, and costs nothing else', async () => {
  const dataDir = scratchFolder();
  cpSync(resolve(import.meta.dirname, '../fixtures/saved-room-v1'), dataDir, { recursive: true });
  const first = await serve({ dataDir });
  const ann = await enter(first.url, 'pub');
  expect([await ann.request('load'), ann.sharedData.get('open since')]).toEqual([{ round: 3 }, 1887]);
  await expect(ann.sharedData.set('open since', 0)).rejects.toThrow('locked');
  await first.server.close();

  const file = join(dataDir, 'rooms', readdirSync(join(dataDir, 'rooms'))[0], 'app.json');
  writeFileSync(file, '{"format":');
  const bob = await enter((await serve({ dataDir })).url, 'pub');
  expect(() => rooms.get('pub').loadState()).toThrow(/app.json is damaged/);
  expect(() => rooms.get('pub').saveState(1)).toThrow(/app.json is damaged/);
  expect([bob.sharedData.get('open since'), readFileSync(file, 'utf8')]).toEqual([1887, '{"format":']);
});
