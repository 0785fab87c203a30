// All that draws uploaded avatars is behind this file, which loads when the first is worn.
import { ownFileError } from '@kinroom/core';
import { wrap } from 'comlink';
import { usesNodes } from '../../model/renderer.ts';
import { decoderUrl } from '../../render/uploads/decode/decoder-url.ts';
import type { Decoder } from '../../render/uploads/decode/decoder.ts';
import { uploadScriptUrl } from '../../worker/upload-script-url.ts';
import { workerAt } from '../../worker/worker-at.ts';
import type { UploadServices, Uploads } from '../worn-upload.ts';
import { RoomUploads } from './room-uploads.ts';

export async function startUploads(services: UploadServices): Promise<Uploads> {
  const { worker, context } = services;
  const decoder = new DecoderClient();
  try {
    const [backend] = await Promise.all([
      usesNodes(context.renderer)
        ? import('../../render/tsl/uploads.ts')
        : import('../../render/webgl/uploads.ts'),
      worker.ask(() => worker.api.loadScript(uploadScriptUrl)),
    ]);
    return new RoomUploads(services, backend, decoder, () => decoder.stop());
  } catch (error) {
    decoder.stop();
    throw error;
  }
}

/** Calls the decoder's worker. If that fails, so do the calls under way, and the next call starts another. */
class DecoderClient implements Decoder {
  private running: ReturnType<typeof startWorker> | undefined = startWorker();

  readonly openUpload: Decoder['openUpload'] = (folder) => this.ask((api) => api.openUpload(folder));
  readonly decodeLevel: Decoder['decodeLevel'] = (...given) => this.ask((api) => api.decodeLevel(...given));

  stop(): void {
    this.running?.worker.terminate();
    this.running = undefined;
  }

  private ask<Result>(call: (api: Decoder) => Promise<Result>): Promise<Result> {
    if (this.running?.hasFailed) this.stop();
    const { api, calls } = (this.running ??= startWorker());
    return new Promise((resolve, reject) => {
      calls.add(reject);
      call(api)
        .then(resolve, reject)
        .finally(() => calls.delete(reject));
    });
  }
}

function startWorker() {
  const worker = workerAt(decoderUrl);
  const running = {
    worker,
    api: wrap<Decoder>(worker) as Decoder,
    calls: new Set<(error: Error) => void>(),
    hasFailed: false,
  };
  worker.addEventListener('error', (event) => {
    running.hasFailed = true;
    for (const reject of running.calls)
      reject(new Error(`the decoder's worker failed: ${ownFileError(decoderUrl, event).message}`));
  });
  return running;
}
