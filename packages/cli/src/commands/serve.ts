import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  DEFAULT_PORT,
  createServer,
  createToken,
  type RoomServer,
  type ServerOptions,
} from '@kinroom/room-server';
import { OptionError, createLog, stderrQueue, writeToStderr } from '@kinroom/room-server/settings';
import { hostBots } from '../bots/host-bots.ts';
import type { Args, Command } from '../command.ts';
import { openLan } from '../serving/lan.ts';
import {
  DEFAULT_DRAIN_SECONDS,
  SERVE_FLAGS,
  readOptions,
  sourceOf,
  unknownVariables,
} from '../serving/settings.ts';
import { interruption, queueOutput } from '../terminal.ts';

const LISTEN_CAUSES: Record<string, string> = {
  EADDRINUSE: 'the port is in use; choose another with --port',
  EACCES: 'permission denied; choose a port above 1023',
  EADDRNOTAVAIL: 'this machine has no such address; see --host',
  ENOTFOUND: 'there is no such host; see --host',
};
const BOT_ROOM = 'lobby';
/** The life of a bot's token. It is long because bots rejoin with it for as long as the process runs. */
const BOT_TOKEN_SECONDS = 365 * 86_400;
/** RFC 7518 asks for this many bytes of key for HS256. */
const SOUND_SECRET_BYTES = 32;
/** One signal can arrive twice: from the terminal, and passed on by npm. */
const ECHO_MS = 300;

/** A built folder that has this file: beside this code once it is built, and in dist/ when it runs from source. */
function builtFolder(name: string, file: string): string | undefined {
  return ['..', '../../../../dist']
    .map((path) => resolve(import.meta.dirname, path, name))
    .find((folder) => existsSync(resolve(folder, file)));
}

/** The lobby, and the client's files for a page that has no copy of its own. */
function pages(): Pick<ServerOptions, 'staticDir' | 'routes'> {
  const client = builtFolder('web', 'aframe.js');
  return {
    staticDir: builtFolder('lobby', 'index.html'),
    routes: client === undefined ? {} : { 'GET /client': { staticDir: client } },
  };
}

function withSource(args: Args, cause: OptionError): Error {
  return new Error(`${sourceOf(args, cause.option)} ${cause.problem}`, { cause });
}

function checkedServer(args: Args, options: ServerOptions): RoomServer {
  try {
    return createServer(options);
  } catch (cause) {
    throw cause instanceof OptionError ? withSource(args, cause) : cause;
  }
}

async function listen(server: RoomServer, args: Args, host: string): Promise<string> {
  const port = args.whole('port', 0, 65_535) ?? DEFAULT_PORT;
  try {
    return await server.listen(port, host);
  } catch (cause) {
    if (cause instanceof OptionError) throw withSource(args, cause);
    const { code = '', syscall, message } = cause as NodeJS.ErrnoException;
    if (syscall === 'listen' || syscall === 'getaddrinfo')
      throw new Error(`cannot listen on ${host}:${port}: ${LISTEN_CAUSES[code] ?? message}`, { cause });
    throw args.has('redis') || args.has('redis-file')
      ? new Error(`${sourceOf(args, 'redis')}: ${message}`, { cause })
      : cause;
  }
}

async function inviteBots(server: RoomServer, url: string, count: number, options: ServerOptions) {
  const { secret, tls, trustProxy, redis } = options;
  const isDirect = url.startsWith('http://127.0.0.1:') && !tls && !trustProxy && !redis;
  // Blocks and bans go by identity, so each has its own.
  const tokenFor = secret
    ? (bot: number) =>
        createToken({ secret, room: BOT_ROOM, identity: `bot:${bot}`, seconds: BOT_TOKEN_SECONDS })
    : undefined;
  try {
    return await hostBots(isDirect ? url : await server.listenLocally(), BOT_ROOM, count, tokenFor);
  } catch (cause) {
    await server.close();
    throw new Error(`--bots: ${(cause as Error).message}`, { cause });
  }
}

/** As a container's first process, Node would ignore a signal that has no handler. */
function endOnNextSignal(): void {
  const end = (): never => process.exit(0);
  setTimeout(() => process.once('SIGINT', end).once('SIGTERM', end), ECHO_MS).unref();
}

export const serve: Command = {
  summary: 'Hosts rooms, the lobby at /, /healthz and /metrics on one port, until Ctrl-C or SIGTERM.',
  flags: SERVE_FLAGS,
  isLive: true,
  async run(args) {
    queueOutput(process.stdout);
    stderrQueue().takeOver(process.stderr);
    const options = readOptions(args);
    const bots = args.whole('bots', 0, 50) ?? 0;
    const drainSeconds = args.whole('drain-seconds', 0, 86_400) ?? DEFAULT_DRAIN_SECONDS;
    // The log waits until the start has succeeded, so that a failed one prints only its cause.
    let held: string[] | undefined = [];
    const writeLog = (line: string): void => {
      if (held) held.push(line);
      else writeToStderr(line);
    };
    const log = createLog(options.logLevel ?? 'info', writeLog);
    if (options.secret && Buffer.byteLength(options.secret) < SOUND_SECRET_BYTES)
      log.write(
        'warn',
        `the secret is short enough to guess from a token; use ${SOUND_SECRET_BYTES} random bytes`,
      );
    for (const name of unknownVariables())
      log.write('warn', 'a variable names no setting', { variable: name });

    const lan = args.has('lan') ? await openLan(args, options) : undefined;
    if (lan) options.tls = lan.tls;
    const server = checkedServer(args, { ...options, ...pages(), writeLog });
    const stop = interruption();
    const url = await listen(server, args, lan?.host ?? args.text('host') ?? '127.0.0.1');
    const dismissBots = bots > 0 ? await inviteBots(server, url, bots, options) : undefined;
    console.log((await lan?.invitation(url)) ?? `kinroom is serving at ${url}`);
    held.forEach(writeToStderr);
    held = undefined;

    if (!stop.aborted) await once(stop, 'abort');
    endOnNextSignal();
    await Promise.all([dismissBots?.(), server.drain(drainSeconds)]);
    log.write('info', 'stopped');
  },
};
