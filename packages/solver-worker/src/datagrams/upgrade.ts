// Gets each of a session's links a datagram channel, and another when that ends.
import {
  DATAGRAM_TICKET_MS,
  Message,
  WebTransportChannel,
  type DatagramTicket,
  type WebTransportSession,
} from '@kinroom/core';
import { setLinkChannel } from '../session/link-datagrams.ts';
import type { Link } from '../session/link.ts';
import type { Session } from '../session/session.ts';

const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 120_000;
/** After a channel that lasted this long, the back-off starts anew. */
const LASTING_MS = 60_000;

export type WebTransportClass = new (
  url: string,
  options: { serverCertificateHashes: { algorithm: string; value: Uint8Array<ArrayBuffer> }[] },
) => WebTransportSession;

/** `socketUrl` is where the WebSocket went. */
export function sessionUrl(socketUrl: string, { address, localhost, path }: DatagramTicket): string {
  const { hostname, port, protocol } = new URL(socketUrl);
  const host = hostname === 'localhost' ? localhost : hostname;
  return `https://${address ?? `${host}:${port || (/^(https|wss):/.test(protocol) ? 443 : 80)}`}${path}`;
}

/** In a cluster, the room's process has an address of its own. */
function socketUrlOf({ url, transport }: Link): string {
  const [address] = transport.clusterAddresses;
  return address ? `${new URL(url).protocol}//${address}` : url;
}

/** Resolves to true if `awaited` resolves in time, and leaves no timer that would keep a process alive. */
function wait(ms: number, { clock, ended: { signal } }: Link, awaited?: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const end = (isInTime: boolean): void => {
      cancel();
      signal.removeEventListener('abort', fail);
      resolve(isInTime);
    };
    const fail = (): void => end(false);
    const cancel = clock.after(ms, fail);
    signal.addEventListener('abort', fail);
    awaited?.then(() => end(true), fail);
  });
}

/** Resolves when the channel has ended, or has not opened. */
async function useTicket(link: Link, ticket: DatagramTicket, WebTransport: WebTransportClass): Promise<void> {
  const { signal } = link.ended;
  const value = Uint8Array.from(ticket.certificate.match(/../g)!, (byte) => parseInt(byte, 16));
  const session = new WebTransport(sessionUrl(socketUrlOf(link), ticket), {
    serverCertificateHashes: [{ algorithm: 'sha-256', value }],
  });
  session.closed.catch(() => {});
  if (!(await wait(DATAGRAM_TICKET_MS, link, session.ready)) || signal.aborted) return session.close();
  const channel = new WebTransportChannel(session);
  const close = (): void => channel.close();
  signal.addEventListener('abort', close);
  setLinkChannel(link, channel);
  await channel.ended;
  setLinkChannel(link, undefined);
  signal.removeEventListener('abort', close);
}

async function upgrade(link: Link, load: () => WebTransportClass | undefined): Promise<void> {
  const { clock } = link;
  const { signal } = link.ended;
  const WebTransport = link.welcome.datagrams && load();
  if (!WebTransport) return;
  for (let retryMs = FIRST_RETRY_MS; ; retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS)) {
    // The room answers when it has a place, which may be never.
    const ticket = await link.ask<DatagramTicket>(Message.datagrams, true);
    if (!ticket || signal.aborted) return;
    const startedAt = clock.now();
    // A page's content security policy may forbid the address. The WebSocket carries on.
    await useTicket(link, ticket, WebTransport).catch(() => {});
    if (signal.aborted) return;
    if (clock.now() - startedAt > LASTING_MS) retryMs = FIRST_RETRY_MS;
    await wait(retryMs, link);
  }
}

/** `load` is called only for a server that offers datagrams. */
export function upgradeToDatagrams(session: Session, load: () => WebTransportClass | undefined): void {
  session.onLink = (link) => void upgrade(link, load);
  session.onLink(session.connection.link);
}
