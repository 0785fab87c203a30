// What stands in front of a server has error pages of its own, whose statuses mean nothing about the room.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { ColyseusTransport } from '../../packages/solver-worker/src/colyseus/transport.ts';
import { expect, onTestFinished, test } from 'vitest';

const HTML = ['text/html', '<h1>Blocked</h1>'];
const JSON_PAGE = ['application/json', '{"message":"Forbidden"}'];

test.each([
  [200, HTML, 'unavailable'],
  [401, HTML, 'unavailable'],
  [403, HTML, 'unavailable'],
  [403, JSON_PAGE, 'unavailable'],
  [410, HTML, 'unavailable'],
  [522, HTML, 'unavailable'],
  [525, HTML, 'unavailable'],
  [502, HTML, 'unreachable'],
])(
  'a page with the status %i is no refusal, and leaves the kept place alone',
  async (status, [type, body], reason) => {
    const proxy = createServer((_, response) =>
      response.writeHead(status, { 'content-type': type }).end(body),
    );
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => proxy.close().closeAllConnections());
    const transport = new ColyseusTransport(`http://127.0.0.1:${proxy.address().port}`);
    const error = await transport.open({ resumeToken: 'room:token' }, {}).catch((thrown) => thrown);
    expect(error.reason).toBe(reason);
    expect(error.message).toContain(reason === 'unavailable' ? `status ${status}` : 'cannot be reached');
    expect(transport.attempt).toEqual({ wasReserved: false, wasRefused: false, isExpired: false });
  },
);
