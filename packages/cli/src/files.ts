import { readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { interruption } from './terminal.ts';

export { decodeText } from '@kinroom/avatar-pipeline/text';

/** The largest file that is read, after gzip is unpacked. */
const MAX_FILE_BYTES = 256 << 20;

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of the path is not a folder',
  EEXIST: 'a file of that name is in the way',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the disk is read-only',
  ABORT_ERR: 'interrupted',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the system allows no larger file',
  Z_BUF_ERROR: 'the gzip data is cut short',
  Z_DATA_ERROR: 'the gzip data is damaged',
  ERR_BUFFER_TOO_LARGE: `the file is too large: it unpacks to over ${MAX_FILE_BYTES >> 20} MB`,
};

/** Runs `work`, and puts the path before the cause of any failure. */
export async function about<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new Error(`${path}: ${CAUSES[code] ?? message}`, { cause: error });
  }
}

/** Unpacks gzip, whatever the file is called. */
export async function readBytes(path: string): Promise<Buffer<ArrayBuffer>> {
  if ((await stat(path)).size > MAX_FILE_BYTES)
    throw new Error(`the file is too large: it is over ${MAX_FILE_BYTES >> 20} MB`);
  const bytes = await readFile(path);
  return bytes[0] === 0x1f && bytes[1] === 0x8b
    ? gunzipSync(bytes, { maxOutputLength: MAX_FILE_BYTES })
    : bytes;
}

/** Writes a file atomically: it appears whole or not at all. */
export async function writeWhole(path: string, data: Uint8Array | Iterable<string>): Promise<void> {
  const draft = join(dirname(path), `.${process.pid}.${basename(path).slice(0, 40)}.part`);
  // A command that handles signals itself is saving because of one, and must finish.
  const signal = process.listenerCount('SIGINT') === 0 ? interruption() : undefined;
  try {
    await writeFile(draft, data, { signal });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw error;
  }
}

const MAX_STEM_BYTES = 200;

/** A member's name as a file name that stays in its folder on any system. */
export function safeFileStem(name: string): string {
  const characters = Array.from(
    name
      .normalize()
      .replace(/[\p{Cc}\p{Bidi_Control}<>:"/\\|?*]/gu, '_')
      .replace(/^[.\s]+|[.\s]+$/g, (edge) => edge.replaceAll('.', '_').trim())
      .replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, '$1_'),
  );
  while (Buffer.byteLength(characters.join('')) > MAX_STEM_BYTES) characters.pop();
  return characters.join('') || 'unnamed';
}
