import { isIPv4, isIPv6 } from 'node:net';
import { TokenBucket } from '@kinroom/core';
import ipaddr from 'ipaddr.js';
import proxyAddr from 'proxy-addr';

const inLoopback = proxyAddr.compile('loopback');

export const isLoopback = (address: string | undefined): boolean => inLoopback(address ?? '', 0);

const inPrivate = proxyAddr.compile(['loopback', 'linklocal', 'uniquelocal']);

export const isPrivate = (address: string): boolean => inPrivate(address, 0);

/** What counts as one client: an IPv4 address, or an IPv6 /64, which one household has whole. */
export function networkOf(text: string): string {
  // Some proxies add the client's port.
  const address = (/^\[(.*)\](?::\d+)?$/.exec(text) ?? /^([\d.]+):\d+$/.exec(text))?.[1] ?? text;
  if (isIPv4(address)) return address;
  if (!isIPv6(address)) return 'unknown';
  // Without its zone, in which Node allows characters that ipaddr.js does not.
  const ipv6 = ipaddr.IPv6.parse(address.split('%')[0]);
  if (ipv6.isIPv4MappedAddress()) return ipv6.toIPv4Address().toString();
  return `${ipv6.parts
    .slice(0, 4)
    .map((part) => part.toString(16))
    .join(':')}::/64`;
}

/** The most networks in one generation of `NetworkRateLimit`. */
const GENERATION_SIZE = 20_000;

/**
 * A token bucket for each network, with a burst of one period's worth. To bound its memory it keeps two generations
 * of buckets, and so forgets first the networks that have been silent longest.
 */
export class NetworkRateLimit {
  private recent = new Map<string, TokenBucket>();
  private older = new Map<string, TokenBucket>();
  private readonly count: number;
  private readonly periodSeconds: number;

  constructor(count: number, periodSeconds = 60) {
    this.count = count;
    this.periodSeconds = periodSeconds;
  }

  get size(): number {
    return this.recent.size + this.older.size;
  }

  /** Takes a token and returns 0, or returns the whole seconds until there is one. `now` is in milliseconds. */
  take(network: string, now: number): number {
    const bucket =
      this.recent.get(network) ??
      this.older.get(network) ??
      new TokenBucket(this.count, this.count / this.periodSeconds);
    if (this.recent.size >= GENERATION_SIZE) [this.older, this.recent] = [this.recent, new Map()];
    this.recent.set(network, bucket);
    return bucket.take(now) ? 0 : Math.max(1, Math.ceil(Math.round(bucket.waitMs(now)) / 1000));
  }
}
