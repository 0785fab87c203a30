import { randomUUID } from 'node:crypto';
import { link, mkdir, open, readFile, readdir, rename, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { StoreFullError, checkedKey, type Store, type StoredFile } from './store.ts';

/** Where a file is written before it is moved to its key. No key starts with a dot. */
const DRAFTS = '.drafts';
/** A younger draft may be another process's write. */
const ABANDONED_MS = 60_000;
/** The answers for a whole store at once would hold up the rooms' ticks. */
const LISTED_AT_ONCE = 16;

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

function unlessMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
  return undefined;
}

/** A store in a folder, with a file for each key. */
export class FolderStore implements Store {
  private readonly root: string;

  constructor(root: string) {
    this.root = resolve(root);
  }

  async get(key: string): Promise<Buffer | undefined> {
    return readFile(this.pathOf(key)).catch(unlessMissing);
  }

  put(key: string, bytes: Uint8Array): Promise<void> {
    return this.write(key, bytes, rename);
  }

  async create(key: string, bytes: Uint8Array): Promise<boolean> {
    try {
      await this.write(key, bytes, link);
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw error;
    }
  }

  async delete(key: string): Promise<void> {
    const path = this.pathOf(key);
    await rm(path, { force: true });
    await syncFolder(dirname(path)).catch(unlessMissing);
    // This fails unless the folder is now empty. The topmost stay, as other writes may be on their way to them.
    if (key.split('/').length > 2) await rmdir(dirname(path)).catch(() => {});
  }

  async list(folder: string): Promise<StoredFile[]> {
    const names = (await readdir(this.pathOf(folder)).catch(unlessMissing)) ?? [];
    const keys = names.filter((name) => /^[\w-][\w.-]*$/.test(name)).map((name) => `${folder}/${name}`);
    const filesAt = async (key: string): Promise<StoredFile[]> => {
      const info = await stat(this.pathOf(key)).catch(unlessMissing);
      if (!info) return [];
      return info.isDirectory() ? this.list(key) : [{ key, bytes: info.size }];
    };
    const found: StoredFile[][] = [];
    for (let at = 0; at < keys.length; at += LISTED_AT_ONCE)
      found.push(...(await Promise.all(keys.slice(at, at + LISTED_AT_ONCE).map(filesAt))));
    return found.flat();
  }

  async tidy(): Promise<void> {
    const drafts = join(this.root, DRAFTS);
    for (const name of (await readdir(drafts).catch(unlessMissing)) ?? []) {
      const info = await stat(join(drafts, name)).catch(unlessMissing);
      if (info && Date.now() - info.mtimeMs > ABANDONED_MS) await rm(join(drafts, name), { force: true });
    }
  }

  private pathOf(key: string): string {
    return join(this.root, checkedKey(key));
  }

  private async write(key: string, bytes: Uint8Array, place: typeof rename): Promise<void> {
    const path = this.pathOf(key);
    const draft = join(this.root, DRAFTS, randomUUID());
    try {
      await makeFolder(dirname(draft));
      const file = await open(draft, 'wx');
      try {
        await file.writeFile(bytes);
        await file.sync();
      } finally {
        await file.close();
      }
      await makeFolder(dirname(path));
      await place(draft, path);
      await syncFolder(dirname(path));
    } catch (cause) {
      const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(cause) ?? '');
      throw isFull ? new StoreFullError('the disk is full', { cause }) : cause;
    } finally {
      await rm(draft, { force: true });
    }
  }
}

async function makeFolder(folder: string): Promise<void> {
  const first = await mkdir(folder, { recursive: true });
  for (let made = folder; first && made.length >= first.length; made = dirname(made))
    await syncFolder(dirname(made));
}

/** A name is on disk only once its folder is. Windows has no such call. */
async function syncFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}
