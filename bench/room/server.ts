// One of the benchmarks' servers, in a process of its own.
import { readdirSync } from 'node:fs';
import { performance } from 'node:perf_hooks';
import { createServer, type ServerOptions } from '@kinroom/room-server';
import { LoadShedder } from '../../packages/room-server/src/room/load-shedder.ts';
import { answerParent } from '../support/child.ts';
import { baselineTicks, serveBaseline, type BaselineSettings } from './baselines.ts';

export type ServerSpec =
  { kind: 'kinroom'; options?: ServerOptions } | ({ kind: 'floor' | 'schema' } & BaselineSettings);
export interface Slowdown {
  times: number;
  shedsLoad: boolean;
}
export type ServerApi = typeof api;

const BUSY_LOOP_INTERVAL_MS = 2;
const MB = 1 << 20;

const logged: Record<string, number> = {};

function countLine(line: string): void {
  const { level, msg } = JSON.parse(line) as Record<string, string>;
  logged[`${level}: ${msg}`] = (logged[`${level}: ${msg}`] ?? 0) + 1;
}

/** A process that seems to have no clients sheds nothing, and still measures its ticks. */
function stopShedding(): void {
  const adjust = Reflect.get(LoadShedder.prototype, 'adjust');
  LoadShedder.prototype.adjust = function (sample, ...rest) {
    adjust.call(this, { ...sample, clients: 0 }, ...rest);
  };
}

const api = {
  listen: (spec: ServerSpec) =>
    spec.kind === 'kinroom'
      ? createServer({ ...spec.options, ...(spec.options?.logLevel && { writeLog: countLine }) }).listen(0)
      : serveBaseline(spec.kind, spec),

  baselineTicks: () => baselineTicks,

  logged: () => logged,

  /** As on a slower CPU: a busy loop takes time in proportion to the work that was done since it last ran. */
  slowDown({ times, shedsLoad }: Slowdown) {
    if (!shedsLoad) stopShedding();
    let last = performance.eventLoopUtilization();
    setInterval(() => {
      const until = performance.now() + (times - 1) * performance.eventLoopUtilization(last).active;
      while (performance.now() < until);
      last = performance.eventLoopUtilization();
    }, BUSY_LOOP_INTERVAL_MS);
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

  /** Open files, sockets and pipes, and whatever else keeps the process alive, such as timers. */
  handles: () => ({
    descriptors: readdirSync('/dev/fd').length,
    resources: process.getActiveResourcesInfo().length,
  }),

  memory() {
    // Buffers are freed behind a collection, and the next waits for that.
    gc!();
    gc!();
    const { heapUsed, external, rss } = process.memoryUsage();
    return { heapMB: heapUsed / MB, externalMB: external / MB, rssMB: rss / MB };
  },
};

answerParent(api);
