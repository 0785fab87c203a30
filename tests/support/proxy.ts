import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** A plain TCP proxy to a server on loopback, which can delay or stall each direction. */
export async function startProxy(url, delayMs = 0) {
  const stalls = { up: 0, down: 0 };
  const sockets = [];
  const pipe = (from, to, direction) => {
    let queue = Promise.resolve();
    const later = (action) => {
      const due = Math.max(performance.now() + delayMs, stalls[direction]);
      queue = queue
        .then(
          () =>
            due > performance.now() && new Promise((resolve) => setTimeout(resolve, due - performance.now())),
        )
        .then(action);
    };
    sockets.push(from.setNoDelay());
    from.on('data', (data) => later(() => to.write(data)));
    from.on('close', () => later(() => to.end()));
    from.on('error', () => {});
  };
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(url).port), '127.0.0.1');
    pipe(client, upstream, 'up');
    pipe(upstream, client, 'down');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stall: (direction, ms) => (stalls[direction] = performance.now() + ms),
  };
}
