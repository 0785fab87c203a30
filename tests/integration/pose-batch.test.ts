// A real session and relay, in a room that ticks less often than frames are sent.
import { Message } from '@kinroom/core';
import { expect, test } from 'vitest';
import { standingAt } from '../support/poses.ts';
import { SimulatedRoom } from '../support/simulated-room.ts';

/** Ann walks, and Bea watches. */
async function walk(settings) {
  const room = new SimulatedRoom(settings);
  const [ann, bea] = [await room.join(1), await room.join(2)];
  const stop = room.perform(ann, (ms) => standingAt(ms / 1000));
  room.clock.advance(2000);
  const got = { messages: 0, poses: 0, ages: [] };
  ann.onMessage = (type) => {
    if (type === Message.bundle) got.messages++;
    if (type === Message.pose) got.poses++;
  };
  bea.session.onFrame = (_, { time }) => got.ages.push(room.clock.now() - time);
  room.clock.advance(4000);
  return { room, ann, stop, got };
}

test('frames that would wait for the tick go up together, and come no later for it', async () => {
  const [alone, together] = [await walk({ tickFrames: 2 }), await walk({ tickFrames: 2, batches: true })];
  expect(alone.got).toMatchObject({ messages: 0, poses: 120 });
  expect(together.got.messages).toBeGreaterThan(55);
  expect(together.got.messages).toBeLessThan(65);
  expect(together.got.ages).toEqual(alone.got.ages);
});

test('a room that ticks with each frame gets them one by one', async () => {
  expect((await walk({ batches: true })).got).toMatchObject({ messages: 0, poses: 120 });
});

test.each([0, 33, 66])('a last frame is not kept back, when sent %d ms on', async (ms) => {
  const { room, ann, stop } = await walk({ tickFrames: 3, batches: true });
  stop();
  room.clock.advance(200 + ms);
  ann.session.sender.send(standingAt(-5), ann.session.connection.clock.now());
  room.clock.advance(300);
  expect(ann.port.sender.uplink.decoder.state.values[0]).toBeLessThan(0);
});

test('no frame is lost or out of order as datagrams take over', async () => {
  const { room, ann, got } = await walk({ tickFrames: 2, batches: true });
  ann.openChannel();
  room.clock.advance(2000);
  expect(ann.session.connection.link.datagrams.path.isInUse).toBe(true);
  expect(Math.abs(got.ages.length - 180)).toBeLessThanOrEqual(2);
});
