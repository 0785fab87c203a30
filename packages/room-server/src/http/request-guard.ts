import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { RefusalReason } from '@kinroom/core';
import proxyAddr from 'proxy-addr';
import type { Monitor } from '../config/monitor.ts';
import { NetworkRateLimit, isLoopback, isPrivate, networkOf } from './addresses.ts';
import type { ServerOptions } from './options.ts';

export interface RequestRefusal {
  reason: RefusalReason;
  message: string;
  retrySeconds?: number;
}

const FORWARDING_HEADER = /^(x-forwarded-.*|forwarded|x-real-ip|via)$/;

const isForwarded = ({ headers }: Pick<IncomingMessage, 'headers'>): boolean =>
  Object.keys(headers).some((name) => FORWARDING_HEADER.test(name));

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** The checks that need only a request's address and headers: origin, rate limits and access to the metrics. */
export class RequestGuard {
  /** The loopback port from `listenLocally`, which no proxy is in front of. */
  localPort: number | undefined;
  private readonly options: ServerOptions;
  private readonly monitor: Monitor;
  private readonly trusts: ((address: string, hop: number) => boolean) | undefined;
  /** One limit for each kind, so that newcomers who share a member's address cannot stop that member reconnecting. */
  private readonly rateLimits: Record<
    'joins' | 'reconnections' | 'connections' | 'uploads' | 'requests',
    NetworkRateLimit
  >;

  constructor(options: ServerOptions, joinsPerMinute: number, monitor: Monitor) {
    this.options = options;
    this.monitor = monitor;
    this.trusts = options.trustProxy?.length ? proxyAddr.compile([...options.trustProxy]) : undefined;
    this.rateLimits = {
      joins: new NetworkRateLimit(joinsPerMinute),
      reconnections: new NetworkRateLimit(joinsPerMinute),
      uploads: new NetworkRateLimit(joinsPerMinute),
      requests: new NetworkRateLimit(10 * joinsPerMinute),
      connections: new NetworkRateLimit(4 * joinsPerMinute),
    };
  }

  addressOf(request: IncomingMessage): string {
    return (this.trusts ? proxyAddr(request, this.trusts) : request.socket.remoteAddress) ?? '';
  }

  /** The network that a ban of this client's address would cover. Undefined if it may be a proxy's, and so everyone's. */
  clientNetworkOf(request: IncomingMessage): string | undefined {
    const address = this.addressOf(request);
    const network = networkOf(address);
    const isProxy = this.trusts ? this.trusts(address, 0) : isForwarded(request) && isPrivate(address);
    // A tunnel or a proxy of plain TCP on this machine sends no header.
    return isProxy || isLoopback(address) || network === 'unknown' ? undefined : network;
  }

  isLocal({ socket }: IncomingMessage): boolean {
    return socket.localPort === this.localPort && isLoopback(socket.remoteAddress);
  }

  /**
   * Whether `origins` allows the request. One with no origin passes: only browsers send one, and others could forge
   * it.
   */
  isListed({ headers: { origin } }: IncomingMessage): boolean {
    return origin === undefined || (this.options.origins?.includes(origin) ?? true);
  }

  checkOrigin(request: IncomingMessage): RequestRefusal | undefined {
    if (this.isListed(request) || this.isOwnPage(request)) return undefined;
    const origin = JSON.stringify(request.headers.origin?.slice(0, 200));
    return { reason: 'origin', message: `this server takes no joins from pages at the origin ${origin}` };
  }

  /** Whether it comes from this machine, and so is under no limit for its address. */
  isExempt(request: IncomingMessage): boolean {
    return this.trusts ? this.isLocal(request) : isLoopback(this.addressOf(request));
  }

  checkRate(request: IncomingMessage, kind: keyof RequestGuard['rateLimits']): RequestRefusal | undefined {
    if (this.isExempt(request)) return undefined;
    const retrySeconds = this.rateLimits[kind].take(networkOf(this.addressOf(request)), performance.now());
    if (retrySeconds === 0) return undefined;
    const message = `too many ${kind} from this address; try again in ${retrySeconds} s`;
    return { reason: 'rate', message, retrySeconds };
  }

  report(request: IncomingMessage, { reason, message }: RequestRefusal): void {
    this.monitor.refused(reason);
    this.monitor.log('info', 'request refused', { reason, message, address: this.addressOf(request) });
  }

  mayReadMetrics({ headers, socket }: IncomingMessage): boolean {
    const { publicMetrics, metricsToken } = this.options;
    const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
    if (publicMetrics || (metricsToken && given && timingSafeEqual(digest(given), digest(metricsToken))))
      return true;
    return !this.trusts && !isForwarded({ headers }) && isLoopback(socket.remoteAddress);
  }

  /** Whether the page came from this server. The scheme is taken from the origin, since a proxy may have ended TLS. */
  private isOwnPage({ headers, socket }: IncomingMessage): boolean {
    const { origin = '' } = headers;
    const scheme = /^https?:/.exec(origin)?.[0];
    const forwarded = this.trusts?.(socket.remoteAddress ?? '', 0) ? headers['x-forwarded-host'] : undefined;
    const address = `${scheme}//${String(forwarded ?? headers.host).split(',')[0]}`;
    return scheme !== undefined && URL.canParse(address) && new URL(address).origin === origin;
  }
}
