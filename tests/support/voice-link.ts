// One voice from encoder to jitter buffer, over a seeded link, in simulated time.
import { mock } from 'node:test';
import { BundleReader, ByteWriter, VOICE_PACKET_MS, readVoiceEntry, seededRandom } from '@kinroom/core';
import { libopus } from '@kinroom/solver-worker/libopus';
import { PACKET_SAMPLES, SAMPLE_RATE, VoiceReceiver, createVoiceStats } from '@kinroom/solver-worker/voice';
import { VoiceUplink } from '../../packages/room-server/src/relay/voice-uplink.ts';
import { JitterBuffer } from '../../packages/web-client/src/audio/voice/jitter-buffer.ts';

/** Each of the two legs, to the room and from it. */
export interface VoiceLink {
  delayMs: number;
  /** Each packet is up to this much later, so they overtake each other. */
  jitterMs: number;
  loss: number;
  /** The share of packets that come twice. */
  doubled?: number;
}

const BLOCK = 128;
const SAMPLES_A_MS = SAMPLE_RATE / 1000;
const TAIL_MS = 1000;

/** `samples` are at 48 kHz. */
export async function encodeVoice(samples: Float32Array): Promise<Uint8Array[]> {
  const count = Math.floor(samples.length / PACKET_SAMPLES);
  const packets: Uint8Array[] = [];
  await new Promise<void>((resolve, reject) => {
    const encoder = libopus.openEncoder((packet) => {
      if (packets.push(packet) < count) return;
      encoder.close();
      resolve();
    }, reject);
    for (let i = 0; i < count; i++) encoder.push(samples.slice(i * PACKET_SAMPLES, (i + 1) * PACKET_SAMPLES));
  });
  return packets;
}

/** The first packet's capture starts at 0, as does `heard`. `aims` has the buffer's delay at each packet's time. */
export async function playOverLink(packets: Uint8Array[], link: VoiceLink, seed = 1) {
  const random = seededRandom(seed);
  const carry = (arrive: () => void): void => {
    for (let copies = random() < (link.doubled ?? 0) ? 2 : 1; copies > 0; copies--)
      if (random() >= link.loss) setTimeout(arrive, link.delayMs + random() * link.jitterMs);
  };
  const stats = createVoiceStats();
  const buffer = new JitterBuffer(SAMPLE_RATE);
  const uplink = new VoiceUplink(10);
  const heard = new Float32Array((packets.length * VOICE_PACKET_MS + TAIL_MS) * SAMPLES_A_MS);
  const aims: number[] = [];
  let rendered = 0;
  const hearing = { codec: libopus, stats, clock: { now: () => Date.now() }, outputMs: 0 };
  const receiver = new VoiceReceiver({ playout: undefined }, hearing, (sound) =>
    buffer.add(sound, rendered / SAMPLES_A_MS),
  );
  const relay = (time: number, bytes: Uint8Array): void => {
    const bundle = new ByteWriter().whole(Date.now());
    uplink.accept({ time, bytes }, Date.now());
    uplink.writeEntries(bundle, 1, Date.now(), true);
    for (const entry = new BundleReader(bundle.view()); entry.next();) {
      const packet = readVoiceEntry(entry);
      carry(() => receiver.handlePacket(packet));
    }
  };
  mock.timers.enable({ apis: ['setTimeout', 'Date'] });
  try {
    for (let now = 0; rendered + BLOCK <= heard.length; now++, mock.timers.tick(1)) {
      const index = now / VOICE_PACKET_MS - 1;
      if (packets[index]) {
        carry(() => relay(now - VOICE_PACKET_MS, packets[index]));
        aims.push(buffer.delayMs);
      }
      if (rendered > now * SAMPLES_A_MS) continue;
      await new Promise(setImmediate);
      buffer.render(heard.subarray(rendered, rendered + BLOCK), rendered / SAMPLES_A_MS);
      rendered += BLOCK;
      if (buffer.playedSeconds < 0.1) continue;
      receiver.handleReport(buffer);
      buffer.playedSeconds = buffer.concealedMs = 0;
    }
  } finally {
    receiver.close();
    mock.timers.reset();
  }
  return { heard, stats, aims };
}

const WINDOW_MS = 5;
const SLACK_WINDOWS = 4;

function levels(samples: Float32Array): number[] {
  const length = WINDOW_MS * SAMPLES_A_MS;
  return Array.from({ length: Math.floor(samples.length / length) }, (_, i) =>
    Math.sqrt(samples.subarray(i * length, (i + 1) * length).reduce((sum, x) => sum + x * x, 0) / length),
  );
}

/**
 * The share of speech that is heard over 20 dB too soft. Speech is every 5 ms within 26 dB of the loudest. As playback
 * may be a little early or late, each is held to the softest of what was said within 20 ms of it.
 */
export function missingShare(said: Float32Array, heard: Float32Array, aims: number[]): number {
  const [saidLevels, heardLevels] = [levels(said), levels(heard)];
  const floor = Math.max(...saidLevels) / 20;
  let [speech, missing] = [0, 0];
  saidLevels.forEach((_, i) => {
    const least = Math.min(...saidLevels.slice(Math.max(0, i - SLACK_WINDOWS), i + SLACK_WINDOWS + 1));
    const aim = aims[Math.floor((i * WINDOW_MS) / VOICE_PACKET_MS)];
    if (least < floor || !Number.isFinite(aim)) return;
    speech++;
    if (heardLevels[i + Math.round(aim / WINDOW_MS)] < least / 10) missing++;
  });
  return missing / speech;
}
