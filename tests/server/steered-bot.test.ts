import { once } from 'node:events';
import { Bot } from '@kinroom/cli';
import { AvatarRoom, createServer } from '@kinroom/room-server';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { hostBots } from '../../packages/cli/src/bots/host-bots.ts';
import { isWalkable } from '../../packages/lobby/src/world/floor-plan.ts';

const rooms = new Map();
class Pub extends AvatarRoom {
  onCreate({ room }) {
    rooms.set(room, this);
  }
}
const server = createServer({ room: Pub, logLevel: 'silent' });
let url;
beforeAll(async () => (url = await server.listen(0)));
afterAll(() => server.close());

/** Ann has a socket, and Bob is in the server's process. */
async function meet(room) {
  const bob = await Bot.join({ server, room, name: 'Bob' });
  const ann = await Bot.join({ url, room, name: 'Ann', reconnect: false });
  return { ann, bob, seen: ann.members[0], pub: rooms.get(room) };
}

const SOON = { timeout: 10_000 };
const near = (point, digits = 0) => point.map((metres) => expect.closeTo(metres, digits));

test.concurrent(
  'a bot gets a body as it grabs, carries the object to a seat, and stands up to walk',
  async ({ expect }) => {
    const { ann, bob, seen } = await meet('seats');
    const chair = { id: 'chair', position: [0, 0.45, 1.5], heading: Math.PI };
    await (await bob.objects.spawn({ id: 'mug', position: [0, 1, 0.4] })).grab('rightHand');
    await expect.poll(() => seen.joints()?.rightHand[2], SOON).toBeGreaterThan(0.2);
    expect(await bob.sit(chair)).toBe(true);
    expect(bob.seat.id).toBe('chair');
    await expect.poll(() => seen.joints().hips, SOON).toEqual(near([0, 0.55, 1.5]));
    expect(ann.objects.get('mug').position).toEqual(near([0.17, 0.75, 1.15]));
    await expect(ann.sit(chair)).rejects.toThrow('is taken');
    expect(ann.members[0].seat).toEqual(bob.seat);
    expect(await bob.walkTo([0, 0, 0.8])).toBe(true);
    expect([bob.seat, bob.position]).toEqual([undefined, near([0, 0, 0.8], 1)]);
  },
);

test.concurrent(
  'a walk goes up to a member, and ends when it is replaced or they leave',
  async ({ expect }) => {
    const { ann, bob, seen } = await meet('walks');
    await expect(ann.walkTo(seen)).rejects.toThrow('does not see "Bob"');
    await expect(ann.walkTo([0, 0])).rejects.toThrow('must be [x, y, z]');
    await expect(ann.walkTo([0, 0, 0], { speed: 0 })).rejects.toThrow('speed must be');
    ann.moveTo([0, 0, 0]);
    bob.moveTo([0, 0, 2]);
    await expect.poll(() => seen.joints(), SOON).toBeDefined();
    const replaced = ann.walkTo([5, 0, 0]);
    expect(await Promise.all([replaced, ann.walkTo(seen)])).toEqual([false, true]);
    expect(ann.position).toEqual(near([0, 0, 1]));

    const interrupted = bob.walkTo([9, 0, 9]);
    await bob.perform(() => ({ head: [20, 1.6, 0, 0, 0, 0, 1] }), { seconds: 0.2 });
    expect(await interrupted).toBe(false);
    bob.lookAt([20, 1.6, -5]);
    expect(bob.position).toEqual(near([20, 0, 0]));
    await expect.poll(() => seen.joints().hips[0], SOON).toBeGreaterThan(19);
    await Promise.all([expect(ann.walkTo(seen)).rejects.toThrow('"Bob" has left'), bob.leave()]);
  },
);

test.concurrent('a bot obeys the room, which moves, scales, seats and removes it', async ({ expect }) => {
  const { bob, seen, pub } = await meet('orders');
  const walking = bob.walkTo([9, 0, 9]);
  pub.moveMember(bob.sessionId, { position: [3, 1, 0] });
  await once(bob, 'move');
  expect([await walking, bob.position]).toEqual([false, [3, 1, 0]]);
  pub.setScale(bob.sessionId, 2);
  await expect.poll(() => seen.joints()?.head, SOON).toEqual(near([3, 4.1, 0]));
  pub.seat(bob.sessionId, { position: [8, 0.9, 0] }, { lock: true });
  await expect.poll(() => seen.joints().hips, SOON).toEqual(near([8, 1.1, 0]));
  await expect(bob.walkTo([0, 0, 0])).rejects.toThrow('locked');
  pub.kick(bob.sessionId);
  await once(bob, 'lost');
  await expect(bob.walkTo([0, 0, 0])).rejects.toMatchObject({ reason: 'kicked' });
});

test.concurrent(
  "the lobby's bots stand clear of its furniture, and talk with lips and eyes",
  async ({ expect, onTestFinished }) => {
    const watcher = await Bot.join({ server, room: 'lobby', observer: true });
    onTestFinished(await hostBots(url, 'lobby', 4));
    watcher.pin(watcher.members);
    const poses = () => watcher.members.map((member) => member.pose()).filter(Boolean);
    await expect.poll(() => poses().filter(({ tracksGaze }) => tracksGaze).length, SOON).toBeGreaterThan(2);
    await expect.poll(() => poses().filter(({ face }) => Math.max(...face) > 0.2).length, SOON).toBe(1);
    expect(poses().filter(({ hips }) => !isWalkable(hips[0], hips[2]))).toEqual([]);
  },
);
