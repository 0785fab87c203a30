import {
  readProfile,
  uploadReference,
  type UploadFiles,
  type UploadManifest,
  type UploadProgress,
} from '@kinroom/core';
import type { Admission } from '../access/admission.ts';
import { refusal } from '../colyseus/refusals.ts';
import { checkApproval, type ApproveUpload } from './approval.ts';
import type { Compression } from './compression.ts';
import type { UploadsContext } from './context.ts';
import type { JobQueue } from './job-queue.ts';
import { RefusedFileError, runOptimizer } from './optimizer-process.ts';
import type { Removals } from './removals.ts';
import type { Original } from './stored-avatars.ts';

type Tell = (progress: UploadProgress) => void;

interface Added {
  id: string;
  manifest: UploadManifest;
  /** 0 if the store had it already. */
  addedBytes: number;
}

/** The name of the lock that keeps two uploads from taking the same free space. */
const SPACE_LOCK = 'space';

const queued = (text: string): UploadProgress => ({ stage: 'queued', share: 0, text });

/** The way of a file that has arrived: optimised unless it is known, approved, and stored. */
export class Intake {
  private readonly context: UploadsContext;
  private readonly queue: JobQueue;
  private readonly removals: Removals;
  private readonly compression: Compression;
  private readonly approve: ApproveUpload | undefined;

  constructor(
    context: UploadsContext,
    queue: JobQueue,
    removals: Removals,
    compression: Compression,
    approve: ApproveUpload | undefined,
  ) {
    this.context = context;
    this.queue = queue;
    this.removals = removals;
    this.compression = compression;
    this.approve = approve;
  }

  /** Resolves once it can be worn. Of two who send the same bytes, the second waits and then finds them stored. */
  async add(original: Original, admission: Admission, tell: Tell, signal: AbortSignal): Promise<Added> {
    const { avatars, locks, clock } = this.context;
    const { id, fileId } = original;
    const checkAllowed = async (): Promise<void> => {
      // One with a profile that was deleted before its takedown is marked by its own id.
      if ((await avatars.isTakenDown(fileId)) || (id !== fileId && (await avatars.isTakenDown(id))))
        throw refusal('request', 'this avatar was taken down, and cannot be uploaded again');
    };
    const work = async (): Promise<Added> => {
      await checkAllowed();
      const known = (await avatars.find(id)) && (await avatars.manifest(id));
      const made = known ? undefined : await this.optimise(original, tell, signal);
      const manifest = known ?? made!.manifest;
      await this.checkApproved(id, manifest, admission, made);
      signal.throwIfAborted();
      await checkAllowed();
      if (made)
        return { id, manifest, addedBytes: await this.store(original, made, admission.identity, signal) };
      await avatars.addOwner(id, admission.identity, clock.date());
      return { id, manifest, addedBytes: 0 };
    };
    tell(queued('Waiting for the server'));
    const added = await locks.hold(id, work, signal);
    if (added.addedBytes > 0) this.compression.add([id]);
    return added;
  }

  private optimise({ bytes, profileText }: Original, tell: Tell, signal: AbortSignal): Promise<UploadFiles> {
    const { metrics, clock } = this.context;
    const onProgress = (share: number, text: string): void => tell({ stage: 'optimising', share, text });
    const job = async (): Promise<UploadFiles> => {
      const start = clock.now();
      const profile = profileText === undefined ? undefined : readProfile(profileText);
      onProgress(0, 'Opening the file');
      try {
        return await runOptimizer({ kind: 'optimize', bytes, profile }, { onProgress, signal });
      } catch (error) {
        throw error instanceof RefusedFileError ? refusal('request', error.message) : error;
      } finally {
        metrics.optimised((clock.now() - start) / 1000);
      }
    };
    const onPlace = (ahead: number): void =>
      tell(queued(`Waiting behind ${ahead} other ${ahead === 1 ? 'upload' : 'uploads'}`));
    return this.queue.run(job, onPlace, signal);
  }

  private async checkApproved(
    id: string,
    { licence, report, thumbnail: name }: UploadManifest,
    { identity, name: uploaderName, role, admittedTo: room }: Admission,
    made: UploadFiles | undefined,
  ): Promise<void> {
    const { avatars, monitor } = this.context;
    if (!this.approve) return;
    const thumbnail = (made?.files.get(name) ?? (await avatars.servedFile(id, name)))!;
    const uploader = { identity, name: uploaderName, role };
    // Copies, so that the app cannot change what is stored.
    const seen = structuredClone({ licence, report, thumbnail });
    await checkApproval(this.approve, { uploader, room, reference: uploadReference(id), ...seen }, monitor);
  }

  /** Resolves to the bytes that it takes. */
  private store(original: Original, made: UploadFiles, owner: string, signal: AbortSignal): Promise<number> {
    const { avatars, locks, clock } = this.context;
    const parts = [
      original.bytes,
      original.profileText ?? '',
      JSON.stringify(made.manifest),
      ...made.files.values(),
    ];
    const bytes = parts.reduce((sum, { length }) => sum + length, 0);
    const work = async (): Promise<number> => {
      // A kill may have left a part of it.
      await avatars.remove(original.id);
      await this.removals.makeSpace(bytes);
      await avatars.add(original, made, owner, clock.date());
      return bytes;
    };
    return locks.hold(SPACE_LOCK, work, signal);
  }
}
