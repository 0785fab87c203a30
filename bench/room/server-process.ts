import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

export interface Usage {
  at: number;
  /** Of all the process's threads, user and system. */
  cpuMs: number;
  peakMB: number;
}

export interface ServerProcess {
  url: string;
  /** Runs `work`, and gives the server's share of a core during it and its peak memory so far. */
  during(work: () => Promise<unknown>): Promise<{ cpuPercent: number; peakMB: number }>;
}

/** `stolenShare` of the server's time goes to a busy loop. `ROOM_PROFILE=DIR` writes its CPU profile there. */
export async function withServer<T>(
  kind: 'kinroom' | 'floor' | 'schema',
  use: (server: ServerProcess) => Promise<T>,
  stolenShare = 0,
): Promise<T> {
  const folder = process.env.ROOM_PROFILE;
  const child = fork(join(import.meta.dirname, 'server.ts'), [kind, String(stolenShare)], {
    execArgv: folder ? ['--cpu-prof', `--cpu-prof-dir=${folder}`] : [],
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  const exit = once(child, 'exit');
  const answer = async (): Promise<unknown> => {
    const [message] = await Promise.race([once(child, 'message'), exit.then(() => [])]);
    if (message === undefined) throw new Error(`the ${kind} server ended`);
    return message;
  };
  const usage = (): Promise<Usage> => (child.send('usage'), answer() as Promise<Usage>);
  try {
    return await use({
      url: (await answer()) as string,
      async during(work) {
        const before = await usage();
        await work();
        const after = await usage();
        return {
          cpuPercent: Math.round((100 * (after.cpuMs - before.cpuMs)) / (after.at - before.at)),
          peakMB: Math.round(after.peakMB),
        };
      },
    });
  } finally {
    if (child.connected) child.disconnect();
    await exit;
  }
}
