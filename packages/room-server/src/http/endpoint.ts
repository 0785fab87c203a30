import { once } from 'node:events';
import { createServer as createHttpServer, type Server } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import type { ServerOptions } from './options.ts';
import { setDeadline } from './request-deadline.ts';

/** A download may stall this many times as long as a request may take. */
const STALL_FACTOR = 3;
export const DEFAULT_REQUEST_SECONDS = 10;
/** By default longer than a load balancer keeps an idle connection (60 s on AWS), or it would use one as it closes. */
const IDLE_FACTOR = 6.5;
const BACKLOG = 2048;

export interface HttpEndpoint {
  http: Server;
  address: string;
  port: number;
  url: string;
  /** Frees the port, and ends every connection, whatever state it is in. */
  close(): Promise<void>;
}

/** Opens an HTTP or HTTPS port, with timeouts on every stage of a request. WebSockets have pings for that. */
export async function openEndpoint(
  port: number,
  host: string,
  { tls, requestSeconds = DEFAULT_REQUEST_SECONDS }: Pick<ServerOptions, 'tls' | 'requestSeconds'>,
): Promise<HttpEndpoint> {
  const timeoutMs = Math.ceil(requestSeconds * 1000);
  const timeouts = {
    headersTimeout: timeoutMs,
    requestTimeout: 0,
    keepAliveTimeout: Math.ceil(IDLE_FACTOR * timeoutMs),
    connectionsCheckingInterval: Math.min(1000, timeoutMs),
  };
  const http = tls
    ? createHttpsServer({ ...timeouts, cert: tls.cert, key: tls.key, handshakeTimeout: timeoutMs })
    : createHttpServer(timeouts);
  http.setTimeout(STALL_FACTOR * timeoutMs);
  http.on('request', (request, response) => setDeadline(request, response, timeoutMs));
  const sockets = new Set<Socket>();
  http.on('connection', (socket: Socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });
  await once(http.listen({ port, host, backlog: BACKLOG }), 'listening');

  const { address, family, port: boundPort } = http.address() as AddressInfo;
  return {
    http,
    address,
    port: boundPort,
    url: `${tls ? 'https' : 'http'}://${family === 'IPv6' ? `[${address}]` : address}:${boundPort}`,
    close: () =>
      new Promise((resolve) => {
        http.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}
