// Runs the optimiser in a child process, since strangers' files are opened there.
import { fork } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { constants, setPriority } from 'node:os';
import { sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { OptimizerJob, OptimizerMessage, UploadFiles } from '@kinroom/core';

export interface OptimizerOptions {
  /** `share` is from 0 to 1. */
  onProgress?: (share: number, step: string) => void;
  /** Ends the process, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** @default 120 to optimise, and 600 to compress */
  seconds?: number;
  /** All that the process holds, with WebAssembly's and the image library's memory. @default 1500 */
  megabytes?: number;
}

/** The file is at fault. The message is for the person who chose it. */
export class RefusedFileError extends Error {
  override name = 'RefusedFileError';
}

const SECONDS = { optimize: 120, compress: 600 };
const MOST_LOG_CHARACTERS = 2000;

const pathTo = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const IS_CHECKOUT = import.meta.url.endsWith('.ts');
const ENTRY = pathTo(IS_CHECKOUT ? '../../../avatar-pipeline/src/child.ts' : './optimizer.js');
const OWN_CODE = (IS_CHECKOUT ? ['../../..'] : ['.', '../../package.json']).map(pathTo);

/** It may read kinroom's code and the installed packages, and may write nothing and start no process. */
export function permissions(): string[] {
  const installed = createRequire(ENTRY)
    .resolve.paths('sharp')!
    .filter((path) => path.endsWith('node_modules'));
  const readable = [...OWN_CODE, ...installed].filter(existsSync).map((path) => realpathSync(path));
  // Node 20 forgets a folder that is listed after something inside it.
  const outermost = readable.filter((path) => !readable.some((other) => path.startsWith(other + sep)));
  return [
    process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission',
    ...Array.from(new Set(outermost), (path) => `--allow-fs-read=${path}`),
    // For sharp, and for the thread that watches the memory.
    '--allow-addons',
    '--allow-worker',
  ];
}

/** Settles once the process has ended. Any error but a `RefusedFileError` is the server's own fault. */
export async function runOptimizer(
  job: OptimizerJob,
  { onProgress, signal, seconds = SECONDS[job.kind], megabytes = 1500 }: OptimizerOptions = {},
): Promise<UploadFiles> {
  signal?.throwIfAborted();
  const child = fork(ENTRY, [String(megabytes)], {
    execArgv: [...permissions(), '--no-warnings', `--max-old-space-size=${megabytes}`],
    // The server's own holds its secrets.
    env: { MALLOC_ARENA_MAX: '2' },
    serialization: 'advanced',
    stdio: ['pipe', 'ignore', 'pipe', 'ipc'],
  });
  try {
    // At once: on Linux a priority is one thread's, and passes only to the threads that it starts later.
    if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // It has inherited a priority that is lower still.
  }
  let outcome: UploadFiles | Error | undefined;
  let log = '';
  const end = (result: UploadFiles | Error): void => {
    outcome ??= result;
    child.kill('SIGKILL');
  };
  const abort = (): void => end(signal!.reason as Error);
  const tooMuch = (what: string): Error =>
    new RefusedFileError(`the avatar is too complex: optimising it takes over ${what}`);
  const timer = setTimeout(() => end(tooMuch(`${seconds} seconds`)), 1000 * seconds);
  signal?.addEventListener('abort', abort);
  child.on('error', end);
  child.stderr?.on('data', (data: Buffer) => (log = (log + data.toString()).slice(-MOST_LOG_CHARACTERS)));
  child.on('message', (message: OptimizerMessage) => {
    if (message.kind === 'progress') onProgress?.(message.share, message.step);
    else if (message.kind === 'refused') end(new RefusedFileError(message.message));
    else end({ manifest: message.manifest, files: message.files });
  });
  child.once('spawn', () => {
    // A process that dies early says why as it closes.
    const { bytes, ...rest } = job;
    child.send(rest, () => {});
    // A message would be copied twice on this thread, which holds up the rooms' ticks.
    child.stdin!.on('error', () => {}).end(bytes);
  });
  await new Promise((resolve) => child.once('close', resolve));
  clearTimeout(timer);
  signal?.removeEventListener('abort', abort);
  signal?.throwIfAborted();

  // Its own watch kills it, as the system does when short of memory, and V8 aborts on a full heap.
  if (child.signalCode === 'SIGKILL' || log.includes('out of memory'))
    outcome ??= tooMuch(`${megabytes} MB of memory`);
  outcome ??= new Error(`the optimiser ended with ${child.signalCode ?? `code ${child.exitCode}`}: ${log}`);
  if (outcome instanceof Error) throw outcome;
  return outcome;
}
