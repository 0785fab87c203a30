import { once } from 'node:events';
import { createServer as createHttpServer, type RequestListener, type Server as HttpServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Server, matchMaker } from '@colyseus/core';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { ROOM_TYPE, readOrigin } from '@kinroom/core';
import express from 'express';
import { AvatarRoom } from './avatar-room.ts';
import { WARDROBE_PATH, openWardrobeFolder } from './wardrobe-folder.ts';

export const DEFAULT_PORT = 2567;
const LOOPBACK = '127.0.0.1';
/** A larger WebSocket message closes its sender's connection. */
const MAX_MESSAGE_BYTES = 4096;
const MAX_JOIN_BYTES = 16_384;

export interface ServerOptions {
  /** A folder of files to serve at `/`. */
  staticDir?: string;
  /** A folder from `kinroom pack`, to dress members from and serve at `/wardrobe`. */
  wardrobeDir?: string;
  /** Origins, like `https://example.com`, from which members may wear whole avatars by URL. */
  avatarOrigins?: readonly string[];
}

export interface RoomServer {
  /** Listens on loopback unless given a host. Port 0 picks a free one. Resolves to the server's URL. */
  listen(port?: number, host?: string): Promise<string>;
  /** Disconnects everyone and frees the port. */
  close(): Promise<void>;
}

/** Rooms, `/healthz` and `/metrics` on one port. Colyseus keeps its rooms per process, so run one at a time. */
export function createServer({ staticDir, wardrobeDir, avatarOrigins = [] }: ServerOptions = {}): RoomServer {
  const hosted = wardrobeDir === undefined ? undefined : openWardrobeFolder(wardrobeDir);
  const origins = avatarOrigins.map(readOrigin);
  class DressedRoom extends AvatarRoom {
    override wardrobe = hosted?.wardrobe;
    override avatarOrigins = origins;
  }
  const http = createHttpServer();
  const colyseus = new Server({
    transport: new WebSocketTransport({ server: http, maxPayload: MAX_MESSAGE_BYTES }),
    greet: false,
    gracefullyShutdown: false,
    express: (app) => {
      app.disable('x-powered-by');
      app.get('/healthz', (_, response) => void response.json({ status: 'ok' }));
      app.get('/metrics', (_, response) => void response.type('text/plain').send(metrics()));
      if (hosted) app.use(WARDROBE_PATH, hosted.serve);
      if (staticDir) app.use(express.static(staticDir, { extensions: ['html'] }));
    },
  });
  colyseus.define(ROOM_TYPE, DressedRoom).filterBy(['room'] as never);
  // With `create`, a client could make a second room of the same name.
  matchMaker.controller.exposedMethods = ['joinOrCreate'];

  return {
    async listen(port = DEFAULT_PORT, host = LOOPBACK) {
      // Colyseus only logs a failure to listen, and would leave its promise pending.
      http.removeAllListeners('error');
      const failure = once(http, 'error').then(([error]) => Promise.reject(error as Error));
      await Promise.race([colyseus.listen(port, host), failure]);
      guardRequests(http);
      const { address, family, port: boundPort } = http.address() as AddressInfo;
      return `http://${family === 'IPv6' ? `[${address}]` : address}:${boundPort}`;
    },
    async close() {
      await colyseus.gracefullyShutdown(false);
      http.closeAllConnections();
    },
  };
}

function metrics(): string {
  const { roomCount, ccu } = matchMaker.stats.local;
  return Object.entries({ kinroom_rooms: roomCount, kinroom_connections: ccu })
    .map(([name, value]) => `# TYPE ${name} gauge\n${name} ${value}\n`)
    .join('');
}

/** Colyseus builds a URL from the headers outside any handler, and reads a body of any size. */
function guardRequests(http: HttpServer): void {
  const listeners = http.listeners('request') as RequestListener[];
  http.removeAllListeners('request');
  http.on('request', (request, response) => {
    const { headers, method, url = '' } = request;
    const base = `${String(headers['x-forwarded-proto'] ?? 'http')}://${headers.host}`;
    if (!url.startsWith('/') || !URL.canParse(base + url) || base.includes('@')) {
      response.writeHead(400).end('The request has no valid URL.\n');
    } else if (method === 'POST' && !(Number(headers['content-length']) <= MAX_JOIN_BYTES)) {
      response
        .writeHead(413, { connection: 'close' })
        .end(`Give a Content-Length of at most ${MAX_JOIN_BYTES}.\n`);
    } else {
      try {
        for (const listener of listeners) listener(request, response);
      } catch {
        response.writeHead(400).end('The request has invalid headers.\n');
      }
    }
  });
}
