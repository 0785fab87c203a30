import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ByteWriter, Message, MotionSample, writeMotionRecord } from '@kinroom/core';
import { AvatarRoom, createServer } from '@kinroom/room-server';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Bot } from '../../packages/cli/src/index.ts';
import { readSavedObjects } from '../../packages/room-server/src/objects/saved-objects.ts';
import { startProxy } from '../../tools/network/proxy.ts';
import { joinBare } from '../support/bare-client.ts';
import { standingAt } from '../support/poses.ts';

const rooms = new Map();
class Game extends AvatarRoom {
  onCreate({ room }) {
    rooms.set(room, this);
  }
}
const server = createServer({ room: Game, logLevel: 'silent' });
let url;
beforeAll(async () => (url = await server.listen(0)));
afterAll(() => server.close());

const until = (read) => vi.waitFor(() => expect(read()).toBeTruthy(), { timeout: 15_000, interval: 20 });
const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));

/** Each test has a room of its own. */
function roomOf({ task, onTestFinished }) {
  const enter = async (name, options = {}) => {
    const bot = await Bot.join({ url, room: task.id, name, ...options });
    onTestFinished(() => bot.leave());
    return bot;
  };
  return { enter, room: task.id, objects: () => rooms.get(task.id).objects };
}

/** It goes on standing so, since an idle bot would raise its hand to carry what it holds. */
const stand = (bot, x) =>
  new Promise((resolve) => {
    void bot.perform((seconds) => (seconds > 0.2 && resolve(), standingAt(x)));
  });

async function seenBy(bot, id = 'mug') {
  await until(() => bot.objects.get(id));
  return bot.objects.get(id);
}

test.concurrent(
  'a bot with no pose grabs from afar and throws, and all see it land in one place',
  async (context) => {
    const { enter, objects } = roomOf(context);
    const [ann, bo] = await Promise.all([enter('ann'), enter('bo')]);
    const events = [];
    for (const type of ['spawn', 'grab', 'release', 'rest', 'change', 'remove'])
      bo.objects.on(type, (object) => events.push(`${type} ${object.holder?.name ?? ''}`.trim()));
    const mug = await ann.objects.spawn({ id: 'mug', position: [50, 1, 0], data: { drink: 'tea' } });
    await mug.grab('rightHand');
    expect([mug.holder.id, mug.holder.name]).toEqual([ann.id, 'ann']);
    const [x, , z] = mug.position;
    await mug.release({ velocity: [0, 2, -3] });
    const seen = await seenBy(bo);
    await until(() => !mug.isMoving && distance(seen.position, mug.position) === 0);
    expect(mug.position).toEqual([expect.closeTo(x, 0), 0, expect.closeTo(z - 3.5, 0)]);
    expect(objects().get('mug').position).toEqual(mug.position);
    const late = (await enter('late')).objects.get('mug');
    expect([late.position, late.data]).toEqual([mug.position, { drink: 'tea' }]);
    await seen.setData('empty');
    await expect(seen.remove()).rejects.toThrow('only its maker');
    await mug.remove();
    await until(() => bo.objects.size === 0);
    expect(events).toEqual(['spawn', 'grab ann', 'release', 'rest', 'change', 'remove']);
  },
);

test('of ten who spawn one id and snatch it, one gets it, and the rest are rolled back', async (context) => {
  const { enter } = roomOf(context);
  const bots = await Promise.all(Array.from({ length: 10 }, (_, i) => enter(`bot ${i}`)));
  const mugs = await Promise.all(
    bots.map((bot, i) => bot.objects.spawn({ id: 'mug', takeable: true, data: i })),
  );
  expect(new Set(mugs.map(({ data }) => data)).size).toBe(1);
  const snatch = async (from) => {
    const rivals = bots.filter(({ id }) => id !== from);
    const grabs = rivals.map((bot) => bot.objects.get('mug').grab('rightHand'));
    for (const bot of rivals) expect(bot.objects.get('mug').holder.id).toBe(bot.id);
    const outcomes = await Promise.allSettled(grabs);
    const winners = rivals.filter((_, i) => outcomes[i].status === 'fulfilled');
    expect(winners).toHaveLength(1);
    await until(() => mugs.every(({ holder }) => holder?.id === winners[0].id));
    return winners[0].id;
  };
  await snatch(await snatch());
});

test.concurrent(
  'a held object rides the hand, passes by an offer, and has one holder through a block',
  async (context) => {
    const { enter } = roomOf(context);
    const [ann, bo, cy] = await Promise.all([enter('ann'), enter('bo'), enter('cy')]);
    const mug = await ann.objects.spawn({ id: 'mug' });
    await Promise.all([stand(ann, 3), stand(bo, -3)]);
    await mug.grab('leftHand');
    const [bos, cys] = await Promise.all([seenBy(bo), seenBy(cy)]);
    await until(() => cys.holder?.joints() && distance(cys.position, cys.holder.joints().leftHand) < 0.1);
    await until(() => distance(cys.position, mug.position) < 0.02);
    await cy.block(ann.identity);
    await expect(cys.grab()).rejects.toThrow('someone else holds');
    expect(cys.holder.name).toBe('ann');
    await mug.offer(ann.members.find(({ name }) => name === 'bo'));
    await expect(cys.grab()).rejects.toThrow('someone else holds');
    await until(() => bos.canGrab);
    await bos.grab('rightHand');
    await until(() => mug.holder?.name === 'bo' && distance(mug.position, bos.position) < 0.02);
    await expect(mug.release()).rejects.toThrow('you do not hold');
    await expect(mug.grab()).rejects.toThrow('someone else holds');
  },
);

// Alone, since a join through the proxy takes many turns of an event loop that the other bots would keep busy.
test('someone who drops lets go, their throw lands, and they return to the same room', async (context) => {
  const { enter } = roomOf(context);
  const proxy = await startProxy(url);
  context.onTestFinished(() => proxy.close());
  const [ann, bo] = await Promise.all([enter('ann', { url: proxy.url }), enter('bo')]);
  const specs = {
    mug: {},
    stone: { falls: true, floor: 0.5 },
    ball: { radius: 0.1 },
    hat: { lifetime: 'maker' },
  };
  const made = await Promise.all(
    Object.entries(specs).map(([id, spec]) => ann.objects.spawn({ id, ...spec })),
  );
  const [mug, , ball] = made;
  await stand(ann, 2);
  await Promise.all(made.map((object) => object.grab()));
  const inHand = mug.position;
  await ball.release({ velocity: [1, 3, 0] });
  proxy.cut();
  const seen = await Promise.all(Object.keys(specs).map((id) => seenBy(bo, id)));
  await until(
    () => seen.every(({ holder, isMoving }) => !holder && !isMoving) && seen[2].position[1] === 0.1,
  );
  await until(() => distance(seen[0].position, inHand) < 0.02 && seen[1].position[1] === 0.5);
  proxy.restore();
  await until(() =>
    made.every(({ holder, position }, i) => !holder && distance(position, seen[i].position) === 0),
  );
  expect(ann.objects.get('mug')).toBe(mug);
  await ann.leave();
  await until(() => !bo.objects.get('hat'));
  expect(bo.objects.size).toBe(3);
});

test.concurrent('a room class gives, takes, locks, refuses and limits the reach', async (context) => {
  const { enter, objects } = roomOf(context);
  const ann = await enter('ann');
  await stand(ann, 0);
  const prize = objects().spawn({ id: 'mug', position: [5, 1, 0] });
  const mug = await seenBy(ann);
  objects().reach = 1.5;
  await expect(mug.grab()).rejects.toThrow('out of reach');
  expect(mug.holder).toBeUndefined();
  await until(() => distance(mug.position, [5, 1, 0]) === 0);
  prize.place({ position: [0, 1, 0] });
  prize.lock();
  await expect(mug.grab()).rejects.toThrow('locked');
  prize.lock(false);
  objects().allow = ({ action }) => (action === 'grab' ? 'not your turn' : action !== 'spawn');
  await expect(mug.grab()).rejects.toThrow('not your turn');
  await expect(ann.objects.spawn()).rejects.toThrow('does not allow this spawn');
  expect(prize.give(ann.sessionId, 'leftHand')).toBe(true);
  await until(() => mug.isMine && distance(mug.position, prize.position) < 0.02);
  expect([mug.hands, prize.holder.sessionId]).toEqual([['leftHand'], ann.sessionId]);
  prize.release({ velocity: [0, 0, 1] });
  await until(() => !prize.isMoving && distance(mug.position, prize.position) === 0);
  prize.remove();
  expect(() => prize.lock()).toThrow('has been removed');
  expect([...objects()]).toEqual([]);
});

test.concurrent('limits are named, and an eager app is slowed and not expelled', async (context) => {
  const { enter } = roomOf(context);
  const ann = await enter('ann');
  await expect(ann.objects.spawn({ position: [0, NaN, 0] })).rejects.toThrow(
    'position must be three numbers',
  );
  await expect(ann.objects.spawn({ data: 'é'.repeat(600) })).rejects.toThrow('at most 1024 bytes');
  await expect(ann.objects.spawn({ lifetime: 'lasting' })).rejects.toThrow('no store');
  const outcomes = await Promise.allSettled(Array.from({ length: 310 }, () => ann.objects.spawn()));
  expect(ann.objects.size).toBe(256);
  expect(outcomes.at(-1).reason.message).toBe('a member may have at most 256 objects in the room');
  expect(ann.connection).toBe('connected');
  const watcher = await enter('watcher', { observer: true });
  const [first] = watcher.objects;
  await expect(first.grab()).rejects.toThrow('only a member');
  await expect(watcher.objects.spawn({ id: 'new' })).rejects.toThrow('only a member');
  expect(await watcher.objects.spawn({ id: first.id })).toBe(first);
});

test.concurrent('malformed requests and motion of what one does not move change nothing', async (context) => {
  const { enter, room, objects } = roomOf(context);
  const ann = await enter('ann');
  const mug = await ann.objects.spawn({
    id: '__proto__',
    position: [0, 1, 0],
    data: JSON.parse('{"__proto__":1}'),
  });
  const bare = await joinBare(url, room, { name: 'bare', topics: true });
  const { id } = mug;
  const bad = [
    null,
    { action: 'spawn', id: 7 },
    { action: 'spawn', data: '{' },
    { action: 'spawn', settings: { bounce: 9 } },
    { action: 'grab', id, grip: { hand: 'head' } },
    { action: 'grab', id, grip: { hand: 'leftHand', rotation: [0, 0, 0, 0] } },
    { action: 'move', id, position: [Infinity, 0, 0] },
    { action: 'move', id, flight: { velocity: 'fast' } },
    { action: 'release', id },
    { action: 'constructor', id },
  ];
  for (const [number, body] of bad.entries()) {
    const [, { refusal }] = await bare.ask(Message.topic, ['objects', body, number]);
    expect(refusal).toMatch(/must be|do not hold|no such/);
  }
  mug.move({ position: [0, 2, 0] });
  await until(() => objects().get(id).isMoving);
  const forged = new ByteWriter();
  writeMotionRecord(forged, 1, Object.assign(new MotionSample(), { time: (await bare.sync())[1] + 150 }));
  for (const bytes of [forged.view(), forged.view().subarray(0, 5), new Uint8Array(999).fill(255)])
    bare.room.sendBytes(Message.objectMotion, bytes);
  await bare.sync();
  expect(objects().get(id).position).toEqual([0, 2, 0]);
  expect(Object.keys(objects().get(id).data)).toEqual(['__proto__']);
  await bare.room.leave();
});

test('a lasting object survives a restart, where it was put', async ({ onTestFinished }) => {
  // A process runs one server at a time.
  await server.close();
  const data = mkdtempSync(join(tmpdir(), 'kinroom-'));
  onTestFinished(() => rmSync(data, { recursive: true, force: true }));
  const visit = async (act) => {
    const own = createServer({ dataDir: data, logLevel: 'silent' });
    const bot = await Bot.join({
      url: await own.listen(0),
      room: 'pub',
      guestKey: 'the same guest each time',
    });
    await act(bot.objects);
    await bot.leave();
    await own.close();
  };
  await visit(async (objects) => {
    await objects.spawn({ id: 'crisps' });
    const trophy = await objects.spawn({ id: 'trophy', lifetime: 'lasting', falls: true, data: 'gold' });
    await trophy.place({ position: [1, 2, 3] });
    await trophy.grab();
  });
  await visit(async (objects) => {
    const all = [...objects].map(({ id, position, data: text, holder }) => [id, position, text, holder]);
    expect(all).toEqual([['trophy', [1, 0, 3], 'gold', undefined]]);
    await objects.get('trophy').remove();
  });
});

test('the first stored form of objects is read', () => {
  const stored = JSON.parse(readFileSync(new URL('../fixtures/objects-v1.json', import.meta.url), 'utf8'));
  expect(readSavedObjects(stored)).toEqual(stored.objects);
  expect(() => readSavedObjects({ ...stored, version: 2 })).toThrow('version 1');
});

test('a subclass may have its own `objects`', () => {
  class Older extends AvatarRoom {}
  const room = Object.assign(Object.create(Older.prototype), { objects: ['own'] });
  expect(room.objects).toEqual(['own']);
});
