import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { matchMaker } from '@colyseus/core';
import { Bot, deleteAvatar, readDismissal } from '@kinroom/cli';
import { Message } from '@kinroom/core';
import { createServer, createToken } from '@kinroom/room-server';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { indexBan } from '../../packages/room-server/src/access/bans.ts';
import { FolderStore } from '../../packages/room-server/src/store/folder-store.ts';
import { StoreFullError } from '../../packages/room-server/src/store/store.ts';
import { SOON, joinBare, recordingMonitor } from '../support/bare-client.ts';
import { storedAvatar } from '../support/uploads.ts';

const secret = 'a secret that is long enough for anyone';
const monitor = recordingMonitor();
const dataDir = mkdtempSync(join(tmpdir(), 'kinroom-'));
let server, url;

beforeAll(async () => {
  cpSync(resolve(import.meta.dirname, '../fixtures/moderation-v1'), dataDir, { recursive: true });
  // No room may save its state, as when strangers have used the quota up.
  const limits = { savedRooms: 0 };
  server = createServer({
    secret,
    dataDir,
    monitor,
    limits,
    trustProxy: ['loopback'],
    logLevel: 'error',
    writeLog() {},
    datagrams: false,
  });
  url = await server.listen(0);
});
afterAll(async () => {
  await server.close();
  rmSync(dataDir, { recursive: true });
});

const tokenFor = (room, identity, seconds) =>
  createToken({ secret, room, identity, seconds, role: identity.startsWith('mo') ? 'moderator' : 'member' });

async function bot(room, name, options) {
  const joined = await Bot.join({ url, room, name, token: await tokenFor(room, name), ...options });
  onTestFinished(() => joined.leave());
  return joined;
}

/** As from behind the proxy. */
async function from(address, room, name, options) {
  const headers = address && { 'x-forwarded-for': address };
  const joined = await joinBare(url, room, { name, headers, token: await tokenFor(room, name), ...options });
  onTestFinished(() => joined.room.connection.close());
  return joined;
}

const roomOf = async (room) => matchMaker.getLocalRoomById((await matchMaker.query({ room }))[0].roomId);
const untilClosed = (room) => expect.poll(() => matchMaker.query({ room }), SOON).toEqual([]);
const emptyPresence = (room) =>
  ['bans', 'moderation'].forEach((key) => matchMaker.presence.del(`kinroom:${key}:${room}`));
const namesIn = (list) => list.map(({ name }) => name);
const records = () =>
  readdirSync(join(dataDir, 'rooms'), { recursive: true })
    .filter((path) => path.endsWith('.json'))
    .map((path) => join(dataDir, 'rooms', path));

test('a stored record of version 1 keeps its bans, address, mute, lock, log and leavers', async () => {
  const headers = { authorization: `Bearer ${await tokenFor('pub', 'ann')}` };
  expect((await fetch(`${url}/avatars`, { method: 'POST', headers, body: 'x' })).status).toBe(403);
  await expect(from('192.0.2.1', 'pub', 'ann')).rejects.toThrow(/^banned from this room: Spam$/);
  const { moderation } = await bot('pub', 'mo');
  await expect(from('203.0.113.7', 'pub', 'di')).rejects.toThrow('same network address');
  await expect(bot('pub', 'di')).rejects.toMatchObject({ reason: 'locked' });
  expect((await from('203.0.113.7', 'pub', 'bo')).roster()).toContainEqual(
    expect.objectContaining({ name: 'bo', muted: true }),
  );
  expect(await moderation.list()).toMatchObject({
    bans: [{ name: 'Åsa 山田', by: { name: 'Mo' } }],
    leavers: [{ name: 'Cy' }],
    log: [{ action: 'lock' }, { action: 'mute' }, { action: 'ban' }],
  });
  await moderation.ban('cy', { addressSeconds: 60 });
  await expect(from('198.51.100.9', 'pub', 'di')).rejects.toThrow('same network address');
});

test('a leaver and an observer can be banned, and the lists outlast the room', async () => {
  const mo = await bot('lists', 'mo');
  const [ann, bo] = [await bot('lists', 'ann'), await bot('lists', 'bo')];
  const bridge = await from('', 'lists', 'eye', { observer: true });
  await expect.poll(() => mo.members.length, SOON).toBe(2);
  const [gone] = mo.members;
  await Promise.all([ann.leave(), bo.leave(), new Promise((told) => mo.once('moderation', told))]);
  await expect.poll(() => mo.members, SOON).toEqual([]);
  await mo.moderation.ban(gone, { reason: '<b>rude</b>', seconds: 600 });
  await mo.moderation.ban((await mo.moderation.list()).observers[0]);
  expect((await bridge.closed).code).toBe(4403);
  await mo.moderation.mute('bo');
  await (await roomOf('lists')).ban({ identity: 'eye' }, { reason: new Error('no text') });
  await expect(mo.moderation.ban('mo elsewhere')).rejects.toThrow('have not left it lately');
  await expect(mo.moderation.ban('mo')).rejects.toThrow('to a moderator');
  await expect(mo.moderation.ban('bo', { reason: 'x'.repeat(201) })).rejects.toThrow('at most 200');
  await mo.leave();
  await untilClosed('lists');
  emptyPresence('lists');

  const refusal = await bot('lists', 'ann').catch((error) => error);
  expect(readDismissal(refusal)).toEqual({ reason: '<b>rude</b>', seconds: expect.closeTo(600, -2) });
  const { moderation } = await bot('lists', 'mo');
  const { bans, mutes, leavers, log } = await moderation.list();
  expect([bans, mutes, leavers, log].map(namesIn)).toEqual([
    ['eye', 'ann'],
    ['bo'],
    ['bo'],
    ['eye', 'bo', 'eye', 'ann'],
  ]);
  expect(monitor.lines).toContainEqual(
    expect.objectContaining({ event: 'banned', identity: 'ann', by: 'mo', seconds: 600 }),
  );
  await moderation.unban(bans[1]);
  await expect((await bot('lists', 'ann')).moderation.list()).rejects.toThrow('only a moderator');
});

test('whoever is sent out gets the whole reason, and the length', async () => {
  const room = 'banned from this room for another 5 s: "no"';
  const [mo, ann] = [await bot(room, 'mo'), await bot(room, 'ann')];
  const reason = `${'😠'.repeat(198)}\n!`;
  const lost = new Promise((tell) => ann.once('lost', tell));
  await mo.moderation.ban('ann', { reason, seconds: 90 });
  expect(readDismissal(await lost)).toEqual({ reason, seconds: 90 });
  await mo.moderation.ban('ann');
  expect(readDismissal(await bot(room, 'ann').catch((error) => error))).toEqual({ seconds: Infinity });
});

test('a ban of an address covers its IPv6 prefix, spares those inside and moderators, and shows it nowhere', async () => {
  const { moderation } = await bot('school', 'mo');
  const pupil = await from('2001:db8:1:2::5', 'school', 'pupil');
  await from('2001:db8:1:2::6', 'school', 'troll');
  await from('', 'school', 'at the proxy');
  await expect(moderation.ban('at the proxy', { addressSeconds: 60 })).rejects.toThrow(
    'does not know their address',
  );
  await expect(moderation.ban('troll', { addressSeconds: 1e9 })).rejects.toThrow('at most 2592000');
  await moderation.ban('troll', { addressSeconds: 60, reason: 'private' });
  // The proxy adds the true address to whatever a client claims.
  await expect(from('192.0.2.1, 2001:db8:1:2:ffff::1', 'school', 'new key')).rejects.toThrow(
    /for another \d+ s: someone at/,
  );
  expect((await moderation.list()).bans).toMatchObject([{ name: 'troll', addressSharedBy: 1 }]);
  await pupil.room.leave();
  await from('2001:db8:1:2::5', 'school', 'pupil');
  await from('2001:db8:1:2::7', 'school', 'mo at school');
  await from('2001:db8:1:3::6', 'school', 'neighbour');
  const everything = [
    await moderation.list(),
    monitor.lines,
    records().map((path) => readFileSync(path, 'utf8')),
  ];
  expect(JSON.stringify(everything)).not.toContain('2001:db8');
  expect(JSON.stringify(everything[0])).not.toContain('hash');

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 61_000 });
  onTestFinished(() => vi.useRealTimers());
  await from('2001:db8:1:2::6', 'school', 'new key');
  await expect(from('192.0.2.1', 'school', 'troll')).rejects.toThrow('private');
});

test('a locked room admits only moderators, its own bots, and those who were in and not sent out', async () => {
  const { moderation } = await bot('locked', 'mo');
  const [ann] = [await bot('locked', 'ann'), await bot('locked', 'bo')];
  await moderation.lock();
  await expect(bot('locked', 'cy')).rejects.toMatchObject({ reason: 'locked' });
  await ann.leave();
  await bot('locked', 'ann');
  await bot('locked', 'mo too');
  await (await Bot.join({ server, room: 'locked' })).leave();
  await moderation.kick('bo');
  await expect(bot('locked', 'bo')).rejects.toMatchObject({ reason: 'locked' });
  await (await roomOf('locked')).moderation.unlock();
  await bot('locked', 'cy');
  expect((await moderation.list()).log.map(({ action, by }) => [action, by?.name])).toEqual([
    ['unlock', undefined],
    ['kick', 'mo'],
    ['lock', 'mo'],
  ]);
});

test("an invitation admits members with identities of their own, to one room, and outlasts its maker's token", async () => {
  const { moderation } = await bot('party', 'mo', { token: await tokenFor('party', 'mo', 600) });
  const { token, endsAt } = await moderation.invite({ seconds: 86_400 });
  expect((endsAt - Date.now()) / 1000).toBeCloseTo(86_400, -2);
  const guest = (guestKey, room = 'party') => bot(room, 'mo', { token, guestKey });
  const [one] = [await guest('one'), await guest('two')];
  await expect(one.moderation.invite()).rejects.toThrow('only a moderator');
  await moderation.ban(one.identity);
  await expect(guest('one')).rejects.toMatchObject({ reason: 'banned' });
  await guest('two');
  const upload = `upload:${storedAvatar().id}`;
  await expect(deleteAvatar(upload, { url, token, guestKey: 'one' })).rejects.toMatchObject({
    reason: 'banned',
  });
  await expect(guest('two', 'elsewhere')).rejects.toThrow('another room');
  await expect(moderation.invite({ seconds: 1e9 })).rejects.toThrow('at most 604800');
  expect(await (await fetch(`${url}/matchmake/access`)).json()).toEqual({ admits: 'token' });

  vi.useFakeTimers({ toFake: ['Date'], now: endsAt + 1000 });
  onTestFinished(() => vi.useRealTimers());
  await expect(guest('three')).rejects.toThrow('expired');
  await bot('party', 'late', { token: (await moderation.invite()).token });
});

test('a mute and a lock end by themselves, and the lock unasked', async () => {
  const [{ moderation }, ann] = [await bot('timed', 'mo'), await from('', 'timed', 'ann')];
  const isMuted = () => expect.poll(() => ann.roster().find(({ name }) => name === 'ann').muted, SOON);
  await expect(moderation.mute('ann', { seconds: 0 })).rejects.toThrow("a mute's seconds");
  await expect(moderation.lock({ seconds: -1 })).rejects.toThrow("a lock's seconds");
  await moderation.mute('ann');
  await moderation.mute('ann', { reason: 'Echo', seconds: 600 });
  await moderation.lock();
  await isMuted().toBe(true);
  expect((await moderation.list()).mutes).toMatchObject([{ reason: 'Echo' }]);

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 601_000 });
  onTestFinished(() => vi.useRealTimers());
  await isMuted().toBe(false);
  await expect(bot('timed', 'bo')).rejects.toMatchObject({ reason: 'locked' });
  vi.setSystemTime(Date.now() + 6 * 3_600_000);
  await bot('timed', 'bo');
  await moderation.lock({ seconds: Infinity });
  expect((await moderation.list()).lock).not.toHaveProperty('endsAt');
});

test('an old snapshot of the index brings back no ban that was lifted, unlike a new ban by the first release', async () => {
  const mo = await bot('snapshot', 'mo');
  for (const identity of ['ann', 'bo']) {
    await (await roomOf('snapshot')).ban({ identity });
    await mo.moderation.unban(identity);
  }
  await mo.leave();
  await untilClosed('snapshot');
  await indexBan('snapshot', 'ann');
  await matchMaker.presence.hset('kinroom:bans:snapshot', 'id:bo', 'Infinity');
  const { moderation } = await bot('snapshot', 'mo');
  expect((await moderation.list()).bans).toMatchObject([{ identity: 'bo' }]);
  await bot('snapshot', 'ann');
});

test('a failed write is told, and the ban and the mute hold, also in the next room, which stores them', async () => {
  const [mo, ann, bo] = [
    await from('', 'full', 'mo'),
    await from('', 'full', 'ann'),
    await from('', 'full', 'bo'),
  ];
  const put = vi
    .spyOn(FolderStore.prototype, 'put')
    .mockRejectedValue(new StoreFullError('the disk is full'));
  onTestFinished(() => put.mockRestore());
  const act = async (action, { id }) => (await mo.ask(Message.moderate, { action, id })).refusal;
  expect(await act('ban', ann)).toMatch(/^the ban holds, but .*the disk is full$/);
  for (const _ of ['first', 'again']) expect(await act('mute', bo)).toMatch('the mute holds');
  expect((await roomOf('full')).moderation.list().fault).toMatch('the disk is full');
  await expect(from('', 'full', 'ann')).rejects.toMatchObject({ code: 403 });
  await Promise.all([mo.room.leave(), bo.room.leave()]);
  await untilClosed('full');
  expect((await from('', 'full', 'bo')).roster()).toMatchObject([{ muted: true }]);
  put.mockRestore();
  await (await roomOf('full')).moderation.mute({ identity: 'bo' });
  expect(records().map((path) => readFileSync(path, 'utf8'))).toContainEqual(
    expect.stringMatching(/"room":"full".*"ann".*"bo"/),
  );
});

test.for([
  ['"version":1,"savedAt"', '"version":2,"savedAt"', 'has version 2'],
  ['"mutes":[]', '"mutes":[null]', 'its mutes are not'],
])(
  'a record with %s as %s is named and kept, and the index still holds its bans',
  async ([was, is, fault]) => {
    const mo = await bot(fault, 'mo');
    await (await roomOf(fault)).ban({ identity: 'ann' });
    await mo.leave();
    await untilClosed(fault);
    const path = records().find(
      (each) => each.endsWith('moderation.json') && readFileSync(each, 'utf8').includes(fault),
    );
    const damaged = readFileSync(path, 'utf8').replace(was, is);
    writeFileSync(path, damaged);
    const { moderation } = await bot(fault, 'mo');
    await expect(moderation.lock()).rejects.toThrow(fault);
    await expect(bot(fault, 'ann')).rejects.toMatchObject({ reason: 'banned' });
    expect(readFileSync(path, 'utf8')).toBe(damaged);
  },
);
