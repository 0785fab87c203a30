import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkedLimits } from '../config/limits.ts';
import { SILENT_MONITOR } from '../config/monitor.ts';
import { FolderStore } from './folder-store.ts';
import { SavedRooms } from './saved-rooms.ts';
import { StoreFullError } from './store.ts';

function setUp(limits) {
  const folder = mkdtempSync(join(tmpdir(), 'kinroom-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const store = new FolderStore(folder);
  const open = (name) => new SavedRooms(store).open(name, checkedLimits(limits), SILENT_MONITOR);
  const read = async (name) => (await open(name)).part('app').loaded;
  return { store, open, read, put: vi.spyOn(store, 'put') };
}

test('saves share writes, and each resolves only when its value or a later one is in the store', async () => {
  const { open, read, put } = setUp();
  const part = (await open('pub')).part('app');
  const first = part.save(() => 0);
  await vi.waitUntil(() => put.mock.calls.length, { interval: 1 });
  const [second] = Array.from({ length: 100 }, (_, n) => part.save(() => n + 1));
  await Promise.all([first, second]);
  expect([await read('pub'), put.mock.calls.length]).toEqual([100, 2]);
});

test('a full disk is named and keeps the last state, and the write is tried again as the room closes', async () => {
  const { open, read, put } = setUp();
  const state = await open('pub');
  await state.part('app').save(() => 1);
  put.mockRejectedValueOnce(new StoreFullError('the disk is full'));
  await expect(state.part('app').save(() => 2)).rejects.toThrow('could not be saved: the disk is full');
  expect(await read('pub')).toBe(1);
  await state.close(() => {});
  expect(await read('pub')).toBe(2);
});

test('rooms beyond the limit cannot save, those within it still can, and an emptied one makes space', async () => {
  const { open, store } = setUp({ savedRooms: 2, savedKilobytes: 1 });
  const save = async (name, value) => (await open(name)).part('app').save(() => value);
  await save('a', 1);
  await save('b', 1);
  await expect(save('c', 1)).rejects.toThrow('its limit is 2');
  await expect(save('a', 'x'.repeat(1000))).rejects.toThrow('the limit is 1 kB');
  await save('a', 2);
  await save('b', undefined);
  await save('c', 1);
  expect(await store.list('rooms')).toHaveLength(2);
});

test('one address gets only its share of the rooms, and what moderators keep takes none', async () => {
  const { store } = setUp();
  const [rooms, limits] = [new SavedRooms(store), checkedLimits({ savedRooms: 2 })];
  const save = async (name, opener, value, part = 'app') =>
    (await rooms.open(name, limits, SILENT_MONITOR, opener)).part(part).save(() => value);
  await save('a', 'stranger', 1);
  await expect(save('b', 'stranger', 1)).rejects.toThrow('from this address: its limit is 1');
  await save('b', 'stranger', 1, 'moderation');
  await save('c', 'host', 1);
  await save('a', 'stranger', undefined);
  await save('b', 'stranger', 1);
});

test('a later version is named and never overwritten', async () => {
  const { open, store } = setUp();
  await (await open('pub')).part('app').save(() => 1);
  const [{ key }] = await store.list('rooms');
  await store.put(key, Buffer.from('\uFEFF{"format":"kinroom-room","version":2}\r\n'));
  await expect((await open('pub')).part('app').save(() => 2)).rejects.toThrow('has version 2');
});
