import { once } from 'node:events';
import { createServer } from 'node:net';
import { Client } from '@colyseus/sdk';
import { PROTOCOL_VERSION, REFUSAL_CODES, ROOM_TYPE } from '@kinroom/core';
import { Redis } from 'ioredis';
import { afterAll, describe, test } from 'vitest';
import { MovingMembers } from '../../bench/cluster/moving-members.ts';
import { serve } from '../../bench/cluster/processes.ts';
import { requestReservation } from '../../bench/cluster/reservations.ts';
import { connectCluster } from '../../packages/room-server/src/cluster/index.ts';
import { createToken } from '../../packages/room-server/src/access/tokens.ts';
import { freePort, startRedis } from '../../scripts/redis.ts';
import { kinroom, scratchFolder } from '../support/cli.ts';
import { joinAs } from '../support/clients.ts';

const PATIENTLY = { timeout: 30_000, interval: 100 };
const NAMES = [
  'hall',
  'Hall',
  'hall ',
  '__proto__',
  'a:b-room:c',
  '"name":"kinroom"',
  'зал 大厅 🎉',
  'p:* \n\0',
];

const stops = [];
afterAll(() => Promise.all(stops.map((stop) => stop())));

async function kept(starting) {
  const started = await starting;
  stops.push(() => started.stop());
  return started;
}

async function startCluster(count, ...args) {
  const redis = await kept(startRedis());
  const servers = await Promise.all(
    Array.from({ length: count }, () => kept(serve('--redis', redis.url, ...args))),
  );
  return { redis, servers };
}

/** Each member is given one server's URL. */
async function gather(room, servers, { onTestFinished }) {
  const group = new MovingMembers(room);
  onTestFinished(() => group.close());
  await Promise.all(servers.map(({ url }, i) => group.add(url, `member ${i}`)));
  return group;
}

async function expectTogether(group, { expect }) {
  const since = performance.now() + 200;
  await expect.poll(() => group.isTogetherSince(since), PATIENTLY).toBe(true);
}

async function hostOf(room, servers) {
  const { publicAddress } = await requestReservation(servers[0].url, room);
  return servers.find(({ address }) => address === publicAddress);
}

/** Resolves to the first reservation for each name. */
async function expectOneRoomAName(servers, { expect }) {
  const askers = Array.from({ length: 12 }, (_, i) => servers[i % servers.length]);
  const reservations = await Promise.all(
    NAMES.map((name) => Promise.all(askers.map(({ url }) => requestReservation(url, name)))),
  );
  expect(reservations.flat().filter(({ status }) => status !== 200)).toEqual([]);
  expect(reservations.map((room) => new Set(room.map(({ roomId }) => roomId)).size)).toEqual(
    NAMES.map(() => 1),
  );
  expect(new Set(reservations.map(([{ roomId }]) => roomId)).size).toBe(NAMES.length);
  return reservations.map(([first]) => first);
}

async function joinBare(url, room, token) {
  const client = new Client(url);
  if (token) client.http.authToken = token;
  const joined = await client.joinOrCreate(ROOM_TYPE, { protocol: PROTOCOL_VERSION, room, name: 'bare' });
  joined.reconnection.enabled = false;
  joined.onMessage('*', () => {});
  return joined;
}

describe.concurrent('many processes', () => {
  test('lead a client with an expired token to one that started after it joined', async (context) => {
    const { expect, onTestFinished } = context;
    const secret = 'a secret for tests';
    const { redis, servers } = await startCluster(1, '--secret', secret);
    const token = await createToken({ secret, room: 'late', identity: 'ann', seconds: 3 });
    const ann = await joinAs(servers[0].url, 'late', 'ann', { token }, onTestFinished);
    const later = await kept(serve('--redis', redis.url, '--secret', secret));
    await expect.poll(() => ann.session.connection.link.rejoin.addresses, PATIENTLY).toContain(later.address);
    const tryToken = () =>
      joinBare(later.url, 'late', token).then((room) => room.leave().then(String), String);
    await expect.poll(tryToken, PATIENTLY).toMatch(/the token has expired/);
    await servers[0].stop();
    await expect.poll(() => ann.events, PATIENTLY).toContain('rejoined');
    expect([ann.session.connection.link.url, ann.session.local.identity]).toEqual([later.url, 'ann']);
  });

  test('keep one room a name through a rush, a death, a restart and a drain', async (context) => {
    const { expect } = context;
    const { redis, servers } = await startCluster(3);
    const reservations = await expectOneRoomAName(servers, context);
    const addresses = new Set(servers.map(({ address }) => address));
    expect(new Set(reservations.map(({ publicAddress }) => publicAddress))).toEqual(addresses);
    expect(new Set(reservations[0].peers)).toEqual(addresses);
    expect(reservations.map(({ peers }) => peers[0])).toEqual(
      reservations.map(({ publicAddress }) => publicAddress),
    );

    const group = await gather('stage', servers, context);
    await expectTogether(group, context);
    const victim = await hostOf('stage', servers);
    await victim.stop();
    await expectTogether(group, context);

    const living = servers.filter((server) => server !== victim);
    living.push(await kept(serve('--redis', redis.url, '--port', new URL(victim.url).port)));
    await expectOneRoomAName(living, context);
    await group.add(victim.url, 'latecomer');

    const leaving = await hostOf('stage', living);
    expect(await leaving.stop('SIGTERM')).toBe(0);
    await expectTogether(group, context);
    const staying = living.filter((server) => server !== leaving);
    for (const { peers } of await expectOneRoomAName(staying, context))
      expect(peers).not.toContain(leaving.address);

    const store = new Redis(redis.url);
    context.onTestFinished(() => store.disconnect());
    const listed = async () => (await store.hvals('roomcaches')).map((text) => JSON.parse(text).processId);
    const known = async () => new Set([...(await listed()), ...(await store.hkeys('roomcount'))]).size;
    await expect.poll(known, PATIENTLY).toBe(staying.length);
  }, 120_000);

  test('close the later of two rooms, once a stalled process wakes', async (context) => {
    const { expect } = context;
    const { servers } = await startCluster(2);
    const first = await joinBare(servers[0].url, 'stage');
    const stalled = await hostOf('stage', servers);
    const other = servers.find((server) => server !== stalled);

    stalled.child.kill('SIGSTOP');
    expect(await requestReservation(other.url, 'stage')).toMatchObject({ status: REFUSAL_CODES.unavailable });
    await expect
      .poll(async () => (await requestReservation(other.url, 'stage')).publicAddress, PATIENTLY)
      .toBe(other.address);
    const group = await gather('stage', [other], context);
    expect(first.state.members.size).toBe(1);

    stalled.child.kill('SIGCONT');
    await expect.poll(() => first.state.members.size, PATIENTLY).toBe(2);
    expect((await requestReservation(other.url, group.room)).roomId).toBe(first.roomId);
    await first.leave();
  }, 120_000);

  test('carry on without Redis, and list their rooms again in an empty one', async (context) => {
    const { expect } = context;
    const { redis, servers } = await startCluster(2);
    const group = await gather('stage', [...servers, ...servers], context);
    const dropper = await joinBare(servers[0].url, 'stage');
    const host = await hostOf('stage', servers);
    const roomIds = () =>
      Promise.all(servers.map(async ({ url }) => (await requestReservation(url, 'stage')).roomId));
    const expectRefusals = async () => {
      for (const answer of await Promise.all(servers.map(({ url }) => requestReservation(url, 'stage'))))
        expect(answer).toMatchObject({
          status: REFUSAL_CODES.unavailable,
          error: expect.stringContaining('cannot reach'),
        });
    };

    redis.child.kill('SIGSTOP');
    await expectRefusals();
    await redis.stop();
    await expectRefusals();
    await dropper.leave(false);
    const resumed = await new Client(host.url).reconnect(dropper.reconnectionToken);
    resumed.onMessage('*', () => {});
    expect(resumed.sessionId).toBe(dropper.sessionId);
    await resumed.leave();
    await group.remove('member 0');
    await expectTogether(group, context);

    await kept(startRedis(redis.port));
    const seen = new Set();
    const admitsAll = async () => (await roomIds()).filter((id) => id && seen.add(id)).length;
    await expect.poll(admitsAll, PATIENTLY).toBe(servers.length);
    expect([...seen]).toEqual([dropper.roomId]);
    await group.add(servers[1].url, 'latecomer');
    await expectTogether(group, context);
    for (const server of servers) expect(server.output().match(/lost Redis/g)).toHaveLength(1);
  }, 120_000);

  test("give a refusal's code and cause whichever is asked, and fill every one", async ({ expect }) => {
    const secret = 'a secret that is long enough for anyone';
    const { redis, servers } = await startCluster(
      2,
      '--secret',
      secret,
      '--max-members',
      '1',
      '--max-rooms',
      '1',
    );
    const join = async ({ url }, room) => joinBare(url, room, await createToken({ secret, room }));
    const members = await Promise.all(['one', 'two'].map((room) => join(servers[0], room)));
    for (const server of servers) {
      const refusal = (reason, cause) => ({
        code: REFUSAL_CODES[reason],
        message: expect.stringMatching(cause),
      });
      await expect(joinBare(server.url, 'one')).rejects.toMatchObject(refusal('token', /token/));
      await expect(join(server, 'one')).rejects.toMatchObject(refusal('full', /full/));
      await expect(join(server, 'three')).rejects.toMatchObject(refusal('unavailable', /another room/));
    }
    await Promise.all(members.map((member) => member.leave()));
    await redis.stop();
    expect(await Promise.all(servers.map((server) => server.stop('SIGTERM')))).toEqual([0, 0]);
  }, 120_000);

  test('pass a resume on, and hold a ban on every one after its room has died', async ({
    expect,
    onTestFinished,
  }) => {
    const secret = 'a secret that is long enough for anyone';
    const { redis, servers } = await startCluster(2, '--secret', secret);
    const enter = async ({ url }, identity, role = 'member', room = 'stage') =>
      joinAs(
        url,
        room,
        identity,
        { token: await createToken({ secret, room, identity, role }) },
        onTestFinished,
      );
    const mo = await enter(servers[0], 'mo', 'moderator');
    const { connection } = mo.session;
    const host = servers.find(({ address }) => address === connection.link.transport.clusterAddresses[0]);
    const other = servers.find((server) => server !== host);
    const ann = await enter(other, 'ann');
    ann.session.connection.link.transport.room.connection.close();
    await expect.poll(() => ann.events, PATIENTLY).toEqual(['join mo', 'reconnecting', 'resumed']);
    expect(ann.session.connection.link.url).toBe(other.url);

    await mo.session.moderate({ action: 'ban', id: ann.session.connection.id });
    await expect.poll(() => ann.loss.reason, PATIENTLY).toBe('banned');
    for (const server of servers)
      await expect(enter(server, 'ann')).rejects.toMatchObject({ reason: 'banned' });
    await enter(other, 'ann', 'member', 'elsewhere');

    await mo.session.close();
    await host.stop();
    const fresh = await kept(serve('--redis', redis.url, '--secret', secret));
    for (const server of [other, fresh])
      await expect(enter(server, 'ann')).rejects.toMatchObject({ reason: 'banned' });
    const { session } = await enter(fresh, 'mo', 'moderator');
    await session.moderate({ action: 'unban', identity: 'ann' });
    expect((await enter(other, 'ann')).events).toEqual(['join mo']);
  }, 120_000);

  test('keep bans and mutes through a kill and a Redis that comes back empty', async ({
    expect,
    onTestFinished,
  }) => {
    const secret = 'a secret that is long enough for anyone';
    const flags = ['--secret', secret, '--data', scratchFolder(onTestFinished)];
    const enter = async ({ url }, identity, role = 'member') =>
      joinAs(
        url,
        'stage',
        identity,
        { token: await createToken({ secret, room: 'stage', identity, role }) },
        onTestFinished,
      );
    const {
      redis,
      servers: [first],
    } = await startCluster(1, ...flags);
    // As the first release keeps a ban.
    const client = new Redis(redis.url);
    await client.hset('kinroom:bans:stage', 'id:old', 'Infinity').finally(() => client.disconnect());
    await expect(enter(first, 'old')).rejects.toMatchObject({ reason: 'banned' });
    const [mo, ann, bo] = await Promise.all([
      enter(first, 'mo', 'moderator'),
      enter(first, 'ann'),
      enter(first, 'bo'),
    ]);
    await mo.session.moderate({ action: 'mute', id: bo.session.connection.id });
    await mo.session.moderate({ action: 'ban', id: ann.session.connection.id, reason: 'Spam' });
    await Promise.all([first.stop('SIGKILL'), redis.stop(), mo.session.close(), bo.session.close()]);

    const {
      servers: [second],
    } = await startCluster(1, ...flags);
    await expect(enter(second, 'ann')).rejects.toThrow('banned from this room: Spam');
    await expect(enter(second, 'old')).rejects.toMatchObject({ reason: 'banned' });
    expect((await enter(second, 'bo')).session.local.muted).toBe(true);
  }, 120_000);

  test('are not needed for one room a name', async (context) => {
    await expectOneRoomAName([await kept(serve())], context);
  });

  test('do not start without a Redis that works, and keep its password to themselves', async ({ expect }) => {
    const port = await freePort();
    expect(await kinroom('serve', '--port', 0, '--redis', `redis://:hush@127.0.0.1:${port}`)).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/^(?!.*hush).*cannot use Redis at 127.0.0.1:\d+: .*ECONNREFUSED.*\n$/),
    });
    for (const url of ['', 'nonsense', `http://127.0.0.1:${port}`, 'redis://', `redis://127.0.0.1:${port}/x`])
      await expect(connectCluster({ url })).rejects.toThrow('must look like redis://');

    const { url } = await kept(startRedis(undefined, '--requirepass', 'right'));
    const withPassword = (password) => url.replace('//', `//:${password}@`);
    await expect(connectCluster({ url })).rejects.toThrow('NOAUTH');
    await expect(connectCluster({ url: withPassword('hush') })).rejects.toThrow(/^(?!.*hush).*WRONGPASS/);
    await expect(connectCluster({ url: `${withPassword('right')}/99` })).rejects.toThrow('out of range');
    await expect(connectCluster({ url, publicAddress: 'a b' })).rejects.toThrow('public address');

    const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    await expect(connectCluster({ url: `redis://127.0.0.1:${silent.address().port}` })).rejects.toThrow(
      'does not answer',
    );
    silent.close();
  });
});
