import type { UploadFiles } from '@kinroom/core';
import type { UploadsContext } from './context.ts';
import type { JobQueue } from './job-queue.ts';
import { RefusedFileError, runOptimizer } from './optimizer-process.ts';

/** Uploads often come in a run, and each would end the work. */
const IDLE_MS = 3000;
/** A busy machine may run out of time or memory on a file that it manages later. */
const MOST_FAILURES = 3;

/** Gives stored avatars their KTX2 textures, while no upload waits. They can be worn without. */
export class Compression {
  private readonly context: UploadsContext;
  private readonly queue: JobQueue;
  private readonly waiting = new Set<string>();
  private cancelTimer: (() => void) | undefined;
  private working: Promise<void> | undefined;

  constructor(context: UploadsContext, queue: JobQueue) {
    this.context = context;
    this.queue = queue;
  }

  add(ids: readonly string[]): void {
    const { clock, closing } = this.context;
    for (const id of ids) this.waiting.add(id);
    if (this.waiting.size === 0 || this.working || closing.aborted) return;
    this.cancelTimer?.();
    this.cancelTimer = clock.after(IDLE_MS, () => {
      this.working = this.queue
        .runIfIdle((stop) => this.workThrough(AbortSignal.any([stop, closing])))
        .then(() => {
          this.working = undefined;
          this.add([]);
        });
    });
  }

  /** Call once `closing` has aborted. */
  async close(): Promise<void> {
    this.cancelTimer?.();
    await this.working;
  }

  /** One that fails is tried again after the next sweep. */
  private async workThrough(signal: AbortSignal): Promise<void> {
    const { locks, monitor } = this.context;
    for (const id of this.waiting) {
      // Not the avatar's own lock, which a deletion must not wait minutes for.
      const name = `compress-${id}`;
      try {
        if (!(await locks.isHeld(name))) await locks.hold(name, () => this.compress(id, signal), signal);
      } catch (error) {
        if (signal.aborted) return;
        monitor.log('warn', "an avatar's textures could not be compressed", { id, error });
      }
      this.waiting.delete(id);
    }
  }

  private async compress(id: string, signal: AbortSignal): Promise<void> {
    const { avatars, locks, monitor } = this.context;
    const isDue = async (): Promise<boolean> => (await avatars.find(id))?.isCompressed === false;
    const manifest = (await isDue()) && (await avatars.manifest(id));
    if (!manifest) return;
    const original = await avatars.original(id);
    if (!original) return;
    let made: UploadFiles | undefined;
    let hasFailed = false;
    try {
      if (manifest.levels.some(({ atlasSize }) => atlasSize > 0))
        made = await runOptimizer({ kind: 'compress', manifest, ...original }, { signal });
    } catch (error) {
      if (!(error instanceof RefusedFileError)) throw error;
      hasFailed = true;
      monitor.log('info', 'an avatar keeps its plain textures', { id, cause: error.message });
    }
    const save = async (): Promise<void> => {
      const record = await avatars.find(id);
      if (record?.isCompressed !== false) return;
      if (made) await avatars.setFiles(id, made);
      const failures = (record.failures ?? 0) + 1;
      const outcome = hasFailed
        ? { failures, isCompressed: failures >= MOST_FAILURES }
        : { isCompressed: true };
      await avatars.setRecord(id, { ...record, ...outcome });
    };
    await locks.hold(id, save, signal);
  }
}
