import { libopus } from '@kinroom/solver-worker/libopus';
import { PACKET_SAMPLES, type Coder } from '@kinroom/solver-worker/voice';

/** Decodes one member's packets, in the order in which they are asked for. */
export class VoiceDecoder {
  private readonly waiting: ((samples: Float32Array) => void)[] = [];
  private coder: Coder<Uint8Array> | undefined;
  private isClosed = false;

  /** A packet that is not Opus gives silence, since its sender must not be able to end the bot's script. */
  decode(bytes: Uint8Array): Promise<Float32Array> {
    this.coder ??= libopus.openDecoder(
      (samples) => this.answer(samples),
      () => {
        this.coder = undefined;
        while (this.waiting.length > 0) this.answer(new Float32Array(PACKET_SAMPLES));
      },
    );
    this.coder.push(bytes);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  /** What is asked for later is still decoded. */
  close(): void {
    this.isClosed = true;
    if (this.waiting.length > 0) return;
    this.coder?.close();
    this.coder = undefined;
  }

  private answer(samples: Float32Array): void {
    this.waiting.shift()?.(samples);
    if (this.isClosed) this.close();
  }
}
