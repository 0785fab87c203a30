import { ownFileError } from '@kinroom/core';
import loaderUrl from '@mediapipe/tasks-vision/vision_wasm_module_internal.js?url&no-inline';
import wasmUrl from '@mediapipe/tasks-vision/vision_wasm_module_internal.wasm?url&no-inline';
import { transfer, wrap } from 'comlink';
import { isForeign, workerAt } from '../worker/worker-at.ts';
import type { ArmsReading } from './arms-reading.ts';
import type { ArmsWorker } from './arms-worker.ts';
// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import armsWorkerUrl from './arms-worker.ts?worker&url';
import type { FaceReading } from './face-reading.ts';
import type { FaceWorker } from './face-worker.ts';
// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import faceWorkerUrl from './face-worker.ts?worker&url';
import type { Read } from './picture-reader.ts';

const absolute = (url: string): string => new URL(url, location.href).href;

/** Ends the worker when `signal` aborts. The result rejects if its script does not load. */
function watch(worker: Worker, url: string, signal: AbortSignal): Promise<never> {
  signal.addEventListener('abort', () => worker.terminate());
  return new Promise((_, reject) =>
    worker.addEventListener('error', (event) => reject(ownFileError(url, event))),
  );
}

export async function startFaceWorker(model: Uint8Array, signal: AbortSignal): Promise<Read<FaceReading>> {
  signal.throwIfAborted();
  const worker = workerAt(absolute(faceWorkerUrl));
  const api = wrap<FaceWorker>(worker);
  await Promise.race([
    watch(worker, faceWorkerUrl, signal),
    api.open(absolute(loaderUrl), absolute(wasmUrl), transfer(model, [model.buffer])),
  ]);
  return (picture, time) => api.read(picture, time);
}

/** `folder` has the files of `@mediapipe/holistic`. */
export async function startArmsWorker(folder: string | URL, signal: AbortSignal): Promise<Read<ArmsReading>> {
  signal.throwIfAborted();
  let url = absolute(armsWorkerUrl);
  if (isForeign(url)) {
    url = URL.createObjectURL(
      new Blob([`importScripts(${JSON.stringify(url)})`], { type: 'text/javascript' }),
    );
    signal.addEventListener('abort', () => URL.revokeObjectURL(url));
  }
  const worker = new Worker(url);
  const api = wrap<ArmsWorker>(worker);
  await Promise.race([
    watch(worker, armsWorkerUrl, signal),
    api.open(new URL(folder, location.href).href.replace(/\/?$/, '/')),
  ]);
  return (picture) => api.read(picture);
}
