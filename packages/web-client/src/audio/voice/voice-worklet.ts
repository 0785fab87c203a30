// It may import no code from a workspace: an audio worklet lacks most globals.
import type { PlaybackReport, ReceivedSound } from '@kinroom/solver-worker';
import { JitterBuffer } from './jitter-buffer.ts';
import { PLAYER_NAME } from '../sound-format.ts';
import { WallClock } from '../wall-clock.ts';

declare const sampleRate: number;
declare const currentTime: number;
declare const AudioWorkletProcessor: new () => { readonly port: MessagePort };
declare function registerProcessor(name: string, processor: unknown): void;

const REPORTED_SECONDS = 0.1;

/** Takes the worker's port of sounds, and then `'close'`. Tells the page and the worker each time that it has played some more. */
class VoiceProcessor extends AudioWorkletProcessor {
  private readonly buffer = new JitterBuffer(sampleRate);
  private readonly clock = new WallClock();
  private readonly arrived: ReceivedSound[] = [];
  private sounds: MessagePort | undefined;
  private isClosed = false;

  constructor() {
    super();
    this.port.onmessage = ({ data }: MessageEvent<MessagePort | 'close'>) => {
      this.sounds?.close();
      if (data === 'close') this.isClosed = true;
      else
        (this.sounds = data).onmessage = (event: MessageEvent<ReceivedSound>) =>
          void this.arrived.push(event.data);
    };
  }

  process(_: Float32Array[][], outputs: Float32Array[][]): boolean {
    const { buffer } = this;
    const now = this.clock.read(currentTime);
    while (this.arrived.length > 0) buffer.add(this.arrived.shift()!, now);
    if (outputs[0][0]) buffer.render(outputs[0][0], now);
    if (buffer.playedSeconds >= REPORTED_SECONDS) {
      this.port.postMessage(buffer.playedSeconds);
      const { delayMs, concealedMs } = buffer;
      this.sounds?.postMessage({ delayMs, concealedMs } satisfies PlaybackReport);
      buffer.playedSeconds = buffer.concealedMs = 0;
    }
    return !this.isClosed;
  }
}

registerProcessor(PLAYER_NAME, VoiceProcessor);
