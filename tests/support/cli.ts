import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';

const SCRIPT = resolve(import.meta.dirname, '../../scripts/kinroom.ts');

/** Starts the command in its own process. `done` resolves when it exits. A last argument may be `{ env }`. */
export function startKinroom(...args) {
  const { env } = args.at(-1)?.env ? args.pop() : {};
  const child = spawn(process.execPath, [SCRIPT, ...args.map(String)], {
    env: { ...process.env, SKIP_LOBBY_BUILD: '1', ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (data) => (output.stdout += data));
  child.stderr.on('data', (data) => (output.stderr += data));
  return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export const kinroom = (...args) => startKinroom(...args).done;

export async function startServer(...args) {
  const { child, output, done } = startKinroom('serve', '--port', 0, ...args);
  await Promise.race([once(child.stdout, 'data'), done]);
  const url = /http\S+/.exec(output.stdout)?.[0];
  if (!url) throw new Error(`the server did not start: ${output.stderr}`);
  return { url, child, output, done, stop: (signal = 'SIGTERM') => (child.kill(signal), done) };
}

/** A server whose pages are built from the sources as they are now. */
export const startLobbyServer = (...args) => startServer(...args, { env: { SKIP_LOBBY_BUILD: '' } });

/** An empty folder that lasts as long as the test. */
export function scratchFolder(whenFinished = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), 'kinroom-'));
  whenFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Resolves once it is listening. Interrupting it then makes it save. */
export async function startRecording(folder, room, url) {
  const recording = startKinroom('record', folder, '--url', url, '--room', room, '--seconds', 50);
  await vi.waitUntil(() => existsSync(folder), { timeout: 30_000 });
  return recording;
}
