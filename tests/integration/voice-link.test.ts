import { libopus } from '@kinroom/solver-worker/libopus';
import { VoiceReceiver, VoiceSender, createVoiceStats } from '@kinroom/solver-worker/voice';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { speechBytes } from '../support/speech-packets.ts';
import { encodeVoice, missingShare, playOverLink } from '../support/voice-link.ts';

/** Six seconds of a vowel whose pitch wanders. */
const said = Float32Array.from({ length: 6 * 48_000 }, (_, i) => {
  const phase = (2 * Math.PI * 140 * i) / 48_000 + 30 * Math.sin(i / 9000);
  return 0.15 * (Math.sin(phase) + 0.6 * Math.sin(3 * phase) + 0.3 * Math.sin(5 * phase));
});
let packets;
beforeAll(async () => void (packets = await encodeVoice(said)));
afterEach(() => vi.useRealTimers());

test('libopus writes packets of the usual size, and a clean link adds little to its own delay', async () => {
  expect(new Set(packets.map(({ length }) => length))).toEqual(new Set([60]));
  const { heard, stats, aims } = await playOverLink(packets, { delayMs: 10, jitterMs: 0, loss: 0 });
  expect(stats).toMatchObject({ receivedPackets: 300, lostPackets: 0, droppedPackets: 0, concealedMs: 0 });
  expect(stats.delayMs).toBeLessThan(20 + 2 * 10 + 12);
  expect(missingShare(said, heard, aims)).toBe(0);
});

test('packets that overtake each other or come twice are played once, in order', async () => {
  const { stats } = await playOverLink(packets, { delayMs: 10, jitterMs: 40, loss: 0, doubled: 0.2 });
  expect(stats.receivedPackets).toBeGreaterThan(290);
  expect(stats.receivedPackets + stats.lostPackets).toBeLessThanOrEqual(300);
});

test('at 5 % loss on each leg, losses are counted and concealed', async () => {
  const { heard, stats, aims } = await playOverLink(packets, { delayMs: 10, jitterMs: 5, loss: 0.05 });
  expect(stats.lostPackets).toBeGreaterThan(15);
  expect(stats.receivedPackets + stats.lostPackets).toBeGreaterThan(297);
  expect(stats.concealedMs).toBeGreaterThan(15 * stats.lostPackets);
  expect(missingShare(said, heard, aims)).toBeLessThan(0.005);
});

/** Takes `ms` for each packet, one after another. */
function slowCodec(ms) {
  const open = (result) => (output) => {
    let [busyUntil, isOpen] = [0, true];
    return {
      push() {
        busyUntil = Math.max(busyUntil, Date.now()) + ms();
        setTimeout(() => isOpen && output(result()), busyUntil - Date.now());
      },
      close: () => (isOpen = false),
    };
  };
  return { openEncoder: open(() => speechBytes()), openDecoder: open(() => new Float32Array(960)) };
}

test('an encoder at half speed sends half of the speech, soon, and counts the rest', () => {
  vi.useFakeTimers({ now: 0 });
  const [stats, sendVoice] = [createVoiceStats(), vi.fn()];
  const connection = { clock: Date, link: {}, sendVoice };
  const sender = new VoiceSender(
    slowCodec(() => (Date.now() < 20_000 ? 40 : 1)),
    connection,
    stats,
  );
  const speak = (packetCount) => {
    for (let i = 0; i < packetCount; i++) {
      vi.advanceTimersByTime(20);
      sender.handleSound({ samples: new Float32Array(960), at: Date.now() - 20 });
    }
  };
  speak(1050);
  expect(sendVoice.mock.calls.length).toBeGreaterThan(520);
  const unsent = stats.unsentPackets;
  expect(unsent + sendVoice.mock.calls.length).toBe(1049);
  speak(100);
  expect(stats.unsentPackets).toBe(unsent);
});

function listen(codec, count, packet = () => speechBytes()) {
  const [stats, sounds] = [createVoiceStats(), []];
  const receiver = new VoiceReceiver({}, { codec, stats, clock: Date, outputMs: 0 }, (sound) =>
    sounds.push({ ...sound, age: Date.now() - sound.at }),
  );
  return (async () => {
    for (let i = 0; i < count; i++) {
      receiver.handlePacket({ time: 20 * i, bytes: packet(i) });
      await vi.advanceTimersByTimeAsync(20);
    }
    return { stats, sounds };
  })();
}

test('a decoder at half speed stays close behind, and counts what it drops', async () => {
  vi.useFakeTimers({ now: 0 });
  const { stats, sounds } = await listen(
    slowCodec(() => 40),
    500,
  );
  expect(sounds.length).toBeGreaterThan(240);
  expect(stats.droppedPackets).toBeGreaterThan(230);
  expect(Math.max(...sounds.map(({ age }) => age))).toBeLessThan(600);
});

test('a decoder that joins its output into larger blocks keeps time', async () => {
  vi.useFakeTimers({ now: 0 });
  const openDecoder = (output) => {
    const queued = [];
    const push = (bytes) => {
      if (queued.push(...Array(960).fill(bytes[1])) >= 2048)
        output(Float32Array.from(queued.splice(0, 2048)));
    };
    return { push, close() {} };
  };
  const { stats, sounds } = await listen({ openDecoder }, 200, (i) => Uint8Array.of(72, i));
  expect(sounds.length).toBeGreaterThan(195);
  for (const { samples, at } of sounds) expect([samples[0], samples[959]]).toEqual([at / 20, at / 20]);
  expect(stats.droppedPackets).toBe(0);
});

test('a packet that is not Opus costs a moment of sound', async () => {
  vi.useFakeTimers({ now: 0 });
  const garbage = Uint8Array.of((9 << 3) | 3, 65, 255);
  const { stats, sounds } = await listen(libopus, 60, (i) => (i === 20 ? garbage : packets[i]));
  expect([stats.droppedPackets, sounds.length]).toEqual([1, 59]);
});
