import { Bot } from '@kinroom/cli';
import {
  ByteWriter,
  Message,
  NEAR,
  PROTOCOL_VERSION,
  StreamEncoder,
  appendUplinkEntry,
  writePoseMessage,
} from '@kinroom/core';
import { AvatarRoom, createServer, createToken } from '@kinroom/room-server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serve } from '../../bench/cluster/processes.ts';
import { processLoad } from '../../packages/room-server/src/room/process-load.ts';
import { startRedis } from '../../scripts/redis.ts';
import { SOON, joinBare } from '../support/bare-client.ts';
import { JOIN_PATH, readMetrics, reserve } from '../support/host.ts';
import { standingAt } from '../support/poses.ts';

const secret = 'a secret for tests';
const behindProxy = { trustProxy: ['loopback'], publicMetrics: true };

async function host(options) {
  const server = createServer({ logLevel: 'silent', datagrams: false, ...options });
  onTestFinished(() => server.close());
  return server.listen(0);
}

const joinAs = async (url, identity, { role, ...options } = {}) =>
  joinBare(url, 'r', { token: await createToken({ secret, room: 'r', identity, role }), ...options });
const refusalsBy = async (url, limit) =>
  (await readMetrics(url))[`kinroom_limit_refusals_total{limit="${limit}"}`];

async function post(url, body, headers = {}) {
  const response = await fetch(url, { method: 'POST', headers, body });
  return { status: response.status, text: await response.text() };
}

describe('one identity', () => {
  test('has a few clients of any kind, and a new one takes the place of one that has dropped', async () => {
    const url = await host({ secret, ...behindProxy, limits: { identityClients: 3 } });
    const ann = await joinAs(url, 'ann');
    const first = await joinAs(url, 'eve');
    await joinAs(url, 'eve', { observer: true });
    await joinAs(url, 'eve', { spectator: true });
    for (const observer of [false, true])
      await expect(joinAs(url, 'eve', { observer })).rejects.toMatchObject({
        code: 429,
        message: 'too many clients of one identity are in the room; its limit is 3',
      });
    expect(await refusalsBy(url, 'identityClients')).toBe(2);

    await first.drop();
    await expect.poll(() => ann.roster()[1].away, SOON).toBe(true);
    const again = await joinAs(url, 'eve');
    await expect.poll(() => ann.roster().map(({ id }) => id), SOON).toEqual([ann.id, again.id]);
  });

  test.for([
    ['half of a small room', behindProxy, 3],
    [
      'half of a room from loopback, as a load test with one token needs',
      { limits: { identityClients: 1 } },
      3,
    ],
    ['all of it once the limit is lifted', { limits: { identityClients: 0 } }, 6],
  ])('gets %s', async ([, options, admitted]) => {
    const url = await host({ secret, ...options, limits: { members: 6, ...options.limits } });
    const joins = await Promise.allSettled(
      Array.from({ length: 7 }, () => joinAs(url, 'eve', { observer: true })),
    );
    expect(joins.filter(({ status }) => status === 'fulfilled')).toHaveLength(admitted);
  });

  test('holds no place with reservations that it does not claim', async () => {
    const url = await host({ secret, limits: { members: 2 } });
    const authorization = `Bearer ${await createToken({ secret, room: 'r' })}`;
    const body = JSON.stringify({ protocol: PROTOCOL_VERSION, room: 'r' });
    for (let i = 0; i < 5; i++)
      expect((await post(url + JOIN_PATH, body, { authorization })).status).toBe(200);
    await joinAs(url, 'ann');
    expect((await joinAs(url, 'bo')).roster()).toHaveLength(2);
  });
});

test('a moderator gets into a full room, and past their own limit takes their oldest place', async () => {
  const url = await host({ secret, limits: { members: 2 } });
  await Promise.all([joinAs(url, 'ann'), joinAs(url, 'bo')]);
  await expect(joinAs(url, 'cy')).rejects.toMatchObject({ code: 409 });
  expect(await refusalsBy(url, 'members')).toBe(1);
  const first = await joinAs(url, 'mod', { role: 'moderator' });
  expect(first.roster()).toHaveLength(3);
  await joinAs(url, 'mod', { role: 'moderator' });
  expect(await first.closed).toEqual({ code: 4423, reason: 'the same identity has joined again' });
});

describe('one address', () => {
  const ask = (url, address, room, more = {}) =>
    post(url + JOIN_PATH, JSON.stringify({ protocol: PROTOCOL_VERSION, room, ...more }), {
      'x-forwarded-for': address,
    });
  const healthOf = async (url) => (await (await fetch(`${url}/healthz`)).json()).status;

  test('opens only its share of rooms, may join any, and /healthz says when none is left', async () => {
    const url = await host({ ...behindProxy, limits: { rooms: 4 } });
    const rush = await Promise.all(
      ['a', 'b', 'c', 'd'].map((room, i) => ask(url, `2001:db8::${i + 1}`, room)),
    );
    expect(rush.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 200, 429, 429]);
    expect(await ask(url, '2001:db8::9', 'e', { 'kinroom:network': 'another' })).toEqual({
      status: 429,
      text: expect.stringContaining('too many rooms have been opened from this address; its limit is 2'),
    });
    expect(await refusalsBy(url, 'addressRooms')).toBe(3);
    expect(await readMetrics(url)).toMatchObject({ kinroom_rooms: 2, kinroom_most_address_rooms: 2 });

    expect((await ask(url, '198.51.100.9', 'theirs')).status).toBe(200);
    expect((await ask(url, '2001:db8::1', 'theirs')).status).toBe(200);
    expect(await healthOf(url)).toBe('ok');
    await ask(url, '198.51.100.9', 'last');
    expect(await healthOf(url)).toBe('full');
  });

  test('has its room back when that closes, and the app is not told its address', async () => {
    const seen = [];
    class Room extends AvatarRoom {
      onCreate = (options) => void seen.push(options);
      onJoin = (_, options) => void seen.push(options);
    }
    const url = await host({ ...behindProxy, room: Room, limits: { addressRooms: 1 } });
    const ann = await joinBare(url, 'a');
    await expect(joinBare(url, 'b')).rejects.toMatchObject({ code: 429 });
    await ann.room.leave();
    await expect.poll(async () => (await readMetrics(url)).kinroom_most_address_rooms, SOON).toBe(0);
    await joinBare(url, 'b');
    expect(seen).toEqual(['a', 'a', 'b', 'b'].map((room) => ({ protocol: PROTOCOL_VERSION, room })));
  });
});

describe('an open server with a moderator', () => {
  const guest = (url, guestKey, address) =>
    joinBare(url, 'r', { guestKey, headers: address && { 'x-forwarded-for': address } });
  async function moderatorOn(url) {
    const token = await createToken({ secret, room: 'r', role: 'moderator' });
    const bot = await Bot.join({ url, room: 'r', token });
    onTestFinished(() => bot.leave());
    return bot.moderation;
  }

  test('keeps a banned guest out, whatever their key, and takes no bad token for a guest', async () => {
    expect(() => createServer({ guests: true })).toThrow('needs a secret');
    const url = await host({ secret, guests: true, ...behindProxy });
    expect(await (await fetch(`${url}/matchmake/access`)).json()).toEqual({ admits: 'anyone' });
    await expect(joinBare(url, 'r', { token: 'forged' })).rejects.toMatchObject({ code: 401 });
    const [moderation, troll] = [await moderatorOn(url), await guest(url, 'one', '192.0.2.1')];
    expect(troll.roster()).toMatchObject([{ role: 'moderator' }, { role: 'member' }]);
    await moderation.ban(troll.identity, { addressSeconds: 60 });
    await expect(guest(url, 'one', '192.0.2.2')).rejects.toMatchObject({ code: 403 });
    await expect(guest(url, 'two', '192.0.2.1')).rejects.toMatchObject({ code: 403 });
    await guest(url, 'friend', '192.0.2.3');
    await moderation.lock();
    await expect(guest(url, 'two', '192.0.2.2')).rejects.toMatchObject({ code: 412 });
    await guest(url, 'friend', '192.0.2.3');
  });

  test('neither bans nor caps loopback, which may be a tunnel', async () => {
    const url = await host({ secret, guests: true, limits: { addressGuests: 1 } });
    const [moderation, one] = [await moderatorOn(url), await guest(url, 'one')];
    await expect(moderation.ban(one.identity, { addressSeconds: 60 })).rejects.toThrow('nobody was banned');
    await guest(url, 'two');
  });

  test("caps one address's guests, but not its holders of tokens", async () => {
    const url = await host({ secret, guests: true, ...behindProxy, limits: { addressGuests: 2 } });
    const headers = { 'x-forwarded-for': '192.0.2.1' };
    await joinAs(url, 'ann', { headers });
    for (const key of ['one', 'two']) await guest(url, key, '192.0.2.1');
    await expect(guest(url, 'three', '192.0.2.1')).rejects.toThrow('too many guests from this address');
    expect(await refusalsBy(url, 'addressGuests')).toBe(1);
    await Promise.all([guest(url, 'three', '192.0.2.2'), joinAs(url, 'bo', { headers })]);
  });
});

test('deep nesting is refused as that, in a join, a return, a route and a message', async () => {
  const url = await host({ routes: { 'POST /echo': ({ body }) => body } });
  const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
  const join = (levels) => `{"protocol":${PROTOCOL_VERSION},"room":"r","more":${nested(levels)}}`;
  const json = { 'content-type': 'application/json' };
  for (const [path, body] of [
    [JOIN_PATH, join(8000)],
    ['/matchmake/reconnect/r', `{"reconnectionToken":${nested(8000)}}`],
    ['/echo', nested(40_000)],
  ])
    expect(await post(url + path, body, json)).toEqual({
      status: 400,
      text: expect.stringContaining('may be nested at most 100 levels deep'),
    });
  expect((await post(url + JOIN_PATH, join(99))).status).toBe(200);
  expect(await post(`${url}/echo`, nested(100), json)).toEqual({ status: 200, text: nested(100) });

  const ann = await joinBare(url, 'r');
  ann.room.send(Message.topic, JSON.parse(nested(500)));
  expect(await ann.closed).toEqual({ code: 4400, reason: 'a message may be nested at most 100 levels deep' });
});

describe('a process that sheds load', () => {
  /** Stands for a crowded room in this process, until the returned function is called. */
  function overload({ sheddingMs = 10_000, isStarting = false } = {}) {
    const room = { clients: 500, isShedding: true };
    const relieve = () => void processLoad.rooms.delete(room);
    processLoad.rooms.add(room);
    Object.assign(processLoad, { clients: 500, sheddingMs }, !isStarting && { startedAt: -Infinity });
    onTestFinished(() => {
      relieve();
      // The last sample would stand for a second, and refuse the next test's room.
      processLoad.clients = 0;
    });
    return relieve;
  }
  const statusOf = async (url) => (await (await fetch(`${url}/healthz`)).json()).status;

  test('opens no new room until it recovers, says so, and still admits to its open rooms', async () => {
    const url = await host({});
    await joinBare(url, 'open');
    const relieve = overload();
    await expect.poll(() => statusOf(url), SOON).toBe('full');
    await expect(joinBare(url, 'new')).rejects.toMatchObject({
      code: 503,
      message: 'the server is too busy to open another room',
    });
    await joinBare(url, 'open');
    expect(await refusalsBy(url, 'busyPercent')).toBe(1);
    await expect
      .poll(() => readMetrics(url), SOON)
      .toMatchObject({ kinroom_full: 1, kinroom_shedding_rooms: 1 });
    relieve();
    await expect.poll(() => statusOf(url), SOON).toBe('ok');
    await joinBare(url, 'new');
  });

  test.for([
    ['just after its start, when members come back', { isStarting: true }],
    ['during a burst', { sheddingMs: 0 }],
  ])('still opens rooms %s', async ([, state]) => {
    const url = await host({});
    overload(state);
    expect(await statusOf(url)).toBe('ok');
    expect((await reserve(url, 'new')).status).toBe(200);
  });

  test('opens a room for a moderator, and not for a client who only says that they are one', async () => {
    const url = await host({ secret });
    overload();
    await expect(joinAs(url, 'eve', { 'kinroom:moderator': true })).rejects.toMatchObject({ code: 503 });
    await joinAs(url, 'mo', { role: 'moderator' });
    await joinAs(url, 'eve');
  });

  test('sends new rooms to another process of its cluster', async () => {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    const other = await serve('--redis', redis.url);
    onTestFinished(() => other.stop());
    const url = await host({ redis: redis.url });
    overload();
    await expect.poll(() => statusOf(url), SOON).toBe('full');
    for (const room of ['a', 'b', 'c', 'd'])
      expect((await reserve(url, room)).body.publicAddress).toBe(other.address);
  });
});

test('poses that come in one message are accepted and each counted, and a bad one is refused', async () => {
  const url = await host({ limits: { messagesPerSecond: 50, burstSeconds: 2 } });
  const [ann, bea, eve] = [await joinBare(url, 'r'), await joinBare(url, 'r'), await joinBare(url, 'r')];
  const encoder = new StreamEncoder(NEAR);
  const batchOf = (count) => {
    const bundle = new ByteWriter().whole(0);
    for (let i = 0; i < count; i++)
      appendUplinkEntry(
        bundle,
        Message.pose,
        writePoseMessage(new ByteWriter(), encoder.encode(standingAt(0)), i, i),
      );
    return bundle.view();
  };
  eve.room.sendBytes(Message.bundle, batchOf(3));
  await expect.poll(() => bea.from(eve).length, SOON).toBeGreaterThan(0);
  await eve.sync();
  expect(eve.got[Message.restart]).toBeUndefined();
  eve.room.sendBytes(Message.bundle, batchOf(200));
  expect((await eve.closed).code).toBe(4429);
  ann.room.sendBytes(Message.bundle, Uint8Array.of(0, 9, 0, 80));
  expect((await ann.closed).code).toBe(4400);
});
