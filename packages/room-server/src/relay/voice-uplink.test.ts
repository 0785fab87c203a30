import { BundleReader, ByteWriter, readVoiceMessage, writeVoiceMessage } from '@kinroom/core';
import { expect, test } from 'vitest';
import { speechBytes } from '../../../../tests/support/speech-packets.ts';
import { VoiceUplink } from './voice-uplink.ts';

test("a stall's burst is relayed without its stale part, and large packets use up the rate", () => {
  const relayed = (seconds, length, arrival) => {
    const [voice, out] = [new VoiceUplink(10), new ByteWriter().whole(0)];
    for (let time = 0; time < 1000 * seconds; time += 20)
      expect(voice.accept({ time, bytes: speechBytes(length) }, arrival(time))).toBe(true);
    voice.writeEntries(out, 1, 0, true);
    const times = [];
    for (const entry = new BundleReader(out.view()); entry.next();) times.push(entry.time);
    return times;
  };
  expect(relayed(3, 60, () => 3000)).toEqual(Array.from({ length: 30 }, (_, i) => 2400 + 20 * i));
  expect(relayed(10, 120, (time) => time).length).toBeLessThan(300);
});

test('a packet is accepted after its successor, but not twice', () => {
  const voice = new VoiceUplink(10);
  const accepted = [0, 40, 20, 20, 45, 60].map((time) => voice.accept({ time, bytes: speechBytes() }, 100));
  expect(accepted).toEqual([true, true, true, false, false, true]);
});

test('times that go round and round earn no more packets than speech has', () => {
  const voice = new VoiceUplink(10);
  let accepted = 0;
  for (let packet = 0; packet < 6400; packet++) {
    const now = 10_000 + packet / 4;
    const time = 100 + 150 * (packet % 64) + 16 * Math.floor(packet / 64);
    accepted += Number(voice.accept({ time, bytes: speechBytes() }, now));
  }
  expect(accepted).toBeLessThan(800);
});

test.for([
  ['empty', speechBytes(0)],
  ['too large', speechBytes(121)],
  ['stereo', speechBytes(60, (9 << 3) | 4)],
  ['60 ms', speechBytes(60, 11 << 3)],
  ['many frames', speechBytes(60, (9 << 3) | 3)],
])('a packet that is %s is not read', ([, bytes]) => {
  expect(readVoiceMessage(writeVoiceMessage(new ByteWriter(), { time: 5, bytes }))).toBeUndefined();
});
