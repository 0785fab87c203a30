import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { seededRandom } from '@kinroom/core';

/** Milliseconds, each way. */
export interface Network {
  delay: number;
  /** Each piece's delay is off by up to this, evenly spread. Pieces keep their order, as in TCP. */
  jitter: number;
  /** Nothing passes for this long, once in every `stallEvery`. */
  stall: number;
  stallEvery: number;
}

/** A TCP proxy to a server on loopback. */
export async function startProxy(url: string, { delay, jitter, stall, stallEvery }: Network) {
  const random = seededRandom(1);
  const sockets: Socket[] = [];
  const start = performance.now();
  const pipe = (from: Socket, to: Socket): void => {
    const queue: { due: number; data: Buffer | undefined }[] = [];
    const flush = (): void => {
      while (queue[0]?.due <= performance.now()) {
        const { data } = queue.shift()!;
        if (data) to.write(data);
        else to.end();
      }
      if (queue.length > 0) setTimeout(flush, Math.max(0, queue[0].due - performance.now()));
    };
    const pass = (data?: Buffer): void => {
      const due = performance.now() + delay + jitter * (2 * random() - 1);
      const untilClear = stallEvery - ((due - start) % stallEvery);
      if (queue.push({ due: untilClear < stall ? due + untilClear : due, data }) === 1) flush();
    };
    sockets.push(from.setNoDelay());
    from.on('data', pass);
    from.on('close', () => pass());
    from.on('error', () => {});
  };
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(url).port), '127.0.0.1');
    pipe(client, upstream);
    pipe(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close(): void {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
