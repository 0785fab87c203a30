// A real room's limits on a datagram path. The channel is simulated, so that it can misbehave.
import { Message, seededRandom, systemClock } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RoomRuntime } from '../../packages/room-server/src/room/room-runtime.ts';
import { setLinkChannel } from '../../packages/solver-worker/src/session/link-datagrams.ts';
import { joinAs } from '../support/clients.ts';
import { standingAt } from '../support/poses.ts';
import { SimulatedLink } from '../support/simulated-link.ts';

const SOON = { timeout: 10_000, interval: 20 };

/** Ann has a channel, and Bea watches her. */
async function setUp() {
  const join = vi.spyOn(RoomRuntime.prototype, 'join');
  onTestFinished(() => join.mockRestore());
  const server = createServer({ limits: { messagesPerSecond: 50, burstSeconds: 2 }, writeLog() {} });
  onTestFinished(() => server.close());
  const url = await server.listen(0, '127.0.0.1');
  const [ann, bea] = [await joinAs(url, 'a', 'ann'), await joinAs(url, 'a', 'bea')];
  const { link } = ann.session.connection;
  const [{ participants, paths }] = join.mock.contexts;
  const channel = new SimulatedLink(systemClock, 1, { delay: 1 }).openChannel();
  paths.setChannel(participants.get(link.transport.sessionId), channel.server);
  const stats = setLinkChannel(link, channel.client);
  let x = 0;
  async function step() {
    ann.send(standingAt(++x / 10));
    await expect.poll(() => bea.poses.ann?.at(-1).hips[0], SOON).toBeCloseTo(x / 10);
  }
  await step();
  await vi.waitUntil(() => stats.isInUse, SOON);
  return { ann, bea, link, channel, step };
}

test('a flood of datagrams expels its sender, though they hold nothing', async () => {
  const { bea, link, channel } = await setUp();
  const closed = vi.spyOn(link, 'handleClose');
  for (let i = 0; i < 3000; i++) channel.server.onDatagram(new Uint8Array(1));
  await vi.waitUntil(() => !link.isOpen, SOON);
  await expect.poll(() => closed.mock.calls[0]?.[0].reason, SOON).toBe('rate');
  expect(bea.session.connection.link.isOpen).toBe(true);
});

test('repeated and malformed datagrams expel nobody, and a flood of messages in datagrams does', async () => {
  const { ann, bea, link, channel, step } = await setUp();
  const sent = vi.spyOn(channel.client, 'send');
  while (!sent.mock.calls.some(([{ length }]) => length > 15)) await step();

  const { onDatagram } = channel.server;
  const random = seededRandom(1);
  channel.server.onDatagram = (bytes) => {
    channel.server.onDatagram = onDatagram;
    for (let i = 0; i < 300; i++) {
      onDatagram(bytes.slice());
      onDatagram(bytes.slice(0, bytes.length * random()));
      onDatagram(new Uint8Array(2000));
    }
  };
  for (let i = 0; i < 4; i++) await step();
  expect(ann.session.connection.link).toBe(link);
  expect(link.isOpen).toBe(true);

  const closed = vi.spyOn(link, 'handleClose');
  await vi.waitUntil(() => {
    for (let i = 0; i < 5; i++) link.send(Message.ack, link.takeAck());
    return !link.isOpen;
  }, SOON);
  await expect.poll(() => closed.mock.calls[0]?.[0].reason, SOON).toBe('rate');
  expect(bea.session.connection.link.isOpen).toBe(true);
});
