import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join as joinPath } from 'node:path';
import { Bot } from '@kinroom/cli';
import { DEFAULT_MANIFEST, readAppearance } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../support/cli.ts';
import { joinRaw } from '../support/clients.ts';
import { DirectedRoom, rooms } from '../support/directed-room.ts';
import { openSocket } from '../support/host.ts';
import { startProxy } from '../support/proxy.ts';

const poll = (read) => expect.poll(read, { timeout: 15_000, interval: 10 });

function useServer(options) {
  const used = { log: [] };
  beforeAll(async () => {
    used.server = createServer({ ...options, writeLog: (line) => used.log.push(line) });
    used.url = await used.server.listen(0);
  });
  afterAll(() => used.server.close());
  return used;
}

describe('a directed room', () => {
  const host = useServer({ room: DirectedRoom });

  async function join(room, name, options) {
    const bot = await Bot.join({ url: host.url, room, name, ...options });
    onTestFinished(() => bot.leave());
    return bot;
  }

  test('chat in data is not sent across a block, either way or on joining, and other data is', async () => {
    const [ann, bob, cy] = await Promise.all(
      ['Ann', 'Bob', 'Cy'].map((name) => join('chat', name, { guestKey: name })),
    );
    const read = (reader, writer) => reader.members.find(({ id }) => id === writer.id)?.data.entries();
    const write = (value) =>
      Promise.all([ann, bob].flatMap(({ data }) => [data.set('chat:line', value), data.set('team', value)]));
    const both = (value) => [
      ['chat:line', value],
      ['team', value],
    ];
    await write(1);
    await poll(() => read(bob, ann)).toEqual(both(1));
    await ann.block(bob.identity);
    await write(2);
    await poll(() => [read(bob, ann), read(ann, bob), read(cy, ann)]).toEqual([
      [['team', 2]],
      [['team', 2]],
      both(2),
    ]);
    expect(read(await join('chat', 'Bob again', { guestKey: 'Bob' }), ann)).toEqual([['team', 2]]);
    await ann.unblock(bob.identity);
    await write(3);
    await poll(() => read(bob, ann).sort()).toEqual(both(3));
  });

  test('data reaches others, late joiners and the server, and any text is a key', async () => {
    const ann = await join('data', 'Ann');
    const value = JSON.parse('{"__proto__":{"polluted":true},"list":[1,null,"é"]}');
    await Promise.all([ann.data.set('team', 'red'), ann.data.set('__proto__', value)]);
    expect(ann.data.get('team')).toBe('red');
    const bob = await join('data', 'Bob');
    const [seen] = bob.members;
    expect(JSON.stringify(seen.data.entries())).toBe(
      JSON.stringify([
        ['team', 'red'],
        ['__proto__', value],
      ]),
    );
    expect([seen.data.get('constructor'), {}.polluted]).toEqual([undefined, undefined]);
    expect(Object.isFrozen(seen.data.get('__proto__').list)).toBe(true);

    const changed = once(bob, 'data');
    await ann.data.delete('__proto__');
    expect(await changed).toEqual([{ member: seen, key: '__proto__', value: undefined }]);
    await rooms.get('data').sharedData.set('round', null);
    await poll(() => bob.sharedData.entries()).toEqual([['round', null]]);

    const left = new Promise((resolve) => bob.on('leave', ({ data }) => resolve(data.get('team'))));
    await ann.leave();
    expect([await left, rooms.get('data').lastTeam]).toEqual(['red', 'red']);
    await poll(() => seen.data.entries()).toEqual([]);
  });

  test("members write only their own data, unless the app's rule says otherwise, and never a locked key", async () => {
    const [ann, bob] = [await join('rules', 'Ann'), await join('rules', 'Bob')];
    const [room, anns] = [rooms.get('rules'), bob.members[0].data];
    await expect(anns.set('team', 'blue')).rejects.toThrow('only their own');
    await expect(bob.sharedData.set('round', 1)).rejects.toThrow('only their own');
    await expect(bob.sharedData.set('open', 1, { lasting: true })).rejects.toThrow('no store');
    await expect(bob.data.set('team', 1, { lasting: true })).rejects.toThrow("only the room's data");
    const observer = await join('rules', 'Eye', { observer: true });
    await expect(observer.data.set('team', 1)).rejects.toThrow('only a member');

    const writes = [];
    room.onDataWrite(() => Promise.reject(new Error('a bad listener')));
    room.onDataWrite((write) => writes.push(write));
    room.setDataRule(
      ({ key }) => ({ secret: false, rude: 'mind your language', later: Promise.resolve(true) })[key] ?? true,
    );
    await anns.set('team', 'blue');
    expect(writes).toEqual([
      { by: bob.sessionId, owner: ann.sessionId, key: 'team', value: 'blue', lasting: false },
    ]);
    await expect(ann.data.set('secret', 1)).rejects.toThrow('does not let you change "secret"');
    await expect(ann.data.set('rude', 1)).rejects.toThrow('mind your language');
    await expect(ann.data.set('later', 1)).rejects.toThrow('the room failed');

    await room.dataOf(ann.sessionId).set('score', 1, { locked: true });
    await room.dataOf(ann.sessionId).set('score', 2);
    await expect(ann.data.set('score', 99)).rejects.toThrow('locked "score"');
    await expect(ann.data.delete('score')).rejects.toThrow('locked "score"');
    expect(ann.data.entries()).toEqual([
      ['team', 'blue'],
      ['score', 2],
    ]);
  });

  test('bad values, too much and too fast are refused by name, and leave the server space', async () => {
    const ann = await join('limits', 'Ann');
    const circle = {};
    circle.self = circle;
    const deep = JSON.parse('['.repeat(100) + ']'.repeat(100));
    for (const value of [undefined, NaN, () => {}, { at: new Map() }, 1n, circle, deep])
      await expect(ann.data.set('bad', value)).rejects.toThrow('"bad" must be JSON');
    for (const key of ['', 'k'.repeat(65), 7])
      await expect(ann.data.set(key, 1)).rejects.toThrow('a key must be');
    await expect(ann.data.set('big', 'é'.repeat(1000))).rejects.toThrow('at most 2000 bytes');
    const fill = (count, keyOf) =>
      Promise.all(
        Array.from({ length: count }, (_, n) => ann.data.set(keyOf(n), n).catch(({ message }) => message)),
      );
    expect((await fill(33, (n) => `key ${n}`)).filter(Boolean)).toEqual([
      "a member's data may have at most 32 keys",
    ]);
    await rooms.get('limits').dataOf(ann.sessionId).set('score', 'x'.repeat(2000));
    expect(() => rooms.get('limits').sharedData.set('big', 'x'.repeat(128_000))).toThrow(
      'at most 128000 bytes',
    );
    expect((await fill(100, () => 'key 0')).at(-1)).toMatch('too many changes to data');
  });

  test('what onJoin sets is there on joining, and data, moves and locks outlast a drop and a fresh join', async () => {
    const proxy = await startProxy(host.url);
    const bob = await join('return', 'Bob');
    const ann = await join('return', 'Placed', { url: proxy.url, guestKey: 'ann' });
    const room = rooms.get('return');
    const moves = [];
    ann.on('move', (move) => moves.push(move));
    expect([ann.data.get('table'), ann.appearance.tints.top]).toEqual([3, '#123456']);
    await poll(() => moves).toEqual([{ position: [1, 2, 3], heading: 0.5, platform: 0 }]);
    await ann.data.set('team', 'red');

    room.seat(ann.sessionId, { position: [0, 0.45, 0] }, { lock: true });
    expect(room.seatOf(ann.sessionId)).toBeDefined();

    proxy.cut();
    await poll(() => bob.members[0].away).toBe(true);
    expect(room.moveMember(ann.sessionId, { position: [4, 0, 4], platform: 2 })).toBe(true);
    expect(room.seatOf(ann.sessionId)).toBeUndefined();
    await room.dataOf(ann.sessionId).set('score', 5, { locked: true });
    room.dress(ann.sessionId, { parts: { top: 'hoodie' }, tints: { hair: '#00ff01' } }, { lock: true });
    proxy.restore();
    await poll(() => [moves.length, ann.data.get('score'), ann.appearance.tints.hair]).toEqual([
      2,
      5,
      '#00ff01',
    ]);
    expect(moves[1]).toEqual({ position: [4, 0, 4], heading: undefined, platform: 2 });

    await ann.leave();
    const joined = new Promise((resolve) => bob.on('join', ({ data }) => resolve(data.get('team'))));
    const other = DEFAULT_MANIFEST.parts.find(({ slot, id }) => slot === 'top' && id !== 'hoodie').id;
    const again = await join('return', 'Ann', { guestKey: 'ann', avatar: { parts: { top: other } } });
    expect([await joined, again.data.get('score')]).toEqual(['red', 5]);
    expect(again.appearance).toMatchObject({
      parts: { top: 'hoodie' },
      tints: { top: '#123456', hair: '#00ff01' },
    });
    await expect(again.data.delete('score')).rejects.toThrow('locked');
    await expect(again.wear({ parts: { top: other } })).rejects.toThrow('locked the slot "top"');
  });

  test('the server dresses and locks, and a client of the first release shows the nearest colour', async () => {
    const [ann, bob] = [await join('dress', 'Ann'), await join('dress', 'Bob')];
    const old = await joinRaw(host.url, 'dress', 'Old');
    const room = rooms.get('dress');
    const [offered, second] = DEFAULT_MANIFEST.tints.top.map((colour) => colour.toLowerCase());
    const free = offered.slice(0, 6) + (offered[6] === 'a' ? 'b' : 'a');
    await expect(ann.wear({ tints: { top: free } })).rejects.toThrow('has no "top" colour');
    expect(room.dress(ann.sessionId, { tints: { top: free.toUpperCase() } }, { lock: true })).toBe(true);
    await poll(() => [ann.appearance.tints.top, bob.members[0].appearance.tints.top]).toEqual([free, free]);
    const { choices } = ann.session.connection.link.welcome;
    const shownToOld = () => readAppearance(old.room.state.members.get(ann.sessionId).appearance, choices);
    await poll(() => shownToOld().tints.top).toBe(offered);

    await expect(ann.wear({ tints: { top: second } })).rejects.toThrow(
      'the server has locked the tint "top"',
    );
    expect((await ann.wear({ parts: { top: 'hoodie' } })).tints.top).toBe(free);
    room.unlockDress(ann.sessionId);
    await ann.wear({ tints: { top: second } });
    await poll(() => bob.members[0].appearance.tints.top).toBe(second);
    await ann.wear({ tints: { top: offered } });
    room.dress(ann.sessionId, { tints: { top: second } });
    await poll(() => ann.appearance.tints.top).toBe(second);

    expect(() => room.dress(ann.sessionId, { tints: { top: 'red' } })).toThrow('"red"');
    expect(() => room.dress(ann.sessionId, { parts: { top: 'cape' } })).toThrow('"cape"');
    expect(() => room.moveMember(ann.sessionId, { position: [0, NaN, 0] })).toThrow('three numbers');
    for (const who of [old.room.sessionId, 'nobody'])
      expect([
        room.dress(who, { tints: { top: free } }),
        room.moveMember(who, { position: [0, 0, 0] }),
      ]).toEqual([false, false]);
    expect(room.appearanceOf(old.room.sessionId).tints.top).toBe(free);
  });
});

describe("an app's routes", () => {
  const host = useServer({
    origins: ['https://app.example'],
    requestSeconds: 0.5,
    routeBodyBytes: 100,
    routes: {
      'GET /scores/:room': ({ params, query }) => ({ room: params.room, top: query.get('top') }),
      'POST /echo': ({ body }) => body,
      'GET /made': () => new Response('<p>', { status: 201, headers: { 'content-type': 'text/html' } }),
      'GET /throws': () => Promise.reject(Object.assign(new Error('a secret'), { status: 404 })),
      'GET /hangs': () => new Promise(() => {}),
      'GET /files': { staticDir: import.meta.dirname },
      'GET /*rest': ({ params }) => params.rest,
    },
  });
  const ask = async (path, init) => {
    const response = await fetch(host.url + path, init);
    return [response.status, await response.text()];
  };
  const post = (body, type, headers) =>
    ask('/echo', { method: 'POST', body, headers: { 'content-type': type, ...headers } });

  test('take parameters and bodies, and answer with JSON, text, a Response or files', async () => {
    expect(await ask('/scores/caf%C3%A9?top=3')).toEqual([200, '{"room":"café","top":"3"}']);
    expect(await post('\uFEFF{"a":1}', 'application/json')).toEqual([200, '{"a":1}']);
    expect(await post('a=1&b=x+y', 'application/x-www-form-urlencoded')).toEqual([
      200,
      '{"a":"1","b":"x y"}',
    ]);
    for (const type of ['text/csv', 'image/png']) expect(await post('a,b', type)).toEqual([200, 'a,b']);
    expect(await ask('/echo', { method: 'POST' })).toEqual([200, '']);
    expect(await ask('/made')).toEqual([201, '<p>']);
    expect((await ask('/files/directing.test.ts'))[1]).toContain('this very line');
    expect(await ask('/any/thing')).toEqual([200, 'any/thing']);
    const { status, headers } = await fetch(`${host.url}/echo`, {
      method: 'OPTIONS',
      headers: { origin: 'https://app.example' },
    });
    expect([status, headers.get('access-control-allow-origin')]).toEqual([204, 'https://app.example']);
  });

  test("fail one request at a time, and never take kinroom's paths", async () => {
    const slow = await openSocket(host.url, 'POST /echo HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n');
    const hung = ask('/hangs');
    expect(await ask('/throws')).toEqual([500, 'Internal Server Error\n']);
    await poll(() => host.log.join()).toContain('a secret');
    expect((await post('{', 'application/json'))[0]).toBe(400);
    expect((await post('x'.repeat(101), 'text/plain'))[0]).toBe(413);
    expect((await post('x', 'text/plain', { origin: 'https://other.example' }))[0]).toBe(403);
    expect([(await hung)[0], await slow.closed]).toEqual([504, expect.stringContaining('408')]);
    expect([await ask('/healthz'), (await ask('/Avatars/limits'))[0]]).toEqual([
      [200, '{"status":"ok"}'],
      404,
    ]);
  });

  test('a bad route is named at once', () => {
    const file = joinPath(scratchFolder(), 'file');
    writeFileSync(file, '');
    const bad = {
      'GET /Matchmake/x': [() => {}, "/matchmake is kinroom's"],
      '/scores': [() => {}, 'and then a path'],
      'GET /(': [() => {}, 'path cannot be read'],
      'POST /a': [{ staticDir: '.' }, 'needs a function'],
      'GET /a': [{ staticDir: file }, 'there is no folder'],
    };
    for (const [name, [route, problem]] of Object.entries(bad))
      expect(() => createServer({ routes: { [name]: route } })).toThrow(problem);
  });
});
