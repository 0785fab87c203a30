import { BundleReader, NEAR, Pose, StreamEncoder, VOICE_ENTRY_ID } from '@kinroom/core';
import { expect, test } from 'vitest';
import { speechBytes } from '../../../../tests/support/speech-packets.ts';
import { Relay } from './relay.ts';

/** Everyone listens, and the last few speak, out of step. Gives what the first gets in `seconds`. */
function converse({ size, speakers, seconds = 2, acknowledges = true }) {
  const relay = new Relay();
  const waits = [];
  let [now, bundles] = [0, 0];
  const counts = Array(size).fill(0);
  const ports = counts.map((_, i) =>
    relay.join(i + 1, (bundle) => {
      counts[i]++;
      if (i > 0) return;
      bundles++;
      for (const entry = new BundleReader(bundle); entry.next();)
        if (entry.id === VOICE_ENTRY_ID) waits.push(now - entry.time);
    }),
  );
  for (const { sender, downlink } of ports) {
    downlink.congestion.acknowledge(0, 0);
    downlink.voices.want(true);
    sender.uplink.accept({ ...new StreamEncoder(NEAR).encode(new Pose()), sequence: 0, time: 0 }, 0);
  }
  for (; now <= 1000 * seconds + 132; now++) {
    if (now % 33 === 0) relay.run(now);
    const turn = (now % 20) / 5;
    if (now >= 100 && now < 1000 * seconds + 100 && Number.isInteger(turn) && turn < speakers) {
      ports.at(-1 - turn).sender.voice.accept({ time: now, bytes: speechBytes() }, now);
      relay.runVoices(now);
    }
    if (acknowledges && now % 33 === 0)
      ports.forEach(({ downlink }, i) => downlink.congestion.acknowledge(counts[i] & 255, now));
  }
  return { waits, bundles, isBehind: ports[0].downlink.congestion.isBehind };
}

test('one voice does not wait for the tick', () => {
  expect(converse({ size: 3, speakers: 1 }).waits).toEqual(Array(100).fill(0));
});

test('four voices share bundles, and each packet goes once', () => {
  const { waits, bundles } = converse({ size: 40, speakers: 4 });
  expect(waits).toHaveLength(400);
  expect(Math.max(...waits.slice(0, -4))).toBeLessThanOrEqual(10);
  expect(bundles).toBeLessThan(2 * 135);
});

test('a crowd gets voices with the tick', () => {
  const { waits, bundles } = converse({ size: 130, speakers: 1, seconds: 1 });
  expect(waits).toHaveLength(50);
  expect(bundles).toBeLessThan(36);
});

test('a listener is not taken to be behind much sooner for the extra bundles', () => {
  const silentFor = (seconds) => converse({ size: 5, speakers: 4, seconds, acknowledges: false });
  expect(silentFor(1.5).isBehind).toBe(false);
  expect(silentFor(4)).toMatchObject({ isBehind: true, bundles: expect.toSatisfy((count) => count < 256) });
});
