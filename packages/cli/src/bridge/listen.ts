import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { warn } from '../terminal.ts';
import type { Input } from './input.ts';

const CAUSES: Record<string, string | undefined> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'the port is not allowed',
  EADDRNOTAVAIL: 'this computer has no such address',
};

/** Hands the input every datagram that comes to a port. */
export async function listen(input: Input, host: string, port: number): Promise<Socket> {
  const socket = createSocket(isIPv6(host) ? 'udp6' : 'udp4', (bytes, { address, port: from }) =>
    input.receive(bytes, { address: address.replace(/^::ffff:/, ''), port: from }, performance.now()),
  );
  try {
    await once(socket.bind(port, host), 'listening');
  } catch (error) {
    socket.close();
    const { code = '', message } = error as NodeJS.ErrnoException;
    const where = `UDP port ${port} of ${host}`;
    throw new Error(`cannot listen for ${input.protocol} on ${where}: ${CAUSES[code] ?? message}`, {
      cause: error,
    });
  }
  return socket.on('error', ({ message }) => warn(`${input.protocol}: ${message}`));
}

/** What to type into a sender's app, for a socket bound to `host`. */
export function addressesOf(host: string, interfaces = networkInterfaces()): string[] {
  if (host !== '0.0.0.0' && host !== '::') return [host];
  const outward = Object.values(interfaces)
    .flatMap((addresses) => addresses ?? [])
    .filter(({ family, internal }) => family === 'IPv4' && !internal);
  return [...outward.map(({ address }) => address), '127.0.0.1'];
}
