// One of the benchmarks' servers, in a process of its own.
import { createServer, type ServerOptions } from '@kinroom/room-server';
import { answerParent } from '../support/child.ts';
import { serveBaseline } from './baselines.ts';

export type ServerKind = 'kinroom' | 'floor' | 'schema';
export type ServerApi = typeof api;

const STEAL_INTERVAL_MS = 10;
const MB = 1 << 20;

const logged: Record<string, number> = {};

function countLine(line: string): void {
  const { level, msg } = JSON.parse(line) as Record<string, string>;
  logged[`${level}: ${msg}`] = (logged[`${level}: ${msg}`] ?? 0) + 1;
}

const api = {
  listen: (kind: ServerKind, options?: ServerOptions) =>
    kind === 'kinroom'
      ? createServer({ ...options, ...(options?.logLevel && { writeLog: countLine }) }).listen(0)
      : serveBaseline(kind),

  logged: () => logged,

  steal(share: number) {
    setInterval(() => {
      const until = performance.now() + share * STEAL_INTERVAL_MS;
      while (performance.now() < until);
    }, STEAL_INTERVAL_MS);
  },

  /** CPU is of all the process's threads, user and system. */
  usage() {
    const { user, system } = process.cpuUsage();
    return {
      at: performance.now(),
      cpuMs: (user + system) / 1000,
      peakMB: process.resourceUsage().maxRSS / 1024,
    };
  },

  memory() {
    // Buffers are freed behind a collection, and the next waits for that.
    gc!();
    gc!();
    const { heapUsed, external, rss } = process.memoryUsage();
    return { heapMB: heapUsed / MB, externalMB: external / MB, rssMB: rss / MB };
  },
};

answerParent(api);
