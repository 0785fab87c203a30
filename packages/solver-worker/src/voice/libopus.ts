import { VOICE_BITS_A_SECOND } from '@kinroom/core';
import { Application, createDecoder, createEncoder } from 'libopus-wasm';
import type { Coder, OpusCodec } from './opus.ts';
import { PACKET_SAMPLES, SAMPLE_RATE } from './sound.ts';

const FORMAT = { sampleRate: SAMPLE_RATE, channels: 1 } as const;
/** Out of 10. It shares its thread with the crowd, and this is what Chromium uses on phones. */
const COMPLEXITY = 5;

/** libopus as WebAssembly, for Node and for browsers with no Opus in WebCodecs. It is large: import it on use. */
export const libopus: OpusCodec = {
  openEncoder: (output, error) =>
    coderOf(
      createEncoder({
        ...FORMAT,
        application: Application.Voip,
        bitrate: VOICE_BITS_A_SECOND,
        vbr: false,
        complexity: COMPLEXITY,
        frameSize: PACKET_SAMPLES,
      }),
      (encoder, samples) => output(encoder.encodeFloat(samples)),
      error,
    ),
  openDecoder: (output, error) =>
    coderOf(
      createDecoder({ ...FORMAT, maxFrameSize: PACKET_SAMPLES }),
      (decoder, packet) => output(decoder.decodeFloat(packet)),
      error,
    ),
};

function coderOf<Handle extends { free(): void }, Input>(
  opening: Promise<Handle>,
  code: (handle: Handle, input: Input) => void,
  error: (error: Error) => void,
): Coder<Input> {
  let isOpen = true;
  const close = (): void => {
    if (isOpen) opening.then((handle) => handle.free()).catch(() => {});
    isOpen = false;
  };
  const fail = (cause: Error): void => {
    if (!isOpen) return;
    close();
    error(cause);
  };
  opening.catch(fail);
  return {
    push: (input) => void opening.then((handle) => isOpen && code(handle, input)).catch(fail),
    close,
  };
}
