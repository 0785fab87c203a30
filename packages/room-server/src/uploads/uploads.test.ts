import { ManualClock } from '@kinroom/core';
import { Registry } from 'prom-client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../../../tests/support/cli.ts';
import { filesIn } from '../../../../tests/support/uploads.ts';
import { checkedLimits } from '../config/limits.ts';
import { SILENT_MONITOR } from '../config/monitor.ts';
import { FolderStore } from '../store/folder-store.ts';
import { checkStore } from '../store/records.ts';
import { StoreFullError } from '../store/store.ts';
import { JobQueue } from './job-queue.ts';
import { StoredAvatars } from './stored-avatars.ts';
import { Uploads } from './uploads.ts';

vi.mock('@colyseus/core', async (original) => {
  const colyseus = await original();
  return { ...colyseus, matchMaker: { presence: new colyseus.LocalPresence() } };
});

const DAY_MS = 86_400_000;
const idOf = (digit) => String(digit).repeat(32);
const NEVER = new AbortController().signal;

function add(avatars, digit, now, size = 100) {
  const original = { id: idOf(digit), fileId: idOf(digit), bytes: Buffer.alloc(size), profileText: '{}' };
  return avatars.add(
    original,
    { manifest: { levels: [] }, files: new Map([['a.glb', Buffer.alloc(9)]]) },
    'ann',
    now,
  );
}

/** Each call is another process on the folder. */
function open(folder, time, limits) {
  const clock = Object.assign(new ManualClock(), { date: () => time.days * DAY_MS });
  const parts = { store: new FolderStore(folder), monitor: SILENT_MONITOR, registry: new Registry(), clock };
  const uploads = new Uploads({ ...parts, limits: checkedLimits(limits) });
  onTestFinished(() => uploads.close());
  const { avatars } = uploads.context;
  return {
    uploads,
    avatars,
    digits: async () =>
      [...(await avatars.sizes()).keys()]
        .map((id) => id[0])
        .sort()
        .join(''),
  };
}

test('an avatar is dropped 30 days after its last use, and never while any process has it worn', async () => {
  const [folder, time] = [scratchFolder(), { days: 0 }];
  const [{ uploads, avatars, digits }, other] = [open(folder, time), open(folder, time)];
  for (const digit of [1, 2, 3, 4]) await add(avatars, digit, 0);
  uploads.watch({ wornUploads: () => [idOf(1)] });
  other.uploads.watch({ wornUploads: () => [idOf(2)] });
  const sweepOn = async (day) => {
    time.days = day;
    await other.uploads.keepUp();
    await uploads.removals.sweep();
    return digits();
  };
  time.days = 10;
  await uploads.keepUp();
  expect(await uploads.has(idOf(3))).toBe(true);
  expect([await sweepOn(29.9), await sweepOn(30), await sweepOn(40), await sweepOn(400)]).toEqual([
    '1234',
    '123',
    '12',
    '12',
  ]);
});

test('the longest unused make space, but none that is worn or a day old, and none in vain', async () => {
  const { uploads, avatars, digits } = open(scratchFolder(), { days: 10 }, { storeMegabytes: 1 });
  for (const [digit, day] of [0, 5, 2, 9.5].entries()) await add(avatars, digit, day * DAY_MS, 250_000);
  uploads.watch({ wornUploads: () => [idOf(0)] });
  await expect(uploads.removals.makeSpace(600_000)).rejects.toThrow('store of avatars is full, at 1 MB');
  expect(await digits()).toBe('0123');
  await uploads.removals.makeSpace(200_000);
  expect(await digits()).toBe('013');
});

test('a full disk at any write leaves nothing, and what a kill at any write leaves is never found and is swept', async () => {
  for (const isKilled of [false, true])
    for (let allowed = 0; allowed < 7; allowed++) {
      const folder = scratchFolder();
      const store = new FolderStore(folder);
      const put = store.put.bind(store);
      let left = allowed;
      store.put = (...args) => (left-- > 0 ? put(...args) : Promise.reject(new StoreFullError()));
      if (isKilled) store.delete = () => Promise.reject(new Error('killed'));
      await expect(add(new StoredAvatars(store), 1, 0)).rejects.toThrow(StoreFullError);
      expect(filesIn(folder)).toHaveLength(isKilled ? allowed : 0);
      await put(`locks/${idOf(1)}.json`, Buffer.from('{"until":1}'));
      const { uploads } = open(folder, { days: 0 });
      expect(await uploads.has(idOf(1))).toBe(false);
      await uploads.keepUp();
      expect(filesIn(folder)).toEqual([]);
    }
});

test('jobs run one at a time, learn their places, may leave the queue, and end work for idle times', async () => {
  const queue = new JobQueue(3);
  const log = [];
  const idle = queue.runIfIdle(
    (signal) =>
      new Promise((resolve) =>
        signal.addEventListener('abort', () => setTimeout(() => resolve(log.push('idle ends')))),
      ),
  );
  const job = (name) => async () => {
    log.push(`${name} starts`);
    await queue.runIfIdle(async () => log.push('idle again'));
    log.push(`${name} ends`);
  };
  const run = (name, signal = NEVER) =>
    queue.run(job(name), (ahead) => log.push(`${name} behind ${ahead}`), signal);
  const leave = new AbortController();
  const runs = Promise.allSettled([run('a'), run('b', leave.signal), run('c'), run('d')]);
  leave.abort(new Error('left'));
  expect((await runs).map(({ reason }) => reason?.message)).toEqual([
    undefined,
    'left',
    undefined,
    expect.stringContaining('queue of uploads is full, at 3'),
  ]);
  await idle;
  expect(log.join(', ')).toBe(
    'b behind 1, c behind 2, c behind 1, idle ends, a starts, a ends, c starts, c ends',
  );
});

test('a read-only store fails the check at the start, and a full one passes', async () => {
  const store = new FolderStore(scratchFolder());
  await checkStore(store);
  store.put = () => Promise.reject(new StoreFullError());
  await checkStore(store);
  store.put = () => Promise.reject(new Error('EROFS'));
  await expect(checkStore(store)).rejects.toThrow('EROFS');
});
