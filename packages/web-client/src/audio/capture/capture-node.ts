import { loadOwnFile } from '@kinroom/core';
import modelUrl from '@met4citizen/headaudio/dist/model-en-mixed.bin?url&no-inline';
// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import workletUrl from './capture-worklet.ts?worker&url';
import { MODEL_RECORD_BYTES, PROCESSOR_NAME, type CaptureCommand } from './messages.ts';

const LOAD_TIMEOUT_MS = 30_000;

const models = new WeakMap<BaseAudioContext, Promise<ArrayBuffer>>();

/** Readies a context for `CaptureNode`. After a failure, the next call tries again. */
export function loadLipModel(context: BaseAudioContext): Promise<ArrayBuffer> {
  let model = models.get(context);
  if (!model) {
    model = load(context).catch((error: Error) => {
      models.delete(context);
      throw new Error(`lip sync did not load: ${error.message}`, { cause: error });
    });
    models.set(context, model);
  }
  return model;
}

async function load({ audioWorklet }: BaseAudioContext): Promise<ArrayBuffer> {
  if (!audioWorklet) throw new Error('it needs a page served over HTTPS or from localhost');
  const [model] = await Promise.all([
    loadOwnFile(modelUrl, fetchModel),
    loadOwnFile(workletUrl, (url) => audioWorklet.addModule(url)),
  ]);
  return model;
}

async function fetchModel(url: string): Promise<ArrayBuffer> {
  const response = await fetch(url, { signal: AbortSignal.timeout(LOAD_TIMEOUT_MS) });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const model = await response.arrayBuffer();
  if (model.byteLength === 0 || model.byteLength % MODEL_RECORD_BYTES !== 0)
    throw new Error('this is not the model');
  return model;
}

/** The page's handle on a capture worklet, which turns a node's sound into lip frames and speech to send. */
export class CaptureNode {
  /** Gives `LipFrame`s, to whichever thread has it. */
  readonly lipsPort: MessagePort;
  private readonly node: AudioWorkletNode;

  constructor(sound: AudioNode, model: ArrayBuffer) {
    const { port1, port2 } = new MessageChannel();
    this.lipsPort = port1;
    this.node = new AudioWorkletNode(sound.context, PROCESSOR_NAME, {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: 'explicit',
      processorOptions: model,
    });
    this.node.port.postMessage(port2, [port2]);
    sound.connect(this.node);
  }

  /** Muting here, and not only feeding it silence, keeps its estimate of the background noise. */
  setMuted(isMuted: boolean): void {
    this.send(isMuted ? 'mute' : 'unmute');
  }

  /** A port that gives the speech itself as `Sound`s, in place of any before. */
  openSound(): MessagePort {
    const { port1, port2: sound } = new MessageChannel();
    this.node.port.postMessage({ sound } satisfies CaptureCommand, [sound]);
    return port1;
  }

  closeSound(): void {
    this.send({ sound: undefined });
  }

  close(): void {
    this.send('close');
  }

  private send(command: CaptureCommand): void {
    this.node.port.postMessage(command);
  }
}
