import type { AddressInfo } from 'node:net';
import type { MatchMakerDriver, Presence } from '@colyseus/core';
import type { Redis } from 'ioredis';
import { answerProcesses, localProcess, requestFromProcess } from '../colyseus/matchmaking.ts';
import { ResilientDriver } from '../colyseus/redis-driver.ts';
import { ResilientPresence, ignore } from '../colyseus/redis-presence.ts';
import { SILENT_MONITOR, type Monitor } from '../config/monitor.ts';
import type { SavedStates } from '../config/saved-state.ts';
import { listeningAddress } from './addresses.ts';
import { Directory, ROOM_LOAD, channelOf, type RoomLocation } from './directory.ts';
import { HostedRooms, type ReservationAnswer, type ReservationRequest } from './hosted-rooms.ts';
import { Matchmaker, type Processes } from './matchmaker.ts';
import { connectRedis } from './redis.ts';

const REPORT_INTERVAL_MS = 1000;
/** After an outage, the time that the other processes get to list their rooms before a name counts as free. */
const SETTLE_MS = 2000;
const RESERVATION_TIMEOUT_MS = 3000;
/** Where a process says that it has started, so that clients hear of it before any other can stop. */
const STARTS_CHANNEL = 'kinroom:starts';

export interface ClusterOptions {
  /** Like `redis://127.0.0.1:6379`. */
  url: string;
  /** Where clients reach this very process, like `a.example.com:2567`. By default, where it listens. */
  publicAddress?: string;
  /** With this many rooms, the process is given no more. */
  maxRooms?: number;
  /** Nor is it given any while this says so. */
  isBusy?: () => boolean;
  monitor?: Monitor;
  saved?: SavedStates;
}

export interface Cluster {
  /** To spread into the options of Colyseus's `Server`. */
  readonly serverOptions: { presence: Presence; driver: MatchMakerDriver };
  /** Whether Redis answers. Without it rooms carry on and joins are refused. */
  readonly isConnected: boolean;
  /** Where this process's clients may ask if it goes, after its own address. The same array until they change. */
  readonly addresses: readonly string[];
  /** Call once the server listens. */
  start(listening: AddressInfo): Promise<void>;
  /** No new room or member comes to this process from now on. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

/** This process's part in a cluster: it reports to Redis, hosts rooms, and gets clients reservations on any process. */
export class ClusterProcess implements Cluster, Processes {
  readonly serverOptions: { presence: ResilientPresence; driver: ResilientDriver };
  peers: readonly string[] = [];
  addresses: readonly string[] = [];
  private readonly redis: Redis;
  private readonly presence: ResilientPresence;
  private readonly driver: ResilientDriver;
  private readonly directory: Directory;
  private readonly rooms: HostedRooms;
  private readonly monitor: Monitor;
  private readonly publicAddress: string | undefined;
  private readonly uninstall: () => void;
  private timer: NodeJS.Timeout | undefined;
  private state: 'new' | 'listed' | 'disconnected' | 'closed' = 'new';
  private settledAt = Infinity;

  private constructor(
    redis: Redis,
    { publicAddress, maxRooms = Infinity, isBusy, monitor = SILENT_MONITOR, saved }: ClusterOptions,
  ) {
    this.redis = redis;
    this.monitor = monitor;
    this.publicAddress = publicAddress;
    this.presence = new ResilientPresence(redis);
    this.directory = new Directory(redis, () => localProcess.id);
    this.rooms = new HostedRooms(this.directory, maxRooms, monitor, saved);
    if (isBusy) this.rooms.isBusy = isBusy;
    this.driver = new ResilientDriver(redis, {
      isAlive: (processId) => this.directory.isAlive(processId),
      removed: (listing) => this.rooms.forget(listing),
    });
    this.serverOptions = { presence: this.presence, driver: this.driver };
    // Colyseus's own checks would hold up a start for each dead process.
    localProcess.setHealthChecks(false);
    const undo = new Matchmaker(this, monitor).install();
    this.uninstall = () => (undo(), localProcess.setHealthChecks(true));
  }

  static async connect(options: ClusterOptions): Promise<ClusterProcess> {
    const cluster = new ClusterProcess(await connectRedis(options.url), options);
    try {
      await cluster.presence.connect();
      // Shows at the start whether this Redis, or its user, may run the scripts.
      await cluster.directory.isAlive('');
      return cluster;
    } catch (error) {
      await cluster.close();
      throw new Error(`cannot use Redis at ${new URL(options.url).host}: ${(error as Error).message}`, {
        cause: error,
      });
    }
  }

  get isConnected(): boolean {
    return this.state !== 'disconnected' && this.redis.status === 'ready' && this.presence.isListening;
  }

  async start(listening: AddressInfo): Promise<void> {
    this.rooms.address = this.publicAddress ?? listeningAddress(listening);
    await answerProcesses(this.presence, channelOf(localProcess.id), (request: ReservationRequest) =>
      this.reserve(request),
    );
    await this.report();
    await this.presence.publish(STARTS_CHANNEL, localProcess.id);
    await this.presence.subscribe(STARTS_CHANNEL, () => void this.report());
    this.timer = setInterval(() => void this.report(), REPORT_INTERVAL_MS).unref();
    this.redis
      .on('close', () => this.noteDisconnected('the connection closed'))
      .on('ready', () => void this.report());
  }

  async drain(): Promise<void> {
    this.rooms.isDraining = true;
    if (this.timer) await this.report();
  }

  async close(): Promise<void> {
    if (this.state === 'closed') return;
    this.state = 'closed';
    clearInterval(this.timer);
    this.uninstall();
    await this.directory.leave().catch(ignore);
    this.presence.disconnect();
  }

  locate(name: string): Promise<RoomLocation> {
    return this.directory.locate(name, performance.now() >= this.settledAt);
  }

  async requestReservation(processId: string, request: ReservationRequest): Promise<ReservationAnswer> {
    if (processId === localProcess.id) return this.reserve(request);
    if (!this.presence.isListening) return { askAgain: true };
    return requestFromProcess(this.presence, channelOf(processId), request, RESERVATION_TIMEOUT_MS);
  }

  private async reserve(request: ReservationRequest): Promise<ReservationAnswer> {
    const answer = await this.rooms.reserve(request);
    // Report first that this process is full, or the directory would give it the name again.
    if ('askAgain' in answer && !this.rooms.hasSpace) await this.report();
    return answer;
  }

  private async report(): Promise<void> {
    if (this.state === 'closed') return;
    const { rooms } = this;
    const load = rooms.hasSpace ? localProcess.clientCount + ROOM_LOAD * rooms.count : undefined;
    try {
      const [report] = await Promise.all([this.directory.report(rooms.address, load), rooms.holdNames()]);
      this.notePeers(report.peers);
      if (!report.isListening) this.presence.reconnectSubscriber();
      this.noteListed(report.wasOnTime);
      for (const processId of report.dead) {
        this.monitor.log('warn', 'a process has stopped reporting', { process: processId });
        localProcess.removeStatsOf(processId);
        void this.driver.cleanup(processId);
      }
    } catch (error) {
      this.noteDisconnected((error as Error).message);
    }
  }

  /** A process that has left the list keeps its place until another comes, as it may only be full. */
  private notePeers(peers: readonly string[]): void {
    this.peers = peers;
    const addresses = [...new Set([this.rooms.address, ...peers])];
    if (addresses.some((address) => !this.addresses.includes(address))) this.addresses = addresses;
  }

  private noteListed(wasOnTime: boolean): void {
    if (this.state === 'closed' || (this.state === 'listed' && wasOnTime)) return;
    if (this.state === 'new') {
      this.settledAt = 0;
      this.monitor.log('info', 'joined the cluster', {
        process: localProcess.id,
        address: this.rooms.address,
      });
    } else {
      this.settledAt = performance.now() + SETTLE_MS;
      this.driver.relist();
      localProcess.publishStats();
      this.monitor.log('info', 'listed in Redis again', { rooms: this.rooms.count });
    }
    this.state = 'listed';
  }

  private noteDisconnected(cause: string): void {
    if (this.state === 'closed' || this.state === 'disconnected') return;
    this.state = 'disconnected';
    this.settledAt = Infinity;
    this.monitor.log('error', 'lost Redis: rooms carry on, and joins are refused', { cause });
  }
}
