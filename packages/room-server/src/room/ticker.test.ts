import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { startTicker } from './ticker.ts';

test('a tick comes after whatever arrived while the process was busy', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connect(server.address().port, '127.0.0.1').setNoDelay();
  const [[socket]] = await Promise.all([once(server, 'connection'), once(client, 'connect')]);
  onTestFinished(() => void (client.destroy(), server.close()));
  let hasRead = false;
  socket.on('data', () => (hasRead = true));
  await new Promise(setImmediate);

  const ticked = new Promise((resolve) =>
    onTestFinished(
      startTicker(
        () => 10,
        () => performance.now(),
        () => resolve(hasRead),
      ),
    ),
  );
  client.write('a frame');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
  expect(await ticked).toBe(true);
});

test.each([
  [3, 4],
  [Infinity, 16],
])('a tick that is asked %d times to give way comes after %d turns of the loop', async (times, turns) => {
  let asked = 0;
  let stop;
  await new Promise((resolve) => {
    stop = startTicker(
      () => 1,
      () => performance.now(),
      resolve,
      () => asked++ < times,
    );
  });
  stop();
  expect(asked).toBe(turns);
});
