import { Message } from '@kinroom/core';
import { AvatarRoom, createServer } from '@kinroom/room-server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { joinAs, joinRaw } from '../support/clients.ts';
import { JOIN_PATH, reserve, openSocket, readMetrics, socketPath, upgradeStatus } from '../support/host.ts';
import { standingAt } from '../support/poses.ts';
import { startProxy } from '../support/proxy.ts';

const SOON = { timeout: 15_000 };

async function host(options = {}, address = '127.0.0.1') {
  const log = [];
  const server = createServer({ writeLog: (line) => log.push(JSON.parse(line)), ...options });
  onTestFinished(() => server.close());
  return { server, log, url: (await server.listen(0, address)).replace('0.0.0.0', '127.0.0.1') };
}

const statusOf = async (url, headers = {}) => (await fetch(url, { headers })).status;
const refusals = async (url, reason, headers = {}) =>
  (await readMetrics(url, headers))[`kinroom_refusals_total{reason="${reason}"}`];
const from = (address) => ({ 'x-forwarded-for': address });

describe('origins', () => {
  const origins = ['https://App.example:443/'];

  test('a listed page, an own page and a client that is no page may join', async () => {
    const { url } = await host({ origins });
    for (const headers of [{ origin: 'https://app.example' }, { origin: url }, {}]) {
      const reservation = await reserve(url, 'a', headers);
      expect(reservation.headers.get('access-control-allow-origin')).toBe(headers.origin ?? '*');
      expect(reservation.headers.get('access-control-allow-credentials')).toBe('true');
      expect(await upgradeStatus(url, socketPath(reservation.body), headers)).toBe(101);
    }
    const headers = { origin: 'https://app.example', 'access-control-request-headers': 'authorization' };
    const preflight = await fetch(url + JOIN_PATH, { method: 'OPTIONS', headers });
    expect(preflight.status).toBe(204);
    expect(preflight.headers.get('access-control-allow-headers')).toBe('authorization');
  });

  test('any other page can read why it is refused, makes no room and gets no socket', async () => {
    const { url } = await host({ origins });
    const others = ['https://app.example.org', 'http://app.example', 'null', 'http://127.0.0.1:1'];
    for (const origin of others) {
      const { status, body, headers } = await reserve(url, 'a', {
        origin,
        'x-forwarded-host': '127.0.0.1:1',
      });
      expect([status, body.error]).toEqual([406, expect.stringContaining(origin)]);
      expect(headers.get('access-control-allow-origin')).toBe(origin);
    }
    expect((await readMetrics(url)).kinroom_rooms).toBe(0);
    const { body: reservation } = await reserve(url, 'a');
    expect(await upgradeStatus(url, socketPath(reservation), { origin: others[0] })).toBe(406);
    expect(await refusals(url, 'origin')).toBe(others.length + 1);
  });
});

describe('joins per address', () => {
  const limits = { joinsPerMinute: 2 };

  test('behind a declared proxy each client has its own allowance, which it cannot forge', async () => {
    const { url } = await host({ limits, trustProxy: ['loopback'] });
    const statuses = async (...addresses) => {
      const all = [];
      for (const address of addresses) all.push((await reserve(url, 'a', address && from(address))).status);
      return all;
    };
    expect(await statuses('192.0.2.1', '::ffff:192.0.2.1', '192.0.2.9, 192.0.2.1')).toEqual([200, 200, 429]);
    expect(await statuses('2001:db8::1', '2001:db8::2', '2001:db8::3', '2001:db8:0:1::1')).toEqual([
      200, 200, 429, 200,
    ]);
    expect(await statuses(undefined, undefined, undefined)).toEqual([200, 200, 429]);
    const { body, headers } = await reserve(url, 'a', from('192.0.2.1'));
    expect(body.error).toMatch(/too many joins/);
    expect(Number(headers.get('retry-after'))).toBeGreaterThan(0);

    const request = { method: 'POST', headers: from('192.0.2.1'), body: '{"reconnectionToken":"x"}' };
    const reconnect = async () => (await fetch(`${url}/matchmake/reconnect/gone`, request)).status;
    expect([await reconnect(), await reconnect(), await reconnect()]).toEqual([522, 522, 429]);
    const sockets = await Promise.all(
      Array.from({ length: 12 }, () => upgradeStatus(url, '/', from('192.0.2.1'))),
    );
    expect(sockets).toContain(101);
    expect(sockets).toContain(429);
  });

  test('by default 500 get reservations in one room from loopback, whatever they say of their address', async () => {
    const { url } = await host();
    const reservations = [];
    while (reservations.length < 500)
      reservations.push(
        ...(await Promise.all(Array.from({ length: 50 }, () => reserve(url, 'a', from('192.0.2.1'))))),
      );
    expect(new Set(reservations.map(({ status }) => status))).toEqual(new Set([200]));
    expect(new Set(reservations.map(({ body }) => body.roomId)).size).toBe(1);
  });
});

test('no more rooms than the limit are made when many ask at once', async () => {
  class Slow extends AvatarRoom {
    async onCreate(options) {
      await new Promise((resolve) => setTimeout(resolve, 50));
      await super.onCreate(options);
    }
  }
  const { url, log } = await host({ room: Slow, limits: { rooms: 3 } });
  const first = await joinAs(url, 'first', 'ann');
  const asked = await Promise.all(Array.from({ length: 12 }, (_, room) => reserve(url, `room ${room}`)));
  expect(asked.filter(({ status }) => status === 200)).toHaveLength(2);
  expect(asked.filter(({ status, body }) => status === 503 && /another room/.test(body.error))).toHaveLength(
    10,
  );
  expect(await refusals(url, 'unavailable')).toBe(10);
  expect(log.filter(({ level }) => level === 'error')).toEqual([]);
  await first.session.close();
  await expect.poll(async () => (await reserve(url, 'next')).status, SOON).toBe(200);
});

test("an option left undefined does not undo a subclass's secret", async () => {
  const { url } = await host({ room: AvatarRoom.configure({ secret: 'kept' }), secret: undefined });
  expect((await reserve(url, 'a')).status).toBe(401);
});

test('a message past the size limit closes its own socket, quietly', async () => {
  const { url, log } = await host({ limits: { messageBytes: 8192 } });
  const [large, fits] = [await joinRaw(url, 'a', 'large'), await joinRaw(url, 'a', 'fits')];
  large.room.send(Message.ack, 'x'.repeat(9000));
  fits.room.send(Message.ack, 'x'.repeat(8000));
  await expect.poll(() => large.closeCode, SOON).toBe(1009);
  await new Promise((resolve) => fits.room.ping(resolve));
  expect(await refusals(url, 'request')).toBe(1);
  expect(log).toEqual([]);
});

test('a socket that names no reservation is echoed only a little', async () => {
  const { url } = await host();
  const socket = new WebSocket(url.replace('http', 'ws'));
  let echoes = 0;
  socket.addEventListener('message', () => echoes++);
  await new Promise((resolve) => socket.addEventListener('open', resolve));
  for (let i = 0; i < 2000; i++) socket.send(Uint8Array.of(0));
  await new Promise((resolve) => socket.addEventListener('close', resolve));
  expect(echoes).toBeLessThan(200);
});

test("a client's unreadable message is not logged as the server's error", async () => {
  const { url, log } = await host();
  const bad = await joinRaw(url, 'a', 'bad');
  bad.room.connection.send(Uint8Array.of(13, Message.ack, 1, 2));
  await expect.poll(() => bad.closeCode, SOON).toBeDefined();
  expect(log).toEqual([]);
});

test('malformed requests get short answers, and no stack', async () => {
  const { url, log } = await host({ staticDir: import.meta.dirname });
  const post = async (path, body) => {
    const response = await fetch(url + path, { method: 'POST', body });
    expect(await response.text()).not.toMatch(/node_modules/);
    return response.status;
  };
  expect(await post(JOIN_PATH, '{"room":')).toBe(400);
  expect(await post(JOIN_PATH, 'null')).toBe(400);
  expect(await post(JOIN_PATH, JSON.stringify({ name: 'x'.repeat(17_000) }))).toBe(413);
  expect(await post('/matchmake/create/kinroom', '{}')).toBe(400);
  expect(await post('/matchmake/joinOrCreate/%E0%A4%A', '{}')).toBe(400);
  expect(await statusOf(`${url}/%E0%A4%A`)).toBe(404);
  expect(await upgradeStatus(url, '*')).toBe(400);
  await upgradeStatus(url, '/a/constructor?sessionId=x');
  expect(await statusOf(`${url}/healthz`)).toBe(200);
  expect(log.length).toBeLessThan(2);
});

test('with no wardrobe hosted, asking whether there is one is no error', async () => {
  const { url } = await host({});
  expect(await statusOf(`${url}/wardrobe/wardrobe.json?optional`)).toBe(204);
  expect(await statusOf(`${url}/wardrobe/wardrobe.json`)).toBe(404);
});

test('connections that are silent, slow or idle are closed, and members are not', async () => {
  const { url } = await host({ requestSeconds: 1 });
  const ann = await joinRaw(url, 'a', 'ann');
  const head = `POST ${JOIN_PATH} HTTP/1.1\r\nHost: x\r\n`;
  const texts = [
    '',
    `${head}X-Slow: `,
    `${head}Content-Length: 9000\r\n\r\n`,
    'GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n',
  ];
  const sockets = await Promise.all(texts.map((text) => openSocket(url, text)));
  const drip = setInterval(() => [1, 2].forEach((at) => sockets[at].socket.write('a')), 100);
  onTestFinished(() => clearInterval(drip));
  expect((await Promise.all(sockets.map(({ closed }) => closed)))[3]).toMatch(
    /200 OK[^]*Keep-Alive: timeout=6\r/,
  );
  await new Promise((resolve) => ann.room.ping(resolve));
  expect(ann.closeCode).toBeUndefined();
});

describe('metrics', () => {
  test("count members, bytes and ticks, through a plain TCP proxy, and hold no one's text", async () => {
    const { url } = await host();
    const proxy = await startProxy(url);
    const [ann, bob] = [await joinAs(proxy.url, 'hush', 'hush-a'), await joinAs(proxy.url, 'hush', 'hush-b')];
    await expect.poll(() => (ann.send(standingAt(1)), bob.lastX('hush-a')), SOON).toBeCloseTo(1, 1);
    const metrics = await readMetrics(url);
    expect(metrics).toMatchObject({ kinroom_members: 2, kinroom_rooms: 1, kinroom_connections: 2 });
    for (const name of ['received_bytes_total', 'sent_bytes_total', 'tick_seconds_count'])
      expect(metrics[`kinroom_${name}`], name).toBeGreaterThan(0);
    expect(metrics).toHaveProperty('kinroom_skipped_listeners_total');
    expect(metrics.process_resident_memory_bytes).toBeGreaterThan(0);
    expect(Object.keys(metrics).join()).not.toContain('hush');
    await Promise.all([ann.session.close(), bob.session.close()]);
    await expect.poll(() => readMetrics(url), SOON).toMatchObject({ kinroom_members: 0, kinroom_rooms: 0 });
  });

  test('are for direct requests from loopback, and for no page', async () => {
    const { url } = await host();
    for (const headers of [from('127.0.0.1'), { forwarded: 'for=192.0.2.1' }, { 'x-real-ip': '192.0.2.1' }])
      expect(await statusOf(`${url}/metrics`, headers)).toBe(403);
    const response = await fetch(`${url}/metrics`, { headers: { origin: 'https://app.example' } });
    expect(response.headers.has('access-control-allow-origin')).toBe(false);
  });

  test('need the token once a proxy is declared', async () => {
    const { url } = await host({ trustProxy: ['loopback'], metricsToken: 'right' });
    expect(await statusOf(`${url}/metrics`)).toBe(403);
    expect(await statusOf(`${url}/metrics`, { authorization: 'Bearer wrong' })).toBe(403);
    expect(await statusOf(`${url}/metrics`, { authorization: 'Bearer right' })).toBe(200);
  });

  test('can be made public', async () => {
    const { url } = await host({ publicMetrics: true });
    expect(await statusOf(`${url}/metrics`, from('192.0.2.1'))).toBe(200);
  });
});

test.each([
  [{}, '127.0.0.1', false],
  [{}, '0.0.0.0', true],
  [{ trustProxy: ['loopback'] }, '127.0.0.1', true],
  [{ secret: 's' }, '0.0.0.0', false],
  [{ authenticate: () => undefined }, '0.0.0.0', false],
])('with %j on %s, it says that it is open: %s', async (options, address, isOpen) => {
  const { log } = await host(options, address);
  expect(log.map(({ level, msg }) => `${level} ${msg.split(':')[0]}`)).toEqual(
    isOpen ? ['warn this server is open'] : [],
  );
});

test('a stranger cannot flood the log', async () => {
  const { url, log, server } = await host({ origins: [], logLevel: 'info' });
  await Promise.all(Array.from({ length: 100 }, () => reserve(url, 'a', { origin: 'x'.repeat(5000) })));
  await server.close();
  const lines = log.filter(({ msg }) => msg === 'request refused');
  const leftOut = log.filter(({ event }) => event === 'request refused');
  expect(lines.length).toBeLessThanOrEqual(60);
  expect(JSON.stringify(lines[0]).length).toBeLessThan(600);
  expect(leftOut.reduce((sum, { count }) => sum + count, lines.length)).toBe(100);
});

test('a server that could not listen can try another port', async () => {
  const { url } = await startProxy('http://127.0.0.1:1');
  const server = createServer();
  onTestFinished(() => server.close());
  await expect(server.listen(Number(new URL(url).port))).rejects.toMatchObject({ code: 'EADDRINUSE' });
  expect((await reserve(await server.listen(0), 'a')).status).toBe(200);
});
