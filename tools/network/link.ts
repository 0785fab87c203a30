// Two network namespaces joined by a link that delays and loses IP packets, so that TCP and UDP suffer alike.
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const SERVER_ADDRESS = '10.77.0.1';
const CLIENT_ADDRESS = '10.77.0.2';

/** Each applies to both directions. Packets keep their order. */
export interface LinkConditions {
  /** Milliseconds. */
  delay: number;
  /** A packet's delay is off by up to this, evenly spread. */
  jitter: number;
  /** The share of packets that are lost, each by itself. */
  loss: number;
  blocksUdp: boolean;
}

/** What was sent into the link, lost or not. Bytes include the IP header. */
export type LinkCounts = Record<'up' | 'down', Record<'tcp' | 'udp', { packets: number; bytes: number }>>;

export interface NetworkLink {
  /** The server's address. Neither side reaches anything but the other, and its own loopback. */
  serverAddress: string;
  /** Arguments for `spawn` that run a command on one side. The child is the command itself, and takes signals. */
  command(side: 'server' | 'client', file: string, args: readonly string[]): [file: string, args: string[]];
  set(conditions: Partial<LinkConditions>): Promise<unknown>;
  /** Loses everything that is sent in the next `ms`. */
  outage(ms: number): Promise<unknown>;
  counts(): Promise<LinkCounts>;
  close(): Promise<void>;
}

/** Why this machine cannot make a link, or undefined if it can. */
export function whyNoLink(): string | undefined {
  const trial = 'ip tuntap add mode tun name trial && mount --make-shared / && python3 -c pass';
  return spawnSync('unshare', ['--net', '--mount', 'sh', '-c', trial]).status === 0
    ? undefined
    : 'network namespaces need Linux, root, /dev/net/tun, iproute2 and python3';
}

export async function openLink(conditions: Partial<LinkConditions> = {}, seed = 1): Promise<NetworkLink> {
  const name = `kinroom-${randomBytes(4).toString('hex')}`;
  const script = join(import.meta.dirname, 'tun_relay.py');
  const hosts = [`${name}-server`, SERVER_ADDRESS, `${name}-client`, CLIENT_ADDRESS];
  const relay = spawn('python3', [script, ...hosts, String(seed)], { stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = once(relay, 'close');
  const lines = createInterface(relay.stdout)[Symbol.asyncIterator]();
  async function ask(change: object): Promise<LinkCounts> {
    relay.stdin.write(`${JSON.stringify(change)}\n`);
    const line = await lines.next();
    if (line.done) throw new Error('the link has ended');
    return JSON.parse(line.value) as LinkCounts;
  }
  await ask(conditions);
  return {
    serverAddress: SERVER_ADDRESS,
    command: (side, file, args) => ['ip', ['netns', 'exec', `${name}-${side}`, file, ...args]],
    set: ask,
    outage: (ms) => ask({ outage: ms }),
    counts: () => ask({}),
    async close() {
      relay.stdin.end();
      await ended;
    },
  };
}
