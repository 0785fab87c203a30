// A screen, a speaker and a microphone, all in software, for browsers that need a desktop.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { vi } from 'vitest';
import { PULSEAUDIO, XVFB } from '../../scripts/engines.ts';
import { findProgram } from '../../scripts/programs.ts';

export function startProgram(command, args, env) {
  const child = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'ignore'] });
  const exit = once(child, 'exit');
  return { stdout: child.stdout, exit, stop: () => (child.kill(), exit) };
}

export async function startDesktop() {
  const home = mkdtempSync(join(tmpdir(), 'kinroom-desktop-'));
  const [pulseaudio, socket] = [findProgram(PULSEAUDIO), join(home, 'pulse.sock')];
  const env = { PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home, PULSE_SERVER: `unix:${socket}` };
  const modules = [
    'null-sink sink_name=speaker',
    'null-sink sink_name=mouth',
    'remap-source master=mouth.monitor source_name=microphone',
    `native-protocol-unix socket=${socket} auth-anonymous=1`,
  ].map((module) => `--load=module-${module}`);
  const screen = startProgram(
    findProgram(XVFB),
    '-displayfd 1 -nolisten tcp -screen 0 900x700x24'.split(' '),
    env,
  );
  const running = [screen, startProgram(pulseaudio, ['-n', '--exit-idle-time=-1', ...modules], env)];
  env.DISPLAY = `:${String(await once(screen.stdout, 'data')).trim()}`;
  await vi.waitUntil(() => existsSync(socket), { timeout: 30_000 });
  const tool = (name, ...args) => startProgram(join(dirname(pulseaudio), name), args, env);

  const recorder = tool('parec', '--device=speaker.monitor', '--format=u8', '--latency-msec=100');
  running.push(recorder);
  const desktop = {
    env,
    /** How many samples have come out of the speaker at over a thirtieth of its full scale. */
    loudSamples: 0,
    /** Plays a WAV file into the microphone. */
    say: (file) => tool('paplay', '--device=mouth', file).exit,
    async stop() {
      await Promise.all(running.map(({ stop }) => stop()));
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  recorder.stdout.on('data', (samples) => {
    desktop.loudSamples += samples.filter((sample) => Math.abs(sample - 128) > 4).length;
  });
  return desktop;
}
