// The uWebSockets transport installs only from a git URL. This stands in for it with the same shape, over `ws`.
import { EventEmitter } from 'node:events';
import { connectClientToRoom, enqueueClientRaw, matchMaker } from '@colyseus/core';
import { WebSocketClient, WebSocketTransport } from '@colyseus/ws-transport';
import { AvatarRoom } from '@kinroom/room-server';
import { defineRoom } from 'colyseus';
import { expect, test } from 'vitest';
import { joinAs } from '../support/clients.ts';
import { standingAt } from '../support/poses.ts';
import { startProxy } from '../support/proxy.ts';
import { useStockApp } from '../support/stock-app.ts';

const [OPEN, CLOSING, CLOSED] = [1, 2, 3];

/** Its `ref` is a bare emitter, it reports a close at once, and its socket throws once closed. */
class BareClient {
  state = 0;
  readyState = OPEN;
  _enqueuedMessages = [];
  ref = new EventEmitter();
  #socket;

  constructor(sessionId, socket) {
    this.sessionId = sessionId;
    this.#socket = socket;
    const getBufferedAmount = () => {
      if (this.readyState === CLOSED) throw new Error('Invalid access of closed uWS.WebSocket');
      return socket.bufferedAmount;
    };
    this.ref.ws = { getBufferedAmount };
    socket.on('close', (code) => this.#closed(code));
    socket.on('message', (bytes) => {
      const lent = Buffer.from(bytes);
      this.ref.emit('message', lent);
      lent.fill(255);
    });
  }

  send(...values) {
    WebSocketClient.prototype.send.apply(this, values);
  }

  enqueueRaw(bytes, options) {
    enqueueClientRaw(this, bytes, options);
  }

  raw(bytes) {
    if (this.readyState === OPEN) this.#socket.send(bytes);
  }

  leave(code, reason) {
    if (this.readyState !== OPEN) return;
    this.readyState = CLOSING;
    if (code === undefined) this.#socket.terminate();
    else this.#socket.close(code, reason);
    this.#closed(code ?? 1006);
  }

  #closed(code) {
    if (this.readyState === CLOSED) return;
    this.readyState = CLOSED;
    this.ref.emit('close', code);
  }
}

class BareTransport extends WebSocketTransport {
  async onConnection(socket, request) {
    const { pathname, searchParams } = new URL(request.url, 'ws://server');
    const room = matchMaker.getLocalRoomById(pathname.split('/').at(-1));
    const client = new BareClient(searchParams.get('sessionId'), socket);
    await connectClientToRoom(room, client, {}, { reconnectionToken: searchParams.get('reconnectionToken') });
  }
}

const dropped = [];
class Watched extends AvatarRoom.configure({ limits: { burstSeconds: 1, messagesPerSecond: 1000 } }) {
  onDrop(client) {
    dropped.push(this.credentialsOf(client).name);
  }
}
const app = useStockApp({ kinroom: defineRoom(Watched) }, { pingInterval: 0 }, BareTransport);

test('a client that stops reading is dropped, and the room goes on', async () => {
  const proxy = await startProxy(app.url);
  const [ann, bo] = await Promise.all(['ann', 'bo'].map((name) => joinAs(app.url, 'r', name)));
  const asleep = await joinAs(proxy.url, 'r', 'asleep');
  await asleep.session.connection.flush();
  proxy.vanish();
  let x = 0;
  const walk = setInterval(() => ann.send(standingAt((x += 0.001))), 33);
  await expect.poll(() => dropped).toEqual(['asleep']);
  clearInterval(walk);
  ann.send(standingAt(2));
  await expect.poll(() => bo.lastX('ann')).toBeCloseTo(2, 2);
});
