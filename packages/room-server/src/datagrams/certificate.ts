import { X509Certificate, createHash } from 'node:crypto';

const DAY_MS = 86_400_000;

/** Clients trust it by its hash, which they get over the WebSocket. */
export interface PinnedCertificate {
  /** The private key and the certificate. */
  pem: string;
  /** SHA-256, in hexadecimal. */
  hash: string;
  /** The date from which a client whose clock is ahead might refuse it. */
  renewAt: number;
}

/** Browsers pin only an ECDSA certificate that lasts at most 14 days. */
export async function createPinnedCertificate(): Promise<PinnedCertificate> {
  const { generate } = await import('selfsigned');
  const now = Date.now();
  const made = await generate([{ name: 'commonName', value: 'kinroom datagrams' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(now - DAY_MS),
    notAfterDate: new Date(now + 12 * DAY_MS),
  });
  return {
    pem: `${made.private.trim()}\n${made.cert.trim()}\n`,
    hash: createHash('sha256').update(new X509Certificate(made.cert).raw).digest('hex'),
    renewAt: now + 11 * DAY_MS,
  };
}
