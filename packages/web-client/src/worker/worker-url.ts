/**
 * Vite builds a worker where it sees `new Worker(new URL(…))`, and Node cannot import its other form, `?worker&url`.
 * This class only keeps the URL. In the published package the worker is then a plain file, which no bundler rebuilds.
 */
class Worker {
  readonly url: URL;

  constructor(url: URL, _options: WorkerOptions) {
    this.url = url;
  }
}

export const workerUrl = (): string =>
  new Worker(new URL('../worker.ts', import.meta.url), { type: 'module' }).url.href;
