import { withDeadline, type RoomWorker } from '@kinroom/solver-worker';
import { releaseProxy, wrap, type Remote } from 'comlink';

const START_TIMEOUT_MS = 15_000;

/** A running worker. Comlink's promises never settle if it dies, so `failure` is there to race them against. */
export class WorkerLink {
  readonly api: Remote<RoomWorker>;
  readonly failure: Promise<never>;
  private readonly worker: Worker;

  private constructor(worker: Worker) {
    this.worker = worker;
    this.api = wrap<RoomWorker>(worker);
    this.failure = new Promise((_, reject) => {
      worker.addEventListener('error', (event) =>
        reject(new Error(event.message || 'its script did not load')),
      );
    });
  }

  static async start(url: string | URL | undefined): Promise<WorkerLink> {
    let link: WorkerLink | undefined;
    try {
      // Bundlers find the worker only by this exact form.
      link = new WorkerLink(
        url
          ? new Worker(url, { type: 'module' })
          : new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' }),
      );
      const answer = Promise.race([link.api.ping(), link.failure]);
      await withDeadline(answer, START_TIMEOUT_MS, `it gave no answer in ${START_TIMEOUT_MS / 1000} s`);
      return link;
    } catch (error) {
      link?.stop();
      const where = url ? ` from ${String(url)}` : '';
      throw new Error(`kinroom's worker did not start${where}: ${(error as Error).message}`, {
        cause: error,
      });
    }
  }

  stop(): void {
    this.api[releaseProxy]();
    this.worker.terminate();
  }
}
