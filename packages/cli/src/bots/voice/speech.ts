import { readFile } from 'node:fs/promises';
import { ByteWriter, VOICE_PACKET_MS, voiceLevel, writeVoiceMessage } from '@kinroom/core';
import type { Session } from '@kinroom/solver-worker';
import { libopus } from '@kinroom/solver-worker/libopus';
import { PACKET_SAMPLES, SAMPLE_RATE } from '@kinroom/solver-worker/voice';
import { LipReader } from '@kinroom/web-client/lips';
import { pause } from '../../terminal.ts';
import type { Performer } from '../performer.ts';
import { resample } from './resample.ts';
import type { MonoSound } from './sound.ts';

/** After a longer hold-up the speech goes on from now, since listeners would skip what is so late. */
const LONGEST_CAUGHT_UP_MS = 120;

let lipModel: Promise<ArrayBuffer> | undefined;

async function readLipModel(): Promise<ArrayBuffer> {
  const url = new URL(import.meta.resolve('@met4citizen/headaudio/dist/model-en-mixed.bin'));
  return new Uint8Array(await readFile(url)).buffer;
}

/** Sends one sound in real time, and moves the performer's lips to it. It waits out a reconnection. */
export async function speak(
  { connection }: Session,
  performer: Performer,
  sound: MonoSound,
  stop: AbortSignal,
): Promise<void> {
  const model = await (lipModel ??= readLipModel());
  const lips = new LipReader(model, SAMPLE_RATE, ({ visemes }) => (performer.lips = visemes));
  let pending: { resolve: (bytes: Uint8Array) => void; reject: (error: Error) => void } | undefined;
  const encoder = libopus.openEncoder(
    (bytes) => pending?.resolve(bytes),
    (error) => pending?.reject(error),
  );
  const encode = (samples: Float32Array<ArrayBuffer>): Promise<Uint8Array> =>
    new Promise((resolve, reject) => {
      pending = { resolve, reject };
      encoder.push(samples);
    });
  const message = new ByteWriter();
  const samples = new Float32Array(PACKET_SAMPLES);
  // One more packet flushes what the encoder holds back.
  const count = Math.ceil((1000 * sound.samples.length) / sound.sampleRate / VOICE_PACKET_MS) + 1;
  let { clock } = connection;
  let time = -Infinity;
  try {
    for (let packet = 0; packet < count; packet++, time += VOICE_PACKET_MS) {
      const bytes = await encode(resample(samples, sound, SAMPLE_RATE, packet * PACKET_SAMPLES));
      while (connection.state !== 'connected' && !stop.aborted) await pause(VOICE_PACKET_MS, stop);
      if (clock !== connection.clock || clock.now() - time > LONGEST_CAUGHT_UP_MS) {
        clock = connection.clock;
        time = Math.round(clock.now());
      }
      // A packet leaves when its last sample has sounded, as from a microphone.
      await pause(time + VOICE_PACKET_MS - clock.now(), stop);
      if (stop.aborted) return;
      if (!connection.link.isStalled)
        connection.sendVoice(writeVoiceMessage(message, { time, bytes, level: voiceLevel(samples) }));
      lips.push(samples);
      performer.showLips();
    }
  } finally {
    encoder.close();
    performer.lips = undefined;
    performer.showLips();
  }
}
