import { createInterface } from 'node:readline';
import { OutputQueue } from '@kinroom/room-server/output-queue';

/** Makes text safe for one line of a terminal. Names and file contents may hold line breaks and escape codes. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ').trim();
}

export function warn(text: string): void {
  console.error(`kinroom: warning: ${oneLine(text)}`);
}

/** Says what was guessed, where nothing is wrong. */
export function note(text: string): void {
  console.error(`kinroom: note: ${oneLine(text)}`);
}

/** From now on, a paused terminal or a pipe that nobody reads does not hold the process up. */
export function queueOutput(...streams: (typeof process.stdout | typeof process.stderr)[]): void {
  const noticeOf = (count: number): string =>
    `kinroom: warning: ${count} lines were dropped while nothing read them\n`;
  for (const stream of streams) new OutputQueue(stream, noticeOf).takeOver(stream);
}

/** Asks on the terminal. Any answer but yes, or the end of the input, is no. */
export async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const answer = await new Promise<string>((resolve) =>
    lines.once('line', resolve).once('close', () => resolve('')),
  );
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** One Ctrl-C can arrive twice: from the terminal, and passed on by npm. */
const ECHO_MS = 1000;

/** Aborts on Ctrl-C, SIGTERM or any of `others`. A later signal ends the process at once. */
export function interruption(...others: NodeJS.Signals[]): AbortSignal {
  const signals = ['SIGINT', 'SIGTERM', ...others];
  const controller = new AbortController();
  const abort = (): void => {
    setTimeout(() => signals.forEach((signal) => process.off(signal, abort)), ECHO_MS).unref();
    controller.abort();
  };
  for (const signal of signals) process.on(signal, abort);
  return controller.signal;
}

/** Resolves after `ms`, or sooner if the signal aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', finish);
      resolve();
    };
    const timer = setTimeout(finish, signal.aborted ? 0 : Math.max(0, ms));
    signal.addEventListener('abort', finish);
  });
}

const PROGRESS_MS = { terminal: 500, log: 2000 };

/** Keeps a status on stderr, on one line of a terminal or a line at a time in a log. Returns what ends it. */
export function showProgress(status: () => string): () => void {
  const { stderr } = process;
  const timer = stderr.isTTY
    ? setInterval(
        () => stderr.write(`\r${status().slice(0, (stderr.columns || 80) - 1)}\x1b[K`),
        PROGRESS_MS.terminal,
      )
    : setInterval(() => stderr.write(`${status()}\n`), PROGRESS_MS.log);
  return () => {
    clearInterval(timer);
    if (stderr.isTTY) stderr.write('\r\x1b[K');
  };
}
