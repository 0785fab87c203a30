import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { ensurePrograms, onPath, type Program } from './programs.ts';

const CONDA_PREFIX = join(import.meta.dirname, '../.cache/redis');

export const REDIS: Program = {
  name: 'Redis',
  variable: 'REDIS_SERVER',
  places: () => [onPath('redis-server'), join(CONDA_PREFIX, 'bin/redis-server')],
  debianPackages: 'redis-server',
  otherwise: onPath('micromamba')
    ? {
        command: 'micromamba create -y -q -p "$PREFIX" -c conda-forge redis-server',
        env: { PREFIX: CONDA_PREFIX },
      }
    : undefined,
};

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export interface RedisProcess {
  url: string;
  port: number;
  child: ChildProcess;
  stop(): Promise<unknown>;
}

/** An empty Redis on loopback that saves nothing. */
export async function startRedis(port?: number, ...args: string[]): Promise<RedisProcess> {
  port ??= await freePort();
  const [program] = ensurePrograms(REDIS);
  const child = spawn(program, ['--port', String(port), '--bind', '127.0.0.1', '--save', '', ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exit = once(child, 'close');
  let output = '';
  await new Promise<void>((resolve, reject) => {
    child.stdout.on(
      'data',
      (data: Buffer) => (output += String(data)).includes('Ready to accept') && resolve(),
    );
    exit.then(() => reject(new Error(`Redis did not start: ${output.trim().split('\n').at(-1)}`)), reject);
  });
  return { url: `redis://127.0.0.1:${port}`, port, child, stop: () => (child.kill('SIGKILL'), exit) };
}
