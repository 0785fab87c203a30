import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';

const CONDA_PREFIX = join(import.meta.dirname, '../.cache/redis');

function onPath(name: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

function findRedis(): string | undefined {
  return [process.env.REDIS_SERVER, onPath('redis-server'), join(CONDA_PREFIX, 'bin/redis-server')].find(
    (path) => path && existsSync(path),
  );
}

/** Installs redis-server where that needs no password: Debian's as root, otherwise conda-forge's into `.cache`. */
export function ensureRedis(): string {
  const commands = [
    process.getuid?.() === 0 &&
      onPath('apt-get') &&
      'apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq redis-server',
    onPath('micromamba') && 'micromamba create -y -q -p "$PREFIX" -c conda-forge redis-server',
  ];
  for (const command of commands) {
    if (!command || findRedis()) continue;
    console.error(`The cluster tests need Redis. Running: ${command}`);
    const env = { ...process.env, PREFIX: CONDA_PREFIX };
    spawnSync(command, { shell: true, env, stdio: ['ignore', 'ignore', 'inherit'] });
  }
  const path = findRedis();
  if (path) return path;
  console.error(
    'Redis could not be installed. Run "sudo apt-get install redis-server", or set REDIS_SERVER to the path of redis-server.',
  );
  process.exit(1);
}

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
  const child = spawn(ensureRedis(), ['--port', String(port), '--bind', '127.0.0.1', '--save', '', ...args], {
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
