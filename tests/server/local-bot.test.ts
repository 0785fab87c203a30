import { once } from 'node:events';
import { matchMaker } from '@colyseus/core';
import { Bot } from '@kinroom/cli';
import { AvatarRoom, createServer, createToken } from '@kinroom/room-server';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readMetrics } from '../support/host.ts';
import { standingAt } from '../support/poses.ts';

const secret = 'a secret';
const rooms = new Map();

class Pub extends AvatarRoom {
  async onCreate({ room }) {
    rooms.set(room, this);
    this.onMessage('order', (client, drink) => `${drink} for ${this.credentialsOf(client).name}`);
    if (room === 'pub')
      this.host = await Bot.join({ room: this, name: 'Host', identity: 'host', role: 'moderator' });
  }
  onJoin(_client, { name }) {
    if (name === 'Barred') throw new Error('not you');
  }
}

const server = createServer({ secret, room: Pub, logLevel: 'silent' });
let url;
beforeAll(async () => (url = await server.listen(0)));
afterAll(() => server.close());

const visit = (room) => Bot.join({ url, room, name: 'Ann', token: () => createToken({ secret, room }) });
const poll = (read) => expect.poll(read, { timeout: 10_000 });

test('a bot that joins in onCreate is an ordinary member with no socket, and ends with the room', async () => {
  const ann = await visit('pub');
  const { host } = rooms.get('pub');
  expect(ann.members).toMatchObject([{ name: 'Host', identity: 'host', role: 'moderator' }]);
  expect(await readMetrics(url)).toMatchObject({ kinroom_members: 2, kinroom_connections: 1 });
  expect(await host.request('order', 'tea')).toBe('tea for Host');
  await expect(host.wear('host.vrm')).rejects.toThrow("the server's url");
  void host.perform(() => standingAt(3));
  void ann.perform(() => standingAt(1));
  await poll(() => ann.members[0].joints()?.hips[0]).toBeCloseTo(3, 1);
  await poll(() => host.members[0]?.joints()?.hips[0]).toBeCloseTo(1, 1);

  const lost = once(host, 'lost');
  await ann.leave();
  expect((await lost)[0].message).toContain('the room has closed');
  await poll(async () => (await readMetrics(url)).kinroom_rooms).toBe(0);
  expect(matchMaker.stats.local.ccu).toBe(0);
  await expect(Bot.join({ room: rooms.get('pub') })).rejects.toThrow('the room has closed');
});

test('beside createServer a bot opens a room, may keep it open, and is refused or kicked as anyone is', async () => {
  const [keeper, other] = await Promise.all([
    Bot.join({ server, room: 'den', keepRoomOpen: true }),
    Bot.join({ server, room: 'den', identity: 'other' }),
  ]);
  await (await visit('den')).leave();
  await keeper.wander({ seconds: 0.7 });
  expect(keeper.members.map(({ id }) => id)).toEqual([other.id]);

  await expect(Bot.join({ server, room: 'den', name: 'Barred' })).rejects.toThrow('not you');
  await expect(Bot.join({ server, room: 'den', role: 'king' })).rejects.toThrow('role must be');
  await expect(Bot.join({ server: {}, room: 'den' })).rejects.toThrow('createServer');
  const lost = once(other, 'lost');
  await rooms.get('den').ban(other.sessionId);
  expect((await lost)[0].reason).toBe('banned');
  await expect(Bot.join({ server, room: 'den', identity: 'other' })).rejects.toMatchObject({
    reason: 'banned',
  });
  await keeper.leave();
  await poll(async () => (await readMetrics(url)).kinroom_rooms).toBe(0);
});

test('a bot hears when its hand touches a hand, and when they part', async () => {
  const ann = await visit('hands');
  const host = await Bot.join({ room: rooms.get('hands'), name: 'Host', identity: 'host' });
  let x = 1.55;
  const touched = once(host, 'touch');
  void host.perform(() => standingAt(0));
  void ann.perform(() => standingAt(x));
  const [touch] = await touched;
  expect(touch).toMatchObject({
    members: [{ id: host.id }, { name: 'Ann' }],
    hands: ['leftHand', 'rightHand'],
  });
  expect(touch.position[0]).toBeCloseTo(0.775, 1);
  x = 2;
  expect(await once(host, 'touchEnd')).toEqual([touch]);
  await ann.leave();
});
