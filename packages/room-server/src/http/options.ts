import { X509Certificate, createPrivateKey } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { readOrigin } from '@kinroom/core';
import proxyAddr from 'proxy-addr';
import type { AvatarRoom } from '../room/avatar-room.ts';
import { checkRedisUrl, readPublicAddress } from '../cluster/addresses.ts';
import type { LogLevel } from '../config/monitor.ts';
import type { RoomSettings } from '../config/room-settings.ts';
import { readDatagramAddress } from '../datagrams/address.ts';
import { readBucketUrl } from '../store/s3-store.ts';
import { LOG_LEVELS } from './log.ts';
import type { AppRoutes } from './route-options.ts';
import type { StoreOptions } from './upload-options.ts';

/**
 * The options of `createServer`. With neither `secret` nor `authenticate`, anyone who reaches it can join.
 * @example
 * ```ts
 * import { createServer } from 'kinroom/server';
 *
 * const server = createServer({
 *   secret,
 *   origins: ['https://example.com'],
 *   limits: { members: 40 },
 *   logLevel: 'info',
 * });
 * ```
 */
export interface ServerOptions extends RoomSettings, StoreOptions {
  /** A subclass to host in place of `AvatarRoom`. */
  room?: typeof AvatarRoom;
  /** A folder of files to serve at `/`. */
  staticDir?: string;
  /** Your own routes, on the same port. They come after kinroom's, and before `staticDir`. */
  routes?: AppRoutes;
  /** The largest body of a request to one of `routes`. @default 100000 */
  routeBodyBytes?: number;
  /** A folder from `kinroom pack`: the wardrobe that members wear, which is served at `/wardrobe`. */
  wardrobeDir?: string;
  /** A copy of MediaPipe's `face_landmarker.task`. A `Webcam` then loads it from this server, not from its makers. */
  faceModel?: string;
  /** The origins whose pages may join, beside the server's own. Any may, if this is not given. */
  origins?: readonly string[];
  /** The proxies whose `X-Forwarded-For` is believed: addresses, subnets, `loopback`, `linklocal`, `uniquelocal`. */
  trustProxy?: readonly string[];
  /** Serves HTTPS with this certificate and key, as PEM text. `cert` holds the whole chain. */
  tls?: { cert: string; key: string };
  /** A URL like `redis://host:6379`. Rooms are shared with the other processes that use it. */
  redis?: string;
  /** With `redis`: the `host[:port][/path]` at which clients reach this process. By default, where it listens. */
  publicAddress?: string;
  /** Whether poses and voice may also come as datagrams, on the UDP port of the same number. @default true */
  datagrams?: boolean;
  /** The `host[:port]` at which clients reach that UDP port. By default, the host and port of their WebSocket. */
  datagramAddress?: string;
  /** A bearer token that opens `/metrics`, which otherwise answers only direct requests from loopback. */
  metricsToken?: string;
  /** Opens `/metrics` to everyone. */
  publicMetrics?: boolean;
  /** How long a request may take to arrive, and a connection may idle. @default 10 */
  requestSeconds?: number;
  /** The least severe level that is logged. @default 'warn' */
  logLevel?: LogLevel | 'silent';
  /** Takes each line of the log, which is JSON, in place of stderr. */
  writeLog?: (line: string) => void;
}

/** A bad option. The name and the problem are kept apart, so that the command line can name its flag instead. */
export class OptionError extends Error {
  readonly option: string;
  readonly problem: string;

  constructor(option: string, problem: string) {
    super(`${option} ${problem}`);
    this.option = option;
    this.problem = problem;
  }
}

function attempt<Result>(option: string, problem: string, read: () => Result): Result {
  try {
    return read();
  } catch {
    throw new OptionError(option, problem);
  }
}

function readOrigins(option: string, texts: readonly string[] | undefined): string[] | undefined {
  const wanted = 'must look like https://example.com, with no path or wildcard';
  return texts?.map((text) =>
    attempt(option, `${wanted}, not ${JSON.stringify(text)}`, () => readOrigin(text)),
  );
}

function checkTls({ cert, key }: { cert: string; key: string }): void {
  const certificate = attempt(
    'tls.cert',
    'holds no certificate in PEM form',
    () => new X509Certificate(cert),
  );
  const privateKey = attempt('tls.key', 'holds no unencrypted private key in PEM form', () =>
    createPrivateKey({ key, passphrase: '' }),
  );
  if (!certificate.checkPrivateKey(privateKey))
    throw new OptionError('tls.key', 'is not the key of the certificate');
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    throw new OptionError('tls.cert', `cannot be used: ${(error as Error).message}`);
  }
}

function checkCluster({ redis, publicAddress }: ServerOptions): void {
  const wantedUrl = 'must look like redis://[user:password@]host:6379[/0], or rediss:// for TLS';
  if (redis !== undefined) attempt('redis', wantedUrl, () => checkRedisUrl(redis));
  if (publicAddress === undefined) return;
  if (redis === undefined) throw new OptionError('publicAddress', 'has no use without Redis');
  attempt('publicAddress', 'must look like host, host:port or host/path', () =>
    readPublicAddress(publicAddress),
  );
}

function checkDatagrams({ datagrams = true, datagramAddress }: ServerOptions): void {
  if (typeof datagrams !== 'boolean') throw new OptionError('datagrams', 'must be true or false');
  if (datagramAddress === undefined) return;
  if (!datagrams) throw new OptionError('datagramAddress', 'has no use with datagrams off');
  attempt('datagramAddress', 'must look like host or host:port, with an IPv6 address in brackets', () =>
    readDatagramAddress(datagramAddress),
  );
}

function checkStoreOptions({ dataDir, s3, approveUpload }: StoreOptions): void {
  if (approveUpload !== undefined && typeof approveUpload !== 'function')
    throw new OptionError('approveUpload', 'must be a function');
  if (s3 === undefined) return;
  if (dataDir !== undefined)
    throw new OptionError('s3', 'is a second store: give it or a data folder, not both');
  attempt('s3', 'must be the URL of a bucket, like https://s3.example.com/BUCKET', () =>
    readBucketUrl(s3.url),
  );
  for (const key of ['accessKey', 'secretKey'] as const)
    if (typeof s3[key] !== 'string' || !s3[key])
      throw new OptionError(`s3.${key}`, 'is needed for an S3 store');
}

/** Throws at the first bad option, and never quotes a secret. Origins come back as browsers spell them. */
export function checkedOptions(options: ServerOptions): ServerOptions {
  const { tls, trustProxy = [], logLevel = 'warn', listenerBudget, requestSeconds, routeBodyBytes } = options;
  for (const name of ['secret', 'metricsToken', 'dataDir'] as const) {
    const value = options[name];
    if (value !== undefined && (typeof value !== 'string' || value.trim() === ''))
      throw new OptionError(name, 'must be text that is not empty');
  }
  for (const [name, value] of Object.entries({ listenerBudget, requestSeconds, routeBodyBytes })) {
    if (value !== undefined && !(Number.isFinite(value) && value > 0))
      throw new OptionError(name, `must be a number above 0, not ${value}`);
  }
  if (options.guests && options.secret === undefined)
    throw new OptionError('guests', "needs a secret, which signs moderators' tokens");
  if (options.publicMetrics && options.metricsToken !== undefined)
    throw new OptionError('publicMetrics', 'would make the metrics token useless; give one or the other');
  if (!LOG_LEVELS.includes(logLevel))
    throw new OptionError('logLevel', `must be one of ${LOG_LEVELS.join(', ')}`);
  for (const proxy of trustProxy) {
    const problem = `must be an address, a subnet, loopback, linklocal or uniquelocal, not ${JSON.stringify(proxy)}`;
    // proxy-addr would read a count of hops, as other servers take it, as the address 0.0.0.1.
    if (/^\d+$/.test(proxy)) throw new OptionError('trustProxy', problem);
    attempt('trustProxy', problem, () => proxyAddr.compile(proxy));
  }
  if (tls) checkTls(tls);
  checkCluster(options);
  checkDatagrams(options);
  checkStoreOptions(options);
  return {
    ...options,
    origins: readOrigins('origins', options.origins),
    avatarOrigins: readOrigins('avatarOrigins', options.avatarOrigins),
  };
}

export function roomSettingsOf(options: ServerOptions): RoomSettings {
  const { secret, limits, listenerBudget, voiceBudget, wardrobe, avatarOrigins, maxAvatarHeight } = options;
  const { minScale, maxScale, spectators, guests } = options;
  const authenticate = options.authenticate?.bind(options);
  return {
    secret,
    guests,
    authenticate,
    limits,
    listenerBudget,
    voiceBudget,
    wardrobe,
    avatarOrigins,
    maxAvatarHeight,
    minScale,
    maxScale,
    spectators,
  };
}
