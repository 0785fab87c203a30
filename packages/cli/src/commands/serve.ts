import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { DEFAULT_PORT, createServer } from '@kinroom/room-server';
import { hostBots } from '../bots/company.ts';
import type { Command } from '../command.ts';
import { interruption } from '../terminal.ts';

const LISTEN_CAUSES: Record<string, string> = {
  EADDRINUSE: 'the port is in use; choose another with --port',
  EACCES: 'permission denied; choose a port above 1023',
  EADDRNOTAVAIL: 'this machine has no such address',
};

/** Beside this code once it is built, and in the build's folder when it runs from source. */
function lobbyFolder(): string | undefined {
  return ['../lobby', '../../../../dist/lobby']
    .map((path) => resolve(import.meta.dirname, path))
    .find((folder) => existsSync(resolve(folder, 'index.html')));
}

export const serve: Command = {
  summary: 'Hosts rooms, the lobby at /, /healthz and /metrics on one port, until Ctrl-C.',
  flags: {
    port: { value: 'N', help: `${DEFAULT_PORT} by default; 0 picks a free one` },
    host: {
      value: 'H',
      help: 'the address to listen on; by default 127.0.0.1, which only this machine reaches',
    },
    wardrobe: { value: 'DIR', help: 'a folder from kinroom pack, in place of the built-in wardrobe' },
    'avatar-origin': {
      value: 'O',
      help: 'lets members wear avatars by URL from an origin, like https://example.com; give it once for each',
      repeats: true,
    },
    bots: { value: 'N', help: 'how many bots keep the room "lobby" company; none by default' },
  },
  async run(args) {
    const port = args.whole('port', 0, 65_535) ?? DEFAULT_PORT;
    const host = args.text('host') || undefined;
    const bots = args.whole('bots', 0, 50) ?? 0;
    const stop = interruption();
    const server = createServer({
      staticDir: lobbyFolder(),
      wardrobeDir: args.text('wardrobe'),
      avatarOrigins: args.texts('avatar-origin'),
    });
    const url = await server.listen(port, host).catch((error: NodeJS.ErrnoException) => {
      throw new Error(
        `cannot listen on ${host ?? '127.0.0.1'}:${port}: ${LISTEN_CAUSES[error.code ?? ''] ?? error.message}`,
      );
    });
    const dismissBots = await hostBots(
      url.replace('//0.0.0.0', '//127.0.0.1').replace('[::]', '[::1]'),
      'lobby',
      bots,
    );
    console.log(`kinroom is serving at ${url}`);
    if (!stop.aborted) await once(stop, 'abort');
    await dismissBots();
    await server.close();
  },
};
