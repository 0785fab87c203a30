import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { startProxy, type Proxy } from '../../../tools/network/proxy.ts';

const LOOPBACK = '127.0.0.1';

export type CuttableLink = Pick<Proxy, 'url' | 'cut' | 'restore' | 'close'>;

/** A proxy for TCP and UDP on one port, since a client sends datagrams to its WebSocket's port. A cut stops both. */
export async function openLink(url: string): Promise<CuttableLink> {
  const tcp = await startProxy(url);
  const udp = createSocket('udp4');
  try {
    await once(udp.bind(Number(new URL(tcp.url).port), LOOPBACK), 'listening');
  } catch (error) {
    tcp.close();
    udp.close();
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return openLink(url);
    throw error;
  }
  const serverPort = Number(new URL(url).port);
  /** By the client's port. */
  const upstreams = new Map<number, Socket>();
  let isCut = false;
  const upstreamFor = (port: number): Socket => {
    const upstream = createSocket('udp4', (reply) => isCut || udp.send(reply, port, LOOPBACK));
    upstreams.set(port, upstream.bind(0, LOOPBACK));
    return upstream;
  };
  udp.on('message', (packet, { port }) => {
    if (!isCut) (upstreams.get(port) ?? upstreamFor(port)).send(packet, serverPort, LOOPBACK);
  });
  return {
    url: tcp.url,
    cut: () => ((isCut = true), tcp.cut()),
    restore: () => ((isCut = false), tcp.restore()),
    close() {
      isCut = true;
      for (const socket of [tcp, udp, ...upstreams.values()]) socket.close();
    },
  };
}
