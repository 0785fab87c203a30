import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@colyseus/core';
import { JOIN_LOCALLY, ROOM_TYPE, TimeoutError, withTimeout, type LocalHost } from '@kinroom/core';
import type { Cluster } from './cluster/cluster-process.ts';
import { connectCluster } from './cluster/index.ts';
import { checkServerInternals } from './colyseus/check-internals.ts';
import { findOrCreateLocalRoom, localProcess } from './colyseus/matchmaking.ts';
import { refusal } from './colyseus/refusals.ts';
import { GuardedTransport } from './colyseus/transport.ts';
import { joinMonitors } from './config/monitor.ts';
import { admitsAnyone } from './config/room-settings.ts';
import { DatagramPort } from './datagrams/datagram-port.ts';
import { storeOf } from './host-saved-state.ts';
import { prepareUploads } from './host-uploads.ts';
import { isLoopback, networkOf } from './http/addresses.ts';
import { appRoutes } from './http/app-routes.ts';
import { openEndpoint, type HttpEndpoint } from './http/endpoint.ts';
import { colyseusLogger, createLog, writeToStderr } from './http/log.ts';
import { createMetrics } from './http/metrics.ts';
import { checkedOptions, roomSettingsOf, type ServerOptions } from './http/options.ts';
import { RequestGuard } from './http/request-guard.ts';
import { createRoutes, type Health } from './http/routes.ts';
import { handleUpgrade } from './http/upgrade.ts';
import { faceModelRoute } from './http/face-model.ts';
import { openWardrobeFolder } from './http/wardrobe-folder.ts';
import { AvatarRoom } from './room/avatar-room.ts';
import { processLoad } from './room/process-load.ts';
import { RoomQuota } from './room/room-quota.ts';
import { SavedRooms } from './store/saved-rooms.ts';

/** The port that `listen` and `kinroom serve` use if they are given none. */
export const DEFAULT_PORT = 2567;
const LOOPBACK = '127.0.0.1';
const POLL_MS = 20;
/** How long closing waits for rooms and uploads to end, which depends on the app's code, Redis and the store. */
const SHUTDOWN_MS = 3000;
/** How long closing waits for clients to receive the reason. */
const CLOSE_NOTICE_MS = 500;

/**
 * What `createServer` returns. It listens only once: to start again after `close`, create another.
 * @example
 * ```ts
 * import { createServer } from 'kinroom/server';
 *
 * const server = createServer();
 * await server.listen(2567, '0.0.0.0'); // reachable from other machines
 * process.once('SIGTERM', () => server.drain(60));
 * ```
 */
export interface RoomServer {
  /** Starts the server, by default at `127.0.0.1:2567`. Port 0 picks a free one. Resolves to the server's URL. */
  listen(port?: number, host?: string): Promise<string>;
  /** After `listen`: a second, plain port on loopback, for bots that would not get past TLS or a proxy's rules. */
  listenLocally(): Promise<string>;
  /** Removes an uploaded avatar for good. Its wearers go back to their outfits, and its file is refused after. */
  takeDownAvatar(reference: string, options?: { reason?: string }): Promise<void>;
  /** Takes no more joins, lets those present stay for at most `seconds`, and then closes. */
  drain(seconds: number): Promise<void>;
  /** Disconnects everyone and frees the port. */
  close(): Promise<void>;
}

/**
 * Makes a server for rooms, `/healthz` and `/metrics`, all on one port. Call `listen` to start it. Throws,
 * naming the option, for a bad one. Colyseus keeps its rooms per process, so run one server at a time.
 * @example
 * ```ts
 * import { createServer } from 'kinroom/server';
 *
 * const url = await createServer({ staticDir: 'dist' }).listen();
 * console.log(`Rooms and pages are at ${url}`);
 * ```
 */
export function createServer(given: ServerOptions = {}): RoomServer {
  checkServerInternals();
  const options = checkedOptions(given);
  const { room: Base = AvatarRoom, redis, publicAddress, wardrobeDir, staticDir } = options;
  const faceModel = options.faceModel === undefined ? undefined : faceModelRoute(options.faceModel);
  const hosted = wardrobeDir === undefined ? undefined : openWardrobeFolder(wardrobeDir);
  const log = createLog(options.logLevel ?? 'warn', options.writeLog ?? writeToStderr);
  const metrics = createMetrics({
    rooms: () => quota.size,
    isFull: () => quota.isFull,
    load: () => processLoad.update(),
    mostAddressRooms: () => quota.mostByOneNetwork,
    connections: () => transport?.connections ?? 0,
    datagramLosses: () => datagramPort.places.losses,
    datagramWaiting: () => datagramPort.places.waitingCount,
    ...(redis && { redis: () => cluster?.isConnected ?? false }),
  });
  const monitor = joinMonitors({ ...metrics, log: log.write }, options.monitor ?? Base.settings.monitor);
  const store = storeOf(options);
  const datagramPort: DatagramPort = new DatagramPort({
    publicAddress: options.datagramAddress,
    networkOf,
    monitor,
  });
  const Configured = Base.configure({
    ...roomSettingsOf(options),
    ...(hosted && { wardrobe: hosted.wardrobe }),
    ...(store && { saved: new SavedRooms(store) }),
    monitor,
    datagramPort,
    clusterAddresses: () => cluster?.addresses,
  });
  const { settings } = Configured;
  const { limits } = settings;
  const quota: RoomQuota = new RoomQuota(limits);
  const guard = new RequestGuard(options, limits.joinsPerMinute, monitor);
  const { registry } = metrics;
  const uploads = prepareUploads(Configured, options, guard, registry);
  const Room = uploads?.Room ?? Configured;
  const endpoints: HttpEndpoint[] = [];
  let transport: GuardedTransport | undefined;
  let colyseus: Server | undefined;
  let cluster: Cluster | undefined;
  let phase: Health = 'starting';
  let starting: Promise<string> | undefined;
  let closing: Promise<void> | undefined;

  function health(): Health {
    if (phase !== 'ok') return phase;
    if (cluster?.isConnected === false) return 'degraded';
    return quota.isFull ? 'full' : 'ok';
  }

  const routes = createRoutes({
    guard,
    monitor,
    registry,
    health,
    admits: admitsAnyone(settings) ? 'anyone' : settings.authenticate ? 'app' : 'token',
    wardrobe: hosted?.serve,
    faceModel,
    uploads: uploads?.routes,
    own: appRoutes(options, guard, monitor),
    staticDir,
  });

  function serveOn(endpoint: HttpEndpoint): HttpEndpoint {
    endpoints.push(endpoint);
    endpoint.http
      .on('connection', () => processLoad.accepted++)
      .on('request', routes)
      .on('error', (error) => monitor.log('error', 'a connection could not be accepted', { error }))
      .on('upgrade', (request, socket, head) => {
        const target = transport;
        if (target && phase !== 'starting')
          handleUpgrade(guard, request, socket, () => target.accept(request, socket, head));
        else socket.destroy();
      });
    return endpoint;
  }

  async function start(port: number, host: string): Promise<string> {
    const endpoint = serveOn(await openEndpoint(port, host, options));
    if (redis !== undefined)
      cluster = await connectCluster({
        url: redis,
        publicAddress,
        maxRooms: limits.rooms,
        isBusy: () => quota.isBusy,
        monitor,
        saved: settings.saved,
      });
    transport = new GuardedTransport(limits, monitor, (request, message) =>
      guard.report(request, { reason: 'request', message }),
    );
    const logger = colyseusLogger(monitor);
    colyseus = new Server({ ...cluster?.serverOptions, transport, logger, gracefullyShutdown: false });
    colyseus.define(ROOM_TYPE, quota.applyTo(Room)).filterBy(['room'] as never);
    processLoad.startedAt = performance.now();
    await localProcess.accept();
    await cluster?.start(endpoint.http.address() as AddressInfo);
    await uploads?.start();
    if (options.datagrams !== false)
      await datagramPort.open(endpoint.address, endpoint.port, limits.datagramClients);
    if (phase === 'starting') phase = 'ok';

    const { url, address } = endpoint;
    monitor.log('info', 'listening', { url, publicAddress: localProcess.publicAddress, limits });
    const isReachable = !isLoopback(address) || options.trustProxy?.length || publicAddress;
    if (isReachable && settings.secret === undefined && !settings.authenticate) {
      const notice = 'this server is open: it has no secret, so anyone who reaches it can join any room';
      monitor.log('warn', notice, { url });
    }
    return url;
  }

  async function stopAdmitting(): Promise<void> {
    if (phase === 'draining') return;
    phase = 'draining';
    quota.isClosed = true;
    await cluster?.drain();
  }

  async function untilEmpty(ms: number): Promise<void> {
    const end = performance.now() + ms;
    while (transport?.connections && performance.now() < end) await sleep(POLL_MS);
  }

  async function release(): Promise<void> {
    // After a failed start they stay open, for another try.
    const ending = Promise.all([closing ? uploads?.close() : undefined, colyseus?.gracefullyShutdown(false)]);
    await withTimeout(ending, SHUTDOWN_MS).catch((error: unknown) => {
      if (!(error instanceof TimeoutError)) throw error;
    });
    await untilEmpty(CLOSE_NOTICE_MS);
    transport?.shutdown();
    await Promise.all([
      cluster?.close(),
      datagramPort.close(),
      ...endpoints.splice(0).map((endpoint) => endpoint.close()),
    ]);
    colyseus = transport = cluster = undefined;
    log.flush();
  }

  function close(): Promise<void> {
    return (closing ??= Promise.allSettled([starting, stopAdmitting()]).then(release));
  }

  const server: RoomServer & LocalHost = {
    async [JOIN_LOCALLY](join) {
      if (redis !== undefined)
        throw refusal(
          'request',
          'in a cluster the room may be in another process: join from your room class',
        );
      await starting;
      if (phase !== 'ok') throw refusal('unavailable', 'the server is not listening');
      const room = await findOrCreateLocalRoom(ROOM_TYPE, join.request.room);
      if (!(room instanceof AvatarRoom)) throw refusal('unavailable', 'the room has closed');
      return room[JOIN_LOCALLY](join);
    },
    async listen(port = DEFAULT_PORT, host = LOOPBACK) {
      if (starting || closing) throw new Error('a server listens only once; create another');
      return (starting = start(port, host).catch(async (error: unknown) => {
        await release();
        starting = undefined;
        throw error;
      }));
    },
    async listenLocally() {
      if (phase !== 'ok') throw new Error('the server is not listening');
      const { port, url } = serveOn(await openEndpoint(0, LOOPBACK, {}));
      guard.localPort = port;
      return url;
    },
    async takeDownAvatar(reference, details) {
      if (!uploads) throw new Error('the server takes no uploaded avatars');
      await uploads.takeDownAvatar(reference, details);
    },
    async drain(seconds) {
      await stopAdmitting();
      monitor.log('info', 'draining', { connections: transport?.connections, seconds });
      await untilEmpty(seconds * 1000);
      await close();
    },
    close,
  };
  return server;
}
