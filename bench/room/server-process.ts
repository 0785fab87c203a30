import { join } from 'node:path';
import type { ServerOptions } from '@kinroom/room-server';
import { startChild } from '../support/child.ts';
import type { ServerApi, ServerKind } from './server.ts';

export type Memory = ReturnType<ServerApi['memory']>;

export interface ServerProcess {
  url: string;
  /** Runs `work`, and gives the server's share of a core during it and its peak memory so far. */
  during(work: () => Promise<unknown>): Promise<{ cpuPercent: number; peakMB: number }>;
  /** After a forced garbage collection. */
  memory(): Promise<Memory>;
  /** A server that was given a `logLevel` counts its lines by event, and prints none. */
  logged(): Promise<Record<string, number>>;
}

interface Setup {
  /** Of the server's time: it goes to a busy loop. */
  stolenShare?: number;
  options?: ServerOptions;
}

/** `ROOM_PROFILE=DIR` writes the server's CPU profile there. */
export async function withServer<T>(
  kind: ServerKind,
  use: (server: ServerProcess) => Promise<T>,
  { stolenShare = 0, options = {} }: Setup = {},
): Promise<T> {
  const folder = process.env.ROOM_PROFILE;
  const child = await startChild<ServerApi>(`the ${kind} server`, join(import.meta.dirname, 'server.ts'), [
    '--expose-gc',
    ...(folder ? ['--cpu-prof', `--cpu-prof-dir=${folder}`] : []),
  ]);
  try {
    const url = await child.call('listen', kind, options);
    if (stolenShare > 0) await child.call('steal', stolenShare);
    return await use({
      url,
      memory: () => child.call('memory'),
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
