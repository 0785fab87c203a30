// Rebuilding a folder that other processes may be serving, or about to rebuild too.
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const LONGEST_BUILD_MS = 120_000;
/** A page that is open may still ask for the assets of its own build. */
const OLD_ASSET_LIFE_MS = 3_600_000;

/** 0 if there is no such file. */
export function changedAt(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

export function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

/**
 * Of those who call at once, one builds and the others wait for it. No file is ever missing or half written.
 * A final build is always made, and keeps nothing of earlier ones.
 */
export async function rebuild(
  folder: string,
  build: (into: string) => Promise<unknown>,
  { isFinal = false } = {},
): Promise<void> {
  const [lock, index] = [`${folder}.lock`, join(folder, 'index.html')];
  const before = changedAt(index);
  mkdirSync(dirname(folder), { recursive: true });
  while (!takeLock(lock)) await sleep(100);
  const stage = mkdtempSync(`${folder}.new-`);
  try {
    if (!isFinal && changedAt(index) !== before) return;
    const start = new Date();
    await build(stage);
    // So that a source saved during the build counts as newer.
    utimesSync(join(stage, 'index.html'), start, start);
    publish(stage, folder, isFinal ? -Infinity : OLD_ASSET_LIFE_MS);
  } finally {
    for (const path of [stage, lock]) rmSync(path, { recursive: true, force: true });
  }
}

function takeLock(lock: string): boolean {
  try {
    writeFileSync(lock, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    if (isAbandoned(lock)) rmSync(lock, { force: true });
    return false;
  }
}

function isAbandoned(lock: string): boolean {
  try {
    const holder = Number(readFileSync(lock, 'utf8'));
    if (holder > 0) process.kill(holder, 0);
    return Date.now() - statSync(lock).mtimeMs > LONGEST_BUILD_MS;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Assets go before the pages that name them, and the index last. */
function publish(stage: string, folder: string, oldLifeMs: number): void {
  const turnOf = (name: string): number => Number(name.endsWith('.html')) + Number(name === 'index.html');
  const names = filesIn(stage).map((file) => relative(stage, file));
  for (const name of names.sort((a, b) => turnOf(a) - turnOf(b))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    renameSync(join(stage, name), join(folder, name));
  }
  for (const file of filesIn(folder)) {
    const isOld = !names.includes(relative(folder, file)) && Date.now() - changedAt(file) > oldLifeMs;
    if (isOld) rmSync(file, { force: true });
  }
}
