import { open, readdir, rm, stat, type FileHandle } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { about, safeFileStem } from '../files.ts';
import type { Recorder } from './recorder.ts';

interface OpenFile {
  path: string;
  handle: FileHandle;
  size: number;
}

/** Throws unless files can be written in the folder, once it is made. It leaves nothing behind. */
export async function checkWritable(folder: string): Promise<void> {
  const info = await stat(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' || dirname(resolve(folder)) === resolve(folder)) throw error;
  });
  if (!info) return checkWritable(dirname(resolve(folder)));
  if (!info.isDirectory()) throw new Error('a file of that name is in the way');
  // A real write, since permissions say nothing of a full disk.
  const path = join(folder, `.${process.pid}.${Date.now()}.part`);
  const probe = await open(path, 'wx');
  try {
    await probe.writeFile(new Uint8Array(4096));
  } finally {
    await probe.close().finally(() => rm(path));
  }
}

/** Writes recordings as they grow. Between writes, and after one that fails, each is a whole .kin file. */
export class RecordingFolder {
  /** The files written so far. */
  readonly paths: string[] = [];
  private readonly folder: string;
  private readonly files = new Map<Recorder, OpenFile | undefined>();

  constructor(folder: string) {
    this.folder = folder;
  }

  add(recorder: Recorder): void {
    this.files.set(recorder, undefined);
  }

  /** Writes what is new, and closes the files of recorders that are over. Rejects with the first failure, having tried all. */
  async write(isOver: (recorder: Recorder) => boolean): Promise<void> {
    let failure: Error | undefined;
    for (const recorder of this.files.keys()) {
      const isLast = isOver(recorder);
      try {
        await about(this.files.get(recorder)?.path ?? this.folder, () => this.writeOne(recorder, isLast));
      } catch (error) {
        failure ??= error as Error;
      }
    }
    if (failure) throw failure;
  }

  private async writeOne(recorder: Recorder, isLast: boolean): Promise<void> {
    let file = this.files.get(recorder);
    try {
      this.files.set(recorder, (file ??= await this.create(recorder.name)));
      await this.append(file, recorder);
      if (isLast) await file.handle.datasync();
    } catch (error) {
      // What followed would not decode without the frames that are lost.
      isLast = true;
      await (file?.size === 0 ? rm(file.path) : file?.handle.truncate(file.size))?.catch(() => {});
      throw error;
    } finally {
      if (isLast) {
        this.files.delete(recorder);
        await file?.handle.close();
      }
    }
  }

  private async append(file: OpenFile, recorder: Recorder): Promise<void> {
    const { handle, size } = file;
    const { start, added } = recorder.writer.take();
    if (added.length === 0) return;
    // The version goes first, so that the file never holds records that it does not allow.
    if (size === 0) added.set(start);
    else await handle.write(start, 0, start.length, 0);
    for (let at = 0; at < added.length;)
      at += (await handle.write(added, at, added.length - at, size + at)).bytesWritten;
    if (size === 0) this.paths.push(file.path);
    file.size += added.length;
  }

  /** Nothing is overwritten: a name that is taken, in any letter case, gets a number. */
  private async create(name: string): Promise<OpenFile> {
    const taken = new Set((await readdir(this.folder)).map((file) => file.toLowerCase()));
    const stem = safeFileStem(name);
    for (let copy = 1; ; copy++) {
      const file = copy === 1 ? `${stem}.kin` : `${stem}-${copy}.kin`;
      if (taken.has(file.toLowerCase())) continue;
      const path = join(this.folder, file);
      try {
        return { path, handle: await open(path, 'wx'), size: 0 };
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      }
    }
  }
}
