import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { joinAs } from '../support/clients.ts';
import { standingAt } from '../support/poses.ts';

const [PAUSE, RESUME] = ['\x13', '\x11'];
const PATIENTLY = { timeout: 30_000 };

/** Runs the command on a real terminal, which util-linux's `script` makes. */
function onTerminal(args) {
  const command = `echo pid $$; exec "$NODE" "$SCRIPT" ${args}`;
  const SCRIPT = resolve(import.meta.dirname, '../../scripts/kinroom.ts');
  const env = { ...process.env, SHELL: '/bin/sh', NODE: process.execPath, SCRIPT, SKIP_LOBBY_BUILD: '1' };
  const child = spawn('script', ['-qfec', command, '/dev/null'], { env });
  const terminal = {
    text: '',
    exit: once(child, 'exit').then(([code]) => code),
    type: (keys) => new Promise((done) => child.stdin.write(keys, done)),
    signal: (name) => process.kill(Number(/pid (\d+)/.exec(terminal.text)[1]), name),
    shows: (pattern) => expect.poll(() => terminal.text, PATIENTLY).toMatch(pattern),
  };
  child.stdout.on('data', (data) => (terminal.text += data));
  onTestFinished(() => {
    if (child.exitCode === null) terminal.signal('SIGKILL');
  });
  return terminal;
}

test.skipIf(process.platform !== 'linux')(
  'serve and bridge go on, and can stop, while their terminal is paused',
  async () => {
    const serve = onTerminal('serve --port 0 --no-datagrams --drain-seconds 0');
    await serve.shows(/"listening"/);
    const url = /http:\/\/[\d.:]+/.exec(serve.text)[0];
    const bridge = onTerminal(`bridge --url ${url} --room r --host 127.0.0.1 --no-live-link --vmc-port 0`);
    await bridge.shows(/waiting/);
    await Promise.all([serve.type(PAUSE), bridge.type(PAUSE)]);

    const [ann, bo] = await Promise.all(['ann', 'bo'].map((name) => joinAs(url, 'r', name)));
    ann.send(standingAt(2));
    await expect.poll(() => bo.lastX('ann'), PATIENTLY).toBeCloseTo(2, 1);
    // It clears its status line before it leaves.
    bridge.signal('SIGTERM');
    await expect.poll(() => bo.events, PATIENTLY).toContain('leave Performer');
    expect(serve.text).not.toContain('"ann"');
    await serve.type(RESUME);
    await serve.shows(/"name":"ann"/);

    await serve.type(PAUSE);
    await bo.session.close();
    serve.signal('SIGTERM');
    expect(await Promise.all([serve.exit, bridge.exit])).toEqual([0, 0]);
  },
);
