import { checkedSeat } from '@kinroom/core';
import { AvatarRoom, createServer } from '@kinroom/room-server';
import { SeatsModel, TopicClient, openSession } from '@kinroom/solver-worker';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { joinBare, returnBare } from '../support/bare-client.ts';

const rooms = new Map();
class Pub extends AvatarRoom {
  changes = [];

  onCreate({ room }) {
    rooms.set(room, this);
    this.setSeatRule((_, { id }) => (id === 'throne' ? 'that is for the host' : id !== 'broken'));
    this.onSeatChange((client, seat) => this.changes.push([client.sessionId, seat?.id]));
  }
}

const server = createServer({ room: Pub, logLevel: 'silent' });
let url;
beforeAll(async () => (url = await server.listen(0)));
afterAll(() => server.close());

const until = (read) => vi.waitFor(() => expect(read()).toBeTruthy(), { timeout: 10_000, interval: 5 });
const seat = (id, x = 0) => checkedSeat({ id, position: [x, 0.45, 0] });

async function join(room, options = {}) {
  const topics = new TopicClient((message) => session.sendTopic(message));
  const model = new SeatsModel(topics, () => {});
  topics.follow('seats', model);
  let me;
  const session = await openSession({ url, room, name: 'ann', ...options }, (event) => {
    if (event.type === 'joined') me = event.local;
    topics.handleEvent(event);
  });
  onTestFinished(() => session.close());
  return Object.assign(model, { session, me, ask: (body) => topics.request('seats', body) });
}

test('of ten who sit at once one gets the seat, all agree, and it is free once they leave', async ({
  task,
}) => {
  const all = await Promise.all(Array.from({ length: 10 }, () => join(task.id)));
  const results = await Promise.allSettled(all.map((member) => member.sit(seat('stool'))));
  const winners = all.filter((member) => member.own);
  expect(winners).toHaveLength(1);
  expect(results.flatMap(({ reason }) => reason?.message ?? [])).toEqual(
    Array(9).fill('the seat "stool" is taken'),
  );
  const others = [...all.filter((member) => !member.own), await join(task.id)];
  for (const other of others) expect([...other.others]).toEqual([[winners[0].me.id, seat('stool')]]);
  await expect(others[0].sit(seat('the same place by another name'))).rejects.toThrow('is taken');

  await winners[0].session.close();
  await until(() => others.every((other) => other.others.size === 0));
  await others[0].sit(seat('stool'));
  await others[0].sit(seat('sofa', 2));
  await others[1].sit(seat('stool'));
  await others[0].stand();
  expect(rooms.get(task.id).changes.map(([, id]) => id)).toEqual([
    'stool',
    undefined,
    'stool',
    'sofa',
    'stool',
    undefined,
  ]);
});

test('a listener that throws neither refuses a seat nor keeps a leaver in the room', async ({ task }) => {
  const [ann, bo] = await Promise.all([join(task.id), join(task.id)]);
  rooms.get(task.id).onSeatChange(() => {
    throw new Error('a fault of the app');
  });
  await ann.sit(seat('stool'));
  await ann.session.close();
  await until(() => bo.session.members.size === 0);
  await bo.sit(seat('stool'));
  expect(bo.own).toEqual(seat('stool'));
});

test('the room refuses by its rule, bad seats, observers and too many tries, and the old seat is kept', async ({
  task,
}) => {
  const ann = await join(task.id);
  await ann.sit(seat('stool'));
  await expect(ann.sit(seat('throne', 1))).rejects.toThrow('that is for the host');
  await expect(ann.sit(seat('broken', 1))).rejects.toThrow('the room does not allow that seat');
  await expect(ann.ask(null)).rejects.toThrow('no request to sit or stand');
  await expect(ann.ask({ sit: { position: [0, 'up', 0] } })).rejects.toThrow('position must be a number');
  await expect(ann.ask({ sit: { ...seat('a'), id: 'x'.repeat(101) } })).rejects.toThrow(
    '1 to 100 characters',
  );
  await expect(Promise.all(Array.from({ length: 20 }, () => ann.sit(seat('stool'))))).rejects.toThrow(
    '2 times a second',
  );
  expect(ann.own).toEqual(seat('stool'));
  await expect((await join(task.id, { observer: true })).sit(seat('sofa', 2))).rejects.toThrow('with a body');
});

test('the server seats, locks and unseats, but not a client of the first release', async ({ task }) => {
  const [ann, bo] = [await join(task.id), await join(task.id)];
  const pub = rooms.get(task.id);
  expect(pub.seat(ann.me.sessionId, seat('throne'), { lock: true })).toBe(true);
  expect(pub.seat(bo.me.sessionId, seat('throne'))).toBe(false);
  expect(() => pub.seat(bo.me.sessionId, {})).toThrow('a seat needs a position');
  await until(() => ann.own && bo.others.has(ann.me.id));
  await expect(ann.stand()).rejects.toThrow('locked');
  await expect(ann.ask({ stand: true })).rejects.toThrow('locked');
  await expect(ann.sit(seat('sofa', 2))).rejects.toThrow('locked');
  expect(pub.seatOf(ann.me.sessionId)).toEqual(seat('throne'));
  expect([pub.unseat(ann.me.sessionId), pub.unseat(ann.me.sessionId)]).toEqual([true, false]);
  await until(() => !ann.own && !ann.isLocked && bo.others.size === 0);

  const old = await joinBare(url, task.id);
  onTestFinished(() => old.room.leave());
  expect(pub.seat(old.room.sessionId, seat('sofa', 2))).toBe(false);
});

test('a seat is kept through a drop, and whoever was unseated meanwhile is told', async ({ task }) => {
  const bo = await join(task.id);
  const pub = rooms.get(task.id);
  let ann = await joinBare(url, task.id, { topics: true });
  const {
    id,
    room: { sessionId },
  } = ann;
  const drop = async () => {
    await ann.drop();
    await until(() => pub.state.members.get(sessionId).away);
  };
  pub.seat(sessionId, seat('stool'));
  await drop();
  await expect(bo.sit(seat('stool'))).rejects.toThrow('is taken');
  ann = await returnBare(url, ann);
  expect(ann.welcome.topics.seats).toEqual([{ member: id, seat: seat('stool'), locked: false }]);
  await drop();
  pub.unseat(sessionId);
  ann = await returnBare(url, ann);
  expect(ann.welcome.topics.seats).toEqual([{ member: id, seat: null, locked: false }]);
  await ann.room.leave();
});

test('after a fresh join a client asks for its seat again, and stands up if it has gone', async ({
  task,
}) => {
  const [ann, bo] = [await join(task.id), await join(task.id)];
  // As after a restart of the server: the client has a seat, and the room's snapshot has none.
  for (const member of [ann, bo]) member.own = seat('stool');
  ann.reset(null);
  await until(() => bo.others.has(ann.me.id));
  bo.reset([{ member: ann.me.id, seat: seat('stool') }]);
  await until(() => !bo.own);
  expect(ann.own).toEqual(seat('stool'));
});
