import { VOICE_BITS_A_SECOND, VOICE_PACKET_MS } from '@kinroom/core';
import type { OpusCodec } from './opus.ts';
import { SAMPLE_RATE } from './sound.ts';

const FORMAT = { sampleRate: SAMPLE_RATE, numberOfChannels: 1 };
const DECODING = { codec: 'opus', ...FORMAT };
const ENCODING: AudioEncoderConfig = {
  ...DECODING,
  bitrate: VOICE_BITS_A_SECOND,
  bitrateMode: 'constant',
  opus: { frameDuration: 1000 * VOICE_PACKET_MS, application: 'voip' } as OpusEncoderConfig,
};

export async function hasWebCodecsOpus(): Promise<boolean> {
  if (typeof AudioDecoder === 'undefined' || typeof AudioEncoder === 'undefined') return false;
  const checks = [AudioDecoder.isConfigSupported(DECODING), AudioEncoder.isConfigSupported(ENCODING)];
  return (await Promise.all(checks)).every(({ supported }) => supported);
}

/** The browser's own Opus, which costs no download and runs off the worker's thread. */
export const webCodecs: OpusCodec = {
  openEncoder(output, error) {
    let count = 0;
    const encoder = new AudioEncoder({
      output(chunk) {
        const packet = new Uint8Array(chunk.byteLength);
        chunk.copyTo(packet);
        output(packet);
      },
      error,
    });
    encoder.configure(ENCODING);
    return {
      push(data) {
        if (encoder.state === 'closed') return;
        const timestamp = 1000 * VOICE_PACKET_MS * count++;
        const sound = new AudioData({
          ...FORMAT,
          format: 'f32',
          numberOfFrames: data.length,
          timestamp,
          data,
        });
        encoder.encode(sound);
        sound.close();
      },
      close() {
        if (encoder.state !== 'closed') encoder.close();
      },
    };
  },

  openDecoder(output, error) {
    let count = 0;
    const decoder = new AudioDecoder({
      output(sound) {
        const samples = new Float32Array(sound.numberOfFrames);
        sound.copyTo(samples, { planeIndex: 0, format: 'f32-planar' });
        sound.close();
        output(samples);
      },
      error,
    });
    decoder.configure(DECODING);
    return {
      push(data) {
        const timestamp = 1000 * VOICE_PACKET_MS * count++;
        if (decoder.state !== 'closed')
          decoder.decode(new EncodedAudioChunk({ type: 'key', timestamp, data }));
      },
      close() {
        if (decoder.state !== 'closed') decoder.close();
      },
    };
  },
};
