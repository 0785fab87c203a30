/*! Includes parts of HeadAudio, and is used with its model.
 *
 * MIT License
 *
 * Copyright (c) 2025 Mika Suominen
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy
 * of this software and associated documentation files (the "Software"), to deal
 * in the Software without restriction, including without limitation the rights
 * to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
 * copies of the Software, and to permit persons to whom the Software is
 * furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in all
 * copies or substantial portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
 * IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
 * FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
 * AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
 * LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
 * OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
 * SOFTWARE.
 */
// Neither this file nor what it imports may import code from a workspace: an audio worklet lacks most globals.
import { SpeechGate } from './speech-gate.ts';
import { WallClock } from '../wall-clock.ts';
import { LipReader } from '../lip-sync/lip-reader.ts';
import { PROCESSOR_NAME, type CaptureCommand } from './messages.ts';

declare const sampleRate: number;
declare const currentTime: number;
declare const AudioWorkletProcessor: new () => { readonly port: MessagePort };
declare function registerProcessor(name: string, processor: unknown): void;

const SILENCE = new Float32Array(128);

/** Reads one voice on the audio thread. It sends lip frames down one port, and on request the speech down another. */
class CaptureProcessor extends AudioWorkletProcessor {
  private readonly reader: LipReader;
  private lipsPort: MessagePort | undefined;
  private readonly gate = new SpeechGate(sampleRate, (sound) => this.soundPort?.postMessage(sound));
  private readonly clock = new WallClock();
  private soundPort: MessagePort | undefined;
  private isClosed = false;
  private wasActive = false;

  constructor({ processorOptions: model }: { processorOptions: ArrayBuffer }) {
    super();
    this.reader = new LipReader(model, sampleRate, (frame) => {
      // Silence is sent once, and not for every block.
      const isActive = frame.speaking || frame.level > 0;
      if (isActive || this.wasActive) this.lipsPort?.postMessage(frame);
      this.wasActive = isActive;
    });
    this.port.onmessage = ({ data }: MessageEvent<CaptureCommand | MessagePort>) => {
      if (typeof data !== 'string' && 'sound' in data) this.sendSoundTo(data.sound);
      else if (typeof data !== 'string') this.lipsPort = data;
      else if (data !== 'close') this.reader.isMuted = data === 'mute';
      else {
        this.isClosed = true;
        this.lipsPort?.close();
        this.sendSoundTo(undefined);
      }
    };
  }

  process(inputs: Float32Array[][]): boolean {
    if (this.isClosed) return false;
    const block = inputs[0][0] ?? SILENCE;
    this.reader.push(block);
    if (!this.soundPort || this.reader.isMuted) this.gate.clear();
    else this.gate.push(block, this.clock.read(currentTime), this.reader.speechMs);
    return true;
  }

  private sendSoundTo(port: MessagePort | undefined): void {
    this.soundPort?.close();
    this.soundPort = port;
  }
}

registerProcessor(PROCESSOR_NAME, CaptureProcessor);
