import { WebSocketTransport } from '@colyseus/ws-transport';
import { defineServer, matchMaker } from 'colyseus';
import { afterAll, beforeAll, expect } from 'vitest';

/** A stock Colyseus app for one test file. `rooms` are from `defineRoom`. */
export function useStockApp(rooms, transportOptions = {}, Transport = WebSocketTransport) {
  const transport = new Transport(transportOptions);
  const app = {
    url: '',
    server: defineServer({ rooms, transport, greet: false, gracefullyShutdown: false }),
    roomOf: ({ room }) => matchMaker.getLocalRoomById(room.roomId),
    countRooms: async (room) => (await matchMaker.query({ room })).length,
  };
  // Colyseus's own dependencies may swallow these, and in an app they end the process.
  const unhandled = [];
  process.on('unhandledRejection', (error) => unhandled.push(error));
  beforeAll(async () => {
    await app.server.listen(0, '127.0.0.1');
    app.url = `http://127.0.0.1:${transport.server.address().port}`;
  });
  afterAll(async () => {
    await app.server.gracefullyShutdown(false);
    transport.server.closeAllConnections();
    expect(unhandled).toEqual([]);
  });
  return app;
}
