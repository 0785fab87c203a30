import { once } from 'node:events';
import { Bot } from '@kinroom/cli';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../support/cli.ts';
import { standingAt, wavingMotion } from '../support/poses.ts';

let server;
beforeAll(async () => (server = await startServer()));
afterAll(async () => server.stop());

async function join(room, name, options = {}) {
  const bot = await Bot.join({ url: server.url, room, name, ...options });
  onTestFinished(() => bot.leave());
  return bot;
}

const patiently = (read) => expect.poll(read, { timeout: 15_000 });

test('a bot sees another join, perform tracking and leave', async () => {
  const ann = await join('tracking', 'Ann');
  const joined = once(ann, 'join');
  const bob = await join('tracking', 'Bob');
  const [member] = await joined;
  expect([member.name, member.id, member.joints()]).toEqual(['Bob', bob.id, undefined]);
  const performing = bob.perform(() => ({
    head: [2, 1.6, 0, 0, 0, 0, 1],
    rightWrist: [2.2, 1.3, -0.3, 0, 0, 0, 1],
  }));
  await patiently(() => member.joints()?.rightHand).toEqual(
    [2.2, 1.3, -0.3].map((x) => expect.closeTo(x, 2)),
  );
  const left = once(ann, 'leave');
  await Promise.all([bob.leave(), performing]);
  expect(await left).toEqual([member]);
  expect(ann.members).toEqual([]);
  await expect(bob.wander()).rejects.toThrow('has left');
});

test('a performance replaces the last, and a pin brings someone far away near', async () => {
  const [ann, bob] = await Promise.all([join('pins', 'Ann'), join('pins', 'Bob')]);
  const wandering = ann.wander();
  const first = bob.play(wavingMotion({ seconds: 0.2 }), { loop: true });
  const second = bob.perform(() => standingAt(0), { at: [500, 0, 0] });
  await first;
  await patiently(() => ann.members[0]?.tier).toBe('place');
  ann.pin(ann.members);
  await patiently(() => ann.members[0].tier).toBe('near');
  expect(ann.members[0].joints().hips[0]).toBeCloseTo(500, 1);
  ann.stop();
  bob.stop();
  await Promise.all([wandering, second]);
  await bob.play(wavingMotion({ seconds: 0.2 }));
  await bob.wander({ seconds: 0.1 });
  await expect(bob.play('absent.bvh')).rejects.toThrow('no such file');
});

test('a lost connection is an event, and rejects the performance', async () => {
  const doomed = await startServer();
  const bot = await join('a', 'Ann', { url: doomed.url });
  const outcomes = Promise.all([once(bot, 'lost'), expect(bot.wander()).rejects.toThrow('was lost')]);
  await doomed.stop('SIGKILL');
  await outcomes;
});
