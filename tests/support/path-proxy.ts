import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { connect } from 'node:net';

/** A reverse proxy that puts each server under a path like `/rooms/`, which it strips. All else is a 404. */
export async function startPathProxy(servers) {
  const targetOf = ({ url }) => {
    const prefix = Object.keys(servers).find((path) => url.startsWith(path));
    if (!prefix) return undefined;
    const { hostname, port } = new URL(servers[prefix]);
    return { host: hostname, port: Number(port), path: url.slice(prefix.length - 1) };
  };
  const proxy = createServer((request, response) => {
    const target = targetOf(request);
    if (!target) return void response.writeHead(404).end();
    const onward = send({ ...target, method: request.method, headers: request.headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  proxy.on('upgrade', (request, socket) => {
    const target = targetOf(request);
    if (!target) return void socket.destroy();
    const onward = connect(target.port, target.host);
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${String(value)}`);
    onward.write([`GET ${target.path} HTTP/1.1`, ...headers, '', ''].join('\r\n'));
    onward.on('error', () => socket.destroy());
    socket.on('error', () => onward.destroy());
    socket.pipe(onward).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${proxy.address().port}`,
    close: () => proxy.close().closeAllConnections(),
  };
}
