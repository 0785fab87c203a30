import { spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Bot } from '@kinroom/cli';
import { Message, seededRandom } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { useDatagrams } from '../../packages/cli/src/bots/datagrams.ts';
import { loadWebTransport } from '../../packages/room-server/src/datagrams/library.ts';
import { openLink, whyNoLink } from '../../tools/network/link.ts';
import { joinAs, joinRaw } from '../support/clients.ts';
import { readMetrics } from '../support/host.ts';
import { standingAt } from '../support/poses.ts';
import { startProxy } from '../support/proxy.ts';

vi.mock('../../packages/room-server/src/datagrams/library.ts', { spy: true });

const SOON = { timeout: 20_000, interval: 20 };

async function serve(options = {}, host = '127.0.0.1', port = 0) {
  const lines = [];
  const server = createServer({ ...options, writeLog: (line) => lines.push(JSON.parse(line)) });
  onTestFinished(() => server.close());
  return { server, lines, url: await server.listen(port, host) };
}

async function udpSocket() {
  const socket = createSocket('udp4');
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void socket.close());
  return socket;
}

/** Forwards UDP to a server, as a router with a forwarded port does. It is for one client at a time. */
async function startForwarder() {
  const [outer, inner] = await Promise.all([udpSocket(), udpSocket()]);
  const forwarder = { address: `127.0.0.1:${outer.address().port}`, port: 0, isBlocked: false, packets: 0 };
  let client;
  outer.on('message', (bytes, from) => {
    client = from;
    forwarder.packets++;
    if (!forwarder.isBlocked) inner.send(bytes, forwarder.port, '127.0.0.1');
  });
  inner.on('message', (bytes) => forwarder.isBlocked || outer.send(bytes, client.port, client.address));
  return forwarder;
}

async function joinWithDatagrams(url, name) {
  const member = await joinAs(url, 'a', name);
  useDatagrams(member.session);
  return member;
}

const isOnDatagrams = ({ session }) => session.connection.link.loss !== undefined;

/** Both step aside until `isDone`, and each must then have had every step of the other. */
async function stepUntil(ann, bea, isDone) {
  const steps = [];
  ann.poses.bea = [];
  bea.poses.ann = [];
  await vi.waitUntil(
    () => {
      steps.push((ann.x = (ann.x ?? 0) + 2));
      for (const member of [ann, bea]) member.send(standingAt(ann.x / 100));
      return steps.length > 4 && isDone();
    },
    { ...SOON, interval: 35 },
  );
  const seen = (poses) => poses.map((pose) => Math.round(100 * pose.hips[0])).slice(-steps.length + 3);
  await expect
    .poll(() => [seen(ann.poses.bea), seen(bea.poses.ann)], SOON)
    .toEqual([steps.slice(3), steps.slice(3)]);
}

test('poses go as datagrams through a stated address, and none is lost when UDP stops', async () => {
  const forwarder = await startForwarder();
  const { url } = await serve({ datagramAddress: forwarder.address });
  forwarder.port = Number(new URL(url).port);
  const proxy = await startProxy(url);
  const ann = await joinWithDatagrams(proxy.url, 'ann');
  const bea = await joinAs(url, 'a', 'bea');
  await stepUntil(ann, bea, () => isOnDatagrams(ann));
  await stepUntil(ann, bea, async () => (await readMetrics(url)).kinroom_datagram_clients === 1);

  proxy.stall('up', 60_000);
  proxy.stall('down', 60_000);
  await stepUntil(ann, bea, () => true);
  proxy.stall('up', 0);
  proxy.stall('down', 0);
  proxy.cut();
  proxy.restore();
  await expect.poll(() => ann.events, SOON).toContain('resumed');
  await stepUntil(ann, bea, () => isOnDatagrams(ann));

  forwarder.isBlocked = true;
  await stepUntil(ann, bea, () => !isOnDatagrams(ann));
});

test('where UDP is blocked from the start, the WebSocket carries everything', async () => {
  const forwarder = Object.assign(await startForwarder(), { isBlocked: true });
  const { url } = await serve({ datagramAddress: forwarder.address });
  const ann = await joinWithDatagrams(url, 'ann');
  await stepUntil(ann, await joinAs(url, 'a', 'bea'), () => forwarder.packets > 0);
  expect(isOnDatagrams(ann)).toBe(false);
});

test('garbage, wrong tickets and broken sessions at the UDP port harm nobody', async () => {
  const { url } = await serve({}, '0.0.0.0');
  const { port } = new URL(url);
  const ann = await joinWithDatagrams(`http://localhost:${port}`, 'ann');
  const raw = await joinRaw(`http://127.0.0.1:${port}`, 'a', 'raw');
  const askTicket = (payload) =>
    new Promise(
      (answer) => (raw.room.onMessage(Message.datagrams, answer), raw.room.send(Message.datagrams, payload)),
    );
  const connect = ({ path, certificate }) =>
    new (loadWebTransport().WebTransport)(`https://127.0.0.1:${port}${path}`, {
      serverCertificateHashes: [{ algorithm: 'sha-256', value: Buffer.from(certificate, 'hex') }],
    });
  const endOf = (session) => session.closed.catch(() => {});

  const socket = await udpSocket();
  const random = seededRandom(1);
  const garbage = (length) => Uint8Array.from({ length }, () => 256 * random());
  for (let length = 0; length < 1500; length += 15) socket.send(garbage(length), Number(port), '127.0.0.1');

  const ticket = await askTicket({ address: 'not one' });
  await endOf(connect({ ...ticket, path: '/guess' }));
  const session = connect(ticket);
  await session.ready;
  await endOf(connect(ticket));
  const writer = session.datagrams.writable.getWriter();
  for (const length of [0, 1, 7, 300, 1150]) await writer.write(garbage(length));
  await session.createUnidirectionalStream();
  await endOf(session);

  await stepUntil(ann, await joinAs(`http://127.0.0.1:${port}`, 'a', 'bea'), () => isOnDatagrams(ann));
  for (let request = 0; request < 30; request++) raw.room.send(Message.datagrams, true);
  await expect.poll(() => raw.closeCode, SOON).toBe(4429);
});

test('a session that fails, as when its client vanishes, does not end the server', async () => {
  const { WebTransportServer } = loadWebTransport();
  const onEvent = vi.spyOn(WebTransportServer.prototype, 'onEvent');
  onTestFinished(() => onEvent.mockRestore());
  const { url } = await serve();
  const ann = await joinWithDatagrams(url, 'ann');
  await vi.waitUntil(() => isOnDatagrams(ann), SOON);
  // What the library's thread reports after 30 s of silence.
  const [{ session }] = onEvent.mock.calls.find(([{ type }]) => type === 'serverReady');
  onEvent.mock.contexts[0].onEvent({ type: 'error', session, message: 'connection timed out' });
  await stepUntil(ann, await joinAs(url, 'a', 'bea'), () => true);
  expect((await readMetrics(url)).kinroom_datagram_clients).toBe(0);
});

test('a client whose WebSocket stalls gets the place of one that loses nothing', async () => {
  const forwarder = await startForwarder();
  const { url } = await serve({ limits: { datagramClients: 1 }, datagramAddress: forwarder.address });
  forwarder.port = Number(new URL(url).port);
  const ann = await joinWithDatagrams(url, 'ann');
  await vi.waitUntil(() => isOnDatagrams(ann), SOON);
  const proxy = await startProxy(url);
  const bea = await joinWithDatagrams(proxy.url, 'bea');
  await expect.poll(async () => (await readMetrics(url)).kinroom_datagram_waiting_clients, SOON).toBe(1);
  const stalls = setInterval(() => proxy.stall('up', 150), 400);
  onTestFinished(() => clearInterval(stalls));
  await stepUntil(ann, bea, () => isOnDatagrams(bea));
});

test('with its UDP port taken, with datagrams off or without the library, a server offers none', async () => {
  async function warningsOf(options, port) {
    const { server, url, lines } = await serve(options, '127.0.0.1', port);
    const { session } = await joinAs(url, 'a', 'ann');
    expect(session.connection.link.welcome.datagrams).toBeUndefined();
    await session.close();
    await server.close();
    return lines.map(({ cause }) => cause);
  }
  expect(await warningsOf({}, (await udpSocket()).address().port)).toEqual([
    expect.stringContaining('in use'),
  ]);
  expect(await warningsOf({ datagrams: false })).toEqual([]);
  loadWebTransport.mockImplementationOnce(() => {
    throw new Error('it is not installed');
  });
  expect(await warningsOf({})).toEqual(['it is not installed']);
  for (const datagramAddress of ['', 'https://example.com', 'example.com:0', 'example.com:70000', '::1'])
    expect(() => createServer({ datagramAddress })).toThrow('datagramAddress must look like');
});

test('bots without the library say so once, and a bot may decline datagrams', async () => {
  const { url } = await serve();
  await expect(Bot.join({ url, room: 'a', datagrams: 'no' })).rejects.toThrow('true or false');
  onTestFinished(() => loadWebTransport.mockReset());
  loadWebTransport.mockImplementation(() => {
    throw new Error('it is not installed');
  });
  const warn = vi.fn();
  const [ann, bea] = [await joinAs(url, 'a', 'ann'), await joinAs(url, 'a', 'bea')];
  for (const { session } of [ann, bea]) useDatagrams(session, warn);
  const bot = await Bot.join({ url, room: 'a', datagrams: false });
  onTestFinished(() => bot.leave());
  await stepUntil(ann, bea, () => true);
  expect(warn.mock.calls).toEqual([[expect.stringContaining('it is not installed')]]);
  expect(bot.stats).toMatchObject({ transport: 'websocket', loss: undefined });
});

test('across a real link that loses packets, bots use datagrams, and all exit once UDP is blocked', async ({
  skip,
}) => {
  const whyNot = whyNoLink();
  skip(whyNot !== undefined, whyNot);
  const link = await openLink({ delay: 10 });
  onTestFinished(() => link.close());
  function start(side, script, ...args) {
    const child = spawn(
      ...link.command(side, process.execPath, [resolve(import.meta.dirname, script), ...args]),
      {
        env: { ...process.env, SKIP_LOBBY_BUILD: '1' },
      },
    );
    onTestFinished(() => void child.kill('SIGKILL'));
    return { child, lines: createInterface(child.stdout), exit: once(child, 'exit') };
  }
  const server = start('server', '../../scripts/kinroom.ts', 'serve', '--host', '0.0.0.0');
  await once(server.lines, 'line');
  const bots = start('client', '../support/datagram-bot.ts', `http://${link.serverAddress}:2567`);
  let report = {};
  bots.lines.on('line', (line) => (report = JSON.parse(line)));
  await expect
    .poll(() => [report.walker?.transport, report.watcher?.transport], SOON)
    .toEqual(['datagrams', 'datagrams']);
  await link.set({ loss: 0.1 });
  await expect.poll(() => report.watcher.loss, SOON).toBeGreaterThan(0.01);

  await link.set({ loss: 0, blocksUdp: true });
  const places = new Set();
  await vi.waitUntil(() => places.add(String(report.hips)).size > 5, SOON);
  bots.child.stdin.end();
  expect(await bots.exit).toEqual([0, null]);
  server.child.kill();
  expect(await server.exit).toEqual([0, null]);
});
