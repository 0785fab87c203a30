// Stores that several processes use, and the command line.
import { execFileSync } from 'node:child_process';
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createToken } from '@kinroom/room-server';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Bot, uploadAvatar } from '../../packages/cli/src/index.ts';
import { FolderStore } from '../../packages/room-server/src/store/folder-store.ts';
import { S3Store } from '../../packages/room-server/src/store/s3-store.ts';
import { startRedis } from '../../scripts/redis.ts';
import { USES_SEAWEEDFS, startSeaweedFs } from '../../scripts/seaweedfs.ts';
import { SOON } from '../support/bare-client.ts';
import { kinroom, scratchFolder, startServer } from '../support/cli.ts';
import { readMetrics } from '../support/host.ts';
import { avatarFile, filesIn, filledStore, storedAvatar } from '../support/uploads.ts';

let s3;
beforeAll(async () => void (s3 = USES_SEAWEEDFS ? await startSeaweedFs() : undefined), 300_000);
beforeEach(({ task, skip }) =>
  skip(
    !s3 && task.fullTestName.includes('bucket'),
    'install micromamba, or set WEED to the path of SeaweedFS',
  ),
);
afterAll(() => s3?.stop());

async function kept(starting) {
  const started = await starting;
  onTestFinished(() => started.stop('SIGKILL'));
  return started;
}

describe.for([
  ['a folder', () => new FolderStore(scratchFolder())],
  ['a bucket', () => new S3Store({ ...s3, url: `${s3.url}/some/prefix/` })],
])('%s', ([, open]) => {
  test('keeps, lists and deletes, and lets only one create a key', async () => {
    const store = open();
    expect([await store.get('a/b/c'), await store.list('a')]).toEqual([undefined, []]);
    await store.put('a/b/c', Buffer.from('first'));
    await store.put('a/b/c', Buffer.from('the second').subarray(4));
    await store.put('ab/c', Buffer.from('beside'));
    expect(String(await store.get('a/b/c'))).toBe('second');
    const created = await Promise.all(['0', '1', '2'].map((text) => store.create('a/d', Buffer.from(text))));
    expect(created.filter(Boolean)).toHaveLength(1);
    expect(String(await store.get('a/d'))).toBe(String(created.indexOf(true)));
    expect(new Set(await store.list('a'))).toEqual(
      new Set([
        { key: 'a/b/c', bytes: 6 },
        { key: 'a/d', bytes: 1 },
      ]),
    );
    for (const key of ['a/b/c', 'a/b/c', 'a/d']) await store.delete(key);
    expect(await store.list('a')).toEqual([]);
    await expect(store.get('a/../../b')).rejects.toThrow('not a key');
  });
});

test('a bucket is listed page by page, and a wrong key or bucket is named', async () => {
  const store = new S3Store(s3, 2);
  const keys = [1, 2, 3, 4, 5].map((number) => `pages/${number}/file`);
  for (const key of keys) await store.put(key, Buffer.from(key));
  expect((await store.list('pages')).map(({ key }) => key)).toEqual(keys);
  await expect(new S3Store({ ...s3, secretKey: 'wrong' }).get('a')).rejects.toThrow(
    '403 SignatureDoesNotMatch',
  );
  await expect(new S3Store({ ...s3, url: `${s3.url}-absent` }).get('a')).rejects.toThrow('404 NoSuchBucket');
});

test('a write that does not fit leaves the old file and no draft, and the draft of a killed one is tidied', async () => {
  const folder = scratchFolder();
  const store = new FolderStore(folder);
  await store.put('file', Buffer.from('old'));
  const script = `
    import { FolderStore } from '${new URL('../../packages/room-server/src/store/folder-store.ts', import.meta.url)}';
    await new FolderStore(process.argv[1]).put('file', Buffer.alloc(1e6)).catch((error) => console.log(error.message));`;
  const limited = ['-c', 'ulimit -f 8; exec "$0" -e "$1" "$2"', process.execPath, script, folder];
  expect(String(execFileSync('sh', limited))).toBe('the disk is full\n');
  expect([filesIn(folder), String(await store.get('file'))]).toEqual([['file'], 'old']);

  mkdirSync(join(folder, '.drafts'), { recursive: true });
  for (const name of ['killed', 'under-way']) writeFileSync(join(folder, '.drafts', name), 'half');
  utimesSync(join(folder, '.drafts/killed'), 0, 0);
  await store.tidy();
  expect(filesIn(folder)).toEqual(['.drafts/under-way', 'file']);
});

test('two processes on one bucket optimise a file once, and a takedown reaches the rooms of both', async () => {
  const secret = 'a secret that is long enough for a test';
  const redis = await kept(startRedis());
  const env = { KINROOM_S3_ACCESS_KEY: s3.accessKey, KINROOM_S3_SECRET_KEY: s3.secretKey };
  const flags = ['--secret', secret, '--redis', redis.url, '--s3', `${s3.url}/cluster`, '--max-rooms', 1];
  const urls = (await Promise.all([1, 2].map(() => kept(startServer(...flags, { env }))))).map(
    ({ url }) => url,
  );
  const file = await avatarFile('Shared');
  const rooms = ['hall', 'yard'];
  const tokens = await Promise.all(rooms.map((room) => createToken({ secret, room, role: 'moderator' })));
  const [one, other] = await Promise.all(
    urls.map((url, at) => uploadAvatar(file, { url, token: tokens[at] })),
  );
  expect(other.reference).toBe(one.reference);

  const bots = [];
  for (const [at, room] of rooms.entries())
    bots.push(await Bot.join({ url: urls[0], room, token: tokens[at], avatar: one.reference }));
  onTestFinished(() => Promise.all(bots.map((bot) => bot.leave())));
  // One of them has its pass from the other process.
  for (const bot of bots) await bot.wear(file);
  const metrics = await Promise.all(urls.map((url) => readMetrics(url)));
  expect(metrics.map((each) => each.kinroom_members)).toEqual([1, 1]);
  expect(metrics[0].kinroom_optimise_seconds_count + metrics[1].kinroom_optimise_seconds_count).toBe(1);
  const statuses = () =>
    Promise.all([one, other].map(async ({ thumbnail }) => (await fetch(thumbnail)).status));
  expect(await statuses()).toEqual([200, 200]);

  await bots[0].moderation.takeDown(one.reference);
  await vi.waitUntil(() => bots.every(({ appearance }) => !appearance.upload), SOON);
  expect(await statuses()).toEqual([404, 404]);
  await expect(uploadAvatar(file, { url: urls[1], token: tokens[1] })).rejects.toThrow('taken down');
  expect(await new S3Store(s3).list('cluster/avatars')).toEqual([]);
});

test('kinroom upload prints the reference, or one line of cause, and a kill in mid-upload stores nothing', async () => {
  const { reference, path } = storedAvatar();
  const data = filledStore();
  const server = await kept(startServer('--data', data));
  const { url } = server;
  const [plain, json, absent] = await Promise.all([
    kinroom('upload', path, '--url', url),
    kinroom('upload', path, '--url', url, '--json'),
    kinroom('upload', 'absent.vrm', '--url', url),
  ]);
  expect(plain).toMatchObject({
    code: 0,
    stdout: `${reference}\n`,
    stderr: expect.stringContaining('CC-BY-4.0'),
  });
  expect([json.code, json.stderr, JSON.parse(json.stdout).avatar]).toEqual([0, '', reference]);
  expect(absent).toEqual({ code: 1, stdout: '', stderr: 'kinroom: absent.vrm: no such file or folder\n' });

  const remove = (key) => kinroom('delete', reference, '--url', url, '--guest-key', key);
  expect(await remove('owner')).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(await remove('owner')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('only someone who uploaded'),
  });

  const before = filesIn(join(data, 'avatars'));
  const onProgress = ({ stage }) => stage === 'optimising' && server.child.kill('SIGKILL');
  await expect(uploadAvatar(await avatarFile('Killed'), { url, onProgress })).rejects.toThrow(
    'ended in mid-upload',
  );
  expect(filesIn(join(data, 'avatars'))).toEqual(before);
});
