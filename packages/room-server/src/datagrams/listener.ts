import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { WebTransportServer, WebTransportServerSession } from 'rwebtransport';
import { createPinnedCertificate, type PinnedCertificate } from './certificate.ts';
import { loadWebTransport } from './library.ts';

export interface Listener {
  certificate: Omit<PinnedCertificate, 'pem'>;
  /** Settles when it has stopped, and rejects unless `close` stopped it. */
  closed: Promise<void>;
  /** Resolves with the port free. */
  close(): Promise<void>;
}

/**
 * rwebtransport 0.2.2 leaves a promise's rejection unhandled when a session fails, as when its client vanishes. That
 * would end the process, so it is told that such a session has closed.
 */
function reportFailuresAsCloses(server: WebTransportServer): void {
  const internals = server as unknown as { onEvent(event: { type: string }): void };
  const onEvent = internals.onEvent.bind(server);
  const closed = { type: 'closed', code: 0, reason: new Uint8Array() };
  internals.onEvent = (event) => onEvent(event.type === 'error' ? { ...event, ...closed } : event);
}

/** Takes WebTransport sessions on a UDP port. QUIC has checked that each comes from the address that it gives. */
export async function listen(
  address: string,
  port: number,
  onSession: (session: WebTransportServerSession) => void,
): Promise<Listener> {
  const library = loadWebTransport();
  const { pem, ...certificate } = await createPinnedCertificate();
  // The library reads its key only from a file.
  const folder = await mkdtemp(join(tmpdir(), 'kinroom-'));
  try {
    const file = join(folder, 'datagrams.pem');
    await writeFile(file, pem, { mode: 0o600 });
    const host = isIPv6(address) ? `[${address}]` : address;
    const server = new library.WebTransportServer({ host, port, cert: file, key: file });
    reportFailuresAsCloses(server);
    await server.ready;
    const accept = async (): Promise<void> => {
      for await (const session of server.incomingSessions) onSession(session);
    };
    return {
      certificate,
      closed: accept()
        .then(() => server.closed)
        .finally(() => server.close()),
      async close() {
        server.close();
        await server.closed.catch(() => {});
      },
    };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
