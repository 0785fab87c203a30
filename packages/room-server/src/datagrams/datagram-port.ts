import { randomBytes } from 'node:crypto';
import { DATAGRAM_TICKET_MS, WebTransportChannel } from '@kinroom/core';
import type { WebTransportServerSession } from 'rwebtransport';
import type { Monitor } from '../config/monitor.ts';
import type { DatagramClient, RoomDatagrams } from '../config/room-datagrams.ts';
import { readDatagramAddress } from './address.ts';
import { listen, type Listener } from './listener.ts';
import { Places } from './places.ts';

const REVIEW_INTERVAL_MS = 1000;

export interface DatagramPortOptions {
  /** The `host[:port]` that clients are told, if any. */
  publicAddress: string | undefined;
  /** The addresses that count as one. */
  networkOf(address: string): string;
  monitor: Monitor;
}

/** A server's UDP port. It admits only with a ticket, which a participant gets over its WebSocket. */
export class DatagramPort implements RoomDatagrams {
  /** There are none until it opens. */
  places = new Places(0, () => {});
  private readonly options: DatagramPortOptions;
  /** By path. */
  private readonly tickets = new Map<string, { client: DatagramClient; expiresAt: number }>();
  private bound = { address: '', port: 0 };
  private listener: Listener | undefined;
  private opening: Promise<void> | undefined;
  private reviews: NodeJS.Timeout | undefined;

  constructor(options: DatagramPortOptions) {
    this.options = options;
  }

  get isOpen(): boolean {
    return this.reviews !== undefined;
  }

  /** Never rejects: rooms do without datagrams, and the log says why. */
  async open(address: string, port: number, places: number): Promise<void> {
    this.places = new Places(places, (client) => this.invite(client));
    this.bound = { address, port };
    this.reviews = setInterval(() => this.review(), REVIEW_INTERVAL_MS).unref();
    await (this.opening = this.listenAnew());
  }

  request(client: DatagramClient): void {
    for (const [path, ticket] of this.tickets) if (ticket.client === client) this.tickets.delete(path);
    void this.opening?.then(() => this.places.request(client));
  }

  async close(): Promise<void> {
    this.stopReviews();
    await this.opening;
    await this.listener?.close();
    this.listener = undefined;
  }

  private async listenAnew(): Promise<void> {
    const { listener: old, bound } = this;
    this.listener = undefined;
    try {
      await old?.close();
      this.listener = await listen(bound.address, bound.port, (session) => this.admit(session));
      this.listener.closed.catch((error: Error) => this.giveUp(error));
    } catch (error) {
      this.giveUp(error as Error);
    }
  }

  private giveUp({ message }: Error): void {
    this.stopReviews();
    this.listener = undefined;
    const fields = { port: this.bound.port, cause: message };
    this.options.monitor.log('warn', 'datagrams are off, so the WebSocket carries poses and voice', fields);
  }

  private stopReviews(): void {
    clearInterval(this.reviews);
    this.reviews = undefined;
  }

  private review(): void {
    if (!this.listener) return;
    const now = performance.now();
    for (const [path, { expiresAt }] of this.tickets) if (expiresAt < now) this.tickets.delete(path);
    // The library cannot change its certificate as it runs. Clients use the WebSocket until they have asked again.
    if (Date.now() > this.listener.certificate.renewAt) this.opening = this.listenAnew();
    else this.places.review();
  }

  private invite(client: DatagramClient): void {
    if (!this.listener || !client.isConnected) return;
    const { publicAddress } = this.options;
    const stated = publicAddress === undefined ? undefined : readDatagramAddress(publicAddress);
    const path = `/${randomBytes(16).toString('base64url')}`;
    this.tickets.set(path, { client, expiresAt: performance.now() + DATAGRAM_TICKET_MS });
    client.sendTicket({
      path,
      certificate: this.listener.certificate.hash,
      localhost: this.bound.address.includes(':') ? '[::1]' : '127.0.0.1',
      ...(stated && { address: `${stated.host}:${stated.port ?? this.bound.port}` }),
    });
  }

  private admit(session: WebTransportServerSession): void {
    const client = this.tickets.get(session.path)?.client;
    this.tickets.delete(session.path);
    if (!client) return session.close();
    const channel = new WebTransportChannel(session);
    if (!this.places.take(client, this.options.networkOf(session.remoteAddress), channel))
      return channel.close();
    void channel.ended.then(() => this.places.release(client, channel));
    client.use(channel);
  }
}
