import { readdirSync } from 'node:fs';

/** What an empty store holds. */
const KEPT = /^(store\.json|\.drafts|avatars|rooms|locks)$/;

/** The paths of a server's files and folders, but for those of an empty store. */
export function filesIn(dataDir: string): string[] {
  try {
    return readdirSync(dataDir, { recursive: true, encoding: 'utf8' }).filter((path) => !KEPT.test(path));
  } catch (error) {
    // The server has removed a folder during the walk.
    const { code, path } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' && path !== dataDir) return filesIn(dataDir);
    throw error;
  }
}
