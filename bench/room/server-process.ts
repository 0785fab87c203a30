import { join } from 'node:path';
import { startChild } from '../support/child.ts';
import type { ServerApi, ServerSpec, Slowdown } from './server.ts';

export type Memory = ReturnType<ServerApi['memory']>;

export type Handles = ReturnType<ServerApi['handles']>;

export interface ServerProcess {
  url: string;
  /** Runs `work`, and gives the server's share of a core during it and its peak memory so far. */
  during(work: () => Promise<unknown>): Promise<{ cpuPercent: number; peakMB: number }>;
  slowDown(slowdown: Slowdown): Promise<void>;
  /** After a forced garbage collection. */
  memory(): Promise<Memory>;
  handles(): Promise<Handles>;
  /** How many times a baseline room has ticked. */
  baselineTicks(): Promise<number>;
  /** A server that was given a `logLevel` counts its lines by event, and prints none. */
  logged(): Promise<Record<string, number>>;
}

/** `ROOM_PROFILE=DIR` writes the server's CPU profile there. */
export async function withServer<T>(
  spec: ServerSpec,
  use: (server: ServerProcess) => Promise<T>,
): Promise<T> {
  const folder = process.env.ROOM_PROFILE;
  const child = await startChild<ServerApi>(
    `the ${spec.kind} server`,
    join(import.meta.dirname, 'server.ts'),
    ['--expose-gc', ...(folder ? ['--cpu-prof', `--cpu-prof-dir=${folder}`] : [])],
  );
  try {
    const url = await child.call('listen', spec);
    return await use({
      url,
      slowDown: (slowdown) => child.call('slowDown', slowdown),
      memory: () => child.call('memory'),
      handles: () => child.call('handles'),
      baselineTicks: () => child.call('baselineTicks'),
      logged: () => child.call('logged'),
      async during(work) {
        const before = await child.call('usage');
        await work();
        const after = await child.call('usage');
        return {
          cpuPercent: Math.round((100 * (after.cpuMs - before.cpuMs)) / (after.at - before.at)),
          peakMB: Math.round(after.peakMB),
        };
      },
    });
  } finally {
    await child.end();
  }
}
