import { Message, Tier } from '@kinroom/core';
import { AvatarRoom } from '@kinroom/room-server';
import { Protocol, defineRoom, logger } from 'colyseus';
import { Packr } from 'msgpackr';
import { describe, test, vi } from 'vitest';
import { startProxy } from '../../tools/network/proxy.ts';
import { SOON, joinBare, recordingMonitor, returnBare } from '../support/bare-client.ts';
import { useStockApp } from '../support/stock-app.ts';

const monitor = recordingMonitor();
const strictMonitor = recordingMonitor();
const limited = (limits) => defineRoom(AvatarRoom.configure({ limits, monitor }));
const app = useStockApp(
  {
    kinroom: limited({}),
    strict: defineRoom(AvatarRoom.configure({ secret: 's', monitor: strictMonitor })),
    slow: limited({ messagesPerSecond: 50, burstSeconds: 20 }),
    small: limited({ members: 3, pins: 1, nameLength: 8 }),
    brief: limited({ graceSeconds: 1, burstSeconds: 1 }),
  },
  // With no pings, only the room itself can notice a client that does not read.
  { maxPayload: 1 << 20, pingInterval: 0 },
);
const join = (room, name, options) => joinBare(app.url, room, { name, ...options });
const gather = (room, names, options) => Promise.all(names.map((name) => join(room, name, options)));
const awayIn = (client) => () =>
  client
    .roster()
    .filter(({ away }) => away)
    .map(({ name }) => name);
const repeat = (times, act) => Array.from({ length: times }, (_, i) => act(i));
const THOUSAND_ERRORS = Uint8Array.from([
  Protocol.ROOM_DATA,
  Message.ack,
  0xdc,
  3,
  232,
  ...repeat(1000, () => [0xd4, 0x65, 0, 0x90]).flat(),
]);

describe.concurrent('limits', { timeout: 30_000 }, () => {
  test('a full room refuses, counting observers and those away, and makes no second room', async ({
    expect,
  }) => {
    const small = { type: 'small' };
    const ann = await join('full', 'ann', { ...small, seatKey: 'ann' });
    const bo = await join('full', 'bo', small);
    await join('full', 'cy', { ...small, observer: true });
    await ann.drop();
    await expect(join('full', 'di', small)).rejects.toMatchObject({
      code: 409,
      message: 'the room is full: it takes 3 members',
    });
    expect([
      await app.countRooms('full'),
      monitor.refusals.filter((reason) => reason === 'full').length,
    ]).toEqual([1, 1]);
    await join('full', 'ann', { ...small, seatKey: 'ann' });
    await bo.room.leave();
    await expect.poll((await join('full', 'di', small)).names, SOON).toEqual(['ann', 'di']);
  });

  test('names and pins', async ({ expect }) => {
    await expect(join('pins', '😀'.repeat(9), { type: 'small' })).rejects.toThrow('at most 8 characters');
    const [ann, bo, cy] = await gather('pins', ['😀'.repeat(8), 'bo', 'cy'], { type: 'small' });
    expect(ann.welcome.limits).toEqual({
      pins: 1,
      messageBytes: 4096,
      graceSeconds: 30,
      voices: 4,
      avatarHeight: 2.3,
      scale: [0.1, 10],
    });
    [ann, bo, cy].forEach((member, i) => member.standAt(300 * i));
    expect(await ann.ask(Message.pin, [bo.id, cy.id])).toEqual({
      refusal: 'at most 1 members can be pinned',
    });
    await expect
      .poll(() => [bo, cy].map((other) => ann.from(other).at(-1)?.tier), SOON)
      .toEqual([Tier.near, Tier.place]);
  });

  test("ten seconds' frames at once are taken, and a flood is not", async ({ expect }) => {
    const [ann, bo] = await gather('burst', ['ann', 'bo']);
    repeat(300, (i) => (ann.standAt(i / 100), ann.room.send(Message.ack, 0)));
    await ann.sync();
    expect(ann.got[Message.restart]).toBeUndefined();
    expect(app.roomOf(ann).jointPosition(ann.room, 'hips').x).toBeCloseTo(2.99, 2);
    repeat(6000, () => ann.room.send(Message.ack, 0));
    expect(await ann.closed).toEqual({
      code: 4429,
      reason: 'too many messages: the limit is 2000 at once, then 200 a second',
    });
    await expect.poll(bo.names, SOON).toEqual(['bo']);
    expect(monitor.events('burst')).toEqual(['joined', 'joined', 'sent away', 'left']);
  });

  test.for([
    ['at most 4096 bytes', 4400, ({ room }) => room.send(Message.wear, { url: 'x'.repeat(100_000) })],
    ['need an answer', 4429, ({ room }) => repeat(1000, () => room.send(Message.clock, 0))],
    ['250 at once', 4429, ({ room }) => repeat(1000, () => room.send(Message.wear, { build: 'none' }))],
    ['slow to unpack', 4429, ({ room }) => repeat(500, () => room.connection.send(THOUSAND_ERRORS))],
    ['not registered', 4400, ({ room }) => repeat(50, () => room.send('é'.repeat(500)))],
    ['failed requests', 4429, ({ room }) => repeat(50, () => void room.request('unknown').catch(() => {}))],
  ])('a client is sent away once: %s', async ([cause, code, misbehave], { expect }) => {
    const ann = await join(cause, 'ann');
    misbehave(ann);
    expect((await ann.closed).code).toBe(code);
    expect(monitor.lines.filter(({ room, event }) => room === cause && event === 'sent away')).toMatchObject([
      { cause: expect.stringMatching(cause) },
    ]);
  });

  test('a flooder who joins again has no fresh burst', async ({ expect }) => {
    const options = { type: 'slow', guestKey: 'flooder' };
    const send = ({ room }, times) => repeat(times, () => room.send(Message.ack, 0));
    const [bo, ann] = [
      await join('again and again', 'bo', { type: 'slow' }),
      await join('again and again', 'ann', options),
    ];
    send(ann, 3000);
    await ann.closed;
    const back = await join('again and again', 'ann', options);
    [bo, back].forEach((member) => send(member, 900));
    expect((await back.closed).code).toBe(4429);
    await bo.sync();
  });

  test('broken payloads and those with references are refused, and no stack is logged', async ({
    expect,
  }) => {
    const logged = vi.spyOn(logger, 'error');
    const shared = [1];
    const references = new Packr({ structuredClone: true }).pack([shared, shared]);
    for (const start of [[Protocol.ROOM_DATA], [Protocol.ROOM_REQUEST, 1]]) {
      for (const payload of [[1, 2], references]) {
        const ann = await join('payloads', 'ann');
        ann.room.connection.send(Uint8Array.of(...start, Message.wear, ...payload));
        expect(await ann.closed).toEqual({ code: 4400, reason: 'a message could not be read' });
      }
    }
    expect(logged).not.toHaveBeenCalled();
  });

  test('refused joins are all counted, and logged within a rate', async ({ expect }) => {
    const start = performance.now();
    await Promise.allSettled(repeat(200, () => join('strict', 'ann', { type: 'strict' })));
    expect(strictMonitor.refusals).toHaveLength(200);
    expect(strictMonitor.lines.length).toBeGreaterThanOrEqual(100);
    expect(strictMonitor.lines.length).toBeLessThanOrEqual(100 + (performance.now() - start) / 200);
  });

  test('a flooder who will not close is no longer read', async ({ expect }) => {
    const ann = await join('unclosed', 'ann');
    const socket = app.roomOf(ann).clients[0].ref._socket;
    const text = 'x'.repeat(1000);
    repeat(8000, () => ann.room.send(Message.ack, text));
    await ann.closed;
    expect(socket.bytesRead).toBeLessThan(5e6);
  });

  test('a listener that stops acknowledging is skipped, then dropped', async ({ expect, onTestFinished }) => {
    const [ann, bo] = await gather('deaf', ['ann', 'bo'], { type: 'brief' });
    ann.acknowledges = false;
    const moving = setInterval(() => bo.standAt(Math.random()), 33);
    onTestFinished(() => clearInterval(moving));
    await ann.closed;
    expect(monitor.skipped).toBeGreaterThan(0);
    expect(monitor.events('deaf')).toContain('stopped reading');
    await expect.poll(bo.names, SOON).toEqual(['bo']);
  });

  test('a listener that reads nothing but goes on sending holds at most 4 MB', async ({
    expect,
    onTestFinished,
  }) => {
    const ann = await join('unread', 'ann', { type: 'brief' });
    const [client] = app.roomOf(ann).clients;
    // The server's side of a socket that nobody reads, without the megabytes that kernels would take first.
    client.ref._socket.cork();
    let most = 0;
    const sending = setInterval(() => {
      ann.room.send(Message.ack, 0);
      repeat(10, () => client.send('news', 'x'.repeat(50_000)));
      if (client.readyState === 1) most = Math.max(most, client.ref.bufferedAmount);
    }, 20);
    onTestFinished(() => clearInterval(sending));
    await ann.closed;
    expect(most / 2 ** 20).toBeGreaterThan(0.4);
    expect(most / 2 ** 20).toBeLessThan(4.1);
  });
});

describe.concurrent('grace', { timeout: 30_000 }, () => {
  test('a member returns as themselves again and again, and both streams start anew', async ({ expect }) => {
    let ann = await join('again', 'ann');
    const bo = await join('again', 'bo');
    const { id, welcome } = ann;
    ann.room.send(Message.pin, [bo.id]);
    bo.standAt(300);
    for (const x of [1, 2, 3]) {
      await ann.sync();
      await ann.drop();
      await expect.poll(awayIn(bo), SOON).toEqual(['ann']);
      ann = await returnBare(app.url, ann);
      expect(ann.welcome).toEqual(welcome);
      ann.standAt(x);
      await expect.poll(() => ann.entries[0], SOON).toEqual({ id: bo.id, tier: Tier.near, isKeyframe: true });
      await ann.sync();
      expect(app.roomOf(bo).jointPosition(ann.room, 'hips').x).toBeCloseTo(x, 2);
      await expect.poll(awayIn(bo), SOON).toEqual([]);
    }
    expect([bo.roster().length, ann.id, ann.got[Message.pace]]).toEqual([2, id, [1]]);
  });

  test('a member returns before the server has noticed the drop', async ({ expect, onTestFinished }) => {
    const proxy = await startProxy(app.url);
    onTestFinished(() => proxy.close());
    const ann = await joinBare(proxy.url, 'half open', { name: 'ann' });
    await ann.sync();
    proxy.vanish();
    const back = await returnBare(app.url, ann);
    proxy.cut();
    await back.sync();
    expect(back.roster()).toMatchObject([{ id: ann.id, away: false }]);
    expect(monitor.events('half open')).toEqual(['joined', 'dropped', 'returned']);
  });

  test('after it the place goes, and the empty room closes', async ({ expect }) => {
    const ann = await join('over', 'ann', { type: 'brief' });
    await ann.drop();
    await expect.poll(() => app.countRooms('over'), SOON).toBe(0);
    expect(monitor.events('over')).toEqual(['joined', 'dropped', 'left']);
  });

  test('an observer and a deliberate leave get none', async ({ expect }) => {
    const [ann, watcher] = [await join('none', 'ann'), await join('none', '', { observer: true })];
    await Promise.all([ann.room.leave(), watcher.drop()]);
    await expect.poll(() => monitor.events('none'), SOON).toEqual(['joined', 'joined', 'left', 'left']);
  });

  test('a closed tab gets none', async ({ expect }) => {
    const ann = await join('tab', 'ann');
    // A page cannot send this code itself, but it echoes it.
    app.roomOf(ann).clients[0].ref.close(1001);
    await expect.poll(() => monitor.events('tab'), SOON).toEqual(['joined', 'left']);
  });

  test('endless drops and returns end it', async ({ expect }) => {
    let ann = await join('flapping', 'ann');
    const flap = async () => {
      for (let i = 0; i < 20; i++) ann = await returnBare(app.url, (await ann.drop(), ann));
    };
    await expect(flap()).rejects.toThrow(/expired|disposed/);
  });

  test('a room closes while someone is away', async ({ expect }) => {
    const [ann, bo] = await gather('closing', ['ann', 'bo']);
    await ann.drop();
    await expect.poll(awayIn(bo), SOON).toEqual(['ann']);
    await app.roomOf(bo).disconnect(4001);
    expect((await bo.closed).code).toBe(4001);
    expect(monitor.events('closing')).toEqual(['joined', 'joined', 'dropped', 'left', 'left']);
  });
});
