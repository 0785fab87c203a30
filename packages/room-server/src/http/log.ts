import { hostname } from 'node:os';
import { format } from 'node:util';
import { pino } from 'pino';
import type { LogLevel, Monitor } from '../config/monitor.ts';
import { OutputQueue } from './output-queue.ts';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;

const WINDOW_MS = 10_000;
const LINES_PER_EVENT = 30;
const MAX_FIELD_LENGTH = 2000;

let stderr: OutputQueue | undefined;

/** The process's one queue for stderr. */
export function stderrQueue(): OutputQueue {
  return (stderr ??= new OutputQueue(process.stderr, (count) => {
    const base = { level: 'warn', time: new Date().toISOString(), pid: process.pid, hostname: hostname() };
    return `${JSON.stringify({ ...base, count, msg: 'lines dropped while nothing read the log' })}\n`;
  }));
}

export const droppedLogLines = (): number => stderr?.dropped ?? 0;

export function writeToStderr(line: string): void {
  stderrQueue().write(line);
}

export interface JsonLog {
  write: Monitor['log'];
  /** Reports the lines that were left out so far. */
  flush(): void;
}

/**
 * A log of JSON lines. Each event is capped per window, so that clients can neither fill a disk nor bury other
 * lines.
 */
export function createLog(threshold: LogLevel | 'silent', output: (line: string) => void): JsonLog {
  const logger = pino(
    {
      level: threshold,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write: output },
  );
  const counts = new Map<string, { level: LogLevel; lines: number }>();
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    for (const [event, { level, lines }] of counts) {
      if (lines > LINES_PER_EVENT) logger[level]({ event, count: lines - LINES_PER_EVENT }, 'lines left out');
    }
    counts.clear();
  }

  function write(level: LogLevel, event: string, fields: Record<string, unknown> = {}): void {
    if (!logger.isLevelEnabled(level)) return;
    timer ??= setTimeout(flush, WINDOW_MS).unref();
    const count = counts.get(event) ?? { level, lines: 0 };
    counts.set(event, count);
    if (++count.lines > LINES_PER_EVENT) return;
    logger[level](
      Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, brief(value)])),
      event,
    );
  }

  return { write, flush };
}

function brief(value: unknown): unknown {
  const plain = value instanceof Error ? (value.stack ?? value.message) : value;
  return typeof plain === 'string' ? plain.slice(0, MAX_FIELD_LENGTH) : plain;
}

/**
 * An adapter for Colyseus's `logger` option. Its `info` lines are hints that any client can cause, so they are
 * `debug`.
 */
export function colyseusLogger(monitor: Monitor): Record<string, (...parts: unknown[]) => void> {
  const at =
    (level: LogLevel) =>
    (...parts: unknown[]): void => {
      monitor.log(level, `colyseus ${level}`, { text: format(...parts) });
    };
  return { trace: at('debug'), debug: at('debug'), info: at('debug'), warn: at('warn'), error: at('error') };
}
