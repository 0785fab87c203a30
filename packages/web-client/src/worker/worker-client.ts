import { ownFileError, sharedNow, withTimeout } from '@kinroom/core';
import { importScript, weightsUrl, type RoomWorker } from '@kinroom/solver-worker';
import { releaseProxy, wrap, type Remote } from 'comlink';
import { workerAt } from './worker-at.ts';
import { workerUrl } from './worker-url.ts';

const START_TIMEOUT_MS = 15_000;
/** The first waits for the worker's script, and the page may be busy during another. */
const CLOCK_SAMPLES = 4;

/** The worker reads its clock between each ping and its answer. It is shifted only if that cannot be so. */
async function matchClocks(api: Remote<RoomWorker>): Promise<void> {
  let [least, most] = [-Infinity, Infinity];
  for (let sample = 0; sample < CLOCK_SAMPLES; sample++) {
    const sent = sharedNow();
    const read = await api.ping();
    [least, most] = [Math.max(least, sent - read), Math.min(most, sharedNow() - read)];
  }
  if (least > 0 || most < 0) await api.shiftClock((least + most) / 2);
}

/** A running worker. Comlink's promises never settle if it dies, so `failure` is there to race them against. */
export class WorkerClient {
  readonly api: Remote<RoomWorker>;
  readonly failure: Promise<never>;
  private readonly worker: Worker;
  private hasAskedForSprings = false;
  private readonly stopped = new AbortController();

  private constructor(worker: Worker) {
    this.worker = worker;
    this.api = wrap<RoomWorker>(worker);
    this.failure = new Promise((_, reject) => {
      worker.addEventListener('error', (event) =>
        reject(new Error(event.message || 'its script did not load')),
      );
    });
  }

  static async start(given: string | URL | undefined): Promise<WorkerClient> {
    let client: WorkerClient | undefined;
    let url = given;
    try {
      const { api } = (client = new WorkerClient(workerAt((url ||= workerUrl()))));
      // A bundler may have renamed them.
      if (!given) client.tell(() => api.findWeightsAt(weightsUrl()));
      const answer = Promise.race([matchClocks(api), client.failure]);
      await withTimeout(answer, START_TIMEOUT_MS, `it gave no answer in ${START_TIMEOUT_MS / 1000} s`);
      return client;
    } catch (error) {
      client?.stop();
      // Outside a module, `import.meta.url` is undefined.
      const why = url
        ? ` from ${ownFileError(String(url), error as Error).message}`
        : ': bundle it as ES modules';
      throw new Error(`kinroom's worker did not start${why}`, { cause: error });
    }
  }

  /** Calls the worker, and rejects rather than hangs if it has stopped or stops. */
  ask<T>(call: () => Promise<T>): Promise<T> {
    const { signal } = this.stopped;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = (): void => reject(signal.reason as Error);
      signal.addEventListener('abort', abort);
      call()
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', abort));
    });
  }

  /** A call with no answer to wait for. Once the worker has stopped it does nothing. */
  tell(call: () => Promise<void>): void {
    if (!this.stopped.signal.aborted) call().catch(reportError);
  }

  /** Has the worker import the `adaptive` mode's code, which the built-in wardrobe does without. */
  loadAdaptive(): void {
    import('./adaptive-script-url.ts').then(
      ({ adaptiveScriptUrl }) => this.tell(() => this.api.loadAdaptive(adaptiveScriptUrl)),
      reportError,
    );
  }

  /** Has the page and the worker import the spring solver. Until then, outfits do not swing. */
  loadSprings(): void {
    if (this.hasAskedForSprings) return;
    this.hasAskedForSprings = true;
    import('./springs-script-url.ts')
      .then(async ({ springsScriptUrl }) => {
        await importScript(springsScriptUrl);
        this.tell(() => this.api.loadScript(springsScriptUrl));
      })
      .catch(reportError);
  }

  stop(): void {
    this.stopped.abort(new Error('the room has been left'));
    this.api[releaseProxy]();
    this.worker.terminate();
  }
}
